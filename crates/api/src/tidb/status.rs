//! The status of a cluster as a whole, and what the status of every component has.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::StatefulSetStatus;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use serde::{Deserialize, Serialize};

use super::{
    PdStatus, PdmsStatus, PumpStatus, TicdcStatus, TidbStatus, TiflashStatus, TikvStatus, TiproxyStatus, wire,
};

/// What is known of a cluster. It also records failovers and evictions under way, so it must not be cleared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbClusterStatus {
    /// The ID that PD gave the cluster when it was founded.
    #[serde(rename = "clusterID", default, skip_serializing_if = "String::is_empty")]
    pub cluster_id: String,
    /// Whether the cluster is Ready, and if not, why.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<ClusterCondition>"))]
    #[serde(default, deserialize_with = "wire::null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<ClusterCondition>,
    /// PD.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub pd: PdStatus,
    /// PD's microservices, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pdms: BTreeMap<String, PdmsStatus>,
    /// TiKV.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub tikv: TikvStatus,
    /// The SQL servers.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub tidb: TidbStatus,
    /// TiFlash.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub tiflash: TiflashStatus,
    /// TiCDC.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub ticdc: TicdcStatus,
    /// TiProxy.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub tiproxy: TiproxyStatus,
    /// Pump.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub pump: PumpStatus,
}

/// One aspect of a cluster's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ClusterCondition {
    /// What the condition is about.
    #[serde(rename = "type")]
    pub type_: String,
    /// True, False or Unknown.
    pub status: String,
    /// The cause, as one word.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The cause, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// When the condition last changed in any way.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_update_time: Option<Time>,
    /// When the status last flipped.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
}

/// What the status of every component has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ComponentStatus {
    /// Normal, Scale, Upgrade or Suspend.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    /// A copy of the StatefulSet's status.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stateful_set: Option<StatefulSetStatus>,
    /// The pods' volumes, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub volumes: BTreeMap<String, VolumeStatus>,
    /// Work under way, such as a resize.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::Condition>"))]
    #[serde(default, deserialize_with = "wire::null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

/// How far the claims of one volume are from what the spec asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct VolumeStatus {
    /// The volume.
    #[serde(default)]
    pub name: String,
    /// How many claims are bound.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub bound_count: i32,
    /// How many are still as they were.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub current_count: i32,
    /// The size of those.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub current_capacity: Option<Quantity>,
    /// The StorageClass of those.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub current_storage_class: String,
    /// How many are as the spec asks.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub modified_count: i32,
    /// The size of those.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub modified_capacity: Option<Quantity>,
    /// The StorageClass of those.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub modified_storage_class: String,
    /// An older name for modifiedCount.
    #[serde(default, skip_serializing_if = "wire::is_default")]
    pub resized_count: i32,
    /// An older name for modifiedCapacity.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resized_capacity: Option<Quantity>,
}
