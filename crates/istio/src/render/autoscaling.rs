//! Old resources give metrics in the form of `autoscaling/v2beta1`, and the charts render `v2`.

use serde_json::Value;

use crate::tree;

/// The old key, and the type and key of the target that it becomes.
const TARGETS: [(&str, &str, &str); 4] = [
    ("targetValue", "Value", "value"),
    ("averageValue", "AverageValue", "averageValue"),
    ("targetAverageValue", "AverageValue", "averageValue"),
    ("targetAverageUtilization", "Utilization", "averageUtilization"),
];

/// A spec that is already in the new form stays as it is.
pub fn modernised(spec: &Value) -> Value {
    let mut spec = spec.clone();
    for metric in tree::items_mut(spec.get_mut("metrics")) {
        for source in ["resource", "containerResource", "pods", "object", "external"] {
            if let Some(source) = metric.get_mut(source) {
                modernise(source);
            }
        }
    }
    spec
}

fn modernise(source: &mut Value) {
    // It used to name the object that is measured.
    if source["target"].get("kind").is_some() {
        source["describedObject"] = source["target"].take();
    }
    for (old, new) in [("metricName", "name"), ("selector", "selector"), ("metricSelector", "selector")] {
        if let Some(value) = tree::remove(source, old) {
            tree::set(source, &["metric", new], value);
        }
    }
    let is_new = source["target"].is_object();
    for (old, kind, new) in TARGETS {
        if let Some(value) = tree::remove(source, old).filter(|_| !is_new) {
            source["target"] = serde_json::json!({"type": kind, new: value});
        }
    }
}
