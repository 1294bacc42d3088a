//! Lays a spec over its profile.

use serde_json::{Value, json};

use super::Setting;
use crate::{
    component::{Component, is_operator_era},
    tree,
};

/// `values.pilot` has these under the same name as `k8s`, and wins.
const LIFTED: [&str; 6] =
    ["nodeSelector", "podAnnotations", "replicaCount", "resources", "serviceAnnotations", "tolerations"];

pub fn overlay(base: &mut Value, spec: &Value) {
    if spec.is_object() {
        tree::merge_by(base, spec, list_key);
    }
}

fn list_key(path: &[&str]) -> Option<&'static str> {
    match path {
        ["components", "ingressGateways" | "egressGateways"]
        | ["values", "gateways", _, "ports" | "secretVolumes"]
        | ["meshConfig", "extensionProviders"] => Some("name"),
        ["meshConfig", "configSources"] => Some("address"),
        ["meshConfig", "certificates"] => Some("secretName"),
        _ => None,
    }
}

/// Also returns how many values were copied into `k8s` settings.
pub fn over_profile(spec: &Value, setting: &Setting) -> (Value, u64) {
    let (mut merged, mut spec) = (setting.profile.clone(), spec.clone());
    if setting.kubernetes.contains("-gke") && !is_operator_era(setting.version) {
        tree::set(&mut merged, &["components", "cni", "namespace"], "kube-system");
        tree::set(&mut merged, &["values", "global", "platform"], "gke");
        tree::set(&mut merged, &["values", "cni", "resourceQuotas", "enabled"], false);
    }
    let lifted = lift_pilot_values(&mut spec);
    overlay(&mut merged, &spec);
    for gateways in [Component::IngressGateways, Component::EgressGateways] {
        let root = gateways.values_root();
        let Some(enabled) = tree::at(&spec["values"], root)["enabled"].as_bool() else { continue };
        let list = tree::items_mut(merged.pointer_mut(&format!("/components/{}", gateways.field())));
        for entry in list.iter_mut().filter(|entry| root.last().is_some_and(|name| entry["name"] == *name)) {
            entry["enabled"] = enabled.into();
        }
    }
    (merged, lifted)
}

fn lift_pilot_values(spec: &mut Value) -> u64 {
    let values = spec["values"]["pilot"].clone();
    let given = |key: &str| {
        values.get(key).filter(|value| ![json!(null), json!(""), json!(0), json!({})].contains(value))
    };
    let mut k8s = json!({});
    for key in LIFTED {
        if let Some(value) = given(key) {
            k8s[key] = match key {
                "nodeSelector" | "podAnnotations" | "serviceAnnotations" => as_text(value),
                _ => value.clone(),
            };
        }
    }
    for (key, limit) in [("rollingMaxSurge", "maxSurge"), ("rollingMaxUnavailable", "maxUnavailable")] {
        if let Some(value) = given(key) {
            tree::set(&mut k8s, &["strategy", "rollingUpdate", limit], value);
        }
    }
    if let Some(Value::Object(variables)) = given("env") {
        let earlier = tree::items(&spec["components"]["pilot"]["k8s"]["env"]).iter().cloned();
        let variable = |(name, value): (&String, &Value)| match value {
            Value::Null => None,
            // Go prints these with an exponent, and the chart already has.
            Value::Number(number) if number.as_f64() >= Some(1e6) => Some(json!({"name": name})),
            value => Some(json!({"name": name, "value": tree::printed(value)})),
        };
        k8s["env"] = earlier.chain(variables.iter().filter_map(variable)).collect();
    }
    let lifted = k8s.as_object().map_or(0, |settings| settings.len() as u64);
    if lifted > 0 {
        tree::merge(tree::entry(spec, &["components", "pilot", "k8s"]), &k8s);
    }
    lifted
}

/// Values may be any scalar where Kubernetes takes only text.
fn as_text(map: &Value) -> Value {
    let entries = map.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    entries.map(|(key, value)| (key.clone(), Value::from(tree::printed(value)))).collect()
}
