//! Objects for tests and benchmarks, and ways to read them.

use serde_json::{Value, json};
use windlass_api::machine_config::ROLE_LABEL;
use windlass_machine_config_protocol::annotation::{CURRENT_CONFIG, DESIRED_CONFIG, STATE};

pub const SANDBOX_LABEL: &str = "windlass.dev/sandbox";
pub const POOL_LABEL: &str = "windlass.dev/pool";

/// It selects the nodes of [`node`] and the configs of [`config`] that name it.
pub fn pool(name: &str, max_unavailable: u32) -> Value {
    let spec = json!({
        "maxUnavailable": max_unavailable,
        "nodeSelector": {"matchLabels": {POOL_LABEL: name}},
        "machineConfigSelector": {"matchLabels": {ROLE_LABEL: name}},
    });
    json!({"metadata": {"name": name}, "spec": spec})
}

/// A node of `pool`, at rest on `config`.
pub fn node(name: &str, pool: &str, config: &str) -> Value {
    let annotations = json!({CURRENT_CONFIG: config, DESIRED_CONFIG: config, STATE: "Done"});
    json!({"metadata": {"name": name, "labels": {POOL_LABEL: pool}, "annotations": annotations}})
}

/// A MachineConfig for `pool` with one file. `source` is a data URL.
pub fn config(name: &str, pool: &str, path: &str, source: &str) -> Value {
    let files = json!([{"path": path, "mode": 0o644, "contents": {"source": source}}]);
    let ignition = json!({"ignition": {"version": "3.4.0"}, "storage": {"files": files}});
    json!({"metadata": {"name": name, "labels": {ROLE_LABEL: pool}}, "spec": {"config": ignition}})
}

/// Empty if it is absent.
pub fn annotation<'a>(object: &'a Value, key: &str) -> &'a str {
    object["metadata"]["annotations"][key].as_str().unwrap_or_default()
}

/// `Null` if it is absent.
pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

/// The stored wait of `controller`; `Null` if there is none.
pub fn wait(object: &Value, controller: &str) -> Value {
    serde_json::from_str(annotation(object, &format!("windlass.dev/waiting-{controller}")))
        .unwrap_or_default()
}

/// Empty if the pool has none.
pub fn target(pool: &Value) -> &str {
    pool["spec"]["configuration"]["name"].as_str().unwrap_or_default()
}

/// Whether all `count` nodes of the pool are back in service on its target.
pub fn is_rolled_out(pool: &Value, count: usize) -> bool {
    let status = &pool["status"];
    status["configuration"]["name"] == target(pool)
        && status["readyMachineCount"] == count
        && condition(pool, "Updated")["status"] == "True"
}
