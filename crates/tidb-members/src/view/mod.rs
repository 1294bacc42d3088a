//! What is kept in memory of each object. The children that are only rendered have their views in
//! `windlass-tidb-children`.

mod budget;
mod cluster;
mod marks;
mod node;
mod pod;
mod restore;
mod set;
mod status;
mod storage;

pub use budget::Budget;
pub use cluster::Cluster;
use k8s_openapi::{api::core::v1 as core, apimachinery::pkg::apis::meta::v1::OwnerReference};
pub use marks::Marks;
pub use node::Node;
pub use pod::Pod;
pub use restore::Restore;
use serde::Deserialize;
pub use set::{ClaimShape, Set, Sets, Strategy, advanced_set_kind, whole_set};
pub use status::Status;
pub use storage::{Claim, StorageClass, Volume};
use windlass_runtime::Timestamp;
use windlass_tidb_children::Component;

/// Who a pod or claim belongs to, by its labels.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Identity {
    #[serde(rename = "app.kubernetes.io/instance")]
    pub instance: Box<str>,
    #[serde(rename = "app.kubernetes.io/component", deserialize_with = "component")]
    pub component: Option<Component>,
    #[serde(rename = "tidb.pingcap.com/cluster-id")]
    pub cluster_id: Box<str>,
    #[serde(rename = "tidb.pingcap.com/member-id")]
    pub member_id: Box<str>,
    #[serde(rename = "tidb.pingcap.com/store-id")]
    pub store_id: Box<str>,
}

fn component<'de, D: serde::Deserializer<'de>>(name: D) -> Result<Option<Component>, D::Error> {
    String::deserialize(name).map(|name| Component::from_name(&name))
}

/// The metadata that views start from.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata<Labels> {
    name: String,
    labels: Labels,
    annotations: Marks,
    generation: i64,
    creation_timestamp: Timestamp,
    deletion_timestamp: Option<Timestamp>,
    owner_references: Vec<OwnerReference>,
}

impl<Labels> Metadata<Labels> {
    fn controller(&self) -> Option<&OwnerReference> {
        self.owner_references.iter().find(|owner| owner.controller == Some(true))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    #[serde(rename = "type")]
    kind: String,
    status: String,
    last_transition_time: Option<Timestamp>,
}

/// The parts of a pod spec that views start from.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    node_name: Box<str>,
    containers: Vec<Container>,
    volumes: Vec<PodVolume>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    image: Box<str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodVolume {
    name: String,
    config_map: Option<core::LocalObjectReference>,
    persistent_volume_claim: Option<core::PersistentVolumeClaimVolumeSource>,
}

impl PodSpec {
    /// The main container is named after its component.
    fn image(&self, component: Option<Component>) -> Box<str> {
        let main = self.containers.iter().find(|container| is_main(&container.name, component));
        main.map(|container| container.image.clone()).unwrap_or_default()
    }

    /// A StatefulSet names a claim after its volume and its pod.
    fn claims_from_templates(&self, pod: &str) -> usize {
        let is_its = |volume: &&PodVolume| {
            volume
                .persistent_volume_claim
                .as_ref()
                .is_some_and(|claim| claim.claim_name == format!("{}-{pod}", volume.name))
        };
        self.volumes.iter().filter(is_its).count()
    }

    fn config_maps(self) -> Box<[Box<str>]> {
        let mut names: Vec<_> =
            self.volumes.into_iter().filter_map(|volume| Some(volume.config_map?.name.into())).collect();
        names.dedup();
        names.into()
    }
}

fn is_main(container: &str, component: Option<Component>) -> bool {
    component.is_some_and(|component| component.name() == container)
}
