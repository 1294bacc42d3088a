//! TiFlash.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ResourceClaim;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

use super::{ComponentSpec, ComponentStatus, Failover, HelperContainer, ScalePolicy, StoresStatus};

/// The column stores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TiflashSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many members to run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image, without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/tiflash")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_image: Option<String>,
    /// The ServiceAccount of the pods, in place of the cluster's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_account: Option<String>,
    /// The two config files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<TiflashConfig>,
    /// The data volumes of each pod, mounted at /data0, /data1 and so on.
    pub storage_claims: Vec<StorageClaim>,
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
    /// The init container that writes the config files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initializer: Option<Box<HelperContainer>>,
    /// The containers that follow logs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log_tailer: Option<Box<HelperContainer>>,
    /// Runs the server in a privileged container.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub privileged: Option<bool>,
}

/// TiFlash's config files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TiflashConfig {
    /// The server's config, as TOML text or a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<serde_json::Value>,
    /// The config of its Raft proxy, as TOML text or a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proxy: Option<serde_json::Value>,
}

/// One data volume of a TiFlash pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StorageClaim {
    /// Its size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources: Option<ClaimResources>,
    /// Its StorageClass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage_class_name: Option<String>,
    /// Its VolumeAttributesClass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_attributes_class_name: Option<String>,
}

/// The size of a volume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ClaimResources {
    /// `storage` is the size to ask for.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requests: BTreeMap<String, Quantity>,
    /// `storage` is the most that it may have.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<String, Quantity>,
    /// Has no effect on a volume.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::ResourceClaim>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<ResourceClaim>,
}

/// What is known of TiFlash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TiflashStatus {
    /// What the status of every component has.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// The stores.
    #[serde(flatten)]
    pub storage: StoresStatus,
}
