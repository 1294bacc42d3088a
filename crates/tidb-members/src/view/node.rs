//! The node that a member runs on.

use k8s_openapi::api::core::v1 as core;
use serde::Deserialize;
use windlass_runtime::{Labels, View};

use super::Condition;

const DRAIN_TAINTS: [&str; 3] =
    ["karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"];

#[derive(Debug, PartialEq, Hash, Deserialize)]
#[serde(from = "Raw")]
pub struct Node {
    pub labels: Labels,
    /// It is unschedulable, or an autoscaler has tainted it in order to empty it.
    pub cordoned: bool,
    /// Its Ready condition is False or Unknown.
    pub unready: bool,
    pub read_only_disk: bool,
}

impl View for Node {
    type Of = core::Node;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Raw {
    metadata: RawMetadata,
    spec: RawSpec,
    status: RawStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawMetadata {
    labels: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawSpec {
    unschedulable: bool,
    taints: Vec<core::Taint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawStatus {
    conditions: Vec<Condition>,
}

impl From<Raw> for Node {
    fn from(Raw { metadata, spec, status }: Raw) -> Self {
        let holds = |kind| {
            let condition = status.conditions.iter().find(|condition| condition.kind == kind);
            condition.map(|condition| condition.status == "True")
        };
        Self {
            labels: metadata.labels,
            cordoned: spec.unschedulable
                || spec.taints.iter().any(|taint| DRAIN_TAINTS.contains(&&*taint.key)),
            unready: holds("Ready") == Some(false),
            read_only_disk: holds("RODiskFound") == Some(true),
        }
    }
}
