//! The HTTP proxy through which a controller reaches its instances' APIs. It leads nowhere else.
//!
//! It ends TLS with the instance's own certificate, and demands one of its CA from the client. The requests then pass
//! the same fault rule as those to the host, and are counted with its writes.

use std::sync::Arc;

use anyhow::{Context, ensure};
use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use http::{Method, Request, StatusCode};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, task::JoinSet};

use super::instances::Instances;
use crate::{
    Proxy,
    proxy::{Shared, relay},
    tidb::serve_connection,
};

/// Returns the URL of a gateway that lives as long as `proxy`.
pub(super) async fn open(proxy: &mut Proxy, instances: Arc<Instances>) -> std::io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let (url, faults) = (format!("http://{}", listener.local_addr()?), proxy.shared.clone());
    proxy.tasks.spawn(async move {
        let mut connections = JoinSet::new();
        loop {
            let (connection, faults, instances) =
                (listener.accept().await?.0, faults.clone(), instances.clone());
            connection.set_nodelay(true)?;
            connections.spawn(serve_connection(connection, move |request| {
                tunnel(faults.clone(), instances.clone(), request)
            }));
            while connections.try_join_next().is_some() {}
        }
    });
    Ok(url)
}

async fn tunnel(
    faults: Arc<Shared>,
    instances: Arc<Instances>,
    request: Request<Incoming>,
) -> anyhow::Result<Response> {
    ensure!(request.method() == Method::CONNECT, "an API takes only TLS");
    let (address, port) = request.uri().host().zip(request.uri().port_u16()).context("no address")?;
    let (instance, address) = (instances.at(address, port).await?, address.to_owned());
    let tls = instance.acceptor("apiserver", Some("ca.crt")).await?;
    tokio::spawn(async move {
        let connection = tls.accept(TokioIo::new(hyper::upgrade::on(request).await?)).await?;
        // After the handshake, which a client would not wait for while a server starts.
        let (api, mut lifetime) =
            instances.api(&instance).await.inspect_err(|error| eprintln!("gateway: {error:#}"))?;
        let answer = |request: Request<Incoming>| {
            let response = relay(faults.clone(), api.client.clone(), address.clone(), request.map(Body::new));
            async { Ok(response.await) }
        };
        tokio::select! {
            () = serve_connection(connection, answer) => {}
            _ = lifetime.changed() => {}
        }
        anyhow::Ok(())
    });
    Ok(StatusCode::OK.into_response())
}
