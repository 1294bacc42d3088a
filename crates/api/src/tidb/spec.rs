//! The settings of a cluster as a whole.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, LocalObjectReference, PodDNSConfig, PodSecurityContext, Toleration,
};
use serde::{Deserialize, Serialize};

use super::{
    ComponentSpec, PdSpec, PdmsSpec, Probe, PumpSpec, SuspendAction, TicdcSpec, TidbSpec, TiflashSpec,
    TikvSpec, TiproxySpec, TopologySpreadConstraint,
};

/// The components of a cluster and the settings they share. A component that is left out is not looked after.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbClusterSpec {
    /// The image tag of every component that sets none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The placement driver, which holds the cluster's metadata.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pd: Option<Box<PdSpec>>,
    /// PD's microservices. They need pd.mode to be `ms`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pdms: Vec<PdmsSpec>,
    /// The row stores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tikv: Option<Box<TikvSpec>>,
    /// The SQL servers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tidb: Option<Box<TidbSpec>>,
    /// The column stores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tiflash: Option<Box<TiflashSpec>>,
    /// The change feed servers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticdc: Option<Box<TicdcSpec>>,
    /// The proxies in front of the SQL servers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tiproxy: Option<Box<TiproxySpec>>,
    /// The binlog collectors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pump: Option<Box<PumpSpec>>,
    /// The service that tells a new PD member whether to found the cluster or join it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discovery: Option<Box<DiscoverySpec>>,
    /// The image of the containers that follow logs and prepare pods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helper: Option<HelperSpec>,
    /// Leaves the components as they are. Status is still reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    /// Stops every component and keeps the data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspend_action: Option<SuspendAction>,
    /// Holds back the stores and SQL servers while volumes are restored from snapshots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recovery_mode: Option<bool>,
    /// Mutual TLS between the components.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tls_cluster: Option<TlsCluster>,
    /// Another TidbCluster whose PD these components join.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<ClusterRef>,
    /// The URLs of a PD outside Kubernetes that this cluster's PD joins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pd_addresses: Vec<String>,
    /// Whether members run in several Kubernetes clusters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub across_k8s: Option<bool>,
    /// The DNS domain of this Kubernetes cluster, added to the members' addresses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster_domain: Option<String>,
    /// Makes Services dual-stack and the stores listen on IPv6.
    #[serde(rename = "preferIPv6", default, skip_serializing_if = "Option::is_none")]
    pub prefer_ipv6: Option<bool>,
    /// The reclaim policy that the members' PersistentVolumes are given.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "Retain")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pv_reclaim_policy: Option<String>,
    /// Deletes the volumes that a scale-in leaves behind.
    #[serde(rename = "enablePVReclaim", default, skip_serializing_if = "Option::is_none")]
    pub enable_pv_reclaim: Option<bool>,
    /// Replaces members one by one when their volumes cannot be changed in place.
    #[serde(rename = "enablePVCReplace", default, skip_serializing_if = "Option::is_none")]
    pub enable_pvc_replace: Option<bool>,
    /// Makes TiKV advertise its status address, so that SQL can change its config.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enable_dynamic_configuration: Option<bool>,
    /// InPlace, the default, changes config files and restarts nothing. RollingUpdate restarts the pods for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config_update_strategy: Option<String>,
    /// RollingUpdate, or OnDelete to leave every restart to you.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stateful_set_update_strategy: Option<String>,
    /// Parallel or OrderedReady. Fixed once a StatefulSet exists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_management_policy: Option<String>,
    /// Which conventions the start scripts follow.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["", "v1", "v2"])))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_script_version: Option<String>,
    /// Any of WaitForDnsNameIpMatch, PreferPDAddressesOverDiscovery, BashShebang and NoWaitDNS.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub start_script_v2_feature_flags: Vec<String>,
    /// The servers' time zone. UTC by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    /// When images are pulled: Always, IfNotPresent or Never.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "IfNotPresent")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_pull_policy: Option<String>,
    /// Credentials for the image registry.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// The ServiceAccount of the pods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_account: Option<String>,
    /// Added to every pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Added to every pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// Labels that a node must have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
    /// The pods' affinity.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Box<Affinity>>,
    /// The pods' tolerations.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
    /// How each component's pods spread over failure domains.
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["topologyKey"])))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topology_spread_constraints: Vec<TopologySpreadConstraint>,
    /// The scheduler that places the pods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheduler_name: Option<String>,
    /// The pods' PriorityClass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority_class_name: Option<String>,
    /// Runs the pods in the node's network.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_network: Option<bool>,
    /// The pods' resolver settings.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dns_config: Option<Box<PodDNSConfig>>,
    /// The pods' DNS policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dns_policy: Option<String>,
    /// The pods' security context.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_security_context: Option<Box<PodSecurityContext>>,
    /// An older way to choose a Service's type. Use the component's `service`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<LegacyService>,
}

/// The discovery service's pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DiscoverySpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How the kubelet tells that it must be restarted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub liveness_probe: Option<Probe>,
}

/// The image of the helper containers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HelperSpec {
    /// An image with a shell and the usual tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// When it is pulled, in place of the cluster's policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_pull_policy: Option<String>,
}

/// Mutual TLS between components, with certificates from Secrets that you provide.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TlsCluster {
    /// Turns it on. It cannot be changed on a running cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// Makes the discovery service demand client certificates too.
    #[serde(rename = "enableDiscoveryMTLS", default, skip_serializing_if = "Option::is_none")]
    pub enable_discovery_mtls: Option<bool>,
}

/// Names a TidbCluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ClusterRef {
    /// Its name.
    pub name: String,
    /// Its namespace. This cluster's by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The DNS domain of the Kubernetes cluster it runs in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster_domain: Option<String>,
}

/// The type of one component's Service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LegacyService {
    /// The component.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// ClusterIP, NodePort or LoadBalancer.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_: Option<String>,
}
