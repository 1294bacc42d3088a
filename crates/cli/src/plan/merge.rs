//! The patch that `kubectl apply` would send, and its result where the server cannot be asked.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::diff::LAST_APPLIED;
use crate::{
    json::{count, fields, group_of, items, text},
    product::{Product, WORKLOADS},
    validate::{self, Schemas},
};

fn last_applied(live: &Value) -> Value {
    text(&live["metadata"]["annotations"][LAST_APPLIED]).parse().unwrap_or_default()
}

/// It sets all of `wanted`, and removes what the last apply had and this one lacks. `manager` is that of a server-side apply.
pub fn patch(live: &Value, wanted: &Value, manager: Option<&str>) -> Value {
    let mut patch = wanted.clone();
    // kubectl's own annotation is always there, so the others go one by one.
    if patch["metadata"]["annotations"].is_null() {
        patch["metadata"]["annotations"] = json!({});
    }
    match manager {
        None => drop_unwanted(&mut patch, &last_applied(live)),
        Some(manager) => items(&live["metadata"]["managedFields"])
            .iter()
            .filter(|entry| {
                entry["manager"] == manager && entry["operation"] == "Apply" && entry["subresource"].is_null()
            })
            .for_each(|entry| drop_disowned(&mut patch, &entry["fieldsV1"])),
    }
    patch
}

fn drop_unwanted(patch: &mut Value, last: &Value) {
    let Some(patch) = patch.as_object_mut() else { return };
    fields(last).for_each(|(field, last)| drop_unwanted(patch.entry(field).or_insert(Value::Null), last));
}

/// A map loses only the keys that the manager had.
fn drop_disowned(patch: &mut Value, owned: &Value) {
    let children = |owned| fields(owned).filter_map(|(key, child)| Some((key.strip_prefix("f:")?, child)));
    let Some(patch) = patch.as_object_mut() else { return };
    for (field, child) in children(owned) {
        let is_map = children(child).next().is_some() && child.get(".").is_none();
        drop_disowned(patch.entry(field).or_insert(if is_map { json!({}) } else { Value::Null }), child);
    }
}

/// kubectl merges the lists of Kubernetes' own kinds item by item, which keeps what others have added. Removing an item
/// so takes each list's key, so where the file has changed a list, all its lists are sent whole.
pub fn is_strategic(live: &Value, wanted: &Value) -> bool {
    fn has_same_lists(last: &Value, wanted: &Value) -> bool {
        fields(last).all(|(field, last)| {
            if last.is_array() { *last == wanted[field] } else { has_same_lists(last, &wanted[field]) }
        })
    }
    let group = group_of(text(&wanted["apiVersion"]));
    let is_built_in =
        !group.contains('.') || ["networking.k8s.io", "admissionregistration.k8s.io"].contains(&group);
    is_built_in && has_same_lists(&last_applied(live), wanted)
}

/// The inner error is why the server would refuse it.
pub fn locally(
    before: Option<&Value>,
    patch: Option<&Value>,
    object: Value,
) -> anyhow::Result<Result<Value, String>> {
    let mut after = object;
    if let Some((before, patch)) = before.zip(patch) {
        after = before.clone();
        json_patch::merge(&mut after, patch);
    }
    if after["kind"] == "Secret" {
        let plain = after.as_object_mut().and_then(|secret| secret.remove("stringData")).unwrap_or_default();
        let encoded: Value =
            fields(&plain).map(|(key, value)| (key.clone(), BASE64_STANDARD.encode(text(value)))).collect();
        json_patch::merge(&mut after, &json!({"data": encoded}));
    }
    let mut schemas = Schemas::default();
    let faults = validate::refused_by_server(&after, &mut schemas)?;
    if !faults.is_empty() {
        return Ok(Err(faults.join("; ")));
    }
    if let Some((product, kind)) = Product::serving(text(&after["apiVersion"]), text(&after["kind"])) {
        after = schemas.with_defaults(product, kind, &after)?;
        if product.program == WORKLOADS {
            after = match windlass_workloads::admission::with_defaults(after, before) {
                Ok(after) => after,
                refused => return Ok(refused),
            };
        }
    }
    if let Some(before) = before.filter(|before| before["spec"] != after["spec"]) {
        after["metadata"]["generation"] = json!(count(&before["metadata"]["generation"]) + 1);
    }
    Ok(Ok(after))
}
