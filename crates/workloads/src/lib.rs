//! Runs OpenKruise's workloads, and serves their webhooks.

pub mod admission;
pub mod amount;
pub mod encoding;
pub mod names;
mod settings;

pub use settings::{Gates, Settings};

pub const NAME: &str = "workloads";
