//! Accepts connections, plain or with mutual TLS.

use std::fs;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use windlass_tidb_client::Identity;

/// How long a client may take over its handshake, and over the head of each request.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Listener {
    socket: TcpListener,
    tls_dir: Option<PathBuf>,
}

impl Listener {
    pub async fn bind(what: &str, address: SocketAddr, tls_dir: Option<PathBuf>) -> anyhow::Result<Self> {
        tls_dir.as_deref().map(acceptor).transpose()?;
        // `[::]` takes both address families, but only on a kernel that has IPv6.
        let every_ipv4 =
            (address.ip() == Ipv6Addr::UNSPECIFIED).then(|| (Ipv4Addr::UNSPECIFIED, address.port()).into());
        let choices: Vec<SocketAddr> = [address].into_iter().chain(every_ipv4).collect();
        let socket = TcpListener::bind(&choices[..])
            .await
            .with_context(|| format!("cannot serve {what} on {address}"))?;
        tracing::info!(address = %socket.local_addr()?, "serving {what}");
        Ok(Self { socket, tls_dir })
    }

    pub async fn serve(mut self, routes: Router) {
        loop {
            let (stream, client) = axum::serve::Listener::accept(&mut self.socket).await;
            let connection = converse(stream, self.tls_dir.clone(), routes.clone());
            tokio::spawn(async move {
                if let Err(error) = connection.await {
                    tracing::debug!(%client, "{error:#}");
                }
            });
        }
    }
}

async fn converse(stream: TcpStream, tls_dir: Option<PathBuf>, routes: Router) -> anyhow::Result<()> {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
    let service = TowerToHyperService::new(routes);
    let Some(folder) = tls_dir else {
        return Ok(http.serve_connection(TokioIo::new(stream), service).await?);
    };
    let acceptor = acceptor(&folder).inspect_err(|error| tracing::warn!("{error:#}"))?;
    let stream = tokio::time::timeout(PATIENCE, acceptor.accept(stream)).await??;
    Ok(http.serve_connection(TokioIo::new(stream), service).await?)
}

fn acceptor(folder: &Path) -> anyhow::Result<TlsAcceptor> {
    let config = read_identity(folder)?.server_config().with_context(|| folder.display().to_string())?;
    Ok(Arc::new(config).into())
}

/// Reads a mounted Secret. Call it for each connection, so that a renewed certificate needs no restart.
pub fn read_identity(folder: &Path) -> anyhow::Result<Identity> {
    let read = |name| {
        fs::read(folder.join(name)).with_context(|| format!("cannot read {}", folder.join(name).display()))
    };
    Ok(Identity { ca: read("ca.crt")?, cert: read("tls.crt")?, key: read("tls.key")? })
}
