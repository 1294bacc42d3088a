//! TidbMonitor: Prometheus and Grafana for some clusters.

use std::collections::BTreeMap;

use k8s_openapi::api::{
    apps::v1::StatefulSetStatus,
    core::v1::{
        Container, LocalObjectReference, PodSecurityContext, ResourceClaim, SecurityContext, Toleration,
        Volume, VolumeMount,
    },
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

use super::{ClusterRef, KeyRef, MonitorTls, NamespacedName, RemoteWrite, ServiceSpec, kind::kind};
use crate::{is_default, records::records};

kind! {
    TidbMonitor: "TidbMonitor", "tidbmonitors", "tm",
    "A Prometheus that scrapes TiDB and DM clusters, and a Grafana that shows them.",
    spec: MonitorSpec, status: MonitorStatus,
    ("Ready", "integer", ".status.statefulSet.readyReplicas", None),
    ("Age", "date", ".metadata.creationTimestamp", None),
}

/// Prometheus.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PrometheusSpec {
    /// Its image and resources.
    #[serde(flatten)]
    pub container: MonitorContainer,
    /// How much it logs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_level: Option<String>,
    /// Its Service.
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: ServiceSpec,
    /// An Ingress for the first shard.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ingress: Option<MonitorIngress>,
    /// How long data is kept, such as 30d. It wins over reserveDays.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retention_time: Option<String>,
    /// For how many days data is kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reserve_days: Option<i32>,
    /// Keeps blocks at two hours, as Thanos does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disable_compaction: Option<bool>,
    /// Your own config, rules and flags.
    #[serde(default, skip_serializing_if = "is_default")]
    pub config: Option<PrometheusFiles>,
    /// Where samples are sent on to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remote_write: Vec<RemoteWrite>,
    /// Mounts of additionalVolumes.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub additional_volume_mounts: Vec<VolumeMount>,
}

/// Grafana.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GrafanaSpec {
    /// Its image and resources.
    #[serde(flatten)]
    pub container: MonitorContainer,
    /// How much it logs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_level: Option<String>,
    /// Its Service.
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: ServiceSpec,
    /// An Ingress for the first shard.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ingress: Option<MonitorIngress>,
    /// The administrator's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub username: Option<String>,
    /// The administrator's password. Prefer passwordSecret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub password: Option<String>,
    /// The name, from a Secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub username_secret: Option<KeyRef>,
    /// The password, from a Secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub password_secret: Option<KeyRef>,
    /// Variables, which win over the built-in ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub envs: BTreeMap<String, String>,
    /// Mounts of additionalVolumes.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub additional_volume_mounts: Vec<VolumeMount>,
}

/// The Thanos sidecar.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ThanosSpec {
    /// Its image and resources.
    #[serde(flatten)]
    pub container: MonitorContainer,
    /// How much it logs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_level: Option<String>,
    /// logfmt or json.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_format: Option<String>,
    /// Listens on loopback only.
    #[serde(default, skip_serializing_if = "is_default")]
    pub listen_local: Option<bool>,
    /// The path under which Prometheus serves.
    #[serde(default, skip_serializing_if = "is_default")]
    pub route_prefix: Option<String>,
    /// The oldest data that it serves.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_time: Option<String>,
    /// The bucket to which blocks are uploaded, from a Secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub object_storage_config: Option<KeyRef>,
    /// The same, from a mounted file, which wins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub object_storage_config_file: Option<String>,
    /// Where traces go, from a Secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tracing_config: Option<KeyRef>,
    /// The same, from a mounted file, which wins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tracing_config_file: Option<String>,
    /// TLS for its gRPC port. Only the three files count.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grpc_server_tls_config: Option<MonitorTls>,
    /// Mounts of additionalVolumes.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub additional_volume_mounts: Vec<VolumeMount>,
}

/// An init container that unpacks dashboards and rules.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MonitorInitializer {
    /// Its image and resources.
    #[serde(flatten)]
    pub container: MonitorContainer,
    /// Variables, which win over the built-in ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub envs: BTreeMap<String, String>,
}

/// The editor of alert rules.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RuleReloader {
    /// Its image and resources.
    #[serde(flatten)]
    pub container: MonitorContainer,
    /// Its Service.
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: ServiceSpec,
}

