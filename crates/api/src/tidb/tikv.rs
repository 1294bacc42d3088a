//! TiKV.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::{
    ComponentSpec, ComponentStatus, Failover, HelperContainer, ScalePolicy, StorageVolume, StoresStatus,
};

/// The row stores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TikvSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many members to run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image, without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/tikv")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_image: Option<String>,
    /// The ServiceAccount of the pods, in place of the cluster's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_account: Option<String>,
    /// The server's config, as TOML text or a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<serde_json::Value>,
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
    /// Node labels to copy to the stores, beside PD's location labels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub store_labels: Vec<String>,
    /// How many members are added or removed at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_policy: Option<ScalePolicy>,
    /// How many members may be added to stand in for failed ones. 3 by default; 0 turns failover off.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_failover_count: Option<i32>,
    /// Removes the stores that a failover added as soon as the regular ones are up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recover_failover: Option<bool>,
    /// Does the same for one particular failover.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failover: Option<Failover>,
    /// How many members are added while volumes are replaced. 1 by default.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spare_vol_replace_replicas: Option<i32>,
    /// How long a restart waits for a store's leaders to leave, such as `30m`. 1500m by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evict_leader_timeout: Option<String>,
    /// How long an upgrade waits for leaders to return to a restarted store. 400s by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wait_leader_transfer_back_timeout: Option<String>,
    /// Follows RocksDB's log in a container of its own.
    #[serde(rename = "separateRocksDBLog", default, skip_serializing_if = "Option::is_none")]
    pub separate_rocksdb_log: Option<bool>,
    /// The volume that holds RocksDB's log, if not the data volume.
    #[serde(rename = "rocksDBLogVolumeName", default, skip_serializing_if = "Option::is_none")]
    pub rocks_db_log_volume_name: Option<String>,
    /// Follows the Raft log in a container of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub separate_raft_log: Option<bool>,
    /// The volume that holds the Raft log, if not the data volume.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raft_log_volume_name: Option<String>,
    /// The containers that follow logs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log_tailer: Option<Box<HelperContainer>>,
    /// Runs the server in a privileged container.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub privileged: Option<bool>,
    /// Declares the status port on the container.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enable_named_status_port: Option<bool>,
    /// Mounts the cluster's client certificate, for command line tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mount_cluster_client_secret: Option<bool>,
}

/// What is known of TiKV.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TikvStatus {
    /// What the status of every component has.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// The stores.
    #[serde(flatten)]
    pub storage: StoresStatus,
    /// Whether a first store has registered with PD.
    #[serde(rename = "bootStrapped", default, skip_serializing_if = "std::ops::Not::not")]
    pub bootstrapped: bool,
    /// The evictions that pod annotations asked for, by pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub evict_leader: BTreeMap<String, EvictLeaderStatus>,
}

/// An eviction of leaders that a pod's annotation asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct EvictLeaderStatus {
    /// The annotation's value.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// When the annotated pod was created, which tells it from its successor.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_create_time: Option<Time>,
    /// When the eviction began.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub begin_time: Option<Time>,
}
