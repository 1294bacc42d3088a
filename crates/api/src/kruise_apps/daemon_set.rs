//! DaemonSet: a pod on each node.

use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use super::{Lifecycle, WorkloadCondition};
use crate::is_default;

/// The pod to run, and how to change it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1beta1",
    kind = "DaemonSet",
    plural = "daemonsets",
    namespaced,
    status = "DaemonSetStatus",
    shortname = "daemon",
    shortname = "ads",
    doc = "A pod on each node, which can be updated in place.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "DESIRED", type_ = "integer", json_path = ".status.desiredNumberScheduled"),
    printcolumn(name = "CURRENT", type_ = "integer", json_path = ".status.currentNumberScheduled"),
    printcolumn(name = "READY", type_ = "integer", json_path = ".status.numberReady"),
    printcolumn(name = "UP-TO-DATE", type_ = "integer", json_path = ".status.updatedNumberScheduled"),
    printcolumn(name = "AVAILABLE", type_ = "integer", json_path = ".status.numberAvailable"),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "CONTAINERS",
        type_ = "string",
        json_path = ".spec.template.spec.containers[*].name",
        priority = 1
    ),
    printcolumn(
        name = "IMAGES",
        type_ = "string",
        json_path = ".spec.template.spec.containers[*].image",
        priority = 1
    )
)]
pub struct DaemonSetSpec {
    /// Must match the template's labels, and cannot be changed.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    pub selector: LabelSelector,
    /// The pod to run.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue", !default))]
    #[serde(default)]
    pub template: PodTemplateSpec,
    /// How a new template reaches the pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub update_strategy: DaemonSetUpdateStrategy,
    /// How long a pod must be ready to count as available.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_ready_seconds: i32,
    /// The most pods to create, delete or update in one pass. By default 250.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub burst_replicas: Option<IntOrString>,
    /// How many unused revisions to keep. By default 10.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision_history_limit: Option<i32>,
    /// Hooks that hold pods. Only `preDelete` applies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Lifecycle>,
    /// How pods are created.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_strategy: Option<DaemonSetScaleStrategy>,
}

/// How a DaemonSet rolls out a template.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DaemonSetUpdateStrategy {
    /// `RollingUpdate` (the default) or `OnDelete`.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
    /// Settings for `RollingUpdate`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rolling_update: Option<RollingUpdateDaemonSet>,
}

/// A DaemonSet's rolling update.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RollingUpdateDaemonSet {
    /// `Standard` (the default) or `InPlaceIfPossible`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub rolling_update_type: String,
    /// How many nodes may lack an available pod. By default 1.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrString>,
    /// How many nodes may run the new pod beside the old one. By default 0.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_surge: Option<IntOrString>,
    /// Updates only the nodes with these labels.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
    /// How many pods, or what percentage, to leave on old revisions.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<IntOrString>,
    /// Stops updates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
}

/// How a DaemonSet creates pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DaemonSetScaleStrategy {
    /// Makes the partition hold back new pods as well.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partitioned_scaling: bool,
}

/// What a DaemonSet's pods are doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transform = crate::schema::without_defaults))]
#[serde(default, rename_all = "camelCase")]
pub struct DaemonSetStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed_generation: i64,
    /// Nodes that should run the pod, and have one.
    pub current_number_scheduled: i32,
    /// Nodes that have one, and should not.
    pub number_misscheduled: i32,
    /// Nodes that should run the pod.
    pub desired_number_scheduled: i32,
    /// Those whose pod is ready.
    pub number_ready: i32,
    /// Those whose pod is on the newest revision.
    pub updated_number_scheduled: i32,
    /// Those whose pod is available.
    pub number_available: i32,
    /// Those without an available pod.
    pub number_unavailable: i32,
    /// Goes into the names of revisions, and is raised when one is taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collision_count: Option<i32>,
    /// Further observations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<WorkloadCondition>,
    /// The hash of the newest revision.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub update_revision: String,
}
