//! What Karmada control planes need around them where there are no machines.
//!
//! On a [`Host`], a stand-in reports workloads as rolled out, and no pod runs. In place of its API server's pods, each
//! instance gets a real kube-apiserver. A controller reaches that through its `--cluster-proxy`, by the address and
//! with the certificates that it has itself published.

mod aggregated;
mod api_servers;
mod gateway;
mod host;
mod instances;
pub mod objects;
mod releases;
mod sandbox;

pub use host::Host;
pub use releases::Releases;
pub use sandbox::{KarmadaSandbox, PROGRAM, RemoteHost};
