use std::collections::BTreeMap;

use insta::assert_snapshot;
use k8s_openapi::DeepMerge;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use windlass_machine_config_protocol::{annotation::*, condition};
use windlass_runtime::{Object, Timestamp, Write};

use super::*;
use crate::view::{self, Pool};

const OLD: &str = "rendered-worker-old";
const NEW: &str = "rendered-worker-new";
const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
const NOON: Timestamp = Timestamp::constant(1_767_268_800, 0);

/// Pools and nodes as the API server would hold them.
#[derive(Default)]
struct Cluster {
    pools: BTreeMap<String, Value>,
    nodes: BTreeMap<String, Value>,
    image: OsImage,
    /// Since noon, on a Thursday.
    elapsed: SignedDuration,
}

/// A `worker` pool with the target `NEW`, whose nodes `n0`, `n1`, ... are at rest on `OLD`. One more
/// node is in no pool.
fn workers(count: usize, max_unavailable: impl Into<Value>) -> Cluster {
    let cluster = Cluster::default()
        .node("spare", &[])
        .pool("worker", json!({"maxUnavailable": max_unavailable.into()}));
    (0..count).fold(cluster, |cluster, n| cluster.node(&format!("n{n}"), &["worker"]))
}

impl Cluster {
    /// Adds or changes a pool. It selects the nodes that have its name as a label.
    fn pool(mut self, name: &str, spec: Value) -> Self {
        let default = json!({"nodeSelector": {"matchLabels": {name: ""}}, "configuration": {"name": NEW}});
        let pool =
            self.pools.entry(name.into()).or_insert(json!({"metadata": {"name": name}, "spec": default}));
        pool["spec"].merge_from(spec);
        self
    }

    fn node(mut self, name: &str, labels: &[&str]) -> Self {
        let labels: BTreeMap<_, _> = labels.iter().map(|label| (label, "")).collect();
        let annotations = json!({CURRENT_CONFIG: OLD, DESIRED_CONFIG: OLD, STATE: "Done"});
        self.nodes.insert(
            name.into(),
            json!({"metadata": {"name": name, "labels": labels, "annotations": annotations}}),
        );
        self
    }

    fn change(mut self, node: &str, patch: Value) -> Self {
        self.nodes.get_mut(node).unwrap().merge_from(patch);
        self
    }

    fn annotate(self, node: &str, annotations: Value) -> Self {
        self.change(node, json!({"metadata": {"annotations": annotations}}))
    }

    fn cordon(self, node: &str) -> Self {
        self.change(node, json!({"spec": {"unschedulable": true}}))
    }

    fn finish(self, node: &str) -> Self {
        let seen = self.nodes[node]["metadata"]["annotations"].clone();
        let reached = json!({
            CURRENT_CONFIG: seen[DESIRED_CONFIG], CURRENT_REBOOT: seen[DESIRED_REBOOT], STATE: "Done",
            "machineconfiguration.openshift.io/currentImage": seen[DESIRED_IMAGE],
        });
        self.annotate(node, reached)
    }

    fn views(&self, pool: &str) -> (Goal, Claims, Vec<Member>) {
        let pools: Vec<Object<Pool>> =
            self.pools.values().map(|pool| Object::from_json(pool).unwrap()).collect();
        let claims = view::claims(pools.iter(), Vec::new());
        let pool = pools.into_iter().find(|candidate| candidate.name() == pool).unwrap();
        let nodes = self.nodes.values().map(|node| Arc::new(Object::from_json(node).unwrap())).collect();
        (Goal::new(Arc::new(pool), self.image.clone(), NOON + self.elapsed), claims, nodes)
    }

    fn plan(&self, pool: &str) -> Plan {
        let (goal, claims, nodes) = self.views(pool);
        plan(&Observed::new(goal, &claims, nodes))
    }

    /// Applies one pass, and returns the nodes that it pointed at the target.
    fn pass(&mut self, pool: &str) -> Vec<String> {
        let mut started = Vec::new();
        for write in self.plan(pool).writes() {
            let Write::Patch(Patch { target, body, .. }) = write else { panic!("{write}") };
            let objects = if target.kind.name() == "Node" { &mut self.nodes } else { &mut self.pools };
            objects.get_mut(&*target.key.name).unwrap().merge_from(body.clone());
            started
                .extend(body["metadata"]["annotations"].get(DESIRED_CONFIG).map(|_| target.key.to_string()));
        }
        started
    }

    fn status(&self, pool: &str) -> &Value {
        &self.pools[pool]["status"]
    }

    fn condition(&self, pool: &str, kind: &str) -> String {
        let mut conditions = self.status(pool)["conditions"].as_array().unwrap().iter();
        let found = conditions.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null);
        ["status", "reason", "message"]
            .iter()
            .filter_map(|field| found[field].as_str())
            .collect::<Vec<_>>()
            .join(": ")
    }

    fn tainted(&self) -> Vec<&str> {
        let tainted =
            self.nodes.iter().filter(|(_, node)| node["spec"]["taints"].to_string().contains(WAITING_TAINT));
        tainted.map(|(name, _)| name.as_str()).collect()
    }
}

const NOBODY: [&str; 0] = [];

mod budget;
mod control_plane;
mod forecasts;
mod images;
mod membership;
mod reporting;
mod wishes;
