//! Image.

use kube::CustomResource;
use serde::{Deserialize, Serialize};

use crate::records::records;

/// Rules for all of the cluster's images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "config.openshift.io",
    version = "v1",
    kind = "Image",
    status = "ImageStatus",
    doc = "Which registries nodes may pull from. Only the object named `cluster` is read.",
    derive = "Default",
    derive = "PartialEq"
)]
pub struct ImageSpec {
    /// What the container runtime may pull from, and how.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub registry_sources: Option<RegistrySources>,
    /// For OpenShift's registry operator: a ConfigMap of registries' CAs.
    #[serde(rename = "additionalTrustedCA", default, skip_serializing_if = "Option::is_none")]
    pub additional_trusted_ca: Option<ConfigMapName>,
    /// For OpenShift's image streams: where users may import from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed_registries_for_import: Vec<RegistryLocation>,
    /// For OpenShift's image streams: the public names of its registry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub external_registry_hostnames: Vec<String>,
}

records! {
    /// Each entry is a registry, a path in one, or `*.domain`.
    RegistrySources {
        /// Those that may use plain HTTP, or a certificate that cannot be verified.
        insecure_registries: Vec<String>,
        /// Those that may not be pulled from. It excludes `allowedRegistries`.
        blocked_registries: Vec<String>,
        /// The only ones that may be pulled from.
        allowed_registries: Vec<String>,
        /// Where an image that names no registry is looked for.
        container_runtime_search_registries: Vec<String>,
    }

    /// Names a ConfigMap.
    ConfigMapName {
        /// Its name.
        name: String,
    }

    /// A registry.
    RegistryLocation {
        /// Its host, and perhaps a port.
        domain_name: String,
        /// Whether it uses plain HTTP.
        insecure: bool,
    }

    /// What OpenShift's registry operator reports.
    ImageStatus {
        /// The name of its registry inside the cluster, which is always allowed.
        internal_registry_hostname: String,
        /// The public names of its registry.
        external_registry_hostnames: Vec<String>,
    }
}
