//! Tests against real clusters, their stand-ins, and the benchmarks.
//!
//! This library is the harness of the API tier and the benchmarks: the real binaries as child processes,
//! against a real API server, with a [`Proxy`] in between where a test injects faults.

mod admin;
pub mod backup;
mod binary;
pub mod cli;
pub mod istio;
pub mod karmada;
mod kills;
pub mod objects;
mod proxy;
mod sandbox;
mod simulated_nodes;
pub mod tidb;
mod tls;
pub mod workloads;

pub use admin::{Admin, Kind, eventually};
pub use binary::{Running, binary, exchange, install_crds, sum};
pub use proxy::{Fault, Proxy, Seen};
pub use sandbox::{Controller, Sandbox};
pub use simulated_nodes::SimulatedNodes;
