//! How a running binary is observed: logs, traces, metrics, health and profiles.

pub(crate) mod debug;
pub(crate) mod health;
pub(crate) mod logs;
pub(crate) mod metrics;
mod process;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::Context;

/// The target of API request spans.
pub(crate) const REQUEST_SPANS: &str = "windlass_runtime::request";

/// Serves `routes` for the life of the process.
pub(crate) async fn serve(
    what: &'static str,
    address: SocketAddr,
    routes: axum::Router,
) -> anyhow::Result<()> {
    // `[::]` takes both address families, but only on a kernel that has IPv6.
    let every_ipv4 =
        (address.ip() == Ipv6Addr::UNSPECIFIED).then(|| (Ipv4Addr::UNSPECIFIED, address.port()).into());
    let choices: Vec<SocketAddr> = [address].into_iter().chain(every_ipv4).collect();
    let listener = tokio::net::TcpListener::bind(&choices[..]).await;
    let listener = listener.with_context(|| format!("cannot serve {what} on {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "serving {what}");
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(())
}
