//! The TidbCluster object.

use super::{TidbClusterSpec, TidbClusterStatus, kind::kind};

kind! {
    TidbCluster: "TidbCluster", "tidbclusters", "tc",
    "A TiDB database: its servers, their volumes and their configuration.",
    spec: TidbClusterSpec, status: TidbClusterStatus,
    ("Ready", "string", ".status.conditions[?(@.type==\"Ready\")].status", None),
    ("PD", "string", ".status.pd.image", None),
    ("Storage", "string", ".spec.pd.requests.storage", None),
    ("Ready", "integer", ".status.pd.statefulSet.readyReplicas", None),
    ("Desire", "integer", ".spec.pd.replicas", None),
    ("TiKV", "string", ".status.tikv.image", None),
    ("Storage", "string", ".spec.tikv.requests.storage", None),
    ("Ready", "integer", ".status.tikv.statefulSet.readyReplicas", None),
    ("Desire", "integer", ".spec.tikv.replicas", None),
    ("TiDB", "string", ".status.tidb.image", None),
    ("Ready", "integer", ".status.tidb.statefulSet.readyReplicas", None),
    ("Desire", "integer", ".spec.tidb.replicas", None),
    ("Status", "string", ".status.conditions[?(@.type==\"Ready\")].message", Some(1)),
    ("Age", "date", ".metadata.creationTimestamp", None),
}