records! {
    /// What is scraped, and the containers of each pod.
    MonitorSpec {
        /// The TidbClusters to scrape.
        clusters: Vec<ClusterRef>,
        /// The DMClusters to scrape.
        dm: Option<DmMonitoring>,
        /// Lets Prometheus list pods in all namespaces, which clusters in other namespaces need.
        cluster_scoped: Option<bool>,
        /// Prometheus.
        prometheus: PrometheusSpec,
        /// Grafana.
        grafana: Option<GrafanaSpec>,
        /// A Thanos sidecar.
        thanos: Option<ThanosSpec>,
        /// The init container, whose image holds the dashboards and the alert rules.
        initializer: MonitorInitializer,
        /// The editor of alert rules.
        reloader: RuleReloader,
        /// A sidecar that has Prometheus take up a new config. Without it, that waits for a restart.
        prometheus_reloader: Option<MonitorContainer>,
        /// Pods in each shard, which all scrape the same. By default 1.
        replicas: Option<i32>,
        /// How many StatefulSets share out the targets. By default 1.
        shards: Option<i32>,
        /// Labels on what leaves Prometheus.
        external_labels: BTreeMap<String, String>,
        /// The external label that names the pod. By default prometheus_replica; an empty name gives none.
        replica_external_label_name: Option<String>,
        /// The host and port of an Alertmanager. It switches the alert rules on.
        #[serde(rename = "alertmanagerURL")]
        alertmanager_url: Option<String>,
        /// Evaluates the alert rules without an Alertmanager too.
        enable_alert_rules: Option<bool>,
        /// Names the folder of edited rules. By default the initializer's version.
        alert_manager_rules_version: Option<String>,
        /// Another Prometheus for Grafana, with the nodes' metrics.
        #[serde(rename = "kubePrometheusURL")]
        kube_prometheus_url: Option<String>,
        /// Keeps the data on a volume. It cannot be changed later.
        persistent: Option<bool>,
        /// The size of that volume.
        storage: Option<String>,
        /// Its class.
        storage_class_name: Option<String>,
        /// What becomes of a volume when its claim is deleted.
        #[cfg_attr(feature = "schema", schemars(extend("default" = "Retain")))]
        pv_reclaim_policy: Option<String>,
        /// Labels of the pods and the Services.
        labels: BTreeMap<String, String>,
        /// Annotations of the pods and the Services.
        annotations: BTreeMap<String, String>,
        /// When images are pulled, unless a container says.
        image_pull_policy: Option<String>,
        /// Credentials for pulling images.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
        image_pull_secrets: Vec<LocalObjectReference>,
        /// Labels that a node must have.
        node_selector: BTreeMap<String, String>,
        /// Taints that the pods put up with.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
        tolerations: Vec<Toleration>,
        /// Security settings of each pod.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        pod_security_context: Option<Box<PodSecurityContext>>,
        /// With false, the token is mounted by a volume of the pod.
        automount_service_account_token: Option<bool>,
        /// More containers. One with the name of a built-in container is merged into it.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
        additional_containers: Vec<Container>,
        /// More volumes.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
        additional_volumes: Vec<Volume>,
        /// Gives the Services an address of each family, where the cluster has both.
        #[serde(rename = "preferIPv6")]
        prefer_ipv6: Option<bool>,
        /// The time zone of the containers. By default UTC.
        timezone: Option<String>,
    }

    /// One container of a monitor.
    MonitorContainer {
        /// The image without its tag.
        base_image: String,
        /// The tag.
        version: String,
        /// When the image is pulled.
        image_pull_policy: Option<String>,
        /// The resources that it is sure of.
        #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Quantity>"))]
        requests: BTreeMap<String, Quantity>,
        /// The most that it may use.
        #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Quantity>"))]
        limits: BTreeMap<String, Quantity>,
        /// Has no effect.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::ResourceClaim>"))]
        claims: Vec<ResourceClaim>,
        /// Its security settings.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        security_context: Option<Box<SecurityContext>>,
    }

    /// DMClusters, and their dashboards.
    DmMonitoring {
        /// The clusters.
        clusters: Vec<ClusterRef>,
        /// The init container whose image holds DM's dashboards and rules.
        initializer: MonitorInitializer,
    }

    /// What replaces or extends the generated config.
    PrometheusFiles {
        /// A ConfigMap whose key prometheus-config replaces it.
        config_map_ref: Option<NamespacedName>,
        /// A ConfigMap in the monitor's namespace, whose keys *.rules.yml replace the built-in rules.
        rule_config_ref: Option<NamespacedName>,
        /// More flags, split as a shell would.
        command_options: Vec<String>,
    }

    /// An Ingress.
    MonitorIngress {
        /// The names under which it serves.
        hosts: Vec<String>,
        /// Its annotations.
        annotations: BTreeMap<String, String>,
        /// Its certificates.
        tls: Vec<IngressCertificate>,
    }

    /// A certificate of an Ingress.
    IngressCertificate {
        /// The names that it is for.
        hosts: Vec<String>,
        /// Its Secret.
        secret_name: Option<String>,
    }

    /// What is known of a monitor.
    MonitorStatus {
        /// A copy of the status of the first shard's StatefulSet.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        stateful_set: Option<StatefulSetStatus>,
        /// Left by a move from a Deployment, which is not carried on.
        deployment_storage_status: Option<DeploymentStorage>,
    }

    /// The volume of a monitor that was a Deployment.
    DeploymentStorage {
        /// Its name.
        pv_name: String,
    }
}
