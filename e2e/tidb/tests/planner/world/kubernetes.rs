//! What the StatefulSet controller, the scheduler, kubelets, volumes and a drain do in one step.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::{BROKEN, World, objects::is_terminating};

const CLAIM: &str = "PersistentVolumeClaim";
const REVISION: &str = "controller-revision-hash";

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn is_ready(pod: &Value) -> bool {
    pod["status"]["conditions"][0]["status"] == "True" && !is_terminating(pod)
}

fn claims_of(pod: &Value) -> Vec<String> {
    let claims = list(&pod["spec"]["volumes"])
        .iter()
        .map(|volume| text(&volume["persistentVolumeClaim"]["claimName"]));
    claims.filter(|name| !name.is_empty()).collect()
}

impl World {
    pub(super) fn run_kubernetes(&mut self) {
        self.objects.names("Pod").iter().for_each(|pod| self.run_pod(pod));
        self.objects.names(CLAIM).iter().for_each(|claim| self.run_claim(claim));
        self.objects.names("StatefulSet").iter().for_each(|set| self.run_set(set));
    }

    fn run_pod(&mut self, name: &str) {
        let pod = self.objects.get(("Pod", name)).clone();
        let (node, component) =
            (text(&pod["spec"]["nodeName"]), text(&pod["metadata"]["labels"]["app.kubernetes.io/component"]));
        let set_ready = |world: &mut Self, ready: bool, state: Value| {
            let condition = json!({"type": "Ready", "status": if ready { "True" } else { "False" }, "lastTransitionTime": world.now});
            let status = json!({"conditions": [condition], "containerStatuses": [{"name": component, "state": state}]});
            world.objects.patch(("Pod", name), &json!({"status": status}));
        };
        if self.dead.contains(&node) {
            if is_ready(&pod) {
                set_ready(self, false, pod["status"]["containerStatuses"][0]["state"].clone());
            }
        } else if is_terminating(&pod) {
            self.log.push(format!("stopped {name}"));
            self.servers.stop(name).unwrap_or_else(|act| self.fail(&act));
            self.objects.remove(("Pod", name));
        } else if node.is_empty() {
            self.schedule(name, &pod);
        } else if self.draining.contains(&node) && self.may_evict(name, &pod) {
            self.objects.terminate(("Pod", name), self.now);
        } else if !is_ready(&pod) && !pod["spec"]["containers"].to_string().contains(BROKEN) {
            let disk = claims_of(&pod)
                .first()
                .map(|claim| text(&self.objects.get((CLAIM, claim))["metadata"]["uid"]));
            self.servers.start(name, &disk.unwrap_or_default(), self.now);
            set_ready(self, true, json!({"running": {"startedAt": self.now}}));
        }
    }

    /// A volume is local to the node where it was first used. Ordinals from 6 up find no node.
    fn schedule(&mut self, name: &str, pod: &Value) {
        let claims = claims_of(pod);
        if claims
            .iter()
            .map(|claim| self.objects.get((CLAIM, claim)))
            .any(|claim| claim.is_null() || is_terminating(claim))
        {
            return;
        }
        let pinned = claims
            .first()
            .map(|claim| text(&self.objects.get((CLAIM, claim))["metadata"]["annotations"]["node"]));
        let ordinal: usize = name.rsplit('-').next().unwrap().parse().unwrap();
        let is_shifted = self.shifts_tikv && name.contains("-tikv-");
        let candidates = match pinned.filter(|node| !node.is_empty()) {
            Some(node) => vec![node],
            None => (ordinal..6)
                .map(|node| format!("node-{}", if is_shifted { (node + 1) % 6 } else { node }))
                .collect(),
        };
        let is_free = |node: &String| {
            !self.dead.contains(node) && self.objects.get(("Node", node))["spec"]["unschedulable"] != true
        };
        let Some(node) = candidates.into_iter().find(is_free) else { return };
        for claim in &claims {
            self.objects.patch((CLAIM, claim), &json!({"metadata": {"annotations": {"node": node}}}));
        }
        self.objects.patch(("Pod", name), &json!({"spec": {"nodeName": node}}));
    }

    fn may_evict(&self, name: &str, pod: &Value) -> bool {
        let (set, _) = name.rsplit_once('-').unwrap();
        let budget = &self.objects.get(("PodDisruptionBudget", set))["spec"];
        let replicas =
            self.objects.get(("StatefulSet", set))["spec"]["replicas"].as_u64().unwrap_or_default();
        let all_ready =
            (0..replicas).all(|ordinal| is_ready(self.objects.get(("Pod", &format!("{set}-{ordinal}")))));
        budget.is_null()
            || !pod["metadata"]["labels"]["windlass.dev/may-evict"].is_null()
            || (budget["maxUnavailable"] == 1 && all_ready)
            || (budget["unhealthyPodEvictionPolicy"] == "AlwaysAllow" && !is_ready(pod))
    }

