//! What TidbClusters need around them where there are no machines.
//!
//! The API server and the controller manager are real. The scheduler, the kubelet and the volume provisioner
//! are stand-ins, gathered in a [`Site`]. The kubelet runs no container: it starts and stops [`Servers`] in
//! the model of `windlass-tidb-stand-in`, which a controller reaches by host name through its `--cluster-proxy`.

mod advanced_sets;
mod certificates;
pub(crate) mod gateway;
mod kubelet;
pub mod objects;
mod provisioner;
mod sandbox;
mod scheduler;
mod servers;
mod site;

pub use advanced_sets::AdvancedSets;
pub use certificates::write_certificates;
pub use gateway::{Call, serve_connection};
pub(crate) use sandbox::workloads_sandbox;
pub use sandbox::{PROGRAM, TidbSandbox};
pub use servers::{Address, Servers};
pub use site::Site;
pub(crate) use site::went_through;
