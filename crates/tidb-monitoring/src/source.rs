//! A TidbCluster or a DMCluster, as the few facts that its monitors depend on.

use serde::Deserialize;
use windlass_api::tidb::{ClusterRef, TidbCluster};
use windlass_runtime::{Key, View};
use windlass_tidb_children::{Invalid, Served, given, validate::dns_label};
use windlass_tidb_members::view::Cluster;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Cluster")]
pub struct Source {
    pub served: Served,
    /// The value of its pods' instance label.
    pub instance: String,
    pub client_secret: String,
    pub time_zone: String,
    pub has_binlog: bool,
    pub has_pd: bool,
    /// Set while a PD of its own answers the cluster controller.
    pub pd_url: Option<String>,
    /// Its spec cannot be read, so these facts may be wrong.
    pub is_garbled: bool,
}

/// The kind is chosen when the cache is opened.
impl View for Source {
    type Of = TidbCluster;
}

impl From<Cluster> for Source {
    fn from(cluster: Cluster) -> Self {
        let (names, spec) = (cluster.names(), &cluster.spec);
        let is_synced = cluster.status.as_ref().is_some_and(|status| status.pd.synced);
        Self {
            served: Served {
                name: names.cluster().into(),
                namespace: names.namespace().into(),
                version: spec.version.clone().unwrap_or_default(),
                tls: names.has_tls(),
                sql_tls: names.sql_tls().is_some() && !names.skips_tls_to_tidb(),
            },
            instance: names.instance().into(),
            client_secret: names.client_secret(),
            time_zone: given(&spec.timezone).unwrap_or("UTC").into(),
            has_binlog: spec
                .tidb
                .as_ref()
                .and_then(|tidb| tidb.binlog_enabled)
                .unwrap_or(spec.pump.is_some()),
            has_pd: spec.pd.is_some(),
            pd_url: (spec.pd.is_some() && is_synced).then(|| names.pd_url()),
            is_garbled: cluster.is_garbled(),
        }
    }
}

pub fn key_of(cluster: &ClusterRef, own_namespace: &str) -> Key {
    Key::namespaced(given(&cluster.namespace).unwrap_or(own_namespace), &cluster.name)
}

/// What passes is safe in an address, a file name and a pattern.
pub fn validate(field: &str, clusters: &[ClusterRef]) -> Result<(), Invalid> {
    clusters.iter().enumerate().try_for_each(|(index, cluster)| {
        dns_label(format_args!("{field}[{index}].name"), &cluster.name)?;
        given(&cluster.namespace)
            .map_or(Ok(()), |it| dns_label(format_args!("{field}[{index}].namespace"), it))
    })
}
