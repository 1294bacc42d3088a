//! The status of a MachineConfigPool.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::PoolConfiguration;

/// How far a pool's nodes have come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MachineConfigPoolStatus {
    /// The generation of the pool that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// The last rendered config that every node reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub configuration: Option<PoolConfiguration>,
    /// Nodes in the pool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine_count: Option<i32>,
    /// Nodes that have finished moving to the target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub updated_machine_count: Option<i32>,
    /// Updated nodes that are also ready and schedulable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ready_machine_count: Option<i32>,
    /// Nodes that are being changed, are cordoned or are not ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unavailable_machine_count: Option<i32>,
    /// Nodes that report a failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub degraded_machine_count: Option<i32>,
    /// Updated, Updating, RenderDegraded, NodeDegraded and Degraded, among others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<PoolCondition>,
    /// When the certificates that the nodes rely on expire.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cert_expirys: Vec<CertExpiry>,
    /// Progress of work on the nodes other than a rollout.
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-type" = "map")))]
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-map-keys" = ["poolSynchronizerType"])))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pool_synchronizers_status: Vec<PoolSynchronizerStatus>,
}

/// One aspect of a pool's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PoolCondition {
    /// What the condition is about.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
    /// True, False or Unknown.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub status: String,
    /// The cause, in brief.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The cause, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// When the status last flipped.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
}

/// The end of one certificate's validity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CertExpiry {
    /// The bundle that holds the certificate.
    pub bundle: String,
    /// The subject of the certificate.
    pub subject: String,
    /// When it expires.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expiry: Option<Time>,
}

/// Node counts for one kind of work other than a rollout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-validations" = count_rules())))]
pub struct PoolSynchronizerStatus {
    /// The kind of work.
    #[cfg_attr(feature = "schema", schemars(length(max = 256), extend("enum" = ["PinnedImageSets"])))]
    pub pool_synchronizer_type: String,
    /// Nodes that the work applies to.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub machine_count: i64,
    /// Nodes that have done it.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub updated_machine_count: i64,
    /// Nodes that have done it and are ready.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub ready_machine_count: i64,
    /// Nodes that are in service.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub available_machine_count: i64,
    /// Nodes that are out of service.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub unavailable_machine_count: i64,
    /// The generation of the pool that the counts describe.
    #[cfg_attr(feature = "schema", schemars(range(min = 0), extend("x-kubernetes-validations" = generation_rules())))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

#[cfg(feature = "schema")]
fn count_rules() -> [kube::core::Rule; 5] {
    [
        ("updatedMachineCount", "machineCount"),
        ("readyMachineCount", "machineCount"),
        ("availableMachineCount", "machineCount"),
        ("unavailableMachineCount", "machineCount"),
        ("readyMachineCount", "availableMachineCount"),
    ]
    .map(|(part, whole)| {
        kube::core::Rule::new(format!("self.{part} <= self.{whole}"))
            .message(format!("{part} cannot exceed {whole}").as_str())
    })
}

#[cfg(feature = "schema")]
fn generation_rules() -> [kube::core::Rule; 1] {
    [kube::core::Rule::new("self == 0 || self >= oldSelf").message("may only grow, or be reset to 0")]
}
