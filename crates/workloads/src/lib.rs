//! Runs OpenKruise's workloads, and serves their webhooks.
//!
//! Each kind has a module with its controller and its pure planner. They read the same caches, in [`cluster`], and
//! those that own pods share [`revisions`], [`pods`] and [`in_place`].

pub mod admission;
pub mod amount;
pub mod broadcast_job;
pub mod budget;
mod cli;
pub mod cloneset;
pub mod cluster;
pub mod cron_job;
pub mod daemonset;
pub mod encoding;
mod forecast;
pub mod handover;
pub mod in_place;
pub mod names;
pub mod pods;
mod readiness;
pub mod revisions;
mod settings;
pub mod sidecarset;
pub mod statefulset;
pub mod view;

pub use cli::Cli;
pub use cluster::Cluster;
pub use settings::{Gates, Settings};

pub const NAME: &str = "workloads";
