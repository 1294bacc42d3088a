//! The host's objects, other than workloads.

use std::collections::BTreeMap;

use k8s_openapi::{
    ByteString,
    api::{core::v1 as core, policy::v1 as policy},
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference},
};
use serde::Deserialize;
use serde_json::Value;
use windlass_runtime::{Labels, Timestamp, View};

use super::Metadata;
use crate::names::record;

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Secret {
    pub metadata: Metadata,
    pub data: BTreeMap<String, ByteString>,
}

impl View for Secret {
    type Of = core::Secret;
}

impl Secret {
    pub fn get(&self, key: &str) -> Option<&[u8]> {
        self.data.get(key).map(|value| &value.0[..])
    }

    pub fn renewed_at(&self) -> Option<Timestamp> {
        self.metadata.annotation(record::RENEWED_AT)?.parse().ok()
    }
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Service {
    pub metadata: Metadata,
    pub spec: core::ServiceSpec,
    status: core::ServiceStatus,
}

impl View for Service {
    type Of = core::Service;
}

impl Service {
    pub fn node_port(&self, port: i32) -> Option<i32> {
        self.spec.ports.iter().flatten().find(|it| it.port == port)?.node_port
    }

    pub fn ingresses(&self) -> impl Iterator<Item = &str> {
        let all = self.status.load_balancer.iter().flat_map(|status| status.ingress.iter().flatten());
        all.flat_map(|ingress| [&ingress.hostname, &ingress.ip])
            .filter_map(Option::as_deref)
            .filter(|it| !it.is_empty())
    }
}

/// Every budget is watched, since a user's own need have no label. Little is kept of those.
#[derive(PartialEq, Deserialize)]
#[serde(from = "WholeBudget")]
pub struct Budget {
    /// The UID of the workload of its name that owns it.
    pub owner: Option<String>,
    /// `Null` without an owner.
    pub spec: Value,
}

impl View for Budget {
    type Of = policy::PodDisruptionBudget;
}

#[derive(Deserialize)]
struct WholeBudget {
    metadata: ObjectMeta,
    #[serde(default)]
    spec: Value,
}

impl From<WholeBudget> for Budget {
    fn from(WholeBudget { metadata, spec }: WholeBudget) -> Self {
        let is_workload =
            |it: &OwnerReference| it.api_version == "apps/v1" && Some(&it.name) == metadata.name.as_ref();
        let owner = metadata.owner_references.into_iter().flatten().find(is_workload).map(|owner| owner.uid);
        Self { spec: if owner.is_some() { spec } else { Value::Null }, owner }
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(from = "WholeNode")]
pub struct Node {
    pub is_control_plane: bool,
    pub addresses: Vec<String>,
}

impl View for Node {
    type Of = core::Node;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WholeNode {
    metadata: NodeMetadata,
    status: NodeStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeMetadata {
    labels: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeStatus {
    addresses: Vec<core::NodeAddress>,
}

impl From<WholeNode> for Node {
    fn from(WholeNode { metadata, status }: WholeNode) -> Self {
        let has_role = |role| metadata.labels.contains_key(&format!("node-role.kubernetes.io/{role}"));
        Self {
            is_control_plane: has_role("control-plane") || has_role("master"),
            addresses: status.addresses.into_iter().map(|it| it.address).collect(),
        }
    }
}

#[derive(PartialEq, Deserialize)]
pub struct Namespace {
    pub metadata: Metadata,
}

impl View for Namespace {
    type Of = core::Namespace;
    const METADATA_ONLY: bool = true;
}
