//! What every component has: how its pods are made and placed.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, Container, EnvFromSource, EnvVar, LocalObjectReference, PodDNSConfig, PodSecurityContext,
    ResourceClaim, SecurityContext, Toleration, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

/// The settings that every component takes. One that is set wins over the cluster's setting of the same name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ComponentSpec {
    /// The whole image name. Counts only if baseImage is empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The image tag, in place of the cluster's version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// When the image is pulled: Always, IfNotPresent or Never.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_pull_policy: Option<String>,
    /// Credentials for the image registry.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// What the main container is guaranteed. `storage` sizes the data volume.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requests: BTreeMap<String, Quantity>,
    /// What the main container may use at most. `storage` is the capacity that a store reports.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<String, Quantity>,
    /// The pod's resource claims that the main container uses.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::ResourceClaim>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<ResourceClaim>,
    /// Added to the pods, over the cluster's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Added to the pods, over the cluster's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// Labels that a node must have, merged over the cluster's.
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
    /// How the pods spread over failure domains.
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
    /// The main container's security context.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub security_context: Option<Box<SecurityContext>>,
    /// Whether the pods get an API token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub automount_service_account_token: Option<bool>,
    /// More environment variables for the main container. The built-in ones cannot be replaced.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<EnvVar>,
    /// ConfigMaps and Secrets to take environment variables from.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env_from: Vec<EnvFromSource>,
    /// More init containers.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub init_containers: Vec<Container>,
    /// More containers. One with the name of a built-in container is merged into it.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additional_containers: Vec<Container>,
    /// More volumes for the pods.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additional_volumes: Vec<Volume>,
    /// More mounts for the main container.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additional_volume_mounts: Vec<VolumeMount>,
    /// How long a server has to stop before it is killed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub termination_grace_period_seconds: Option<i64>,
    /// How the kubelet tells that a server is ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub readiness_probe: Option<Probe>,
    /// InPlace changes the config file and restarts nothing. RollingUpdate restarts the pods for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config_update_strategy: Option<String>,
    /// RollingUpdate, or OnDelete to leave every restart to you.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stateful_set_update_strategy: Option<String>,
    /// Parallel or OrderedReady. Fixed once the StatefulSet exists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_management_policy: Option<String>,
    /// Stops the component and keeps its data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspend_action: Option<SuspendAction>,
}

/// A check of a server by the kubelet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Probe {
    /// `tcp` connects to the server's port. `command` asks its status page.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["tcp", "command"])))]
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_: Option<String>,
    /// The wait before the first check.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial_delay_seconds: Option<i32>,
    /// The time between checks.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period_seconds: Option<i32>,
}

/// What to stop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SuspendAction {
    /// Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspend_stateful_set: Option<bool>,
}

/// An even spread of a component's pods, which the scheduler must keep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TopologySpreadConstraint {
    /// The node label whose values are the domains.
    pub topology_key: String,
    /// By how many pods two domains may differ.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 1)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_skew: Option<i32>,
    /// How many domains there must be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_domains: Option<i32>,
    /// Honor or Ignore: whether only the nodes that a pod may run on are counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_affinity_policy: Option<String>,
    /// Which pods are counted, over the component's own labels.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub match_labels: BTreeMap<String, String>,
}

/// A further persistent volume for each pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StorageVolume {
    /// Names the volume and its claims.
    pub name: String,
    /// The size, as a quantity.
    pub storage_size: String,
    /// Where the main container sees it. Not mounted if empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mount_path: Option<String>,
    /// The StorageClass, in place of the component's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage_class_name: Option<String>,
    /// The VolumeAttributesClass of the claims.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_attributes_class_name: Option<String>,
}

/// The Service through which clients reach a component.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ServiceSpec {
    /// ClusterIP, NodePort or LoadBalancer.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_: Option<String>,
    /// Added to the Service.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Added to the Service.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// The address to ask for.
    #[serde(rename = "clusterIP", default, skip_serializing_if = "Option::is_none")]
    pub cluster_ip: Option<String>,
    /// The port that clients connect to.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 65535)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port: Option<i32>,
    /// The name of that port.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port_name: Option<String>,
    /// Which load balancer serves it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load_balancer_class: Option<String>,
    /// The address to ask the load balancer for.
    #[serde(rename = "loadBalancerIP", default, skip_serializing_if = "Option::is_none")]
    pub load_balancer_ip: Option<String>,
    /// The networks that the load balancer admits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub load_balancer_source_ranges: Vec<String>,
}

/// How many members are added or removed at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ScalePolicy {
    /// How many are removed at once.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 1)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_in_parallelism: Option<i32>,
    /// How many are added at once.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 1)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_out_parallelism: Option<i32>,
}

/// Ends one particular failover.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Failover {
    /// Set to the status's failoverUID to remove the extra stores once the regular ones are up.
    #[serde(rename = "recoverByUID", default, skip_serializing_if = "Option::is_none")]
    pub recover_by_uid: Option<String>,
}

/// A container that runs beside or before a server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HelperContainer {
    /// What it is guaranteed.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requests: BTreeMap<String, Quantity>,
    /// What it may use at most.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Quantity>"))]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<String, Quantity>,
    /// The pod's resource claims that it uses.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::ResourceClaim>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<ResourceClaim>,
    /// Its security context.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub security_context: Option<Box<SecurityContext>>,
}
