//! One cluster and all around it, as plain data. It panics at the first unsafe act, with what led to it.

mod kubernetes;
mod objects;
mod servers;
mod sight;

use std::{collections::BTreeSet, time::Duration};

use serde_json::{Value, json};
use windlass_runtime::{Step, Timestamp};

use self::objects::Objects;
use self::servers::Servers;
use windlass_tidb_members::{Settings, plan::Plan};

pub const CLUSTER: (&str, &str) = ("TidbCluster", "db");
/// A pod with this version never gets its server running.
pub const BROKEN: &str = "v8.9.9";

pub struct World {
    pub objects: Objects,
    pub servers: Servers,
    pub settings: Settings,
    pub now: Timestamp,
    /// Nodes whose pods are being evicted, as by `kubectl drain`.
    pub draining: BTreeSet<String>,
    /// TiKV's ordinal `n` runs on the node after `node-n`.
    pub shifts_tikv: bool,
    /// Nodes whose kubelets are silent.
    pub dead: BTreeSet<String>,
    /// The controller is killed after this many more writes and calls, and another takes its place.
    pub killed_after: Option<usize>,
    pub sees_restores: bool,
    /// Each write, call and Event, and what became of pods.
    pub log: Vec<String>,
    pub waiting: Option<windlass_runtime::Wait>,
}

impl World {
    /// A settled cluster. Its members with ordinal `n` run on `node-n`, and there are six nodes.
    pub fn running(spec: &str) -> Self {
        let mut world = Self::new(spec);
        world.settle();
        world.log.clear();
        world
    }

    pub fn usual() -> Self {
        Self::running("{pd: {replicas: 3}, tikv: {replicas: 3}, tidb: {replicas: 2}}")
    }

    pub fn new(spec: &str) -> Self {
        let now = "2026-01-01T00:00:00Z".parse().unwrap();
        let mut world = Self {
            objects: Objects::default(),
            servers: Servers::default(),
            settings: Settings::default(),
            now,
            draining: BTreeSet::new(),
            shifts_tikv: false,
            dead: BTreeSet::new(),
            killed_after: None,
            sees_restores: true,
            log: Vec::new(),
            waiting: None,
        };
        let mut spec: Value = serde_saphyr::from_str(spec).unwrap();
        for (name, component) in
            spec.as_object_mut().unwrap().iter_mut().filter(|(_, part)| part.get("replicas").is_some())
        {
            component["config"] = json!({});
            if ["pd", "tikv"].contains(&&**name) {
                component["requests"] = json!({"storage": "1Gi"});
            }
        }
        spec["version"] = json!("v8.1.0");
        world.objects.create(CLUSTER.0, json!({"metadata": {"name": CLUSTER.1}, "spec": spec}), now);
        for node in 0..6 {
            let name = format!("node-{node}");
            let labels = json!({"kubernetes.io/hostname": name, "topology.kubernetes.io/zone": format!("zone-{node}")});
            world.objects.create("Node", json!({"metadata": {"name": name, "labels": labels}}), now);
        }
        world
    }

    pub fn edit(&mut self, spec: &str) {
        self.patch(CLUSTER, &format!("{{spec: {spec}}}"));
    }

    pub fn annotate(&mut self, object: (&str, &str), key: &str, value: impl Into<Value>) {
        self.objects.patch(object, &json!({"metadata": {"annotations": {key: value.into()}}}));
    }

    pub fn patch(&mut self, object: (&str, &str), patch: &str) {
        self.log.push(format!("user: {} {patch}", object.1));
        self.objects.patch(object, &serde_saphyr::from_str(patch).unwrap());
    }

    pub fn cordon(&mut self, node: &str) {
        self.patch(("Node", node), "{spec: {unschedulable: true}}");
    }

    pub fn drain(&mut self, node: &str) {
        self.cordon(node);
        self.draining.insert(node.into());
    }

    pub fn uncordon(&mut self, node: &str) {
        self.patch(("Node", node), "{spec: {unschedulable: false}}");
        self.draining.remove(node);
    }

    /// A fault, and so no unsafe act of the controller's.
    pub fn kill(&mut self, node: &str) {
        self.dead.insert(node.into());
        self.patch(("Node", node), "{status: {conditions: [{type: Ready, status: Unknown}]}}");
        for pod in self.pods_on(node) {
            self.servers.crash(&pod);
        }
    }

