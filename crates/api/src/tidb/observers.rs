//! TidbNGMonitoring and TidbDashboard: one server each, which looks into one cluster.

use k8s_openapi::api::apps::v1::StatefulSetStatus;
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ClusterRef, ComponentSpec, ServiceSpec, StorageVolume};
use crate::{is_default, records::records};

/// The server, and the settings that it has unless it gives its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "pingcap.com",
    version = "v1alpha1",
    namespaced,
    root = "TidbNgMonitoring",
    derive = "Default",
    derive = "PartialEq"
)]
#[kube(
    kind = "TidbNGMonitoring",
    plural = "tidbngmonitorings",
    shortname = "tngm",
    status = "TidbNgMonitoringStatus"
)]
#[kube(doc = "Continuous profiling and Top SQL for a TiDB cluster.")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbNgMonitoringSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// The one TidbCluster that it serves.
    pub clusters: Vec<ClusterRef>,
    /// The server.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ng_monitoring: NgMonitoringServer,
    /// The DNS domain in the address that it advertises.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster_domain: Option<String>,
    /// Leaves its objects as they are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paused: Option<bool>,
    /// What becomes of a volume when its claim is deleted.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "Retain")))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub pv_reclaim_policy: Option<String>,
    /// Gives the Services an address of each family, where the cluster has both.
    #[serde(rename = "preferIPv6")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefer_ipv6: Option<bool>,
}

/// The server that keeps profiles and Top SQL data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NgMonitoringServer {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// The image without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/ng-monitoring")))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub base_image: Option<String>,
    /// Its settings, as TOML text or as a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub config: Option<Value>,
    /// How long data is kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retention_period: Option<String>,
    /// The class of its volumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_class_name: Option<String>,
    /// More volumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_volumes: Vec<StorageVolume>,
}

/// TiDB Dashboard, apart from PD.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(group = "pingcap.com", version = "v1alpha1", namespaced, derive = "Default", derive = "PartialEq")]
#[kube(kind = "TidbDashboard", plural = "tidbdashboards", shortname = "td", status = "ObserverStatus")]
#[kube(doc = "The web console of a TiDB cluster, in a pod of its own.")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbDashboardSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// The one TidbCluster that it serves.
    pub clusters: Vec<ClusterRef>,
    /// The image. A version replaces its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/tidb-dashboard")))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub base_image: Option<String>,
    /// Its Service.
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: ServiceSpec,
    /// The path under which a proxy serves it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path_prefix: Option<String>,
    /// Whether it reports its use to its makers. By default it does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub telemetry: Option<bool>,
    /// Switches on its experimental features.
    #[serde(default, skip_serializing_if = "is_default")]
    pub experimental: Option<bool>,
    /// Switches off the heat map of keys.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disable_key_visualizer: Option<bool>,
    /// Listens on loopback only.
    #[serde(default, skip_serializing_if = "is_default")]
    pub listen_on_localhost_only: Option<bool>,
    /// The class of its volumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_class_name: Option<String>,
    /// More volumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_volumes: Vec<StorageVolume>,
    /// What becomes of a volume when its claim is deleted.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "Retain")))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub pv_reclaim_policy: Option<String>,
    /// Gives the Services an address of each family, where the cluster has both.
    #[serde(rename = "preferIPv6")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefer_ipv6: Option<bool>,
}

records! {
    /// What is known of a TidbNGMonitoring.
    TidbNgMonitoringStatus {
        /// Its server.
        ng_monitoring: ObserverStatus,
    }

    /// What is known of a server.
    ObserverStatus {
        /// Its StatefulSet has been seen.
        synced: bool,
        /// Normal or Upgrade.
        phase: String,
        /// A copy of the status of its StatefulSet.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        stateful_set: Option<StatefulSetStatus>,
    }
}
