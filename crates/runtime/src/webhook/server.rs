//! HTTPS over HTTP/1.1, which is all that the API server speaks to a webhook behind a Service.

use std::{
    convert::Infallible,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use futures::FutureExt;
use http::{HeaderValue, header};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::{Credentials, Handler, routes::Routes};
use crate::{Runtime, certificates::provider};

const MAX_CONNECTIONS: u32 = 4096;
const HANDSHAKE: Duration = Duration::from_secs(10);
/// Longer than the API server keeps an idle connection, so that we never close one that it is about to use.
const IDLE: Duration = Duration::from_secs(120);
/// When we stop, a connection in use gets this long to be told so in an answer.
const LAST_CALL: Duration = Duration::from_millis(200);

pub struct Listener(TcpListener);

impl Listener {
    pub fn bind(address: SocketAddr) -> anyhow::Result<Self> {
        // `[::]` takes both address families, but only on a kernel that has IPv6.
        let every_ipv4 =
            (address.ip() == Ipv6Addr::UNSPECIFIED).then(|| (Ipv4Addr::UNSPECIFIED, address.port()).into());
        let choices: Vec<SocketAddr> = [address].into_iter().chain(every_ipv4).collect();
        let listener = std::net::TcpListener::bind(&choices[..]);
        let listener = listener.with_context(|| format!("cannot serve webhooks on {address}"))?;
        listener.set_nonblocking(true)?;
        tracing::info!(address = %listener.local_addr()?, "serving webhooks");
        Ok(Self(TcpListener::from_std(listener)?))
    }

    pub fn port(&self) -> std::io::Result<u16> {
        Ok(self.0.local_addr()?.port())
    }

    /// Answers from the first certificate on, even before the caches are full: filling them may need a conversion.
    pub fn serve(
        self,
        runtime: &Runtime,
        credentials: Credentials,
        handler: impl Handler,
    ) -> anyhow::Result<()> {
        let tls = rustls::ServerConfig::builder_with_provider(provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(credentials.resolver());
        let server = Arc::new(Server {
            tls: Arc::new(tls).into(),
            routes: Routes::new(handler),
            room: Arc::new(Semaphore::new(MAX_CONNECTIONS as usize)),
            stop: runtime.stop.clone(),
        });
        runtime.workers.lock().push(server.clone().drained().boxed());
        runtime.spawn(async move {
            credentials.loaded().await;
            server.stop.run_until_cancelled(server.accept_all(self.0)).await;
        });
        Ok(())
    }
}

struct Server<H: Handler> {
    tls: TlsAcceptor,
    routes: Routes<H>,
    room: Arc<Semaphore>,
    stop: CancellationToken,
}

impl<H: Handler> Server<H> {
    async fn accept_all(self: &Arc<Self>, listener: TcpListener) {
        while let Ok(place) = self.room.clone().acquire_owned().await {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    let server = self.clone();
                    tokio::spawn(async move {
                        if let Err(error) = server.converse(stream).await {
                            tracing::debug!(%peer, "a webhook connection failed: {error:#}");
                        }
                        drop(place);
                    });
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a webhook connection");
                    // Descriptors have run out, and asking again at once would only spin.
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    async fn converse(&self, stream: TcpStream) -> anyhow::Result<()> {
        stream.set_nodelay(true)?;
        let stream = timeout(HANDSHAKE, self.tls.accept(stream)).await??;
        let service = service_fn(|request| async {
            let mut response = self.routes.answer(request).await;
            if self.stop.is_cancelled() {
                response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(response)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(IDLE);
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            ended = &mut connection => return Ok(ended?),
            () = self.stop.cancelled().then(|()| sleep(LAST_CALL)) => connection.as_mut().graceful_shutdown(),
        }
        Ok(connection.await?)
    }

    /// Holds up the program's end until the requests under way are answered.
    async fn drained(self: Arc<Self>) {
        self.stop.cancelled().await;
        _ = self.room.acquire_many(MAX_CONNECTIONS).await;
    }
}
