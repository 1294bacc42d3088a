//! DMCluster: the masters and workers that migrate data from MySQL into TiDB.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, LocalObjectReference, PodDNSConfig, PodSecurityContext, Toleration,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    ClusterCondition, ComponentSpec, ComponentStatus, DiscoverySpec, Failover, PdFailureMember, PdMember,
    ServiceSpec, SuspendAction, TidbFailureMember, TlsCluster, TopologySpreadConstraint, UnjoinedMember,
    kind::kind,
};
use crate::{is_default, records::records};

kind! {
    DmCluster: "DMCluster", "dmclusters", "dc",
    "A data migration cluster: masters that hand out sources, and workers that replicate them.",
    spec: DmClusterSpec, status: DmClusterStatus,
    ("Ready", "string", ".status.conditions[?(@.type==\"Ready\")].status", None),
    ("Master", "string", ".status.master.image", None),
    ("Storage", "string", ".spec.master.storageSize", None),
    ("Ready", "integer", ".status.master.statefulSet.readyReplicas", None),
    ("Desire", "integer", ".spec.master.replicas", None),
    ("Worker", "string", ".status.worker.image", None),
    ("Storage", "string", ".spec.worker.storageSize", None),
    ("Ready", "string", ".status.worker.statefulSet.readyReplicas", None),
    ("Desire", "integer", ".spec.worker.replicas", None),
    ("Status", "string", ".status.conditions[?(@.type==\"Ready\")].message", Some(1)),
    ("Age", "date", ".metadata.creationTimestamp", None),
}

/// The masters, which elect a leader and keep the tasks in an etcd of their own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DmMasterSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many masters run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/dm")))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub base_image: Option<String>,
    /// Its settings, as TOML text or as a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub config: Option<Value>,
    /// How many spares may stand in for failed members. By default 3.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_failover_count: Option<i32>,
    /// The size of each volume. By default 10Gi.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_size: Option<String>,
    /// The class of the volumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_class_name: Option<String>,
    /// The VolumeAttributesClass of the volumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume_attributes_class_name: Option<String>,
    /// The folder within the volume that holds the data.
    #[serde(default, skip_serializing_if = "is_default")]
    pub data_sub_dir: Option<String>,
    /// The Service for clients.
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: Option<Box<DmMasterService>>,
    /// With v1, a starting master looks up its name with dig.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["", "v1"])))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub start_up_script_version: Option<String>,
}

/// The workers, of which each replicates at most one source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DmWorkerSpec {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: ComponentSpec,
    /// How many workers run.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub replicas: i32,
    /// The image without its tag.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "pingcap/dm")))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub base_image: Option<String>,
    /// Its settings, as TOML text or as a map.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyValue>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub config: Option<Value>,
    /// How many spares may stand in for failed members. By default 3.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_failover_count: Option<i32>,
    /// The size of each volume. By default 10Gi.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_size: Option<String>,
    /// The class of the volumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_class_name: Option<String>,
    /// The VolumeAttributesClass of the volumes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume_attributes_class_name: Option<String>,
    /// Has no effect: a source names the folder of its relay log.
    #[serde(default, skip_serializing_if = "is_default")]
    pub data_sub_dir: Option<String>,
    /// Removes the spares once the regular workers are back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recover_failover: Option<bool>,
    /// Removes the spares of one failover.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failover: Option<Failover>,
}

/// The masters' Service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DmMasterService {
    /// The settings that every Service takes.
    #[serde(flatten)]
    pub common: ServiceSpec,
    /// Cluster or Local.
    #[serde(default, skip_serializing_if = "is_default")]
    pub external_traffic_policy: Option<String>,
    /// A fixed node port.
    #[serde(default, skip_serializing_if = "is_default")]
    pub master_node_port: Option<i32>,
}

/// The discovery service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DmDiscoverySpec {
    /// Its pod.
    #[serde(flatten)]
    pub common: DiscoverySpec,
    /// Has no effect.
    #[serde(default, skip_serializing_if = "is_default")]
    pub address: Option<String>,
}

/// What is known of a cluster. It also records failovers, so it must not be cleared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DmClusterStatus {
    /// Whether the cluster is Ready, and if not, why.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<ClusterCondition>"))]
    #[serde(deserialize_with = "super::wire::null_as_default")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<ClusterCondition>,
    /// The masters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub master: DmMasterStatus,
    /// The workers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub worker: DmWorkerStatus,
}

