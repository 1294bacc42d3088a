//! A node, as far as it decides which pods it takes. Its heartbeats change none of this.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Taint;
use serde::Deserialize;
use windlass_runtime::View;

use super::Pairs;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Node {
    pub labels: Pairs,
    pub taints: Vec<Taint>,
    pub cordoned: bool,
    /// Quantities, by resource.
    pub allocatable: Pairs,
}

impl View for Node {
    type Of = k8s_openapi::api::core::v1::Node;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Part,
    spec: Part,
    status: Part,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    labels: Pairs,
    taints: Vec<Taint>,
    unschedulable: bool,
    allocatable: BTreeMap<String, String>,
}

impl From<Wire> for Node {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        let allocatable = Pairs::from(&status.allocatable);
        Self { labels: metadata.labels, taints: spec.taints, cordoned: spec.unschedulable, allocatable }
    }
}