    pub fn revive(&mut self, node: &str) {
        self.dead.remove(node);
        self.patch(("Node", node), "{status: {conditions: [{type: Ready, status: 'True'}]}}");
    }

    pub fn pods_on(&self, node: &str) -> Vec<String> {
        self.objects
            .all("Pod")
            .filter(|(_, pod)| pod["spec"]["nodeName"] == node)
            .map(|(name, _)| name.clone())
            .collect()
    }

    pub fn released(&self) -> Vec<String> {
        let pods = self.objects.all("Pod");
        pods.filter(|(_, pod)| !pod["metadata"]["labels"]["windlass.dev/may-evict"].is_null())
            .map(|(name, _)| name.clone())
            .collect()
    }

    pub fn status(&self) -> &Value {
        &self.objects.get(CLUSTER)["status"]
    }

    /// The reason of the `Ready` condition.
    pub fn readiness(&self) -> &str {
        self.status()["conditions"][0]["reason"].as_str().unwrap_or_default()
    }

    pub fn wait(&self) -> String {
        self.waiting.as_ref().map(|wait| format!("{}: {}", wait.reason, wait.message)).unwrap_or_default()
    }

    /// What follows `start` in each line of the log that begins so.
    pub fn logged(&self, start: &str) -> Vec<&str> {
        self.log.iter().filter_map(|line| line.strip_prefix(start)).collect()
    }

    pub fn has_logged(&self, text: &str) -> bool {
        self.log.iter().any(|line| line.contains(text))
    }

    pub fn plan(&self) -> Plan {
        windlass_tidb_members::plan::plan(&self.observe(), &self.settings, self.now)
    }

    /// One pass of the controller, then `time` for everything else. Returns whether the pass did anything.
    pub fn step(&mut self, time: Duration) -> bool {
        let plan = self.plan();
        let acts = plan.writes().next().is_some() || plan.calls().next().is_some();
        self.waiting.clone_from(&plan.waiting);
        self.apply(plan.steps);
        if self.killed_after == Some(0) {
            self.killed_after = None;
        }
        self.now += time;
        self.run_kubernetes();
        self.servers.tick(self.now);
        acts
    }

    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        for _ in 0..400 {
            if holds(self) {
                return;
            }
            self.step(Duration::from_secs(2));
        }
        self.fail(&format!("it never got there, and waits with {:?}", self.wait()));
    }

    /// Until the controller is done: ready, waiting for nothing, and silent.
    pub fn settle(&mut self) {
        self.step(Duration::from_secs(2));
        self.until(|world| {
            world.readiness() == "Ready" && world.waiting.is_none() && world.plan().steps.is_empty()
        });
    }

    /// Lets time pass in twenty passes.
    pub fn pass_minutes(&mut self, minutes: u64) {
        (0..20).for_each(|_| _ = self.step(Duration::from_secs(minutes * 3)));
    }

    /// Returns whether all steps succeeded.
    fn apply(&mut self, steps: Vec<Step<windlass_tidb_members::Call>>) -> bool {
        steps.into_iter().all(|step| match step {
            Step::Writes(writes) => writes.iter().all(|write| {
                let is_sent = self.is_alive(write);
                // Nobody else writes during a pass, and each conflict would cost a read and another pass.
                if is_sent && !self.objects.write(write, self.now) {
                    self.fail(&format!("the plan conflicts with itself: {write}"));
                }
                is_sent
            }),
            Step::Call(call) => {
                self.is_alive(&call) && self.servers.serve(&call).map_err(|act| self.fail(&act)) == Ok(true)
            }
            Step::Event(event) => {
                self.log.push(event.to_string());
                true
            }
            Step::WritesIn(..) => unreachable!("the controller knows one cluster"),
            Step::Aside(steps) => {
                self.apply(steps);
                true
            }
        })
    }

    fn is_alive(&mut self, effect: &impl ToString) -> bool {
        if self.killed_after == Some(0) {
            return false;
        }
        self.killed_after = self.killed_after.map(|left| left - 1);
        self.log.push(effect.to_string());
        true
    }

    fn fail(&self, what: &str) {
        let tail = self.log[self.log.len().saturating_sub(120)..]
            .iter()
            .map(|line| &line[..line.floor_char_boundary(260)]);
        panic!("{what}\n--- after\n{}", tail.collect::<Vec<_>>().join("\n"));
    }
}
