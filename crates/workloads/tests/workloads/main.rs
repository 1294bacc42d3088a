//! The planners and the admission rules, with no cluster.

#![allow(clippy::unwrap_used, reason = "all of this is test code")]

mod broadcast_job;
mod budget;
mod cloneset;
mod convert;
mod cron_job;
mod daemonset;
mod defaults;
mod encoding;
mod entries;
mod handover;
mod rules;
mod sidecarset;
mod statefulset;
mod world;
