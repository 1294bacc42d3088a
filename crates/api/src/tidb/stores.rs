//! The status that TiKV and TiFlash share.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::wire;

/// The stores of one engine, as PD reports them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoresStatus {
    /// Whether the last attempt to read this from the servers worked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub synced: bool,
    /// The image in the StatefulSet.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub image: String,
    /// This cluster's stores, by ID.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stores: BTreeMap<String, Store>,
    /// The stores that run elsewhere, by ID.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub peer_stores: BTreeMap<String, Store>,
    /// This cluster's removed stores, by ID.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tombstone_stores: BTreeMap<String, Store>,
    /// The stores that stayed down for too long. Each adds a replica.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failure_stores: BTreeMap<String, FailureStore>,
    /// Identifies the present failover, for failover.recoverByUID.
    #[serde(rename = "failoverUID", default, skip_serializing_if = "String::is_empty")]
    pub failover_uid: String,
    /// Whether members are being replaced for the sake of their volumes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vol_replace_in_progress: bool,
}

/// A store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Store {
    /// Its ID, in decimal.
    #[serde(default)]
    pub id: String,
    /// Its pod.
    #[serde(default)]
    pub pod_name: String,
    /// Its host name.
    #[serde(default)]
    pub ip: String,
    /// Up, Disconnected, Down, Offline or Tombstone.
    #[serde(default)]
    pub state: String,
    /// How many regions it leads.
    #[serde(default)]
    pub leader_count: i32,
    /// How many it led when its leaders were moved away for a restart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leader_count_before_upgrade: Option<i32>,
    /// When its state last changed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
}

/// A store that stayed down for too long.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FailureStore {
    /// Its pod.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_name: String,
    /// Its ID, in decimal.
    #[serde(rename = "storeID", default, skip_serializing_if = "String::is_empty")]
    pub store_id: String,
    /// The UIDs of its claims. No other claim is deleted for it.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::EmptyObject>"))]
    #[serde(
        rename = "pvcUIDSet",
        default,
        with = "wire::set_as_map",
        skip_serializing_if = "BTreeSet::is_empty"
    )]
    pub pvc_uid_set: BTreeSet<String>,
    /// Whether it has been removed from PD.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub store_deleted: bool,
    /// Whether its node is taken to be lost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub host_down: bool,
    /// When the failure was recorded.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Time>,
}
