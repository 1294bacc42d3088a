//! The karmada controller, with real API servers as the host and as each instance's own, and no pods.
//!
//! A link above a test names the failure of upstream's that it rules out.

mod certificates;
mod drift;
mod fleet;
mod forecast;
mod install;
mod kills;
mod remote;
mod rest;
mod secrets;
mod services;
mod takeover;
mod tarballs;
