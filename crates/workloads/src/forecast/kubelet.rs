//! What a forecast assumes of the scheduler and the kubelets: whatever is started runs, and is ready at once.

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use serde_json::{Value, json};
use windlass_runtime::{Key, ObjectRef, Timestamp, merge_strategically};

use crate::{names, pods::draft::items};

/// Brings a pod's status in line with a write to it, and returns the containers that this restarts.
/// What was unwell and has not been restarted stays unwell.
pub fn run(pod: &mut Value, before: Option<&Value>, now: Timestamp) -> Vec<String> {
    let Some(before) = before else {
        pod["metadata"]["creationTimestamp"] = json!(now);
        start(pod, now);
        return Vec::new();
    };
    let (mut statuses, mut restarted) = (items(&pod["status"]["containerStatuses"]).to_vec(), Vec::new());
    for (spec, old) in containers(pod).iter().zip(containers(before)) {
        let name = spec["name"].as_str().unwrap_or_default();
        let status = statuses.iter_mut().find(|status| status["name"] == name);
        let note = replacement_note(pod, name);
        if spec["image"] != old["image"]
            || restarts_to_resize(old, spec)
            || (note["mustRestart"] == true && note != replacement_note(before, name))
        {
            restarted.push(name.to_owned());
            status.into_iter().for_each(|status| *status = started(pod, spec, now));
        } else if let Some(status) = status {
            status["resources"] = spec["resources"].clone();
        }
    }
    if !statuses.is_empty() {
        pod["status"]["containerStatuses"] = json!(statuses);
        if !restarted.is_empty() {
            pod["status"]["phase"] = json!("Running");
        }
        // Only a restart or a gate can make the difference: a pod on a lost node has ready containers too.
        if !restarted.is_empty() || gates_are_open(pod) != gates_are_open(before) {
            judge_readiness(pod, now);
        }
    }
    restarted
}

/// Has all its containers run.
pub fn start(pod: &mut Value, now: Timestamp) {
    pod["spec"]["nodeName"] = json!(node_of(pod).unwrap_or("some-node"));
    let statuses = Vec::from_iter(containers(pod).iter().map(|spec| started(pod, spec, now)));
    merge_strategically(pod, &json!({"status": {"phase": "Running", "containerStatuses": statuses}}));
    judge_readiness(pod, now);
}

fn containers(pod: &Value) -> &[Value] {
    items(&pod["spec"]["containers"])
}

fn restarts_to_resize(old: &Value, new: &Value) -> bool {
    let policies =
        items(&new["resizePolicy"]).iter().filter(|policy| policy["restartPolicy"] == "RestartContainer");
    policies.filter_map(|policy| policy["resourceName"].as_str()).any(|resource| {
        ["requests", "limits"]
            .iter()
            .any(|bound| old["resources"][bound][resource] != new["resources"][bound][resource])
    })
}

fn replacement_note(pod: &Value, container: &str) -> Value {
    let notes = pod["metadata"]["annotations"][names::REPLACED].as_str();
    notes
        .and_then(|notes| notes.parse::<Value>().ok())
        .map(|notes| notes[container].clone())
        .unwrap_or_default()
}

fn started(pod: &Value, container: &Value, now: Timestamp) -> Value {
    let id = format!("{}/{}", pod["metadata"]["resourceVersion"], container["name"]);
    json!({
        "name": container["name"], "image": container["image"], "imageID": container["image"], "containerID": id,
        "ready": true, "state": {"running": {"startedAt": now}}, "resources": container["resources"],
    })
}

fn holds(pod: &Value, condition: &Value) -> bool {
    items(&pod["status"]["conditions"]).iter().any(|it| it["type"] == *condition && it["status"] == "True")
}

/// The gates of other programs are theirs to open, and are taken to be.
fn gates_are_open(pod: &Value) -> bool {
    let gates = items(&pod["spec"]["readinessGates"]).iter().map(|gate| &gate["conditionType"]);
    gates
        .filter(|gate| **gate == names::IN_PLACE_GATE || **gate == names::KRUISE_GATE)
        .all(|gate| holds(pod, gate))
}

fn judge_readiness(pod: &mut Value, now: Timestamp) {
    let is_ready = gates_are_open(pod)
        && items(&pod["status"]["containerStatuses"]).iter().all(|it| it["ready"] == true);
    let ready = json!({"type": "Ready", "status": if is_ready { "True" } else { "False" }, "lastTransitionTime": now});
    merge_strategically(pod, &json!({"status": {"conditions": [ready]}}));
}

/// The node that it is on, or is meant for.
pub fn node_of(pod: &Value) -> Option<&str> {
    let required = &pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    let pinned = &required["nodeSelectorTerms"][0]["matchFields"][0]["values"][0];
    pod["spec"]["nodeName"].as_str().or(pinned.as_str())
}

pub fn claims_of(id: &ObjectRef, pod: &Value) -> Vec<ObjectRef> {
    let names = items(&pod["spec"]["volumes"])
        .iter()
        .filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str());
    let key = |name: &str| Key { namespace: id.key.namespace.clone(), name: name.into() };
    names.map(|name| ObjectRef::named::<PersistentVolumeClaim>(key(name))).collect()
}
