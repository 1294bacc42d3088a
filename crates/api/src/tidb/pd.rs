//! PD and its microservices.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::{ComponentSpec, ComponentStatus, ServiceSpec, StorageVolume, wire};

/// The placement driver's members.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PdSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many members to run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image, without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/pd")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_image: Option<String>,
    /// The ServiceAccount of the pods, in place of the cluster's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_account: Option<String>,
    /// The server's config, as TOML text or a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<serde_json::Value>,
    /// `ms` hands timestamps and scheduling to the microservices in `pdms`.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["", "ms"])))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// The Service that clients use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<Box<ServiceSpec>>,
    /// The StorageClass of the volumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage_class_name: Option<String>,
    /// The VolumeAttributesClass of the volumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_attributes_class_name: Option<String>,
    /// Further persistent volumes for each pod.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub storage_volumes: Vec<StorageVolume>,
    /// Keeps the data in this folder of the volume. Changing it on a running cluster hides the data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_sub_dir: Option<String>,
    /// How many members may be added to stand in for failed ones. 3 by default; 0 turns failover off.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_failover_count: Option<i32>,
    /// How many members are added while volumes are replaced. 1 by default.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spare_vol_replace_replicas: Option<i32>,
    /// How many seconds a starting member waits for its own DNS name.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 30)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_timeout: Option<i32>,
    /// How many seconds a member waits before it starts.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub init_wait_time: Option<i32>,
    /// `v1` looks up the member's own name with dig.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["", "v1"])))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_up_script_version: Option<String>,
    /// Mounts the cluster's client certificate, for command line tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mount_cluster_client_secret: Option<bool>,
    /// The Secret with which the dashboard connects to TiDB.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tls_client_secret_name: Option<String>,
    /// Lets every member forward requests to the one that serves the dashboard.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enable_dashboard_internal_proxy: Option<bool>,
}

/// One of PD's microservices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PdmsSpec {
    /// Which service this is.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["tso", "scheduling"])))]
    pub name: String,
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many members to run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image, without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/pd")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_image: Option<String>,
    /// The ServiceAccount of the pods, in place of the cluster's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_account: Option<String>,
    /// The server's config, as TOML text or a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<serde_json::Value>,
    /// The Service that clients use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<Box<ServiceSpec>>,
    /// The StorageClass of the volumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage_class_name: Option<String>,
    /// The VolumeAttributesClass of the volumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_attributes_class_name: Option<String>,
    /// Further persistent volumes for each pod.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub storage_volumes: Vec<StorageVolume>,
    /// Has no effect: microservices do not fail over.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_failover_count: Option<i32>,
    /// How many seconds a starting member waits for its own DNS name.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 30)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_timeout: Option<i32>,
    /// `v1` looks up the member's own name with dig.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["", "v1"])))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_up_script_version: Option<String>,
    /// Mounts the cluster's client certificate, for command line tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mount_cluster_client_secret: Option<bool>,
    /// The Secret with a client certificate for TiDB.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tls_client_secret_name: Option<String>,
}

/// What is known of PD.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PdStatus {
    /// What the status of every component has.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// Whether the last attempt to read this from the servers worked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub synced: bool,
    /// The image in the StatefulSet.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub image: String,
    /// The member that leads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leader: Option<PdMember>,
    /// This cluster's members, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub members: BTreeMap<String, PdMember>,
    /// The members that run elsewhere, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub peer_members: BTreeMap<String, PdMember>,
    /// The members that are being replaced, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failure_members: BTreeMap<String, PdFailureMember>,
    /// The pods that are not members yet, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unjoined_members: BTreeMap<String, UnjoinedMember>,
    /// Whether members are being replaced for the sake of their volumes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vol_replace_in_progress: bool,
}

/// A member of PD.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PdMember {
    /// Its name.
    #[serde(default)]
    pub name: String,
    /// Its ID, in decimal.
    #[serde(default)]
    pub id: String,
    /// Where it serves clients.
    #[serde(rename = "clientURL", default)]
    pub client_url: String,
    /// Whether PD counts it as healthy.
    #[serde(default)]
    pub health: bool,
    /// When its health last changed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
}

/// A PD member that stayed unhealthy for too long.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PdFailureMember {
    /// Its pod.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_name: String,
    /// Its ID, in decimal.
    #[serde(rename = "memberID", default, skip_serializing_if = "String::is_empty")]
    pub member_id: String,
    /// The UID of its data claim, in records from before pvcUIDSet.
    #[serde(rename = "pvcUID", default, skip_serializing_if = "String::is_empty")]
    pub pvc_uid: String,
    /// The UIDs of its claims. No other claim is deleted for it.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::EmptyObject>"))]
    #[serde(
        rename = "pvcUIDSet",
        default,
        with = "wire::set_as_map",
        skip_serializing_if = "BTreeSet::is_empty"
    )]
    pub pvc_uid_set: BTreeSet<String>,
    /// Whether it has been removed from PD. Each such record adds a replica.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub member_deleted: bool,
    /// Whether its node is taken to be lost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub host_down: bool,
    /// When the failure was recorded.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Time>,
}

/// A PD pod that PD does not list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UnjoinedMember {
    /// The pod.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_name: String,
    /// The UID of its data claim, in records from before pvcUIDSet.
    #[serde(rename = "pvcUID", default, skip_serializing_if = "String::is_empty")]
    pub pvc_uid: String,
    /// The UIDs of its claims.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::EmptyObject>"))]
    #[serde(
        rename = "pvcUIDSet",
        default,
        with = "wire::set_as_map",
        skip_serializing_if = "BTreeSet::is_empty"
    )]
    pub pvc_uid_set: BTreeSet<String>,
    /// When this was noticed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Time>,
}

/// What is known of one of PD's microservices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PdmsStatus {
    /// What the status of every component has.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// Which service this is.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Whether the last attempt to read this from the servers worked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub synced: bool,
    /// The image in the StatefulSet.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub image: String,
    /// The addresses of its members.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
}
