//! A stand-in for the servers of a TiDB cluster or a DM cluster.
//!
//! A [`Cluster`] is a model with no I/O of its own. It is told which processes start and stop, and what time it is. It
//! answers HTTP requests in the real servers' formats, and keeps a record of every [`UnsafeAct`].
//!
//! On real nodes, this package's program plays the servers in their pods, and a [`Referee`] outside holds the model.
//!
//! The model holds no data, and counts regions instead of placing them: any two stores are taken to share some.

mod api;
mod captures;
mod cluster;
mod launch;
mod members;
mod record;
mod referee;
mod settings;
mod stores;
#[cfg(test)]
mod tests;
mod view;
pub mod wire;
mod workers;

pub use api::{Reply, Request};
pub use cluster::Cluster;
pub use launch::{Bootstrap, Kind, Launch, Refusal, Replication};
pub use record::UnsafeAct;
pub use referee::Referee;
pub use settings::Settings;
pub use view::{MemberView, ServerView, StoreView, View};
