//! What backups need around them where there are no machines.
//!
//! The API server, the controller manager, the S3 server and the program in the Jobs are real. The [`Kubelet`] is a
//! stand-in that runs that program as a local process, and so are the tools that it calls, their data and PD.

mod container;
mod kubelet;
mod sandbox;

pub use kubelet::Kubelet;
pub use sandbox::{BackupSandbox, PASSWORD};
