//! TiProxy.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::{ComponentSpec, ComponentStatus, StorageVolume};

/// The proxies in front of the SQL servers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TiproxySpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many members to run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image, without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/tiproxy")))]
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
    /// `v1` gives the proxies certificates of their own. Empty shares the cluster's client certificate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cert_layout: Option<String>,
    /// Whether the proxies use TLS towards the SQL servers.
    #[serde(rename = "sslEnableTiDB", default, skip_serializing_if = "Option::is_none")]
    pub ssl_enable_tidb: Option<bool>,
    /// The Secret with which the proxies connect to the SQL servers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tls_client_secret_name: Option<String>,
}

/// What is known of TiProxy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TiproxyStatus {
    /// What the status of every component has.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// Whether the last attempt to read this from the servers worked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub synced: bool,
    /// The proxies, by pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub members: BTreeMap<String, TiproxyMember>,
}

/// A proxy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TiproxyMember {
    /// Its pod.
    #[serde(default)]
    pub name: String,
    /// Whether it reports itself healthy.
    #[serde(default)]
    pub health: bool,
    /// What it answered.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub info: String,
    /// When its health last changed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
}
