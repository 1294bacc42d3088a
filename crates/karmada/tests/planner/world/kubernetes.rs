//! A stand-in for the workload controllers, the kubelets, the garbage collector and the aggregator.

use serde_json::{Value, json};
use windlass_runtime::Digest;

use super::World;

impl World {
    /// Brings every status up to date. Returns whether anything changed.
    pub fn roll_out(&mut self) -> bool {
        let before = (self.host().version, self.api.version);
        for id in Vec::from_iter(self.host().objects.keys().cloned()) {
            let object = self.host().get(&id);
            let owner = &object["metadata"]["ownerReferences"][0]["uid"];
            if owner.is_string() && self.host().objects.values().all(|it| it["metadata"]["uid"] != *owner) {
                self.host_mut().delete(&id);
            } else if object["spec"]["template"].is_object() {
                let status = self.pods_of(object);
                if status != object["status"] {
                    self.host_mut().edit(&id, |workload| workload["status"] = status);
                }
            }
        }
        for mut registration in Vec::from_iter(self.api.all("APIService").cloned()) {
            let server = registration["spec"]["service"]["name"].as_str().unwrap();
            let server = self.host().get(&format!("Deployment/{}/{server}", self.namespace));
            let is_up = server["status"]["readyReplicas"].as_i64() > Some(0);
            let (status, reason) = if is_up { ("True", "Passed") } else { ("False", "FailedDiscoveryCheck") };
            registration["status"] =
                json!({"conditions": [{"type": "Available", "status": status, "reason": reason}]});
            self.api.put(registration);
        }
        before != (self.host().version, self.api.version)
    }

    /// `currentRevision` is the template of the pods that last turned ready.
    fn pods_of(&self, workload: &Value) -> Value {
        let name = self.short(workload["metadata"]["name"].as_str().unwrap());
        let (old, count) = (&workload["status"], workload["spec"]["replicas"].as_i64().unwrap());
        let revision = json!(Digest::of_bytes(workload["spec"]["template"].to_string()).to_string());
        let is_stuck = self.stuck.contains(&*name) && old["currentRevision"] != revision;
        let ready = if is_stuck { old["readyReplicas"].as_i64().unwrap_or(0) } else { count };
        json!({
            "observedGeneration": workload["metadata"]["generation"],
            "currentRevision": if is_stuck { &old["currentRevision"] } else { &revision },
            "replicas": if is_stuck { ready + 1 } else { count },
            "updatedReplicas": if is_stuck { 1 } else { count },
            "conditions": [{"type": "Progressing", "reason": if is_stuck { "ReplicaSetUpdated" } else { "NewReplicaSetAvailable" }}],
            "readyReplicas": if self.down.contains(&*name) { 0 } else { ready },
        })
    }
}
