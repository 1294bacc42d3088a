//! Pump.

use serde::{Deserialize, Serialize};

use super::{ComponentSpec, ComponentStatus};

/// The binlog collectors.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PumpSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many members to run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image, without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/tidb-binlog")))]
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
    /// Gives the servers the cluster's time zone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_time_zone: Option<bool>,
}

/// What is known of Pump.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PumpStatus {
    /// What the status of every component has.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// The collectors that have registered with PD.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<PumpMember>,
}

/// A binlog collector.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PumpMember {
    /// The name it registered under.
    #[serde(default)]
    pub node_id: String,
    /// Its address.
    #[serde(default)]
    pub host: String,
    /// online, pausing, paused, closing or offline.
    #[serde(default)]
    pub state: String,
}
