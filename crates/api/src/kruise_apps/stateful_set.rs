//! StatefulSet: pods with stable names and storage.

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use super::{InPlaceUpdateStrategy, Lifecycle, PriorityStrategy, WorkloadCondition};
use crate::is_default;

/// The pods to run, and how to change them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1beta1",
    kind = "StatefulSet",
    plural = "statefulsets",
    namespaced,
    status = "StatefulSetStatus",
    shortname = "sts",
    shortname = "asts",
    scale(
        spec_replicas_path = ".spec.replicas",
        status_replicas_path = ".status.replicas",
        label_selector_path = ".status.labelSelector"
    ),
    doc = "Pods with stable names and storage, which can be updated in place.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "DESIRED", type_ = "integer", json_path = ".spec.replicas"),
    printcolumn(name = "CURRENT", type_ = "integer", json_path = ".status.replicas"),
    printcolumn(name = "UPDATED", type_ = "integer", json_path = ".status.updatedReplicas"),
    printcolumn(name = "READY", type_ = "integer", json_path = ".status.readyReplicas"),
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
pub struct StatefulSetSpec {
    /// How many pods to run. By default 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// Must match the template's labels, and cannot be changed.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    pub selector: LabelSelector,
    /// The pod to run.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue", !default))]
    #[serde(default)]
    pub template: PodTemplateSpec,
    /// Claims made for each ordinal.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volume_claim_templates: Vec<PersistentVolumeClaim>,
    /// The Service that gives the pods their DNS names. It cannot be changed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub service_name: String,
    /// `OrderedReady` (the default) or `Parallel`. It cannot be changed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_management_policy: String,
    /// How a new template reaches the pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub update_strategy: StatefulSetUpdateStrategy,
    /// How many unused revisions to keep. By default 10.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision_history_limit: Option<i32>,
    /// Whether existing claims follow their templates.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume_claim_update_strategy: VolumeClaimUpdateStrategy,
    /// Ordinals to skip: numbers, or inclusive ranges such as `"3-7"`. Reserving one counts as scaling in.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::IntOrString>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reserve_ordinals: Vec<IntOrString>,
    /// Where numbering starts. Needs the gate `StatefulSetStartOrdinal`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ordinals: Option<StatefulSetOrdinals>,
    /// Hooks that hold pods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Lifecycle>,
    /// How fast pods are created.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_strategy: Option<StatefulSetScaleStrategy>,
    /// When claims are deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub persistent_volume_claim_retention_policy: Option<StatefulSetPersistentVolumeClaimRetentionPolicy>,
}

/// How a StatefulSet rolls out a template.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StatefulSetUpdateStrategy {
    /// `RollingUpdate` (the default) or `OnDelete`.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
    /// Settings for `RollingUpdate`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rolling_update: Option<RollingUpdateStatefulSetStrategy>,
}

/// A StatefulSet's rolling update.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RollingUpdateStatefulSetStrategy {
    /// The first ordinal to update; with `unorderedUpdate`, how many pods to leave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<i32>,
    /// How many pods may be unavailable. Anything but 1 needs the policy `Parallel`.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrString>,
    /// `ReCreate` (the default), `InPlaceIfPossible` or `InPlaceOnly`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_update_policy: String,
    /// Stops updates. Scaling goes on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paused: bool,
    /// Updates pods in another order than by ordinal. Needs the policy `Parallel`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unordered_update: Option<UnorderedUpdateStrategy>,
    /// Settings for updates in place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_place_update_strategy: Option<InPlaceUpdateStrategy>,
    /// How long a pod must be ready to count as available. At most 300.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_ready_seconds: Option<i32>,
}

/// An update that does not go by ordinal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UnorderedUpdateStrategy {
    /// Which pods go first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority_strategy: Option<PriorityStrategy>,
}

/// Whether existing claims follow their templates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct VolumeClaimUpdateStrategy {
    /// `OnDelete` (the default) leaves them; `OnPodRollingUpdate` grows them. Needs the gate `StatefulSetAutoResizePVCGate`.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
}

/// How pods are numbered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StatefulSetOrdinals {
    /// The lowest ordinal.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: i32,
}

/// How fast a StatefulSet creates pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StatefulSetScaleStrategy {
    /// With the policy `Parallel`, no pod is created while this many are unavailable.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrString>,
}

/// When a StatefulSet's claims are deleted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StatefulSetPersistentVolumeClaimRetentionPolicy {
    /// `Retain` (the default) or `Delete`, when the set is deleted.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub when_deleted: String,
    /// `Retain` (the default) or `Delete`, when an ordinal is no longer wanted.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub when_scaled: String,
}

/// What a StatefulSet's pods are doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transform = crate::schema::without_defaults))]
#[serde(default, rename_all = "camelCase")]
pub struct StatefulSetStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed_generation: i64,
    /// Pods that exist.
    pub replicas: i32,
    /// Those that are ready.
    pub ready_replicas: i32,
    /// Those that are available.
    pub available_replicas: i32,
    /// Pods on the current revision.
    pub current_replicas: i32,
    /// Pods on the update revision.
    pub updated_replicas: i32,
    /// The revision that the last complete rollout reached.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub current_revision: String,
    /// The revision of the present template.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub update_revision: String,
    /// Goes into the names of revisions, and is raised when one is taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collision_count: Option<i32>,
    /// `FailedCreatePod`, while pods cannot be created.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<WorkloadCondition>,
    /// The selector as text, for autoscalers.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label_selector: String,
    /// Updated pods that are ready.
    pub updated_ready_replicas: i32,
    /// Updated pods that are available.
    pub updated_available_replicas: i32,
    /// How far the claims match their templates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volume_claims: Vec<VolumeClaimStatus>,
}

/// How far the claims of one template match it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct VolumeClaimStatus {
    /// The template's name.
    pub volume_claim_name: String,
    /// Claims that ask for the template's size.
    pub compatible_replicas: i32,
    /// Those that have got it.
    pub compatible_ready_replicas: i32,
}
