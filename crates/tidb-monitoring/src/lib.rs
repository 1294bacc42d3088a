//! Runs what watches TiDB clusters: TidbMonitors, TidbNGMonitorings and TidbDashboards.
//!
//! Their StatefulSets roll by themselves, so all that is decided here is when a pod template changes. As with a cluster's
//! members, that is when the spec says something new, and not when upstream's text differs from ours.

mod child;
mod cli;
mod monitor;
mod observer;
mod source;
mod surroundings;
#[cfg(test)]
mod tests;
mod workload;

pub use cli::Cli;
