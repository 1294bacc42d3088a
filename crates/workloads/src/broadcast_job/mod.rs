//! BroadcastJob: one pod on each node that fits.
//!
//! A finished pod is the only record that its node has been served, so none is ever deleted.

mod census;
mod controller;
mod plan;
mod requests;
mod status;

pub use controller::start;
pub use plan::{Observed, plan};

const KIND: &str = "BroadcastJob";
