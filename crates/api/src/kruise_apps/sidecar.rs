//! One container of a SidecarSet.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::is_default;

/// A container, and how it joins a pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("x-kubernetes-preserve-unknown-fields" = true)))]
#[serde(rename_all = "camelCase")]
pub struct SidecarContainer {
    /// The fields of a Kubernetes container, as written.
    #[cfg_attr(feature = "schema", schemars(skip))]
    #[serde(flatten)]
    pub container: Map<String, Value>,
    /// `BeforeAppContainer` (the default) or `AfterAppContainer` (the default for init containers).
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_inject_policy: String,
    /// How its image is changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub upgrade_strategy: SidecarContainerUpgradeStrategy,
    /// Whether it gets the mounts of the pod's own containers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub share_volume_policy: ShareVolumePolicy,
    /// Whether it gets their block devices.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share_volume_device_policy: Option<ShareVolumePolicy>,
    /// Variables to copy from the pod's own containers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub transfer_env: Vec<TransferEnvVar>,
    /// Computes its resources from those of other containers, in place of `resources`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources_policy: Option<ResourcesPolicy>,
}

/// How a sidecar's image is changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SidecarContainerUpgradeStrategy {
    /// `ColdUpgrade` (the default) restarts it; `HotUpgrade` starts the new one before it stops the old.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub upgrade_type: String,
    /// The image that the idle one of a hot pair runs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hot_upgrade_empty_image: String,
}

/// Whether a sidecar shares volumes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ShareVolumePolicy {
    /// `disabled` (the default) or `enabled`.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
}

/// Variables to copy from one container.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TransferEnvVar {
    /// The container.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source_container_name: String,
    /// Where the pod names the container.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_container_name_from: Option<SourceContainerNameSource>,
    /// A variable.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub env_name: String,
    /// Several variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env_names: Vec<String>,
}

/// Where a pod names a container.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SourceContainerNameSource {
    /// A label or an annotation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_ref: Option<FieldReference>,
}

/// A field of a pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FieldReference {
    /// The version in which the path is written.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub api_version: String,
    /// `metadata.labels['KEY']` or `metadata.annotations['KEY']`.
    pub field_path: String,
}

/// Resources that follow those of other containers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResourcesPolicy {
    /// Whether to take their `sum` or their `max`.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["sum", "max"])))]
    pub target_containers_mode: String,
    /// Which containers count.
    #[cfg_attr(feature = "schema", schemars(extend("default" = ".*")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub target_containers_name_regex: String,
    /// What to make of the result.
    pub resources_expr: ResourcesExpr,
}

/// Expressions for a sidecar's resources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResourcesExpr {
    /// From the targets' limits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<ResourceExpressions>,
    /// From the targets' requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requests: Option<ResourceExpressions>,
}

/// Arithmetic over quantities, such as `max(cpu*50%, 50m)`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResourceExpressions {
    /// An expression in `cpu`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cpu: String,
    /// An expression in `memory`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub memory: String,
}
