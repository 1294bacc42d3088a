//! A TidbCluster, without the metadata that changes on every write.

use std::ops::Deref;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use serde::Deserialize;
use windlass_api::tidb::{TidbCluster, TidbClusterSpec, TidbClusterStatus};
use windlass_runtime::{Labels, View};

use super::Marks;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Raw")]
pub struct Cluster(TidbCluster);

impl View for Cluster {
    type Of = TidbCluster;
}

impl Deref for Cluster {
    type Target = TidbCluster;

    fn deref(&self) -> &TidbCluster {
        &self.0
    }
}

impl Cluster {
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }

    pub fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }
}

#[derive(Deserialize)]
struct Raw {
    metadata: RawMetadata,
    #[serde(default)]
    spec: TidbClusterSpec,
    status: Option<TidbClusterStatus>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawMetadata {
    name: Option<String>,
    namespace: Option<String>,
    uid: Option<String>,
    labels: Option<Labels>,
    annotations: Option<Labels>,
    deletion_timestamp: Option<Time>,
}

impl From<Raw> for Cluster {
    fn from(Raw { metadata, spec, status }: Raw) -> Self {
        let RawMetadata { name, namespace, uid, labels, mut annotations, deletion_timestamp } = metadata;
        annotations.iter_mut().for_each(|all| all.retain(|key, _| Marks::keeps(key)));
        let annotations = annotations.filter(|kept| !kept.is_empty());
        let metadata = ObjectMeta {
            name,
            namespace,
            uid,
            labels,
            annotations,
            deletion_timestamp,
            ..ObjectMeta::default()
        };
        Self(TidbCluster { metadata, spec, status })
    }
}
