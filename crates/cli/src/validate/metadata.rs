//! The rules that the API server has for every object's metadata.

use serde_json::Value;
use windlass_runtime::{is_dns_label, is_dns_subdomain};
use windlass_workloads::admission::rules::is_label_value;

use crate::json::{fields, text};

/// Those that a server fills in are in any manifest that was exported from one.
const SERVERS_OWN: [&str; 7] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "resourceVersion",
    "selfLink",
    "uid",
];

pub fn faults(metadata: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    if metadata["name"].is_null() && metadata["generateName"].is_null() {
        faults.push("metadata.name: is required".into());
    }
    for (field, value) in fields(metadata).filter(|(_, value)| !value.is_null()) {
        let cause = match field.as_str() {
            "name" | "namespace" | "generateName" if !value.is_string() => "must be text; put it in quotes",
            "name" if !is_dns_subdomain(text(value)) => {
                "may have only lower-case letters, digits, hyphens and dots"
            }
            "namespace" if value != "" && !is_dns_label(text(value)) => {
                "may have only lower-case letters, digits and hyphens"
            }
            "labels" | "annotations" if !value.is_object() => "must be a map",
            "labels" | "annotations" => {
                faults.extend(fields(value).filter_map(|(key, value)| pair_fault(field, key, value)));
                continue;
            }
            "finalizers" | "managedFields" | "ownerReferences" if !value.is_array() => "must be a list",
            "name" | "namespace" | "generateName" | "finalizers" | "managedFields" | "ownerReferences" => {
                continue;
            }
            field if SERVERS_OWN.contains(&field) => continue,
            _ => super::schema::UNKNOWN,
        };
        faults.push(format!("metadata.{field}: {cause}"));
    }
    faults
}

fn pair_fault(map: &str, key: &str, value: &Value) -> Option<String> {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_key = !name.is_empty()
        && is_label_value(name)
        && prefix.is_none_or(|it| is_dns_subdomain(&it.to_lowercase()));
    let cause = match value {
        _ if !is_key => "is no valid key",
        Value::String(value) if map == "labels" && !is_label_value(value) => "is no valid value for a label",
        Value::String(_) | Value::Null => return None,
        _ => "must be text; put it in quotes",
    };
    Some(format!("metadata.{map}[{key}]: {cause}"))
}
