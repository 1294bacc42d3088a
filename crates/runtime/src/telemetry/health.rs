//! The routes on `--metrics-addr`.

use axum::{
    Router,
    http::{StatusCode, header},
    routing::get,
};
use tokio::sync::watch;

use super::metrics;

pub(crate) const CACHES_FILLING: &str = "the caches are not full yet";

/// The reasons why a replica is not ready. Standing by is none, or a rolling update would never end.
#[derive(Clone)]
pub struct Readiness(watch::Sender<Vec<&'static str>>);

impl Readiness {
    pub(crate) fn new() -> Self {
        Self(watch::Sender::new(vec![CACHES_FILLING]))
    }

    /// Keeps the replica from being ready until `reason` is [lifted](Self::lift).
    pub fn hold(&self, reason: &'static str) {
        self.0.send_modify(|held| held.push(reason));
    }

    pub fn lift(&self, reason: &str) {
        self.0.send_modify(|held| held.retain(|held| *held != reason));
    }

    pub(crate) async fn lifted(&self, reason: &str) {
        // The sender is `self`, so this cannot fail.
        _ = self.0.subscribe().wait_for(|held| !held.contains(&reason)).await;
    }

    /// For a replica whose caches cannot fill until it is elected and gets requests. Its controllers still wait for them.
    pub fn do_without_caches(&self) {
        self.lift(CACHES_FILLING);
    }
}

pub(crate) fn routes(readiness: Readiness) -> Router {
    let readiness = move || match readiness.0.borrow().first() {
        None => (StatusCode::OK, "ok\n".to_owned()),
        Some(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("{reason}\n")),
    };
    let exposition = async || {
        ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], metrics::get().text())
    };
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(move || std::future::ready(readiness())))
        .route("/metrics", get(exposition))
}
