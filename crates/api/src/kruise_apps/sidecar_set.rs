//! SidecarSet: containers that are added to other pods.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::LocalObjectReference;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{PriorityStrategy, ScatterTerm, SidecarContainer};
use crate::is_default;

/// What to add, and to which pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1beta1",
    kind = "SidecarSet",
    plural = "sidecarsets",
    status = "SidecarSetStatus",
    doc = "Containers that are added to new pods, and updated in place.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "MATCHED", type_ = "integer", json_path = ".status.matchedPods"),
    printcolumn(name = "UPDATED", type_ = "integer", json_path = ".status.updatedPods"),
    printcolumn(name = "READY", type_ = "integer", json_path = ".status.readyPods"),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct SidecarSetSpec {
    /// The pods that get the sidecars.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
    /// Their namespaces. By default, all.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,
    /// Init containers to add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub init_containers: Vec<SidecarContainer>,
    /// Containers to add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub containers: Vec<SidecarContainer>,
    /// Volumes, added where a sidecar mounts them and the pod has none of that name.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volumes: Vec<Value>,
    /// How new images reach existing pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub update_strategy: SidecarSetUpdateStrategy,
    /// What new pods get.
    #[serde(default, skip_serializing_if = "is_default")]
    pub injection_strategy: SidecarSetInjectionStrategy,
    /// Pull secrets to add.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// How many unused revisions to keep. By default 10.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision_history_limit: Option<i32>,
    /// Annotations to add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patch_pod_metadata: Vec<SidecarSetPatchPodMetadata>,
    /// A name for this version, by which injection can be pinned to it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub custom_version: String,
}

/// How new images reach the pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SidecarSetUpdateStrategy {
    /// `RollingUpdate` (the default) or `NotUpdate`.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
    /// Stops updates.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paused: bool,
    /// Updates only these pods.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
    /// How many pods, or what percentage, to leave as they are.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<IntOrString>,
    /// How many updated pods may be not ready. By default 1.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrString>,
    /// Which pods go first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority_strategy: Option<PriorityStrategy>,
    /// Groups of pods to spread over the rollout. The value `*` stands for each value in use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scatter_strategy: Vec<ScatterTerm>,
}

/// What new pods get.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SidecarSetInjectionStrategy {
    /// New pods get nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paused: bool,
    /// A version to inject in place of the latest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<SidecarSetInjectRevision>,
}

/// A pinned version. Give one of the two names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SidecarSetInjectRevision {
    /// The `customVersion` that it had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub custom_version: Option<String>,
    /// The name of its ControllerRevision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision_name: Option<String>,
    /// `Always` injects it into every pod; `Partial` only into those that the update strategy would leave old.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["Always", "Partial"], "default" = "Always")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub policy: String,
}

/// Annotations to put on the pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SidecarSetPatchPodMetadata {
    /// Their keys must be allowed in the ConfigMap `kruise-configuration`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// `Retain` (the default) keeps a value that the pod has; the others are `Overwrite` and `MergePatchJson`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub patch_policy: String,
}

/// How far a SidecarSet's pods are updated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transform = crate::schema::without_defaults))]
#[serde(default, rename_all = "camelCase")]
pub struct SidecarSetStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed_generation: i64,
    /// Active pods that have these sidecars.
    pub matched_pods: i32,
    /// Those with the latest version.
    pub updated_pods: i32,
    /// Matched pods that are ready.
    pub ready_pods: i32,
    /// Updated pods that are ready.
    pub updated_ready_pods: i32,
    /// The name of the newest revision.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub latest_revision: String,
    /// Goes into the names of revisions, and is raised when one is taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collision_count: Option<i32>,
}
