//! A stand-in for the scheduler. It knows claims, `nodeSelector`, cordons and affinity to a node's name.

use serde_json::Value;

use super::objects::{is_terminating, items, name};
use crate::{Admin, Kind};

pub(super) struct Scheduler {
    /// Selects the nodes.
    pub labels: String,
    pub turn: usize,
}

impl Scheduler {
    /// Takes the fitting nodes in turn.
    pub async fn choose(&mut self, admin: &Admin, pod: &Value) -> Option<String> {
        if pod["spec"]["schedulerName"] != "default-scheduler" {
            return None;
        }
        let volumes = items(&pod["spec"]["volumes"]).iter();
        for claim in volumes.filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str()) {
            let claim = admin.get(Kind::Claim, claim).await;
            if claim.is_null() || is_terminating(&claim) {
                return None;
            }
        }
        let mut nodes = admin.list(Kind::Node, &self.labels).await;
        nodes.retain(|node| fits(&pod["spec"], node));
        self.turn += 1;
        Some(name(&nodes[self.turn.checked_rem(nodes.len())?]).into())
    }
}

fn fits(spec: &Value, node: &Value) -> bool {
    let mut labels = spec["nodeSelector"].as_object().into_iter().flatten();
    let affinity = &spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    let terms = items(&affinity["nodeSelectorTerms"]);
    let names_node = |field: &Value| (field["values"][0] == name(node)) == (field["operator"] == "In");
    let ignores_cordon = |toleration: &Value| {
        toleration["key"].as_str().is_none_or(|key| key == "node.kubernetes.io/unschedulable")
    };
    labels.all(|(key, value)| node["metadata"]["labels"][key] == *value)
        && (terms.is_empty() || terms.iter().any(|term| items(&term["matchFields"]).iter().all(names_node)))
        && (node["spec"]["unschedulable"] != true || items(&spec["tolerations"]).iter().any(ignores_cordon))
}
