//! ControllerConfig.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use super::PoolCondition;
use crate::openshift_config::{Dns, Infrastructure};
use crate::records::records;

/// What templates can refer to. The built-in ones read `proxy` and `additionalTrustBundle`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "machineconfiguration.openshift.io",
    version = "v1",
    kind = "ControllerConfig",
    status = "ControllerConfigStatus",
    doc = "The values for the templates of base configs. Only the object named `machine-config-controller` is read.",
    derive = "Default",
    derive = "PartialEq"
)]
pub struct ControllerConfigSpec {
    /// The proxy through which the container runtime and the kubelet reach out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proxy: Option<Proxy>,
    /// CAs for nodes to trust, in PEM.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("format" = "byte")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub additional_trust_bundle: Option<ByteString>,
    /// The platform and topology, which choose the layers of templates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub infra: Option<Infrastructure>,
    /// The cluster's domain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dns: Option<Dns>,
    /// The address of the cluster's DNS.
    #[serde(rename = "clusterDNSIP", default, skip_serializing_if = "String::is_empty")]
    pub cluster_dns_ip: String,
    /// IPv4, IPv6, DualStack or DualStackIPv6Primary.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub ip_families: String,
    /// The network plugin.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub network_type: String,
    /// A change of MTU that is under way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<NetworkInfo>,
    /// A Secret of type `kubernetes.io/dockerconfigjson`, for templates to embed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::ObjectReference>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull_secret: Option<ObjectReference>,
    /// Credentials for OpenShift's own registry.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("format" = "byte")))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub internal_registry_pull_secret: Option<ByteString>,
    /// Images that templates name, by any key.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<String, String>,
    /// OpenShift's release.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub release_image: String,
    /// The OS image of the configs that a folder of templates makes.
    #[serde(rename = "baseOSContainerImage", default, skip_serializing_if = "String::is_empty")]
    pub base_os_container_image: String,
    /// The image of extensions that goes with it.
    #[serde(rename = "baseOSExtensionsContainerImage", default, skip_serializing_if = "String::is_empty")]
    pub base_os_extensions_container_image: String,
    /// The cloud provider's config file.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cloud_provider_config: String,
    /// The cloud provider's CAs, in PEM.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("format" = "byte")))]
    #[serde(rename = "cloudProviderCAData", default, skip_serializing_if = "Option::is_none")]
    pub cloud_provider_ca_data: Option<ByteString>,
    /// The CAs of the API server's client certificate for kubelets, in PEM.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("format" = "byte")))]
    #[serde(rename = "kubeAPIServerServingCAData", default, skip_serializing_if = "Option::is_none")]
    pub kube_api_server_serving_ca_data: Option<ByteString>,
    /// The config server's CA, in PEM.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("format" = "byte")))]
    #[serde(rename = "rootCAData", default, skip_serializing_if = "Option::is_none")]
    pub root_ca_data: Option<ByteString>,
    /// The CAs of OpenShift's own registry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_registry_bundle_data: Vec<RegistryBundle>,
    /// The CAs of other registries.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_registry_bundle_user_data: Vec<RegistryBundle>,
    /// The forerunner of `baseOSContainerImage`.
    #[serde(rename = "osImageURL", default, skip_serializing_if = "String::is_empty")]
    pub os_image_url: String,
    /// An older copy of the platform in `infra`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub platform: String,
    /// No longer used.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub etcd_discovery_domain: String,
}

records! {
    /// An HTTP proxy.
    Proxy {
        /// Its URL, for HTTP.
        http_proxy: String,
        /// Its URL, for HTTPS.
        https_proxy: String,
        /// The hosts, domains and CIDRs that are reached directly, with commas between them.
        no_proxy: String,
    }

    /// The cluster's network.
    NetworkInfo {
        /// A change of MTU that is under way.
        mtu_migration: Option<MtuMigration>,
    }

    /// A change of MTU.
    MtuMigration {
        /// On the nodes' own interfaces.
        machine: Option<MtuChange>,
        /// On the pod network.
        network: Option<MtuChange>,
    }

    /// In bytes.
    MtuChange {
        /// The old MTU.
        #[cfg_attr(feature = "schema", schemars(with = "Option<i32>"))]
        from: Option<u32>,
        /// The new MTU.
        #[cfg_attr(feature = "schema", schemars(with = "Option<i32>"))]
        to: Option<u32>,
    }

    /// The CAs of one registry.
    RegistryBundle {
        /// The registry's host, with `..` for the colon before a port.
        file: String,
        /// In PEM.
        #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("format" = "byte")))]
        data: Option<ByteString>,
    }

    /// Whether the templates have become MachineConfigs.
    ControllerConfigStatus {
        /// The generation that this status describes.
        observed_generation: Option<i64>,
        /// TemplateControllerRunning, TemplateControllerCompleted and TemplateControllerFailing.
        conditions: Vec<PoolCondition>,
        /// The certificates in the spec's bundles.
        controller_certificates: Vec<ControllerCertificate>,
    }

    /// One certificate of a bundle.
    ControllerCertificate {
        /// The bundle.
        bundle_file: String,
        /// Whose it is.
        subject: String,
        /// Who issued it.
        signer: String,
        /// When it becomes valid.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
        not_before: Option<Time>,
        /// When it expires.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
        not_after: Option<Time>,
    }
}
