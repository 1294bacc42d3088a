//! The Node objects, as the demo judges them. What it shows of them comes from `windlass status`.

use anyhow::{Result, ensure};
use serde_json::Value;
use windlass_cluster::Cluster;

use super::{get, is_ready, items};

pub struct NodeState {
    pub name: String,
    object: Value,
}

impl NodeState {
    pub fn list(cluster: &Cluster) -> Result<Vec<Self>> {
        let state = |object: &Value| {
            Some(Self { name: object["metadata"]["name"].as_str()?.into(), object: object.clone() })
        };
        Ok(items(&get(cluster, "/api/v1/nodes")?).filter_map(state).collect())
    }

    fn says(&self, annotation: &str) -> &str {
        let annotations = &self.object["metadata"]["annotations"];
        annotations[format!("machineconfiguration.openshift.io/{annotation}")].as_str().unwrap_or_default()
    }

    /// The node's config, if it has nothing left to do and takes pods.
    pub fn settled_on(&self) -> Option<&str> {
        let current = self.says("currentConfig");
        let in_service = is_ready(&self.object) && self.object["spec"]["unschedulable"] != true;
        (in_service && self.says("state") == "Done" && current == self.says("desiredConfig"))
            .then_some(current)
    }
}

/// Whether every node is at rest on another config than `before`. A degraded node is an error.
pub fn have_moved(before: &[NodeState], now: &[NodeState]) -> Result<bool> {
    for node in now {
        let verdict = node.says("state");
        ensure!(
            !matches!(verdict, "Degraded" | "Unreconcilable"),
            "{} is {verdict}: {}",
            node.name,
            node.says("reason")
        );
    }
    let has_moved = |old: &NodeState| {
        now.iter().any(|new| {
            new.name == old.name && new.settled_on().is_some_and(|it| Some(it) != old.settled_on())
        })
    };
    Ok(before.iter().all(has_moved))
}
