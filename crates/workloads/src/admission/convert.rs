//! Conversion between `v1alpha1` and `v1beta1`. What one version has no field for rides in an annotation.

use serde::Deserialize;
use serde_json::{Value, json};
use windlass_api::kruise_apps::v1beta1::{StatefulSetSpec, StatefulSetStatus};

use super::defaults::{fill, part};
use super::rules::is_label_value;

pub const ALPHA: &str = "apps.kruise.io/v1alpha1";
pub const BETA: &str = "apps.kruise.io/v1beta1";
/// On a `v1alpha1` object: the fields that only `v1beta1` has, as JSON.
pub const BETA_FIELDS: &str = "windlass.dev/v1beta1-fields";
/// On a `v1beta1` SidecarSet: the `v1alpha1` fields from which its namespace selector was made.
pub const ALPHA_FIELDS: &str = "windlass.dev/v1alpha1-fields";

const PARTITIONED_SCALING: &str = "daemonset.kruise.io/progressive-create-pod";
const CUSTOM_VERSION: &str = "apps.kruise.io/sidecarset-custom-version";
const STATEFUL_SET_FIELDS: [(&str, &str); 9] = [
    ("spec", "reserveOrdinals"),
    ("spec", "ordinals"),
    ("spec", "lifecycle"),
    ("spec", "scaleStrategy"),
    ("spec", "persistentVolumeClaimRetentionPolicy"),
    ("spec", "volumeClaimUpdateStrategy"),
    ("status", "updatedReadyReplicas"),
    ("status", "updatedAvailableReplicas"),
    ("status", "volumeClaims"),
];

pub fn convert(mut object: Value, to_api_version: &str) -> Result<Value, String> {
    let text = |key: &str| object[key].as_str().unwrap_or_default().to_owned();
    let (kind, from) = (text("kind"), text("apiVersion"));
    match (kind.as_str(), from.as_str(), to_api_version) {
        (_, from, to) if from == to => return Ok(object),
        ("StatefulSet", ALPHA, BETA) => stateful_set_up(&mut object)?,
        ("StatefulSet", BETA, ALPHA) => stateful_set_down(&mut object),
        ("DaemonSet", ALPHA, BETA) => daemon_set_up(&mut object),
        ("DaemonSet", BETA, ALPHA) => daemon_set_down(&mut object),
        ("SidecarSet", ALPHA, BETA) => sidecar_set_up(&mut object)?,
        ("SidecarSet", BETA, ALPHA) => sidecar_set_down(&mut object),
        ("BroadcastJob" | "AdvancedCronJob", ALPHA, BETA)
        | ("BroadcastJob" | "AdvancedCronJob", BETA, ALPHA) => {}
        _ => {
            return Err(format!(
                "apiVersion: a {kind:?} cannot be converted from {from:?} to {to_api_version:?}"
            ));
        }
    }
    object["apiVersion"] = to_api_version.into();
    Ok(object)
}

/// Keeps the `v1beta1` fields in an update by a client that knows only `v1alpha1`. To clear them, it can send `{}`.
pub fn carry_over(new_alpha: &mut Value, old_alpha: &Value) {
    let carried = |object: &Value| object["metadata"]["annotations"][BETA_FIELDS].clone();
    if new_alpha["apiVersion"] == ALPHA && carried(new_alpha).is_null() {
        put(new_alpha, &["metadata", "annotations", BETA_FIELDS], carried(old_alpha));
    }
}

fn stateful_set_down(set: &mut Value) {
    let mut carried = json!({});
    for (section, field) in STATEFUL_SET_FIELDS {
        put(&mut carried, &[section, field], take(set, section, field));
    }
    stow(set, BETA_FIELDS, &carried);
}

fn stateful_set_up(set: &mut Value) -> Result<(), String> {
    let mut carried = unstow(set, BETA_FIELDS)?;
    let mut restored = json!({ "spec": { "selector": {} }, "status": {} });
    for (section, field) in STATEFUL_SET_FIELDS {
        let value = take(&mut carried, section, field);
        put(&mut restored, &[section, field], value.clone());
        put(set, &[section, field], value);
    }
    // The API server checks no schema after a conversion.
    StatefulSetSpec::deserialize(&restored["spec"]).map_err(|error| fault(BETA_FIELDS, &error))?;
    StatefulSetStatus::deserialize(&restored["status"]).map_err(|error| fault(BETA_FIELDS, &error))?;
    Ok(())
}

fn daemon_set_down(set: &mut Value) {
    if take(set, "spec", "scaleStrategy")["partitionedScaling"] == true {
        put(set, &["metadata", "annotations", PARTITIONED_SCALING], json!("true"));
    } else {
        take_partitioned_scaling(set);
    }
    let hash = take(set, "status", "updateRevision");
    put(set, &["status", "daemonSetHash"], hash);
}

