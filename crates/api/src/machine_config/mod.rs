//! `machineconfiguration.openshift.io/v1`: what nodes should look like, and the pools they are changed in.
//!
//! ```
//! use windlass_api::machine_config::{MachineConfig, MachineConfigSpec};
//!
//! let spec = MachineConfigSpec { kernel_arguments: vec!["nosmt".into()], ..Default::default() };
//! let config = MachineConfig::new("50-worker-nosmt", spec);
//!
//! assert_eq!(serde_json::to_string(&config.spec).unwrap(), r#"{"kernelArguments":["nosmt"]}"#);
//! ```

mod config;
mod controller_config;
mod node;
mod pinned_images;
mod pool;
mod pool_status;
mod tuning;

pub use config::*;
pub use controller_config::*;
pub use node::*;
pub use pinned_images::*;
pub use pool::*;
pub use pool_status::*;
pub use tuning::*;

/// The label by which pools conventionally select configs. Its value is a pool's name.
pub const ROLE_LABEL: &str = "machineconfiguration.openshift.io/role";