/// What is known of the masters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DmMasterStatus {
    /// What every component reports.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// The masters answered when they were last asked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub synced: bool,
    /// The image in its StatefulSet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: String,
    /// The master that leads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub leader: Option<PdMember>,
    /// The masters, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: BTreeMap<String, PdMember>,
    /// Masters that failed, and get a spare once they are removed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failure_members: BTreeMap<String, PdFailureMember>,
    /// Pods that are no members yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unjoined_members: BTreeMap<String, UnjoinedMember>,
}

/// What is known of the workers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DmWorkerStatus {
    /// What every component reports.
    #[serde(flatten)]
    pub common: ComponentStatus,
    /// The masters answered when they were last asked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub synced: bool,
    /// The image in its StatefulSet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: String,
    /// The workers, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: BTreeMap<String, DmWorkerMember>,
    /// Workers that failed, of which each has a spare.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failure_members: BTreeMap<String, TidbFailureMember>,
    /// Names the present failover, for failover.recoverByUID.
    #[serde(rename = "failoverUID")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub failover_uid: String,
}

records! {
    /// The components, and the settings that each has unless it gives its own.
    DmClusterSpec {
        /// The masters.
        master: Option<Box<DmMasterSpec>>,
        /// The workers.
        worker: Option<Box<DmWorkerSpec>>,
        /// The service through which new masters find each other.
        discovery: Option<Box<DmDiscoverySpec>>,
        /// The tag of the images.
        version: Option<String>,
        /// Stops scaling and updating. The status is still kept.
        paused: Option<bool>,
        /// Stops the pods, and keeps their volumes.
        suspend_action: Option<SuspendAction>,
        /// Mutual TLS between the components.
        tls_cluster: Option<TlsCluster>,
        /// Secrets with certificates for sources and targets, mounted under /var/lib/source-tls.
        tls_client_secret_names: Vec<String>,
        /// What becomes of a volume when its claim is deleted.
        #[cfg_attr(feature = "schema", schemars(extend("default" = "Retain")))]
        pv_reclaim_policy: Option<String>,
        /// Deletes the volumes that a scale-in leaves.
        #[serde(rename = "enablePVReclaim")]
        enable_pv_reclaim: Option<bool>,
        /// RollingUpdate restarts pods for a new config. InPlace, the default, does not.
        config_update_strategy: Option<String>,
        /// OnDelete leaves restarts to you.
        stateful_set_update_strategy: Option<String>,
        /// Parallel, the default, or OrderedReady.
        pod_management_policy: Option<String>,
        /// When images are pulled.
        #[cfg_attr(feature = "schema", schemars(extend("default" = "IfNotPresent")))]
        image_pull_policy: Option<String>,
        /// Credentials for pulling images.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
        image_pull_secrets: Vec<LocalObjectReference>,
        /// Labels of each pod.
        labels: BTreeMap<String, String>,
        /// Annotations of each pod.
        annotations: BTreeMap<String, String>,
        /// Labels that a node must have.
        node_selector: BTreeMap<String, String>,
        /// Taints that the pods put up with.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
        tolerations: Vec<Toleration>,
        /// Security settings of each pod.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        pod_security_context: Option<Box<PodSecurityContext>>,
        /// Where the pods may run.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        affinity: Option<Box<Affinity>>,
        /// How the pods of a component are spread.
        topology_spread_constraints: Vec<TopologySpreadConstraint>,
        /// The scheduler of the pods.
        scheduler_name: Option<String>,
        /// The priority of the pods.
        priority_class_name: Option<String>,
        /// Puts the pods on their nodes' network.
        host_network: Option<bool>,
        /// More DNS settings.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        dns_config: Option<Box<PodDNSConfig>>,
        /// Where names are resolved.
        dns_policy: Option<String>,
        /// Gives the Services an address of each family, where the cluster has both.
        #[serde(rename = "preferIPv6")]
        prefer_ipv6: Option<bool>,
        /// The time zone of the servers. By default UTC.
        timezone: Option<String>,
    }

    /// A worker, as the masters see it.
    DmWorkerMember {
        /// The name of its pod.
        name: String,
        /// Where it listens.
        addr: String,
        /// One of free, bound, relay and offline.
        stage: String,
        /// When its stage last changed.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
        last_transition_time: Option<Time>,
    }
}
