//! The scheduler and the kubelets. An image's ID is its name up to any `-alias`.

use serde_json::{Value, json};
use windlass_runtime::merge_strategically;
use windlass_workloads::pods::draft::items;

use super::World;

/// A container of an image with this in its name never becomes ready.
pub const BROKEN: &str = "broken";

fn holds(pod: &Value, condition: &Value) -> bool {
    items(&pod["status"]["conditions"]).iter().any(|it| it["type"] == *condition && it["status"] == "True")
}

/// A container whose image has been changed is as good as stopped.
pub fn is_ready(pod: &Value) -> bool {
    let mut containers =
        items(&pod["spec"]["containers"]).iter().zip(items(&pod["status"]["containerStatuses"]));
    pod["metadata"]["deletionTimestamp"].is_null()
        && holds(pod, &json!("Ready"))
        && containers.all(|(spec, status)| spec["image"] == status["askedFor"])
}

impl World {
    /// One round over every pod and claim.
    pub fn run_kubelet(&mut self) {
        self.names("Pod").iter().for_each(|name| self.sync(name));
        for name in self.names("PersistentVolumeClaim") {
            let is_mounted = self.all("Pod").into_iter().any(|pod| claims(pod).any(|claim| claim == name));
            if !is_mounted
                && !self.get("PersistentVolumeClaim", &name)["metadata"]["deletionTimestamp"].is_null()
            {
                self.remove("PersistentVolumeClaim", &name);
            }
        }
    }

    /// Brings one pod up to date, or finishes its deletion.
    pub fn sync(&mut self, name: &str) {
        let mut pod = self.get("Pod", name).clone();
        if !pod["metadata"]["deletionTimestamp"].is_null() {
            if items(&pod["metadata"]["finalizers"]).is_empty() {
                self.remove("Pod", name);
            }
            return;
        }
        let lacks_a_claim = claims(&pod).any(|claim| self.get("PersistentVolumeClaim", claim).is_null());
        let is_finished = matches!(pod["status"]["phase"].as_str(), Some("Failed" | "Succeeded"));
        if pod.is_null() || is_finished || lacks_a_claim || pod["spec"]["schedulerName"] == "none" {
            return;
        }
        if pod["spec"]["nodeName"].is_null() {
            let terms =
                &pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
            let pinned =
                terms["nodeSelectorTerms"][0]["matchFields"][0]["values"][0].as_str().unwrap_or("node");
            pod["spec"]["nodeName"] = json!(pinned);
        }
        let statuses =
            Vec::from_iter(items(&pod["spec"]["containers"]).iter().map(|spec| self.run(&pod, spec)));
        let is_ready = statuses.iter().all(|status| status["ready"] == true)
            && items(&pod["spec"]["readinessGates"]).iter().all(|gate| holds(&pod, &gate["conditionType"]));
        if is_ready != holds(&pod, &json!("Ready")) {
            let ready = json!({"type": "Ready", "status": if is_ready { "True" } else { "False" }, "lastTransitionTime": self.now});
            merge_strategically(&mut pod, &json!({"status": {"conditions": [ready]}}));
        }
        (pod["status"]["phase"], pod["status"]["containerStatuses"]) = (json!("Running"), json!(statuses));
        self.put(pod);
    }

    fn run(&self, pod: &Value, spec: &Value) -> Value {
        let before =
            items(&pod["status"]["containerStatuses"]).iter().find(|status| status["name"] == spec["name"]);
        let mut status =
            before.filter(|before| before["askedFor"] == spec["image"]).cloned().unwrap_or_else(|| {
                let image = spec["image"].as_str().unwrap();
                // A runtime reports the name under which it first saw the image.
                let first_name = image.trim_end_matches("-alias");
                json!({
                    "name": spec["name"],
                    "askedFor": image,
                    "image": first_name,
                    "imageID": format!("sha256:{first_name}"),
                    "containerID": format!("test://{}", self.version),
                    "restartCount": before.map_or(0, |before| before["restartCount"].as_i64().unwrap() + 1),
                    "ready": !image.contains(BROKEN),
                    "state": {"running": {"startedAt": self.now}},
                })
            });
        status["resources"] = spec["resources"].clone();
        status
    }
}

fn claims(pod: &Value) -> impl Iterator<Item = &str> {
    items(&pod["spec"]["volumes"])
        .iter()
        .filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str())
}
