//! The Karmada object, and the settings that concern the whole control plane.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use super::Components;

/// What to install, and where. An empty spec gives a small control plane in the same cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "operator.karmada.io",
    version = "v1alpha1",
    kind = "Karmada",
    plural = "karmadas",
    namespaced,
    status = "KarmadaStatus",
    category = "karmada-io",
    doc = "A Karmada control plane: its API server, etcd, controllers and certificates.",
    derive = "Default",
    derive = "PartialEq",
    // `spec` is optional on the wire. kube passes on a serde attribute only inside `cfg_attr`.
    attr = r#"cfg_attr(feature = "karmada", serde(default))"#,
    printcolumn(name = "READY", type_ = "string", json_path = r#".status.conditions[?(@.type=="Ready")].status"#),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct KarmadaSpec {
    /// The cluster that runs the pods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_cluster: Option<HostCluster>,
    /// A registry to pull the default images from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub private_registry: Option<ImageRegistry>,
    /// Settings for each component.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub components: Option<Components>,
    /// Karmada's feature gates, for the aggregated API server, controller manager, scheduler and webhook.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub feature_gates: BTreeMap<String, bool>,
    /// Where Karmada's CRDs come from. By default, the release of the controller manager's image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crd_tarball: Option<CrdTarball>,
    /// A CA of your own, and how long certificates last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub custom_certificate: Option<CustomCertificate>,
    /// Stops all changes to the control plane, renewals included. The status is still kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspend: Option<bool>,
}

/// The cluster that runs the pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HostCluster {
    /// The address of a remote host's API server, in place of the one in its kubeconfig.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub api_endpoint: String,
    /// A Secret whose key `kubeconfig` leads to a remote host. Without it, the host is this cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret_ref: Option<SecretReference>,
    /// The host's network.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub networking: Option<Networking>,
}

/// A host's network.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Networking {
    /// The DNS suffix of its Services. By default `cluster.local`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dns_domain: Option<String>,
}

/// A container image registry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ImageRegistry {
    /// Its host, with a port and a path if it needs them.
    pub registry: String,
}

/// The archive of Karmada's CRDs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CrdTarball {
    /// Where to download it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http_source: Option<HttpSource>,
    /// `Always` downloads it again whenever the spec changes; `IfNotPresent` only when the URL or the release does.
    #[cfg_attr(feature = "schema", schemars(with = "String", extend("enum" = ["Always", "IfNotPresent"], "default" = "IfNotPresent")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crd_download_policy: Option<String>,
}

/// A download.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HttpSource {
    /// An HTTP or HTTPS address.
    pub url: String,
    /// A proxy to download through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proxy: Option<ProxyConfig>,
}

/// An HTTP proxy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ProxyConfig {
    /// Its address.
    #[serde(rename = "proxyURL")]
    pub proxy_url: String,
}

/// Settings for certificates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CustomCertificate {
    /// A Secret on the host, with `tls.crt` and `tls.key`, to serve as the control plane's CA.
    #[serde(rename = "apiServerCACert", default, skip_serializing_if = "Option::is_none")]
    pub api_server_ca_cert: Option<SecretReference>,
    /// How many days a certificate lasts. By default 365.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leaf_cert_validity_days: Option<i32>,
}

/// Names a Secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SecretReference {
    /// Its namespace. By default, the resource's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// Its name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
}

/// The state of the control plane.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct KarmadaStatus {
    /// The generation of the spec that this describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// The Secret with the administrator's kubeconfig. It is set once the control plane has been ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret_ref: Option<SecretReference>,
    /// The image tag that the controller manager runs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub karmada_version: String,
    /// The image tag that the API server runs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub kubernetes_version: String,
    /// `Ready`, one condition for each component, and what else needs attention.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::Condition>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The API server's Service on the host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_server_service: Option<ApiServerService>,
}

/// Names a Service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApiServerService {
    /// Its name.
    pub name: String,
}
