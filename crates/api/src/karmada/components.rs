//! The settings of each component.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::core::v1::{
        Affinity, Container, EmptyDirVolumeSource, HostPathVolumeSource, PersistentVolumeClaimTemplate,
        ResourceRequirements, Toleration, Volume, VolumeMount,
    },
    apimachinery::pkg::util::intstr::IntOrString,
};
use serde::{Deserialize, Serialize};

use super::SecretReference;

/// The components. All are installed but the descheduler and search, which are only if they are named.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Components {
    /// Where the data is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub etcd: Option<Etcd>,
    /// The API server, which is a kube-apiserver.
    #[serde(rename = "karmadaAPIServer", default, skip_serializing_if = "Option::is_none")]
    pub karmada_api_server: Option<ApiServer>,
    /// Serves member clusters and the proxy to them.
    #[serde(rename = "karmadaAggregatedAPIServer", default, skip_serializing_if = "Option::is_none")]
    pub karmada_aggregated_api_server: Option<AggregatedApiServer>,
    /// Runs those of Kubernetes' controllers that the new API needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kube_controller_manager: Option<ControllerManager>,
    /// Propagates objects to member clusters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub karmada_controller_manager: Option<ControllerManager>,
    /// Chooses member clusters for workloads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub karmada_scheduler: Option<Scheduler>,
    /// Defaults, validates and converts Karmada's kinds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub karmada_webhook: Option<PlainComponent>,
    /// Moves replicas that a member cluster cannot run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub karmada_descheduler: Option<PlainComponent>,
    /// Searches objects across member clusters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub karmada_search: Option<PlainComponent>,
    /// Gathers member clusters' metrics for autoscaling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub karmada_metrics_adapter: Option<PlainComponent>,
}

/// The settings that every component takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommonSettings {
    /// The image, without its tag.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub image_repository: String,
    /// The image's tag.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub image_tag: String,
    /// When to pull the image. By default `IfNotPresent`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub image_pull_policy: String,
    /// How many pods to run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// Labels for the workload and its pods.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Annotations for the workload and its pods.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// Requests and limits, in place of the built-in ones.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources: Option<ResourceRequirements>,
    /// The pods' PriorityClass.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "system-node-critical")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub priority_class_name: String,
    /// Gives the pods a PodDisruptionBudget.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_disruption_budget_config: Option<BudgetConfig>,
    /// Tolerations, in place of the built-in ones.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
    /// Affinity, in place of the built-in one.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Affinity>,
}

/// A PodDisruptionBudget. Exactly one field must be set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-validations" = [{
    "rule": "has(self.minAvailable) != has(self.maxUnavailable)",
    "message": "set exactly one of minAvailable and maxUnavailable",
}])))]
pub struct BudgetConfig {
    /// How many pods, or what percentage, must stay.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::IntOrString>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_available: Option<IntOrString>,
    /// How many pods, or what percentage, may be down.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::IntOrString>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrString>,
}

/// Where the data is kept. Only one field may be set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Etcd {
    /// An etcd that runs beside the other components. This is the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local: Option<LocalEtcd>,
    /// An etcd that you run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external: Option<ExternalEtcd>,
}

/// An etcd that runs on the host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LocalEtcd {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: CommonSettings,
    /// Its volume. By default an emptyDir, which loses all data with the pod.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_data: Option<VolumeData>,
    /// More names and addresses by which clients reach it.
    #[serde(rename = "serverCertSANs", default, skip_serializing_if = "Vec::is_empty")]
    pub server_cert_sans: Vec<String>,
    /// More names and addresses by which its members reach each other.
    #[serde(rename = "peerCertSANs", default, skip_serializing_if = "Vec::is_empty")]
    pub peer_cert_sans: Vec<String>,
}

/// The source of etcd's volume. Only one field may be set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct VolumeData {
    /// A claim for each member.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_claim: Option<PersistentVolumeClaimTemplate>,
    /// A folder on the node.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_path: Option<HostPathVolumeSource>,
    /// A folder that ends with the pod.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty_dir: Option<EmptyDirVolumeSource>,
}

/// An etcd that you run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExternalEtcd {
    /// Its client URLs.
    pub endpoints: Vec<String>,
    /// A Secret named `<prefix>-etcd-cert`, with `ca.crt`, `tls.crt` and `tls.key`.
    pub secret_ref: SecretReference,
}

/// The API server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApiServer {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: CommonSettings,
    /// The range of Service addresses inside the new API. By default `10.96.0.0/12`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_subnet: Option<String>,
    /// How it is exposed on the host.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["ClusterIP", "NodePort", "LoadBalancer"], "default" = "ClusterIP")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub service_type: String,
    /// Which implementation serves a LoadBalancer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load_balancer_class: Option<String>,
    /// Annotations for its Service.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub service_annotations: BTreeMap<String, String>,
    /// Flags to add or override, named without their dashes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extra_args: BTreeMap<String, String>,
    /// More volumes for its pods.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extra_volumes: Vec<Volume>,
    /// More mounts for its container.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extra_volume_mounts: Vec<VolumeMount>,
    /// More names and addresses by which clients reach it.
    #[serde(rename = "certSANs", default, skip_serializing_if = "Vec::is_empty")]
    pub cert_sans: Vec<String>,
    /// Feature gates for this component.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub feature_gates: BTreeMap<String, bool>,
    /// More containers for its pods.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sidecar_containers: Vec<Container>,
}

/// The aggregated API server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AggregatedApiServer {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: CommonSettings,
    /// Flags to add or override, named without their dashes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extra_args: BTreeMap<String, String>,
    /// More names and addresses for the certificate that it serves.
    #[serde(rename = "certSANs", default, skip_serializing_if = "Vec::is_empty")]
    pub cert_sans: Vec<String>,
    /// Feature gates for this component.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub feature_gates: BTreeMap<String, bool>,
}

/// Kubernetes' or Karmada's controller manager.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ControllerManager {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: CommonSettings,
    /// The controllers to run: `*` for the default ones, `name` to add one, `-name` to leave one out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub controllers: Vec<String>,
    /// Flags to add or override, named without their dashes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extra_args: BTreeMap<String, String>,
    /// Feature gates for this component.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub feature_gates: BTreeMap<String, bool>,
}

/// The scheduler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Scheduler {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: CommonSettings,
    /// Flags to add or override, named without their dashes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extra_args: BTreeMap<String, String>,
    /// Feature gates for this component.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub feature_gates: BTreeMap<String, bool>,
}

/// A component with no settings of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PlainComponent {
    /// The settings that every component takes.
    #[serde(flatten)]
    pub common: CommonSettings,
    /// Flags to add or override, named without their dashes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extra_args: BTreeMap<String, String>,
}
