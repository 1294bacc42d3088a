//! What the machine config controllers and the agent agree on. They meet only through the API: in a
//! node's [`annotation`]s and a pool's [`condition`]s, both as upstream defines them.

pub mod annotation;
pub mod condition;
mod gates;
pub mod membership;
pub mod openshift;
pub mod paths;
pub mod pins;
mod progress;
pub mod upstream;

pub use gates::{GateFlags, Gates, gate};
pub use progress::{DrainRequest, HostReboot, Progress, State};

/// The config that changes nothing. A node that Windlass has never changed enrols with it.
pub const EMPTY_CONFIG: &str = "rendered-empty";
