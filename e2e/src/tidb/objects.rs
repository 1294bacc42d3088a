//! TidbClusters and their surroundings for tests and benchmarks, and ways to read them.

use jiff::Timestamp;
use k8s_openapi::{DeepMerge, apimachinery::pkg::apis::meta::v1::Time};
use serde_json::{Value, json};

use crate::objects::{SANDBOX_LABEL, condition};

pub const VERSION: &str = "v8.5.2";
pub const NEXT_VERSION: &str = "v8.5.3";
pub const COMPONENTS: [&str; 7] = ["pd", "tikv", "tidb", "tiflash", "ticdc", "tiproxy", "pump"];

/// The spec of a cluster with so many members of each component. One with none is left out.
pub fn spec(pd: u32, tikv: u32, tidb: u32) -> Value {
    let mut spec = json!({"version": VERSION});
    for (component, replicas) in [("pd", pd), ("tikv", tikv), ("tidb", tidb)] {
        if replicas > 0 {
            spec[component] =
                json!({"baseImage": format!("pingcap/{component}"), "replicas": replicas, "config": {}});
        }
        if replicas > 0 && component != "tidb" {
            spec[component]["requests"] = json!({"storage": "1Gi"});
        }
    }
    spec
}

pub fn dm_spec(masters: u32, workers: u32) -> Value {
    let group = |replicas| json!({"baseImage": "pingcap/dm", "replicas": replicas, "storageSize": "1Gi", "config": {}});
    json!({"version": VERSION, "master": group(masters), "worker": group(workers)})
}

/// The spec of a monitor of the cluster `db`, with nothing that may be left out.
pub fn monitor_spec() -> Value {
    let image = |name: &str, version: &str| json!({"baseImage": name, "version": version});
    json!({
        "clusters": [{"name": "db"}],
        "prometheus": image("prom/prometheus", "v2.53.3"),
        "initializer": image("pingcap/tidb-monitor-initializer", VERSION),
        "reloader": image("pingcap/tidb-monitor-reloader", "v1.0.1"),
    })
}

pub fn merged(mut base: Value, more: Value) -> Value {
    base.merge_from(more);
    base
}

/// A ready node of `sandbox`.
pub fn node(name: &str, sandbox: &str, zone: &str) -> Value {
    let labels =
        json!({SANDBOX_LABEL: sandbox, "kubernetes.io/hostname": name, "topology.kubernetes.io/zone": zone});
    json!({"metadata": {"name": name, "labels": labels}, "status": {"conditions": [condition_now("Ready", "True")]}})
}

/// The default class, whose volumes can grow, and one called `fixed`, whose volumes cannot.
pub fn storage_classes() -> [Value; 2] {
    [("standard", true), ("fixed", false)].map(|(name, is_standard)| {
        let annotations = json!({"storageclass.kubernetes.io/is-default-class": is_standard.to_string()});
        json!({
            "apiVersion": "storage.k8s.io/v1",
            "kind": "StorageClass",
            "metadata": {"name": name, "annotations": annotations},
            "provisioner": "stand-in.windlass.dev",
            "allowVolumeExpansion": is_standard,
        })
    })
}

pub(crate) fn condition_now(kind: &str, status: &str) -> Value {
    json!({"type": kind, "status": status, "lastTransitionTime": Time(Timestamp::now())})
}

pub fn is_ready(object: &Value) -> bool {
    condition(object, "Ready")["status"] == "True"
}

/// Whether the cluster reports that it is Ready, with the members that its spec asks for and no change under way.
pub fn is_settled(cluster: &Value) -> bool {
    let is_at_rest = |component: &&str| {
        let (wanted, status) = (&cluster["spec"][component]["replicas"], &cluster["status"][component]);
        let set = &status["statefulSet"];
        wanted.is_null()
            || (status["phase"] == "Normal" && set["replicas"] == *wanted && set["readyReplicas"] == *wanted)
    };
    is_ready(cluster) && COMPONENTS.iter().chain(&["master", "worker"]).all(is_at_rest)
}

/// The entries of a map in a status, such as `stores`. None if it is absent.
pub fn entries(map: &Value) -> Vec<&Value> {
    map.as_object().into_iter().flat_map(|map| map.values()).collect()
}

pub fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}
