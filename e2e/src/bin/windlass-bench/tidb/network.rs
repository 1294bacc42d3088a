//! A network of the benchmark's own, in which every name resolves to the stand-in servers on loopback.
//!
//! Upstream's manager takes no proxy, so this is the one way in which both can reach the same servers.

use std::{
    collections::HashSet,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use anyhow::Context;
use axum::response::Response;
use parking_lot::{Mutex, MutexGuard};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use windlass_e2e::tidb::{Address, Call, Servers, serve_connection};

/// Those of PD, TiDB and TiKV.
const PORTS: [u16; 3] = [2379, 10080, 20180];

/// What answers the managers' calls.
pub struct Backend {
    pub servers: Arc<Servers>,
    /// Upstream also speaks gRPC to the etcd inside PD. A real etcd, which has none of PD's keys, answers that.
    pub etcd: SocketAddr,
    /// The namespace whose servers answer for all others, if those are copies.
    pub original: Option<String>,
    /// The namespace whose PD takes calls and never answers.
    pub hanging: Option<String>,
    /// The namespaces whose PD has been called.
    pub asked: HashSet<String>,
}

#[derive(Clone, Default)]
pub struct Network(Arc<Mutex<Option<Backend>>>);

impl Network {
    pub async fn start() -> anyhow::Result<Self> {
        // A manager may keep several connections to each cluster.
        let maximum = getrlimit(Resource::Nofile).maximum;
        setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?;

        let network = Self::default();
        tokio::spawn(resolve(UdpSocket::bind((Ipv4Addr::LOCALHOST, 53)).await?));
        for port in PORTS {
            let (listener, network) =
                (TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?, network.clone());
            tokio::spawn(async move {
                loop {
                    let (connection, _) = listener.accept().await.expect("the servers can take a connection");
                    tokio::spawn(network.clone().serve(connection));
                }
            });
        }
        Ok(network)
    }

    pub fn lead_to(&self, servers: Arc<Servers>, etcd: SocketAddr, original: Option<String>) {
        *self.0.lock() = Some(Backend { servers, etcd, original, hanging: None, asked: HashSet::new() });
    }

    pub fn backend(&self) -> impl std::ops::DerefMut<Target = Backend> {
        MutexGuard::map(self.0.lock(), |backend| {
            backend.as_mut().expect("managers start after their servers")
        })
    }

    async fn serve(self, mut connection: TcpStream) -> anyhow::Result<()> {
        const HTTP2: &[u8; 3] = b"PRI";
        connection.set_nodelay(true)?;
        let mut start = [0; 3];
        connection.peek(&mut start).await?;
        if &start == HTTP2 {
            let etcd = self.backend().etcd;
            let mut etcd = TcpStream::connect(etcd).await?;
            etcd.set_nodelay(true)?;
            tokio::io::copy_bidirectional(&mut connection, &mut etcd).await?;
        } else {
            serve_connection(connection, |request| async { self.answer(Call::read(request).await?).await })
                .await;
        }
        Ok(())
    }

    async fn answer(&self, mut call: Call) -> anyhow::Result<Response> {
        let namespace = Address::of_host(&call.host).context("no such host")?.namespace;
        let (servers, original, hangs) = {
            let (mut backend, is_pd) = (self.backend(), call.host.contains("-pd"));
            backend.asked.extend(is_pd.then(|| namespace.clone()));
            let hangs = is_pd && backend.hanging.as_ref() == Some(&namespace);
            (backend.servers.clone(), backend.original.clone().unwrap_or_else(|| namespace.clone()), hangs)
        };
        if hangs {
            std::future::pending::<()>().await;
        }
        call.host = call.host.replace(&namespace, &original);
        let mut reply = servers.answer(&call);
        reply.iter_mut().for_each(|reply| reply.body = reply.body.replace(&original, &namespace));
        Call::respond(reply)
    }
}

/// A DNS server that gives every name the address 127.0.0.1, and no other record.
async fn resolve(socket: UdpSocket) -> std::io::Result<()> {
    let mut buffer = [0; 512];
    loop {
        let (length, client) = socket.recv_from(&mut buffer).await?;
        if let Some(answer) = answer_query(&buffer[..length]) {
            socket.send_to(&answer, client).await?;
        }
    }
}

/// The layout is that of RFC 1035, section 4.1.
fn answer_query(query: &[u8]) -> Option<Vec<u8>> {
    const HEADER: usize = 12;
    /// The name of the question, type A, class IN, 30 seconds, and the four bytes of the address.
    const LOOPBACK: [u8; 16] = [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 30, 0, 4, 127, 0, 0, 1];
    let name = query.get(HEADER..)?.iter().position(|byte| *byte == 0)? + 1;
    let question = query.get(HEADER..HEADER + name + 4)?;
    let is_for_address = question[name..name + 2] == [0, 1];
    let header = [query[0], query[1], 0x85, 0x80, 0, 1, 0, is_for_address.into(), 0, 0, 0, 0];
    Some([&header[..], question, if is_for_address { &LOOPBACK } else { &[] }].concat())
}
