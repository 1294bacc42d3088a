//! The routes on `--metrics-addr`.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{
    Router,
    http::{StatusCode, header},
    routing::get,
};

use super::metrics;

/// `ready` is set once the caches are full. A standby is ready too, or a rolling update would never end.
pub(crate) fn routes(ready: Arc<AtomicBool>) -> Router {
    let readiness = move || match ready.load(Ordering::Relaxed) {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "the caches are not full yet\n"),
    };
    let exposition = async || {
        ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], metrics::get().text())
    };
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(move || std::future::ready(readiness())))
        .route("/metrics", get(exposition))
}
