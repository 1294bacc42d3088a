//! BroadcastJob: a pod that runs once on each node.

use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use crate::is_default;

/// The pod to run, and when to stop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1beta1",
    kind = "BroadcastJob",
    plural = "broadcastjobs",
    namespaced,
    status = "BroadcastJobStatus",
    shortname = "bcj",
    doc = "A pod that runs once on each node.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "Desired", type_ = "integer", json_path = ".status.desired"),
    printcolumn(name = "Active", type_ = "integer", json_path = ".status.active"),
    printcolumn(name = "Succeeded", type_ = "integer", json_path = ".status.succeeded"),
    printcolumn(name = "Failed", type_ = "integer", json_path = ".status.failed"),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct BroadcastJobSpec {
    /// How many pods, or what percentage of the nodes, may run at once. By default, all.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parallelism: Option<IntOrString>,
    /// The pod to run. Its restart policy must be `Never` or `OnFailure`.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue", !default))]
    #[serde(default)]
    pub template: PodTemplateSpec,
    /// When the job ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub completion_policy: CompletionPolicy,
    /// Stops the creation of pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paused: bool,
    /// What a failed pod means.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failure_policy: FailurePolicy,
}

/// When a job ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CompletionPolicy {
    /// `Always` (the default) ends it once every node is done; `Never` keeps serving new nodes.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
    /// Fails the job this long after its start. Only with `Always`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub active_deadline_seconds: Option<i64>,
    /// Deletes the job this long after its end. Only with `Always`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ttl_seconds_after_finished: Option<i32>,
}

/// What a failed pod means for a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FailurePolicy {
    /// `FailFast` (the default), `Continue` or `Pause`.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
    /// A pod with more restarts than this has failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restart_limit: i32,
}

/// How far a BroadcastJob has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transform = crate::schema::without_defaults))]
#[serde(default, rename_all = "camelCase")]
pub struct BroadcastJobStatus {
    /// `Complete` or `Failed`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<JobCondition>,
    /// When it started.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Time"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_time: Option<Time>,
    /// When it ended.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Time"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub completion_time: Option<Time>,
    /// Pods that are at work.
    pub active: i32,
    /// Pods that have succeeded.
    pub succeeded: i32,
    /// Pods that have failed.
    pub failed: i32,
    /// Nodes that fit the pod.
    pub desired: i32,
    /// `running`, `paused`, `completed` or `failed`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub phase: String,
}

/// How a job ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobCondition {
    /// What the condition is about.
    #[serde(rename = "type")]
    pub type_: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    /// The cause, as one word.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The cause, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// When the status last flipped.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Time"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
    /// When it was last checked.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Time"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_probe_time: Option<Time>,
}
