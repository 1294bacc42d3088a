//! How a running binary is observed: logs, traces, metrics, health and profiles.

pub(crate) mod debug;
pub(crate) mod health;
pub(crate) mod logs;
pub(crate) mod metrics;
mod process;

use std::net::SocketAddr;

use anyhow::Context;

/// The target of API request spans.
pub(crate) const REQUEST_SPANS: &str = "windlass_runtime::request";

/// Serves `routes` for the life of the process.
pub(crate) async fn serve(
    what: &'static str,
    address: SocketAddr,
    routes: axum::Router,
) -> anyhow::Result<()> {
    let listener = tokio::net::TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot serve {what} on {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "serving {what}");
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(())
}
