//! The HTTP proxy through which a controller reaches the stand-in servers. It leads nowhere else.
//!
//! Its calls pass the same fault rule as the controller's API requests, and are counted with its writes.

use std::{
    convert::Infallible,
    sync::{Arc, OnceLock},
};

use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::{Method, Request, StatusCode, header, uri::Authority};
use http_body_util::BodyExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    task::JoinSet,
};
use tokio_rustls::TlsAcceptor;
use windlass_tidb_stand_in::Reply;

use super::Servers;
use crate::{Proxy, proxy::Shared};

/// TiKV's gRPC and TiDB's SQL, which the stand-in does not speak.
const UNSERVED_PORTS: [u16; 2] = [20160, 4000];

/// A request to one of a cluster's servers.
#[derive(Clone, Debug)]
pub struct Call {
    pub method: Method,
    /// Without the port.
    pub host: String,
    /// The path and the query.
    pub target: String,
    pub body: Bytes,
}

impl Call {
    pub async fn read(request: Request<Incoming>) -> anyhow::Result<Self> {
        let (parts, body) = request.into_parts();
        let host: Authority =
            parts.headers.get(header::HOST).map_or(Ok(""), |host| host.to_str())?.parse()?;
        let target = parts.uri.path_and_query().map(ToString::to_string).unwrap_or_default();
        let body = body.collect().await?.to_bytes();
        Ok(Self { method: parts.method, host: host.host().into(), target, body })
    }

    /// etcd's gateway and PD's advice take their reads as POSTs too.
    pub fn changes_something(&self) -> bool {
        self.method != Method::GET && !["/v3/kv/range", "/autoscaling"].contains(&&*self.target)
    }

    /// Where nothing listens, a proxy answers 502.
    pub fn respond(reply: Option<Reply>) -> anyhow::Result<Response> {
        let Some(reply) = reply else { return Ok(StatusCode::BAD_GATEWAY.into_response()) };
        let response = Response::builder().status(reply.status);
        Ok(response.header(header::CONTENT_TYPE, reply.content_type).body(reply.body.into())?)
    }
}

/// Answers HTTP/1 on one connection until either side closes it.
pub async fn serve_connection<Answer>(
    connection: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    handle: impl Fn(Request<Incoming>) -> Answer,
) where
    Answer: Future<Output = anyhow::Result<Response>>,
{
    let service = service_fn(|request| {
        let answer = handle(request);
        async {
            let failure = |error: anyhow::Error| (StatusCode::BAD_GATEWAY, error.to_string()).into_response();
            Ok::<_, Infallible>(answer.await.unwrap_or_else(failure))
        }
    });
    // A client that is killed, or gives up, breaks its connection.
    _ = http1::Builder::new().serve_connection(TokioIo::new(connection), service).with_upgrades().await;
}

#[derive(Clone)]
struct Gateway {
    faults: Arc<Shared>,
    servers: Arc<Servers>,
    tls: Arc<OnceLock<TlsAcceptor>>,
}

/// Returns the URL of a gateway that lives as long as `proxy`. Once `tls` is set, the servers take nothing else.
pub(crate) async fn open(
    proxy: &mut Proxy,
    servers: Arc<Servers>,
    tls: Arc<OnceLock<TlsAcceptor>>,
) -> std::io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let gateway = Gateway { faults: proxy.shared.clone(), servers, tls };
    proxy.tasks.spawn(async move {
        let mut connections = JoinSet::new();
        loop {
            let (connection, gateway) = (listener.accept().await?.0, gateway.clone());
            connections.spawn(serve_connection(connection, move |request| gateway.clone().route(request)));
            while connections.try_join_next().is_some() {}
        }
    });
    Ok(url)
}

impl Gateway {
    async fn route(self, request: Request<Incoming>) -> anyhow::Result<Response> {
        let is_served = !request.uri().port_u16().is_some_and(|port| UNSERVED_PORTS.contains(&port));
        match (request.method() == Method::CONNECT, self.tls.get().cloned()) {
            (false, None) => self.answer(request).await,
            (true, Some(tls)) if is_served => {
                tokio::spawn(self.tunnel(request, tls));
                Ok(StatusCode::OK.into_response())
            }
            _ => Call::respond(None),
        }
    }

    async fn tunnel(self, request: Request<Incoming>, tls: TlsAcceptor) -> anyhow::Result<()> {
        let connection = tls.accept(TokioIo::new(hyper::upgrade::on(request).await?)).await?;
        serve_connection(connection, move |request| self.clone().answer(request)).await;
        Ok(())
    }

    async fn answer(self, request: Request<Incoming>) -> anyhow::Result<Response> {
        let call = Call::read(request).await?;
        let path = format!("{}{}", call.host, call.target);
        let seen = self.faults.see(&call.method, path, call.body.clone(), call.changes_something());
        self.faults.subject_to_faults(&seen, async { Call::respond(self.servers.answer(&call)) }).await
    }
}
