//! Small workloads for tests and benchmarks, and ways to read them and their pods.

use serde_json::{Value, json};

use crate::objects::condition;
pub use crate::tidb::objects::{is_ready, merged, name};

pub const IMAGE: &str = "example.test/app:1";
pub const NEXT_IMAGE: &str = "example.test/app:2";

/// Its pods have the label `app`, and one container called `main`.
pub fn template(app: &str, image: &str) -> Value {
    json!({"metadata": {"labels": {"app": app}}, "spec": {"containers": [{"name": "main", "image": image}]}})
}

/// An object of any kind that has a selector and a template. It runs [`IMAGE`], and `more` is merged into its spec.
pub fn workload(name: &str, more: Value) -> Value {
    let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": template(name, IMAGE)});
    json!({"metadata": {"name": name}, "spec": merged(spec, more)})
}

pub fn cloneset(name: &str, replicas: usize, more: Value) -> Value {
    workload(name, merged(json!({"replicas": replicas}), more))
}

pub fn claim_template(name: &str) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    json!({"metadata": {"name": name}, "spec": spec})
}

/// The entries of a list. None if it is absent.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The entry of a list that is called `name`, such as a container or its status. `Null` if there is none.
pub fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    items(list).iter().find(|item| item["name"] == name).unwrap_or(&Value::Null)
}

/// Sorted.
pub fn names(objects: &[Value]) -> Vec<String> {
    sorted_metadata(objects, "name")
}

/// Sorted.
pub fn uids(objects: &[Value]) -> Vec<String> {
    sorted_metadata(objects, "uid")
}

fn sorted_metadata(objects: &[Value], field: &str) -> Vec<String> {
    let mut values: Vec<_> =
        objects.iter().filter_map(|object| Some(object["metadata"][field].as_str()?.to_owned())).collect();
    values.sort();
    values
}

pub fn image<'a>(pod: &'a Value, container: &str) -> &'a str {
    named(&pod["spec"]["containers"], container)["image"].as_str().unwrap_or_default()
}

pub fn restarts(pod: &Value, container: &str) -> u64 {
    named(&pod["status"]["containerStatuses"], container)["restartCount"].as_u64().unwrap_or_default()
}

pub fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

pub fn has_ended(pod: &Value) -> bool {
    matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"))
}

pub fn gates_are_open(pod: &Value) -> bool {
    let is_open = |gate: &Value| {
        gate["conditionType"].as_str().is_some_and(|kind| condition(pod, kind)["status"] == "True")
    };
    items(&pod["spec"]["readinessGates"]).iter().all(is_open)
}

/// Whether a Service would send it traffic, and go on doing so.
pub fn is_serving(pod: &Value) -> bool {
    is_ready(pod) && gates_are_open(pod) && !is_terminating(pod)
}

/// Whether its status speaks of its present spec.
pub fn is_current(workload: &Value) -> bool {
    let observed = &workload["status"]["observedGeneration"];
    observed.is_number() && *observed == workload["metadata"]["generation"]
}

/// Whether a CloneSet or StatefulSet reports just the pods that its spec asks for, all updated and available.
pub fn is_rolled_out(workload: &Value) -> bool {
    let count = |field: &Value| field.as_u64().unwrap_or_default();
    let (status, wanted) = (&workload["status"], count(&workload["spec"]["replicas"]));
    is_current(workload)
        && status["currentRevision"] == status["updateRevision"]
        && ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"]
            .iter()
            .all(|field| count(&status[field]) == wanted)
}
