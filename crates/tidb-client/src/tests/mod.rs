//! The clients against small servers on loopback.

mod components;
mod connections;
mod grpc;
mod log_task;
mod pd;
mod sql;
mod tls;

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::connect::Stream;
use crate::{Connector, Http};

/// The start of a request's `METHOD target`, and the status and body to answer it with.
type Route<'a> = (&'a str, u16, &'a str);

fn http() -> Http {
    Connector::new(None).plain()
}

/// Runs `converse` for each connection, and returns the `host:port`.
async fn listen<F: Future<Output = ()> + Send + 'static>(
    converse: impl Fn(TcpStream) -> F + Send + 'static,
) -> String {
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        loop {
            let (stream, _) = socket.accept().await.unwrap();
            tokio::spawn(converse(stream));
        }
    });
    address
}

async fn secure(stream: TcpStream, tls: Option<TlsAcceptor>) -> Option<Box<dyn Stream>> {
    match tls {
        Some(tls) => Some(Box::new(tls.accept(stream).await.ok()?)),
        None => Some(Box::new(stream)),
    }
}

/// An HTTP server with fixed answers. What has none gets a 404.
struct Canned {
    url: String,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    routes: Vec<(String, u16, Bytes)>,
    requests: Mutex<Vec<String>>,
    accepted: AtomicUsize,
    closed: tokio::sync::Notify,
}

impl Canned {
    async fn new(routes: &[Route<'_>]) -> Self {
        Self::with_tls(routes, None).await
    }

    async fn with_tls(routes: &[Route<'_>], tls: Option<TlsAcceptor>) -> Self {
        let routes = routes
            .iter()
            .map(|(start, status, body)| (start.to_string(), *status, body.to_string().into()))
            .collect();
        let state = Arc::new(State { routes, ..State::default() });
        let (shared, scheme) = (state.clone(), if tls.is_some() { "https" } else { "http" });
        let address = listen(move |stream| shared.clone().converse(stream, tls.clone())).await;
        Self { url: format!("{scheme}://{address}"), state }
    }

    /// Each as `METHOD target body`.
    fn requests(&self) -> Vec<String> {
        self.state.requests.lock().clone()
    }
}

impl State {
    async fn converse(self: Arc<Self>, stream: TcpStream, tls: Option<TlsAcceptor>) {
        self.accepted.fetch_add(1, Ordering::SeqCst);
        let Some(stream) = secure(stream, tls).await else { return };
        let service = service_fn(|request| self.answer(request));
        let _ =
            hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
        self.closed.notify_one();
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
        let (head, body) = request.into_parts();
        assert!(head.headers.contains_key("host"));
        let body = body.collect().await.unwrap().to_bytes();
        let request = format!("{} {} {}", head.method, head.uri, String::from_utf8_lossy(&body));
        let route = self.routes.iter().find(|(start, ..)| request.starts_with(start));
        let (status, body) = route.map_or((404, Bytes::new()), |(_, status, body)| (*status, body.clone()));
        self.requests.lock().push(request.trim_end().into());
        Ok(Response::builder().status(status).body(body.into()).unwrap())
    }
}

/// A proxy that takes `CONNECT` for `name` alone, and leads it to `address`.
async fn tunnel(name: &str, address: &str) -> Connector {
    let (expected, address) = (format!("CONNECT {name} HTTP/1.1\r\n"), address.to_owned());
    let converse = move |stream| {
        let (expected, address) = (expected.clone(), address.clone());
        async move {
            let (mut client, mut head) = (BufReader::new(stream), String::new());
            while client.read_line(&mut head).await.unwrap() > 2 {}
            if !head.starts_with(&expected) {
                return client.write_all(b"HTTP/1.1 502 Bad Gateway\r\n\r\n").await.unwrap();
            }
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            let _ =
                tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(address).await.unwrap())
                    .await;
        }
    };
    Connector::new(Some(format!("http://{}", listen(converse).await).parse().unwrap()))
}
