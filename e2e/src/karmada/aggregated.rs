//! A stand-in for the servers behind an instance's APIServices. It answers discovery, with no kinds.

use std::path::Path;

use anyhow::Context;
use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::{Request, StatusCode};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::{net::UnixListener, task::JoinSet};

use super::instances::Instance;
use crate::{Kind, tidb::serve_connection};

/// Takes an API server's outgoing connections until the result is dropped.
pub(super) fn serve(socket: &Path, instance: Instance) -> std::io::Result<JoinSet<()>> {
    // An earlier borrower of the server may have left one.
    _ = std::fs::remove_file(socket);
    let listener = UnixListener::bind(socket)?;
    Ok(JoinSet::from_iter([async move {
        let mut connections = JoinSet::new();
        while let Ok((connection, _)) = listener.accept().await {
            let instance = instance.clone();
            connections.spawn(serve_connection(connection, move |request| tunnel(instance.clone(), request)));
            while connections.try_join_next().is_some() {}
        }
    }]))
}

/// Only to a Service that the host has.
async fn tunnel(instance: Instance, request: Request<Incoming>) -> anyhow::Result<Response> {
    let suffix = format!(".{}.svc", instance.host.namespace);
    let service = request.uri().host().and_then(|host| host.strip_suffix(&suffix)).context("no such host")?;
    instance.host.api(Kind::Service).get(service).await?;
    let tls = instance.acceptor("karmada", None).await?;
    tokio::spawn(async move {
        let connection = tls.accept(TokioIo::new(hyper::upgrade::on(request).await?)).await?;
        serve_connection(connection, async |request| Ok(discovery(request.uri().path()))).await;
        anyhow::Ok(())
    });
    Ok(StatusCode::OK.into_response())
}

fn discovery(path: &str) -> Response {
    match path.strip_prefix("/apis/").filter(|api| api.matches('/').count() == 1) {
        Some(api) => {
            Json(json!({"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": api, "resources": []}))
                .into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
