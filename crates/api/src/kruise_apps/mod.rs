//! `apps.kruise.io`: workloads that can be updated in place, sidecars and jobs.
//!
//! CloneSet is stored as [`v1alpha1`], and the other kinds as [`v1beta1`].
//!
//! ```
//! use windlass_api::kruise_apps::v1alpha1::CloneSetUpdateStrategy;
//!
//! let strategy = CloneSetUpdateStrategy { type_: "InPlaceOnly".into(), ..Default::default() };
//!
//! assert_eq!(serde_json::to_string(&strategy).unwrap(), r#"{"type":"InPlaceOnly"}"#);
//! ```

mod broadcast_job;
mod clone_set;
mod cron_job;
mod daemon_set;
mod image_pull;
mod older;
mod shared;
mod sidecar;
mod sidecar_set;
mod stateful_set;

pub use shared::*;
use v1beta1::*;

/// CloneSet, and the first versions of the other kinds. Parts that did not change are in [`v1beta1`].
pub mod v1alpha1 {
    pub use super::clone_set::*;
    pub use super::older::*;
}

/// The stored versions of all kinds but CloneSet.
pub mod v1beta1 {
    pub use super::broadcast_job::*;
    pub use super::cron_job::*;
    pub use super::daemon_set::*;
    pub use super::image_pull::*;
    pub use super::sidecar::*;
    pub use super::sidecar_set::*;
    pub use super::stateful_set::*;
}
