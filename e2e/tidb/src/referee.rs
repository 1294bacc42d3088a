//! Holds the model for servers that run in real pods.
//!
//! It lives outside the nodes, so no reboot loses a line of the record. A server counts as running while its
//! connection to the referee lasts, so no way of stopping one goes unseen.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::wire::{self, Greeting};
use crate::{Cluster, Launch, Reply, Request, Settings};

/// After a power cut, nobody closes the connection. Long, so that a busy machine stops no server.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Referee {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

struct State {
    cluster: Cluster,
    /// Where the latest process on each host calls from.
    processes: BTreeMap<String, SocketAddr>,
}

impl Referee {
    /// Serves one cluster's pods on `listener`, until this process ends.
    pub fn start(listener: TcpListener, settings: Settings) -> io::Result<Self> {
        let cluster = Cluster::new(settings, fastrand::u64(..), Timestamp::now());
        let state = Arc::new(Mutex::new(State { cluster, processes: BTreeMap::new() }));
        let referee = Self { address: listener.local_addr()?, state };
        let doorman = referee.clone();
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let referee = doorman.clone();
                thread::spawn(move || referee.attend(&connection));
            }
        });
        Ok(referee)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Reads or changes the model, at the present time.
    pub fn with<T>(&self, work: impl FnOnce(&mut Cluster, Timestamp) -> T) -> T {
        work(&mut self.state.lock().cluster, Timestamp::now())
    }

    fn attend(&self, connection: &TcpStream) -> io::Result<()> {
        connection.set_nodelay(true)?;
        let mut input = BufReader::new(connection);
        match wire::receive(&mut input)? {
            Greeting::Start(launch) => self.follow(&launch, input),
            Greeting::Relay { host } => {
                while let Some(reply) = self.answer(&host, &mut input)? {
                    write_reply(connection, &reply)?;
                }
                Ok(())
            }
        }
    }

    /// Follows one process from its start to its end.
    fn follow(&self, launch: &Launch, mut input: BufReader<&TcpStream>) -> io::Result<()> {
        let (connection, host) = (*input.get_ref(), &launch.host);
        let process = connection.peer_addr()?;
        connection.set_read_timeout(Some(LONGEST_SILENCE))?;
        let verdict = {
            let State { cluster, processes } = &mut *self.state.lock();
            // Its predecessor may have died too recently to be missed.
            cluster.stop(host, Timestamp::now());
            processes.insert(host.clone(), process);
            cluster.start(launch, Timestamp::now())
        };
        let mut said = wire::send(connection, &verdict);
        while verdict.is_ok() && said.is_ok() {
            said = wire::receive(&mut input).and_then(|()| {
                let running = self.with(|cluster, now| {
                    cluster.catch_up(now);
                    cluster.is_running(host)
                });
                wire::send(connection, &running)
            });
        }
        let State { cluster, processes } = &mut *self.state.lock();
        if processes.get(host) == Some(&process) {
            cluster.stop(host, Timestamp::now());
        }
        Ok(())
    }

    /// Reads one HTTP request. `None` ends the connection.
    fn answer(&self, host: &str, input: &mut BufReader<&TcpStream>) -> io::Result<Option<Reply>> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            if input.read_until(b'\n', &mut head)? == 0 {
                return Ok(None);
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        let length = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
        let length = length.map_or(Ok(0), |header| String::from_utf8_lossy(header.value).parse());
        let mut body = Vec::new();
        input.take(length.map_err(io::Error::other)?).read_to_end(&mut body)?;

        let (method, target) = (parsed.method.unwrap_or_default(), parsed.path.unwrap_or_default());
        Ok(self.with(|cluster, now| cluster.serve(host, &Request { method, target, body: &body }, now)))
    }
}

fn write_reply(mut to: &TcpStream, Reply { status, content_type, body }: &Reply) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 {status} \r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    to.write_all((head + body).as_bytes())
}
