//! Runs TiDB clusters, their initializers and their autoscalers.
//!
//! The rules for a TidbCluster's members are `windlass-tidb-members`'s.

mod autoscaler;
mod cli;
mod initializer;
mod periodicity;

pub use cli::Cli;
