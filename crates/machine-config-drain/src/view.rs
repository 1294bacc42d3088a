//! What a drain needs to know of nodes, pods and budgets.

use k8s_openapi::{
    api::{apps, core::v1 as core, policy},
    apimachinery::pkg::apis::meta::v1::{LabelSelector, OwnerReference, Time},
};
use serde::Deserialize;
use windlass_machine_config_protocol::Progress;
use windlass_runtime::{Labels, Selector, View};

const CORDON_TAINT: &str = "node.kubernetes.io/unschedulable";

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Node {
    metadata: NodeMetadata,
    spec: NodeSpec,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct NodeMetadata {
    annotations: Progress,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct NodeSpec {
    unschedulable: bool,
}

impl View for Node {
    type Of = core::Node;
}

impl Node {
    pub fn progress(&self) -> &Progress {
        &self.metadata.annotations
    }

    pub fn is_cordoned(&self) -> bool {
        self.spec.unschedulable
    }
}

/// Who wrote a Node's fields.
#[derive(PartialEq, Deserialize)]
pub struct NodeWriters {
    metadata: Managed,
}

impl View for NodeWriters {
    type Of = core::Node;
    const METADATA_ONLY: bool = true;
}

impl NodeWriters {
    pub fn cordoned_by(&self, manager: &str) -> bool {
        let mut writers = self.metadata.managed_fields.iter();
        writers.any(|writer| writer.manager == manager && writer.fields.spec.unschedulable.is_some())
    }
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Managed {
    managed_fields: Vec<Writer>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Writer {
    manager: String,
    #[serde(rename = "fieldsV1")]
    fields: Written,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Written {
    #[serde(rename = "f:spec")]
    spec: WrittenSpec,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
struct WrittenSpec {
    #[serde(rename = "f:unschedulable")]
    unschedulable: Option<Present>,
    #[serde(rename = "f:nodeName")]
    node_name: Option<Present>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Present {}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "RawPod")]
pub struct Pod {
    pub labels: Labels,
    pub controller: Option<OwnerReference>,
    pub created: Option<Time>,
    pub phase: String,
    pub ready: bool,
    pub terminating: bool,
    /// It stands for a static pod, which only its kubelet can stop.
    pub mirror: bool,
    /// It tolerates a cordon, or its creator named the node and so went round the scheduler.
    pub ignores_cordon: bool,
}

impl View for Pod {
    type Of = core::Pod;
}

impl Pod {
    pub fn is_finished(&self) -> bool {
        matches!(&*self.phase, "Succeeded" | "Failed")
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawPod {
    metadata: RawPodMetadata,
    spec: RawPodSpec,
    status: RawPodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawPodMetadata {
    labels: Labels,
    annotations: Labels,
    owner_references: Vec<OwnerReference>,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
    managed_fields: Vec<Writer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawPodSpec {
    tolerations: Vec<core::Toleration>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawPodStatus {
    phase: String,
    conditions: Vec<core::PodCondition>,
}

impl From<RawPod> for Pod {
    fn from(RawPod { metadata, spec, status }: RawPod) -> Self {
        let tolerant = spec.tolerations.iter().any(|toleration| {
            matches!(toleration.key.as_deref(), None | Some("" | CORDON_TAINT))
                && matches!(toleration.effect.as_deref(), None | Some("" | "NoSchedule"))
        });
        let pinned = metadata.managed_fields.iter().any(|writer| writer.fields.spec.node_name.is_some());
        Self {
            labels: metadata.labels,
            controller: metadata.owner_references.into_iter().find(|owner| owner.controller == Some(true)),
            created: metadata.creation_timestamp,
            phase: status.phase,
            ready: status
                .conditions
                .iter()
                .any(|condition| condition.type_ == "Ready" && condition.status == "True"),
            terminating: metadata.deletion_timestamp.is_some(),
            mirror: metadata.annotations.contains_key("kubernetes.io/config.mirror"),
            ignores_cordon: tolerant || pinned,
        }
    }
}

/// Only whether it exists matters.
#[derive(Debug, PartialEq, Deserialize)]
pub struct DaemonSet {}

impl View for DaemonSet {
    type Of = apps::v1::DaemonSet;
    const METADATA_ONLY: bool = true;
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Budget {
    spec: BudgetSpec,
    pub status: BudgetStatus,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BudgetSpec {
    selector: Option<LabelSelector>,
    unhealthy_pod_eviction_policy: String,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetStatus {
    pub disruptions_allowed: i32,
    pub current_healthy: i32,
    pub desired_healthy: i32,
}

impl View for Budget {
    type Of = policy::v1::PodDisruptionBudget;
}

impl Budget {
    /// For a pod of the budget's namespace.
    pub fn covers(&self, pod: &Pod) -> bool {
        let selector = self.spec.selector.as_ref().and_then(|selector| Selector::try_from(selector).ok());
        selector.is_some_and(|selector| selector.matches(&pod.labels))
    }

    /// Whether the API server would refuse to evict a running pod that this budget covers.
    pub fn protects(&self, pod: &Pod) -> bool {
        let BudgetStatus { disruptions_allowed, current_healthy, desired_healthy } = self.status;
        let lets_unready_go = self.spec.unhealthy_pod_eviction_policy == "AlwaysAllow"
            || (current_healthy >= desired_healthy && desired_healthy > 0);
        disruptions_allowed <= 0 && (pod.ready || !lets_unready_go)
    }
}
