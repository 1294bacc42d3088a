//! What a sidecar takes from the pod's containers: variables, mounts and block devices. Its own always win.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use windlass_api::kruise_apps::v1beta1::{ShareVolumePolicy, TransferEnvVar};

use super::{
    json::{add_missing, items, named, text},
    view::Sidecar,
};

const INJECTED: &str = "IS_INJECTED";

/// The sidecar's container as it joins `pod`.
pub fn container_for(sidecar: &Sidecar, pod: &Value) -> Value {
    let (manner, mut container) = (&sidecar.manner, sidecar.container.clone());
    let donors = |policy: Option<&ShareVolumePolicy>| {
        let is_enabled = policy.is_some_and(|policy| policy.type_ == "enabled");
        items(&pod["spec"]["containers"]).iter().filter(move |donor| is_enabled && !is_injected(donor))
    };
    add_missing(&mut container, "env", "name", [&json!({"name": INJECTED, "value": "true"})]);
    add_missing(
        &mut container,
        "env",
        "name",
        manner.transfer_env.iter().flat_map(|rule| transferred(rule, pod)),
    );
    for donor in donors(Some(&manner.share_volume_policy)) {
        let mounts = items(&donor["volumeMounts"]);
        let needed = mounts.iter().flat_map(|mount| variables_in(text(mount, "subPathExpr")));
        add_missing(&mut container, "env", "name", needed.filter_map(|name| named(&donor["env"], name)));
        share(&mut container, donor, MOUNTS, DEVICES);
    }
    for donor in donors(manner.share_volume_device_policy.as_ref()) {
        share(&mut container, donor, DEVICES, MOUNTS);
    }
    container
}

/// A list of a container, and the field that holds the path of each item.
type Paths = (&'static str, &'static str);

const MOUNTS: Paths = ("volumeMounts", "mountPath");
const DEVICES: Paths = ("volumeDevices", "devicePath");

/// A mount and a device cannot have the same path.
fn share(container: &mut Value, donor: &Value, (list, path): Paths, (other_list, other_path): Paths) {
    let is_free =
        |item: &&Value| items(&container[other_list]).iter().all(|other| other[other_path] != item[path]);
    let free: Vec<_> = items(&donor[list]).iter().filter(is_free).collect();
    add_missing(container, list, path, free);
}

/// The names of the volumes that a container mounts or uses as devices.
pub fn volumes_of(container: &Value) -> impl Iterator<Item = &str> {
    [MOUNTS, DEVICES].into_iter().flat_map(|(list, _)| items(&container[list])).map(|item| text(item, "name"))
}

fn is_injected(container: &Value) -> bool {
    named(&container["env"], INJECTED).is_some_and(|variable| variable["value"] == "true")
}

/// The names in `$(NAME)`.
fn variables_in(expression: &str) -> impl Iterator<Item = &str> {
    expression.split("$(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0))
}

fn transferred<'a>(rule: &TransferEnvVar, pod: &'a Value) -> Vec<&'a Value> {
    let source = match rule.source_container_name_from.as_ref().and_then(|from| from.field_ref.as_ref()) {
        Some(field) => {
            metadata_key(&field.field_path).and_then(|(map, key)| pod["metadata"][map][key].as_str())
        }
        None => Some(rule.source_container_name.as_str()),
    };
    let Some(source) = source.and_then(|name| named(&pod["spec"]["containers"], name)) else {
        return Vec::new();
    };
    let names: BTreeSet<_> = rule.env_names.iter().chain([&rule.env_name]).collect();
    // Of two variables with one name, a container sees the later.
    names
        .into_iter()
        .filter_map(|name| items(&source["env"]).iter().rfind(|it| it["name"] == **name))
        .collect()
}

/// Splits `metadata.labels['KEY']` into `labels` and the key, and the same for annotations.
pub fn metadata_key(path: &str) -> Option<(&str, &str)> {
    let (map, key) = path.strip_prefix("metadata.")?.strip_suffix("']")?.split_once("['")?;
    (matches!(map, "labels" | "annotations") && !key.is_empty()).then_some((map, key))
}
