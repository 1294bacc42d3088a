//! `install.istio.io`: an installation of Istio.
//!
//! The API server checks nothing in this kind and keeps unknown fields, so that the controller can name a misspelt
//! one. Chart values, the mesh configuration and patches of Kubernetes objects are free-form JSON.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What to install. It is laid over a profile, so an empty spec installs the profile `default`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", kube(schema = "manual"))]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "install.istio.io",
    version = "v1alpha1",
    kind = "IstioOperator",
    plural = "istiooperators",
    shortname = "iop",
    shortname = "io",
    namespaced,
    status = "InstallStatus",
    doc = "An installation of Istio: its control plane, gateways and node agents.",
    derive = "Default",
    derive = "PartialEq",
    // `spec` is optional on the wire. kube passes on a serde attribute only inside `cfg_attr`.
    attr = r#"cfg_attr(feature = "istio", serde(default))"#,
    printcolumn(name = "Revision", type_ = "string", json_path = ".spec.revision"),
    printcolumn(name = "Status", type_ = "string", json_path = ".status.status"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Version", type_ = "string", json_path = ".status.version", priority = 1),
    printcolumn(name = "Message", type_ = "string", json_path = ".status.message", priority = 1)
)]
pub struct IstioOperatorSpec {
    /// The profile to start from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub profile: String,
    /// A folder that holds `charts/` and `profiles/`, inside the controller's folder of charts.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub install_package_path: String,
    /// The registry and path of the images.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hub: String,
    /// The images' tag, as text or a number. It does not choose the charts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<Value>,
    /// The namespace of components that name none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// Tells this control plane from others in the cluster.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub revision: String,
    /// An earlier minor version, whose behaviour is kept.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub compatibility_version: String,
    /// Istio's mesh configuration.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub mesh_config: Map<String, Value>,
    /// The parts to install.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub components: Option<Components>,
    /// Chart values. They win over the fields above.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub values: Map<String, Value>,
    /// Chart values that are not checked. They win over `values`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub unvalidated_values: Map<String, Value>,
    /// Retired: it installs nothing.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub addon_components: Map<String, Value>,
    /// Accepted, and without effect.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub resource_suffix: String,
}

/// The parts of an installation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Components {
    /// Istio's CRDs, and what all revisions share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<ComponentSpec>,
    /// istiod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pilot: Option<ComponentSpec>,
    /// The CNI node agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cni: Option<ComponentSpec>,
    /// Ambient mode's node proxy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ztunnel: Option<ComponentSpec>,
    /// Up to Istio 1.23, the link to an istiod in another cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub istiod_remote: Option<ComponentSpec>,
    /// Merged with the profile's by name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ingress_gateways: Vec<ComponentSpec>,
    /// Merged with the profile's by name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub egress_gateways: Vec<ComponentSpec>,
}

/// One part, or one gateway.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ComponentSpec {
    /// By default as in the profile, or else off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// A gateway's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Where it runs.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// A gateway's labels, which its Service selects by.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub label: BTreeMap<String, String>,
    /// The registry and path of its image.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hub: String,
    /// Its image's tag, as text or a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<Value>,
    /// Changes to the objects that its chart renders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub k8s: Option<KubernetesSettings>,
    /// Accepted, and without effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<Value>,
}

/// Changes to a component's objects. Each is a patch of the Kubernetes field that it is named for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KubernetesSettings {
    /// Of the pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Value>,
    /// Of the pods.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
    /// Of the pods. They replace the chart's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Value>,
    /// Of the pods.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub priority_class_name: String,
    /// Of the pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub security_context: Option<Value>,
    /// Of the pods.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pod_annotations: BTreeMap<String, String>,
    /// Of the main container, merged by name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<Value>,
    /// Of the main container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Value>,
    /// Of the main container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readiness_probe: Option<Value>,
    /// Of the main container.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub image_pull_policy: String,
    /// How the workload rolls out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<Value>,
    /// The Deployment's replicas. 0 is the same as none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replica_count: Option<u32>,
    /// The HorizontalPodAutoscaler's spec, in the form of `autoscaling/v2` or `v2beta1`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hpa_spec: Option<Value>,
    /// The PodDisruptionBudget's spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod_disruption_budget: Option<Value>,
    /// The Service's spec. Ports are merged by number and protocol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<Value>,
    /// Of the Service.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub service_annotations: BTreeMap<String, String>,
    /// Accepted, and without effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub volumes: Vec<Value>,
    /// Accepted, and without effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub volume_mounts: Vec<Value>,
    /// Any other change. They are made last, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overlays: Vec<Overlay>,
}

/// Changes to one of a component's objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Overlay {
    /// Not used to find the object.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub api_version: String,
    /// The object's kind.
    pub kind: String,
    /// Its whole name, with the revision's suffix.
    pub name: String,
    /// Made in order.
    pub patches: Vec<PathValue>,
}

/// One change to an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PathValue {
    /// Such as `spec.ports.[name:https].port`.
    pub path: String,
    /// What to put there. Without it, what is there is deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
}

/// How the installation stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InstallStatus {
    /// `RECONCILING`, `HEALTHY`, `ERROR` or `ACTION_REQUIRED`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status: String,
    /// What is wrong, or waited for.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// Each enabled component, by the value of its label `operator.istio.io/component`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub component_status: BTreeMap<String, ComponentStatus>,
    /// The generation that this status describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// The version of the charts that are installed, or being installed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// What does not hold up the installation, such as a setting without effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Objects that this resource needs and another holds, as `Kind namespace/name`. They are handed over, not deleted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
    /// Whether this resource keeps the revision tag `default`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub default_tag: bool,
}

/// How one component stands. For a list of gateways, the worst of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ComponentStatus {
    /// As the installation's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status: String,
    /// The cause of an `ERROR`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub error: String,
    /// Since when a workload has not been ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unready_since: Option<Time>,
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for IstioOperator {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "IstioOperator".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        const OPEN: &str = "x-kubernetes-preserve-unknown-fields";
        let open =
            |description: &str| serde_json::json!({"description": description, "type": "object", OPEN: true});
        schemars::json_schema!({
            "description": "An installation of Istio: its control plane, gateways and node agents.",
            "type": "object",
            OPEN: true,
            "properties": {
                "spec": open("What to install, laid over a profile. The controller checks it, and names any fault in the status."),
                "status": open("How the installation and each of its components stand."),
            },
        })
    }
}
