//! A Restore, as the cluster in which it needs GC to stay off. Nothing else of it has to decode.

use serde::Deserialize;
use windlass_runtime::{Key, Timestamp, View};

use super::Condition;

const ENDINGS: [&str; 3] = ["Complete", "Failed", "Invalid"];

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Restore {
    /// Set only for a point-in-time restore that has not finished.
    pub target: Option<Key>,
}

impl View for Restore {
    type Of = windlass_api::tidb::Restore;
}

#[derive(Deserialize)]
struct Wire {
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
    status: Option<Status>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    namespace: String,
    deletion_timestamp: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    restore_mode: String,
    br: Option<Br>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Br {
    cluster: String,
    cluster_namespace: String,
}

#[derive(Deserialize)]
struct Status {
    conditions: Option<Vec<Condition>>,
}

impl From<Wire> for Restore {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        let conditions = status.and_then(|status| status.conditions).unwrap_or_default();
        let has_ended = metadata.deletion_timestamp.is_some()
            || conditions
                .iter()
                .any(|condition| condition.status == "True" && ENDINGS.contains(&&*condition.kind));
        let target = spec.br.filter(|_| spec.restore_mode == "pitr" && !has_ended).map(|br| {
            let namespace =
                if br.cluster_namespace.is_empty() { &metadata.namespace } else { &br.cluster_namespace };
            Key::namespaced(namespace, &br.cluster)
        });
        Self { target }
    }
}
