//! What a Job needs to know of a TidbCluster.

use serde::Deserialize;
use windlass_api::tidb::{BrConfig, TidbCluster};
use windlass_runtime::{Key, View};
use windlass_tidb_children::{Component, Names, image_of};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "TidbCluster")]
pub struct Cluster {
    pub ready: bool,
    pub pd_url: String,
    pub tikv_image: Option<String>,
    /// Set if its servers speak TLS to each other.
    pub client_secret: Option<String>,
    pub sql_tls: SqlTls,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SqlTls {
    Off,
    On,
    /// The client's Secret has no authority.
    Unverified,
}

impl View for Cluster {
    type Of = TidbCluster;
}

impl From<TidbCluster> for Cluster {
    fn from(cluster: TidbCluster) -> Self {
        let names = Names::of(&cluster);
        let mut conditions = cluster.status.iter().flat_map(|status| &status.conditions);
        Self {
            ready: conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True"),
            pd_url: names.pd_url(),
            tikv_image: image_of(&cluster.spec, Component::TiKv),
            client_secret: names.has_tls().then(|| names.client_secret()),
            sql_tls: match names.sql_tls().filter(|_| !names.skips_tls_to_tidb()) {
                None => SqlTls::Off,
                Some(tls) if tls.skip_internal_client_ca == Some(true) => SqlTls::Unverified,
                Some(_) => SqlTls::On,
            },
        }
    }
}

/// The cluster that an object in `namespace` names.
pub fn cluster_key(br: &BrConfig, namespace: Option<&str>) -> Key {
    let named = Some(&*br.cluster_namespace).filter(|named| !named.is_empty());
    Key::namespaced(named.or(namespace).unwrap_or_default(), &br.cluster)
}
