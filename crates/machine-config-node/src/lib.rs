//! Moves a pool's nodes to its rendered config, a few at a time, and reports how far they are.
//!
//! It only points nodes at the config; each node's agent does the rest. A node counts against the budget
//! from the moment it is pointed, and at most one control-plane node in the cluster is ever taken.

mod blocker;
mod cli;
pub mod goal;
mod observe;
pub mod os_image;
pub mod plan;
pub mod rollout;
mod status;
pub mod view;
mod window;
pub mod wishes;

pub use cli::Cli;

const NAME: &str = "machine-config-node";