fn daemon_set_up(set: &mut Value) {
    if take_partitioned_scaling(set) {
        put(set, &["spec", "scaleStrategy", "partitionedScaling"], json!(true));
    }
    let rolling = set.pointer_mut("/spec/updateStrategy/rollingUpdate");
    if let Some(rolling) = rolling.filter(|rolling| rolling["rollingUpdateType"] == "Surging") {
        rolling["rollingUpdateType"] = json!("Standard");
        fill(rolling, "maxSurge", 1);
        fill(rolling, "maxUnavailable", 0);
    }
    let hash = take(set, "status", "daemonSetHash");
    put(set, &["status", "updateRevision"], hash);
}

fn take_partitioned_scaling(set: &mut Value) -> bool {
    let is_on = set["metadata"]["annotations"][PARTITIONED_SCALING] == "true";
    if is_on {
        take_mark(set, "annotations", PARTITIONED_SCALING);
    }
    is_on
}

fn sidecar_set_down(set: &mut Value) {
    // A stored object must stay readable, whatever someone has made of the annotation.
    let given = unstow(set, ALPHA_FIELDS).unwrap_or_default();
    if given["namespace"].is_string()
        && set["spec"]["namespaceSelector"] == only_namespace(&given["namespace"])
    {
        take(set, "spec", "namespaceSelector");
        for field in ["namespace", "namespaceSelector"] {
            put(set, &["spec", field], given[field].clone());
        }
    }
    take_mark(set, "annotations", BETA_FIELDS);
    let version = take(set, "spec", "customVersion");
    match version.as_str() {
        None | Some("") => {}
        Some(text) if is_label_value(text) => put(set, &["metadata", "labels", CUSTOM_VERSION], version),
        Some(_) => stow(set, BETA_FIELDS, &json!({ "spec": { "customVersion": version } })),
    }
}

fn sidecar_set_up(set: &mut Value) -> Result<(), String> {
    let mut given = json!({});
    let namespace = take(set, "spec", "namespace");
    if namespace.as_str().is_some_and(|name| !name.is_empty()) {
        put(&mut given, &["namespaceSelector"], take(set, "spec", "namespaceSelector"));
        put(set, &["spec", "namespaceSelector"], only_namespace(&namespace));
        given["namespace"] = namespace;
    }
    stow(set, ALPHA_FIELDS, &given);
    let carried = take(&mut unstow(set, BETA_FIELDS)?, "spec", "customVersion");
    let version = [take_mark(set, "labels", CUSTOM_VERSION), carried].into_iter().find(Value::is_string);
    put(set, &["spec", "customVersion"], version.unwrap_or_default());
    Ok(())
}

fn only_namespace(name: &Value) -> Value {
    json!({ "matchLabels": { "kubernetes.io/metadata.name": name } })
}

/// Makes `annotation` hold `fields`, or removes it if there are none.
fn stow(object: &mut Value, annotation: &str, fields: &Value) {
    take_mark(object, "annotations", annotation);
    if *fields != json!({}) {
        put(object, &["metadata", "annotations", annotation], fields.to_string().into());
    }
}

fn unstow(object: &mut Value, annotation: &str) -> Result<Value, String> {
    let text = take_mark(object, "annotations", annotation);
    serde_json::from_str(text.as_str().unwrap_or("{}"))
        .map(Value::Object)
        .map_err(|error| fault(annotation, &error))
}

fn fault(annotation: &str, error: &serde_json::Error) -> String {
    format!("metadata.annotations[{annotation}]: {error}")
}

/// Removes a label or an annotation, and its map if nothing else is in it.
fn take_mark(object: &mut Value, map: &str, key: &str) -> Value {
    let value = object.get_mut("metadata").map(|metadata| take(metadata, map, key)).unwrap_or_default();
    if !value.is_null() && object["metadata"][map] == json!({}) {
        take(object, "metadata", map);
    }
    value
}

fn take(object: &mut Value, section: &str, field: &str) -> Value {
    object
        .get_mut(section)
        .and_then(Value::as_object_mut)
        .and_then(|fields| fields.remove(field))
        .unwrap_or_default()
}

/// Sets what `path` leads to, unless `value` is null.
fn put(object: &mut Value, path: &[&str], value: Value) {
    let Some((key, parents)) = path.split_last().filter(|_| !value.is_null()) else { return };
    if let Some(parent) = parents.iter().try_fold(object, |object, key| part(object, key)) {
        parent[*key] = value;
    }
}