    fn run_claim(&mut self, name: &str) {
        let claim = self.objects.get((CLAIM, name)).clone();
        let uid = text(&claim["metadata"]["uid"]);
        if !is_terminating(&claim) {
            let volume = format!("pv-{uid}");
            if self.objects.get(("PersistentVolume", &volume)).is_null() {
                let spec = json!({"persistentVolumeReclaimPolicy": "Delete", "claimRef": {"namespace": "ns", "name": name, "uid": uid}});
                self.objects.create(
                    "PersistentVolume",
                    json!({"metadata": {"name": volume}, "spec": spec}),
                    self.now,
                );
            }
            let bound = json!({"spec": {"volumeName": volume}, "status": {"capacity": claim["spec"]["resources"]["requests"]}});
            return self.objects.patch((CLAIM, name), &bound);
        }
        self.servers.lose_disk(&uid).unwrap_or_else(|act| self.fail(&act));
        let is_used = |pod: &Value| {
            !pod["spec"]["nodeName"].is_null() && claims_of(pod).iter().any(|claim| claim == name)
        };
        if !self.objects.all("Pod").any(|(_, pod)| is_used(pod)) {
            self.log.push(format!("deleted {name}"));
            self.objects.remove((CLAIM, name));
        }
    }

    fn run_set(&mut self, name: &str) {
        let set = self.objects.get(("StatefulSet", name)).clone();
        let (spec, pod_name) = (&set["spec"], |ordinal: u64| format!("{name}-{ordinal}"));
        let replicas = if is_terminating(&set) { 0 } else { spec["replicas"].as_u64().unwrap() };
        let mut hasher = DefaultHasher::new();
        spec["template"].to_string().hash(&mut hasher);
        let latest = format!("{:x}", hasher.finish());
        if self.objects.get(("ControllerRevision", &latest)).is_null() {
            self.objects.create(
                "ControllerRevision",
                json!({"metadata": {"name": latest}, "data": spec["template"]}),
                self.now,
            );
        }
        let current = set["status"]["currentRevision"].as_str().unwrap_or(&latest).to_owned();
        let partition = spec["updateStrategy"]["rollingUpdate"]["partition"].as_u64().unwrap_or(0);
        for ordinal in 0..12 {
            if ordinal >= replicas {
                self.objects.terminate(("Pod", &pod_name(ordinal)), self.now);
            } else if self.objects.get(("Pod", &pod_name(ordinal))).is_null() {
                self.create_pod(
                    &set,
                    &pod_name(ordinal),
                    if ordinal < partition { &current } else { &latest },
                );
            }
        }
        let is_done = |world: &Self, ordinal| {
            let pod = world.objects.get(("Pod", &pod_name(ordinal)));
            (pod["metadata"]["labels"][REVISION] == latest, is_ready(pod))
        };
        let rolls = spec["updateStrategy"]["type"] == "RollingUpdate";
        let next = (partition..replicas).rev().find(|ordinal| is_done(self, *ordinal) != (true, true));
        if let Some(ordinal) = next.filter(|ordinal| rolls && !is_done(self, *ordinal).0) {
            self.objects.terminate(("Pod", &pod_name(ordinal)), self.now);
        }
        let is_complete = rolls && (0..replicas).all(|ordinal| is_done(self, ordinal) == (true, true));
        let status = json!({
            "observedGeneration": set["metadata"]["generation"],
            "replicas": replicas,
            "currentRevision": if is_complete { &latest } else { &current },
            "updateRevision": latest,
        });
        self.objects.patch(("StatefulSet", name), &json!({"status": status}));
        if is_terminating(&set)
            && (0..12).all(|ordinal| self.objects.get(("Pod", &pod_name(ordinal))).is_null())
        {
            self.objects.remove(("StatefulSet", name));
        }
    }

    fn create_pod(&mut self, set: &Value, name: &str, revision: &str) {
        let mut pod = self.objects.get(("ControllerRevision", revision))["data"].clone();
        for template in list(&set["spec"]["volumeClaimTemplates"]) {
            let (volume, mut claim) = (text(&template["metadata"]["name"]), template.clone());
            let claim_name = format!("{volume}-{name}");
            if is_terminating(self.objects.get((CLAIM, &claim_name))) {
                return;
            }
            if self.objects.get((CLAIM, &claim_name)).is_null() {
                claim["metadata"] =
                    json!({"name": claim_name, "labels": set["spec"]["selector"]["matchLabels"]});
                self.objects.create(CLAIM, claim, self.now);
            }
            let mounted = json!({"name": volume, "persistentVolumeClaim": {"claimName": claim_name}});
            pod["spec"]["volumes"].as_array_mut().unwrap().push(mounted);
        }
        (pod["metadata"]["name"], pod["metadata"]["labels"][REVISION]) = (json!(name), json!(revision));
        self.objects.create("Pod", pod, self.now);
    }
}
