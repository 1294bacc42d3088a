//! What is kept in memory of each kind.

mod claim;
mod meta;
mod node;
mod pod;
mod pod_wire;
mod resource;
mod revision;

pub use claim::Claim;
pub use meta::{Owner, Pairs};
pub use node::Node;
pub use pod::{Container, Gate, Instance, Phase, Pod};
pub use resource::{Resource, Served, status_patch};
pub use revision::{Revision, Snapshot};
use windlass_api::{
    kruise_apps::{v1alpha1, v1beta1},
    kruise_policy::PodUnavailableBudget,
};

/// An object as a cache hands it out.
pub type Held<V> = std::sync::Arc<windlass_runtime::Object<V>>;

pub type CloneSet = Resource<v1alpha1::CloneSet>;
pub type StatefulSet = Resource<v1beta1::StatefulSet>;
pub type DaemonSet = Resource<v1beta1::DaemonSet>;
pub type BroadcastJob = Resource<v1beta1::BroadcastJob>;
pub type Budget = Resource<PodUnavailableBudget>;
