//! Runs TiDB clusters from `pingcap.com/v1alpha1` TidbClusters.
//!
//! `observe` reads the caches and asks a cluster's servers. [`plan`] decides, and is where the rules live.
//! What the children look like is `windlass-tidb-children`'s concern, and how servers are spoken to
//! `windlass-tidb-client`'s.
//!
//! When in doubt it waits, and says why. The planner's stories are in `e2e/tidb/tests/planner`.

mod access;
mod call;
mod cli;
mod controller;
pub mod discovery;
mod keys;
mod metrics;
pub mod observe;
pub mod plan;
pub mod rest;
mod settings;
pub mod view;

pub use call::{Action, Call};
pub use cli::Cli;
pub use settings::Settings;

const NAME: &str = "tidb-cluster";
