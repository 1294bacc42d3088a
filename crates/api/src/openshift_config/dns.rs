//! The cluster's DNS object, as a ControllerConfig embeds it.

use std::collections::BTreeMap;

use super::NoSettings;
use crate::records::records;

records! {
    /// A copy of OpenShift's DNS object.
    Dns {
        /// Its group and version.
        api_version: String,
        /// Its kind.
        kind: String,
        /// Its metadata.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
        metadata: Option<serde_json::Value>,
        /// The cluster's domain and zones.
        spec: DnsSpec,
        /// Always empty.
        status: Option<NoSettings>,
    }

    /// The cluster's domain and zones.
    DnsSpec {
        /// The domain below which the cluster's names lie.
        base_domain: String,
        /// The zone for the internet.
        public_zone: Option<DnsZone>,
        /// The zone for the cluster's network.
        private_zone: Option<DnsZone>,
        /// What is particular to the provider.
        platform: Option<DnsPlatform>,
    }

    /// A zone at the provider.
    DnsZone {
        /// Its ID.
        id: String,
        /// Tags by which to find it.
        tags: BTreeMap<String, String>,
    }

    /// What is particular to a DNS provider.
    DnsPlatform {
        /// The platform.
        #[serde(rename = "type")]
        type_: String,
        /// For AWS.
        aws: Option<AwsDns>,
    }

    /// Route 53.
    AwsDns {
        /// The role that manages the private zone.
        #[serde(rename = "privateZoneIAMRole")]
        private_zone_iam_role: String,
    }
}
