//! Whether an edit of a pod disrupts it.

use serde_json::{Value, json};

use super::ledger::Operation;
use crate::{names, pods::draft::items};

pub fn disruption_by_update(old: &Value, new: &Value) -> Option<Operation> {
    if is_marked_unavailable(new) && !is_marked_unavailable(old) {
        return Some(Operation::Update);
    }
    let is_resize = || without_live_resources(&old["spec"]) == without_live_resources(&new["spec"]);
    (old["spec"] != new["spec"]).then(|| if is_resize() { Operation::Resize } else { Operation::Update })
}

fn is_marked_unavailable(pod: &Value) -> bool {
    let labels = pod["metadata"]["labels"].as_object();
    labels.is_some_and(|labels| labels.keys().any(|key| key.starts_with(names::UNAVAILABLE_PREFIX)))
}

/// Leaves out the resources that can change while their container runs.
fn without_live_resources(spec: &Value) -> Value {
    let mut spec = spec.clone();
    let containers = spec.get_mut("containers").and_then(Value::as_array_mut);
    for container in containers.into_iter().flatten() {
        for resource in ["cpu", "memory"] {
            let restarts = |policy: &Value| {
                policy["resourceName"] == resource && policy["restartPolicy"] == "RestartContainer"
            };
            if !items(&container["resizePolicy"]).iter().any(restarts) {
                json_patch::merge(
                    container,
                    &json!({"resources": {"requests": {resource: null}, "limits": {resource: null}}}),
                );
            }
        }
    }
    spec
}
