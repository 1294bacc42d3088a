//! MachineConfiguration.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use super::{ManagedBootImages, NodeDisruptionPolicy};

/// Settings that apply to every pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "operator.openshift.io",
    version = "v1",
    kind = "MachineConfiguration",
    status = "MachineConfigurationStatus",
    doc = "Cluster-wide settings for machine configuration. Only the object named `cluster` is read.",
    derive = "Default",
    derive = "PartialEq"
)]
pub struct MachineConfigurationSpec {
    /// What a node does in place of rebooting when certain files, units or SSH keys change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_disruption_policy: Option<NodeDisruptionPolicy>,
    /// Which machine sets have their boot image kept current.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub managed_boot_images: Option<ManagedBootImages>,
    /// For OpenShift's operator: whether it manages its components.
    #[cfg_attr(feature = "schema", schemars(regex(pattern = "^(Managed|Unmanaged|Force|Removed)$")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub management_state: Option<String>,
    /// For OpenShift's operator: how much its components log.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "Normal", "enum" = ["", "Normal", "Debug", "Trace", "TraceAll"])))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log_level: Option<String>,
    /// For OpenShift's operator: how much it logs itself.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "Normal", "enum" = ["", "Normal", "Debug", "Trace", "TraceAll"])))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operator_log_level: Option<String>,
    /// For OpenShift's operator: settings it has gathered from the cluster.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_config: Option<serde_json::Value>,
    /// For OpenShift's operator: settings that override the gathered ones.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsupported_config_overrides: Option<serde_json::Value>,
    /// For OpenShift's operator: changing this text redeploys its components.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub force_redeployment_reason: Option<String>,
    /// For OpenShift's operator: how many failed revisions it keeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_revision_limit: Option<i32>,
    /// For OpenShift's operator: how many successful revisions it keeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub succeeded_revision_limit: Option<i32>,
}

/// The settings in force, with defaults filled in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MachineConfigurationStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// Progress and failures.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::Condition>"))]
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"])))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The disruption policy in force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_disruption_policy_status: Option<NodeDisruptionPolicyStatus>,
    /// The boot image settings in force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub managed_boot_images_status: Option<ManagedBootImages>,
}

/// The disruption policy in force.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NodeDisruptionPolicyStatus {
    /// The spec's entries laid over the defaults.
    #[cfg_attr(feature = "schema", schemars(transform = super::rules::make_room_for_defaults))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster_policies: Option<NodeDisruptionPolicy>,
}
