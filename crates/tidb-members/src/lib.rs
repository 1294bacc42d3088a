//! Keeps the members of a TidbCluster or a DMCluster: starts, scales, updates and replaces them, one safe step at a time.
//!
//! `observe` reads the caches and asks a cluster's servers. [`plan`] decides, and is where the rules live.
//! What the children look like is `windlass-tidb-children`'s concern, and how servers are spoken to
//! `windlass-tidb-client`'s.
//!
//! DM's masters are an etcd with a leader, as PD is, and go through the same code: where a name here says PD, it means
//! whichever of the two the cluster has.
//!
//! When in doubt it waits, and says why. The planner's stories are in `e2e/tidb/tests/planner`.

mod access;
mod call;
mod controller;
pub mod discovery;
mod keys;
mod metrics;
pub mod observe;
pub mod plan;
mod program;
pub mod rest;
mod settings;
pub mod view;

pub use call::{Action, Call};
pub use program::{ADVANCED_SETS, ClusterKind, Flags, check, main};
pub use settings::{DmSettings, Settings, TidbSettings};
