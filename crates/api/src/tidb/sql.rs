//! TiDB, the SQL servers.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Lifecycle, ServicePort};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::{ComponentSpec, ComponentStatus, HelperContainer, ScalePolicy, ServiceSpec, StorageVolume, wire};

/// The SQL servers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many members to run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image, without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/tidb")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_image: Option<String>,
    /// The ServiceAccount of the pods, in place of the cluster's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_account: Option<String>,
    /// The server's config, as TOML text or a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<serde_json::Value>,
    /// More command line arguments for the server.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
    /// The plugins to load from /plugins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<String>,
    /// The Service that clients use. There is none unless this is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<Box<TidbServiceSpec>>,
    /// The StorageClass of the volumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage_class_name: Option<String>,
    /// The VolumeAttributesClass of the volumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_attributes_class_name: Option<String>,
    /// Further persistent volumes for each pod.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub storage_volumes: Vec<StorageVolume>,
    /// How many members are added or removed at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_policy: Option<ScalePolicy>,
    /// How many members may be added to stand in for failed ones. 3 by default; 0 turns failover off.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_failover_count: Option<i32>,
    /// Whether changes are sent to Pump. On by default if the cluster has Pump.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binlog_enabled: Option<bool>,
    /// Follows the slow query log in a container of its own. On by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub separate_slow_log: Option<bool>,
    /// The volume that holds the slow query log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slow_log_volume_name: Option<String>,
    /// The container that follows the slow query log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slow_log_tailer: Option<Box<SlowLogTailer>>,
    /// TLS for SQL clients.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tls_client: Option<TidbTlsClient>,
    /// Lets users log in with tokens, checked against the keys in a Secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token_based_auth_enabled: Option<bool>,
    /// What is done once, when the cluster is new.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initializer: Option<TidbInitializer>,
    /// A ConfigMap whose key `bootstrap-sql` is run when the cluster first starts.
    #[serde(rename = "bootstrapSQLConfigMapName", default, skip_serializing_if = "Option::is_none")]
    pub bootstrap_sql_config_map_name: Option<String>,
    /// The main container's lifecycle hooks.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Box<Lifecycle>>,
    /// A startup probe that runs a program of your own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customized_startup_probe: Option<Box<CustomizedProbe>>,
}

/// The Service of the SQL servers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbServiceSpec {
    /// The settings that every Service takes.
    #[serde(flatten)]
    pub common: ServiceSpec,
    /// Cluster or Local.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external_traffic_policy: Option<String>,
    /// Whether the status port is served too. On by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expose_status: Option<bool>,
    /// The node port for SQL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mysql_node_port: Option<i32>,
    /// The node port for status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status_node_port: Option<i32>,
    /// More ports.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additional_ports: Vec<ServicePort>,
}

/// The container that follows the slow query log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SlowLogTailer {
    /// The settings that every helper container takes.
    #[serde(flatten)]
    pub common: HelperContainer,
    /// Its image. Prefer the cluster's helper.image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// When that is pulled. Prefer the cluster's helper.imagePullPolicy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_pull_policy: Option<String>,
}

/// TLS between SQL clients and the servers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbTlsClient {
    /// Turns it on, with the Secret `<cluster>-tidb-server-secret`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// Does not check clients' certificates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disable_client_authn: Option<bool>,
    /// Makes the cluster's own SQL clients do without the CA in their Secret.
    #[serde(rename = "skipInternalClientCA", default, skip_serializing_if = "Option::is_none")]
    pub skip_internal_client_ca: Option<bool>,
}

/// What is done once, when the cluster is new.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbInitializer {
    /// Gives root a random password, kept in the Secret `<cluster>-init`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub create_password: Option<bool>,
}

/// A probe that runs a program copied from another image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CustomizedProbe {
    /// The image that holds the program.
    pub image: String,
    /// The program's file name.
    pub binary_name: String,
    /// Its arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// The wait before the first check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial_delay_seconds: Option<i32>,
    /// The time between checks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period_seconds: Option<i32>,
    /// How long a check may take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<i32>,
    /// How many checks in a row must pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub success_threshold: Option<i32>,
    /// How many checks in a row may fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_threshold: Option<i32>,
}

/// What is known of the SQL servers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbStatus {
    /// What the status of every component has.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// The image in the StatefulSet.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub image: String,
    /// The servers, by pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub members: BTreeMap<String, TidbMember>,
    /// The servers that stayed unhealthy for too long, by pod. Each adds a replica.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failure_members: BTreeMap<String, TidbFailureMember>,
    /// Whether root has been given its password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub password_initialized: Option<bool>,
    /// Not used.
    #[serde(rename = "resignDDLOwnerRetryCount", default, skip_serializing_if = "wire::is_default")]
    pub resign_ddl_owner_retry_count: i32,
    /// Whether members are being replaced for the sake of their volumes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vol_replace_in_progress: bool,
}

/// A SQL server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbMember {
    /// Its pod.
    #[serde(default)]
    pub name: String,
    /// Whether it answers on its status port.
    #[serde(default)]
    pub health: bool,
    /// The node it last ran on.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub node: String,
    /// When its health last changed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
}

/// A SQL server that stayed unhealthy for too long.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbFailureMember {
    /// Its pod.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_name: String,
    /// When the failure was recorded.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Time>,
}
