//! Applies a rendered config to a systemd host.
//!
//! From the inside out: [`host`] reaches files and programs; [`config`] and [`disruption`] say, purely, what differs
//! and what that costs; [`apply`] takes the disk from one config to another; [`change`] does that under a journal;
//! and the [`agent`] and the [`watchdog`] each drive a change, one from a pod and one from the host.

pub mod agent;
pub mod apply;
pub mod change;
pub mod cli;
pub mod config;
pub mod disruption;
pub mod error;
pub mod host;
pub mod pins;
mod store;
#[cfg(test)]
mod tests;
pub mod watchdog;

/// For work on the host's files and programs.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let span = tracing::Span::current();
    match tokio::task::spawn_blocking(move || span.in_scope(work)).await {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The process is ending.
        Err(_) => std::future::pending().await,
    }
}
