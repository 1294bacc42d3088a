//! TidbClusterAutoScaler: extra TiDB servers and TiKV stores that come and go with the load.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::{api::resource::Quantity, apis::meta::v1::Time};
use serde::{Deserialize, Serialize};

use super::{ClusterRef, kind::kind};
use crate::{is_default, records::records};

kind! {
    TidbClusterAutoScaler: "TidbClusterAutoScaler", "tidbclusterautoscalers", "ta",
    "Adds groups of TiDB servers or TiKV stores to a cluster, as PD or an outside service advises.",
    spec: AutoScalerSpec, status: AutoScalerStatus,
    ("Age", "date", ".metadata.creationTimestamp", None),
}

/// The cluster, and how each component is scaled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AutoScalerSpec {
    /// The cluster that the groups join. Its own replicas never change.
    pub cluster: ClusterRef,
    /// The SQL servers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tidb: Option<AutoScaling>,
    /// The stores.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tikv: Option<AutoScaling>,
}

/// The band in which the use of a resource should stay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AutoRule {
    /// Above this share, from 0 to 1, members are added.
    #[serde(rename = "max_threshold")]
    pub max_threshold: f64,
    /// Below this share, members are removed. By default 0.1.
    #[serde(rename = "min_threshold")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_threshold: Option<f64>,
    /// The sizes that may be added. By default all.
    #[serde(rename = "resource_types")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub resource_types: Vec<String>,
}

/// A service that says how many extra members there should be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExternalAdvisor {
    /// Where it is asked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub endpoint: ExternalEndpoint,
    /// The most extra members, whatever it says.
    pub max_replicas: i32,
}

records! {
    /// How one component is scaled.
    AutoScaling {
        /// What PD is to aim for. The only key is cpu.
        rules: BTreeMap<String, AutoRule>,
        /// The sizes that PD may choose from, by name. By default, that of the cluster's own members.
        resources: BTreeMap<String, AutoResource>,
        /// A service that advises in place of PD.
        external: Option<ExternalAdvisor>,
        /// How long after its last change a group may grow. By default 300.
        scale_out_interval_seconds: Option<i32>,
        /// How long after its last change a group may shrink. By default 500.
        scale_in_interval_seconds: Option<i32>,
    }

    /// One size of member.
    AutoResource {
        /// Its CPU.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Quantity>"))]
        cpu: Option<Quantity>,
        /// Its memory.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Quantity>"))]
        memory: Option<Quantity>,
        /// Its volume, which a store needs.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Quantity>"))]
        storage: Option<Quantity>,
        /// The most members of this size. By default there is no limit.
        count: Option<i32>,
    }

    /// An HTTP endpoint.
    ExternalEndpoint {
        /// Its name or address.
        host: String,
        /// Its port.
        port: i32,
        /// Its path.
        path: String,
        /// A Secret with ca.crt, tls.crt and tls.key, for mutual TLS.
        tls_secret: Option<NamespacedName>,
    }

    /// Names a Secret or a ConfigMap.
    NamespacedName {
        /// Its name.
        name: String,
        /// By default, that of the object that names it.
        namespace: Option<String>,
    }

    /// The groups of each component, by name.
    AutoScalerStatus {
        /// Those of SQL servers.
        tidb: BTreeMap<String, AutoGroupStatus>,
        /// Those of stores.
        tikv: BTreeMap<String, AutoGroupStatus>,
    }

    /// One group.
    AutoGroupStatus {
        /// When it was last scaled.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
        last_auto_scaling_timestamp: Option<Time>,
    }
}
