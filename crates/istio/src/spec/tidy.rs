//! Reads `k8s` settings as Istio 1.23 did, through protobuf: a number may be quoted, and a zero is no setting.

use serde_json::Value;

use crate::tree;

/// Upstream's operator stored some of these again in quotes, when it added its finalizer.
const INTEGERS: [&str; 12] = [
    "averageUtilization",
    "fsGroup",
    "healthCheckNodePort",
    "maxReplicas",
    "minReplicas",
    "nodePort",
    "port",
    "replicaCount",
    "runAsGroup",
    "runAsUser",
    "supplementalGroups",
    "weight",
];
/// Their keys are the user's.
const FREE_FORM: [&str; 6] =
    ["overlays", "nodeSelector", "podAnnotations", "serviceAnnotations", "matchLabels", "selector"];
/// A zero in these would change pods that have run without it.
const OF_PODS: [&str; 4] = ["securityContext", "tolerations", "readinessProbe", "env"];

/// Returns a warning for each `0` and `false` that it drops.
pub fn tidy(spec: &mut Value) -> Vec<String> {
    let mut warnings = Vec::new();
    for (name, component) in spec.get_mut("components").and_then(Value::as_object_mut).into_iter().flatten() {
        let entries = if component.is_array() {
            tree::items_mut(Some(component))
        } else {
            std::slice::from_mut(component)
        };
        for entry in entries {
            let index = entry["name"].as_str().map(|name| format!("[{name}]")).unwrap_or_default();
            let Some(k8s) = entry.get_mut("k8s") else { continue };
            unquote("", k8s);
            for (key, setting) in k8s.as_object_mut().into_iter().flatten() {
                let (path, is_of_pods) =
                    (format!("spec.components.{name}{index}.k8s.{key}"), OF_PODS.contains(&&**key));
                if is_of_pods || key == "service" {
                    drop_zeros(setting, &path, is_of_pods, &mut warnings);
                }
            }
        }
    }
    warnings
}

fn unquote(key: &str, value: &mut Value) {
    let is_integer = INTEGERS.contains(&key) || key.ends_with("Seconds") || key.ends_with("Threshold");
    match value {
        Value::String(text) if is_integer => {
            *value = text.parse::<i64>().map_or_else(|_| text.as_str().into(), Value::from)
        }
        Value::Array(items) if !FREE_FORM.contains(&key) => {
            items.iter_mut().for_each(|item| unquote(key, item))
        }
        Value::Object(fields) if !FREE_FORM.contains(&key) => {
            fields.iter_mut().for_each(|(key, field)| unquote(key, field))
        }
        _ => {}
    }
}

/// Empty text always goes, and numbers and switches if they are `of_pods`.
fn drop_zeros(value: &mut Value, path: &str, of_pods: bool, warnings: &mut Vec<String>) {
    for (index, item) in tree::items_mut(Some(value)).iter_mut().enumerate() {
        drop_zeros(item, &format!("{path}[{index}]"), of_pods, warnings);
    }
    let Some(fields) = value.as_object_mut() else { return };
    fields.retain(|key, field| {
        let path = format!("{path}.{key}");
        if of_pods && (*field == 0 || *field == false) {
            warnings.push(format!("{path}: {field} has no effect, as in Istio 1.23; use an overlay"));
            return false;
        }
        if !FREE_FORM.contains(&&**key) {
            drop_zeros(field, &path, of_pods, warnings);
        }
        *field != ""
    });
}
