//! The API tier's harness for `windlass-workloads`, with stand-ins for the scheduler and the kubelets.

mod history;
mod kubelet;
pub mod objects;
mod private_plane;
mod sandbox;
mod scheduler;
mod site;

pub use history::{History, Record};
pub use sandbox::{PROGRAM, WorkloadsSandbox, free_port};
pub use site::Site;
