//! The cluster's Infrastructure object, as a ControllerConfig embeds it.

use super::{PlatformSpec, PlatformStatus};
use crate::records::records;

records! {
    /// A copy of OpenShift's Infrastructure object.
    Infrastructure {
        /// Its group and version.
        api_version: String,
        /// Its kind.
        kind: String,
        /// Its metadata.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        metadata: Option<serde_json::Value>,
        /// What was asked of the platform.
        spec: InfrastructureSpec,
        /// What the cluster runs on.
        status: Option<InfrastructureStatus>,
    }

    /// What was asked of the platform.
    InfrastructureSpec {
        /// Where the cloud provider's config is.
        cloud_config: Option<ConfigMapKey>,
        /// The platform's settings.
        platform_spec: Option<PlatformSpec>,
    }

    /// A file in a ConfigMap.
    ConfigMapKey {
        /// The ConfigMap.
        name: String,
        /// The file.
        key: String,
    }

    /// What the cluster runs on.
    InfrastructureStatus {
        /// The cluster's name at the provider.
        infrastructure_name: String,
        /// The API's public URL.
        #[serde(rename = "apiServerURL")]
        api_server_url: String,
        /// The API's URL for nodes.
        #[serde(rename = "apiServerInternalURI")]
        api_server_internal_uri: String,
        /// HighlyAvailable, SingleReplica or External.
        #[cfg_attr(feature = "schema", schemars(extend("default" = "HighlyAvailable")))]
        control_plane_topology: String,
        /// HighlyAvailable or SingleReplica.
        #[cfg_attr(feature = "schema", schemars(extend("default" = "HighlyAvailable")))]
        infrastructure_topology: String,
        /// AllNodes if the cluster's own pods have CPUs apart, or else None.
        #[cfg_attr(feature = "schema", schemars(extend("default" = "None")))]
        cpu_partitioning: String,
        /// The platform, which chooses a layer of templates.
        platform_status: Option<PlatformStatus>,
        /// An older copy of `platformStatus.type`.
        platform: String,
        /// No longer used.
        etcd_discovery_domain: String,
    }
}
