//! Cordons and drains a node when its agent asks, and gives it back afterwards.
//!
//! Pods leave only through the Eviction API, so a PodDisruptionBudget can hold a drain for as long as it
//! must. A drain is acknowledged only on a fresh list of the node's pods, and only if the node has not
//! changed since before that list.

mod cli;
mod forecast;
mod observe;
pub mod plan;
pub mod view;

pub use cli::Cli;
pub use forecast::forecast;

const NAME: &str = "machine-config-drain";
