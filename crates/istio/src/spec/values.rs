//! Translates a merged spec into chart values.

use semver::Version;
use serde_json::{Map, Value, json};
use windlass_api::istio::{ComponentSpec, IstioOperatorSpec};

use super::Part;
use crate::{
    component::{Component, is_operator_era},
    tree::{self, set},
};

pub fn default_namespace(spec: &IstioOperatorSpec) -> &str {
    let in_values = spec.values.get("global").map_or("", |global| tree::text(&global["istioNamespace"]));
    [&*spec.namespace, in_values].into_iter().find(|name| !name.is_empty()).unwrap_or("istio-system")
}

pub fn namespace_of<'a>(entry: Option<&'a ComponentSpec>, spec: &'a IstioOperatorSpec) -> &'a str {
    entry.map(|entry| &*entry.namespace).filter(|name| !name.is_empty()).unwrap_or(default_namespace(spec))
}

/// What every chart gets.
pub fn shared(spec: &IstioOperatorSpec, version: &Version) -> Value {
    let mut values = json!({});
    set_image(&mut values["global"], &spec.hub, spec.tag.as_ref());
    for (key, text) in [("revision", &spec.revision), ("compatibilityVersion", &spec.compatibility_version)] {
        if !text.is_empty() {
            values[key] = json!(text);
        }
    }
    if !spec.mesh_config.is_empty() {
        values["meshConfig"] = json!(spec.mesh_config);
    }
    let entry =
        |wanted| super::entries(spec).find(|(component, _)| *component == wanted).map(|(_, entry)| entry);
    let is_on = |component| entry(component).is_some_and(|entry| entry.enabled == Some(true));
    for component in [Component::Pilot, Component::Cni, Component::Ztunnel] {
        if let Some(entry) = entry(component).filter(|entry| !entry.hub.is_empty() || entry.tag.is_some()) {
            set_image(tree::entry(&mut values, component.values_root()), &entry.hub, entry.tag.as_ref());
        }
    }
    set(&mut values, &["global", "istioNamespace"], namespace_of(entry(Component::Pilot), spec));
    set(&mut values, &["pilot", "enabled"], is_on(Component::Pilot));
    if is_operator_era(version) {
        set(&mut values, &["global", "enabled"], is_on(Component::Base));
        set(&mut values, &["ztunnel", "enabled"], is_on(Component::Ztunnel));
        set(&mut values, &["istio_cni", "enabled"], is_on(Component::Cni));
        for component in [Component::Base, Component::Pilot, Component::Cni, Component::Ztunnel] {
            set(
                tree::entry(&mut values, component.values_root()),
                &["namespace"],
                namespace_of(entry(component), spec),
            );
        }
    } else {
        set(&mut values, &["pilot", "cni", "enabled"], is_on(Component::Cni));
        // Later charts read only the new name. Without this, an upgrade would bring back the init container.
        if let Some(old_name) = spec.values.get("istio_cni") {
            tree::merge(&mut values["pilot"]["cni"], old_name);
            // Earlier charts took a plugin that is not chained for one that Multus calls.
            if old_name["chained"] == false {
                set(&mut values, &["pilot", "cni", "provider"], "multus");
            }
        }
    }
    for given in [&spec.values, &spec.unvalidated_values] {
        tree::merge(&mut values, &json!(given));
    }
    values
}

pub fn of_gateway(component: Component, entry: &ComponentSpec, version: &Version) -> Map<String, Value> {
    let service = entry.k8s.as_ref().and_then(|k8s| k8s.service.as_ref());
    let ports = service.map_or(&[][..], |service| tree::items(&service["ports"]));
    let tag =
        entry.tag.as_ref().map(tree::printed).filter(|tag| !tag.is_empty() && !is_operator_era(version));
    let own = [
        ("name", Some(json!(entry.name))),
        ("labels", (!entry.label.is_empty()).then(|| json!(entry.label))),
        ("ports", (!ports.is_empty()).then(|| json!(ports))),
        ("tag", tag.map(Value::from)),
    ];
    own.into_iter()
        .filter(|_| component.is_gateway())
        .filter_map(|(key, value)| Some((key.into(), value?)))
        .collect()
}

pub fn for_part(part: &Part) -> Value {
    if part.component == Component::Ztunnel {
        return flattened(&part.shared);
    }
    let mut values = Value::clone(&part.shared);
    for (key, value) in &part.own {
        set(tree::entry(&mut values, part.component.values_root()), &[key], value);
    }
    values
}

/// A numeric tag becomes text, or helm would print a large one with an exponent.
fn set_image(values: &mut Value, hub: &str, tag: Option<&Value>) {
    for (key, text) in [("hub", hub.to_owned()), ("tag", tag.map(tree::printed).unwrap_or_default())] {
        if !text.is_empty() {
            set(values, &[key], text);
        }
    }
}

/// ztunnel's chart has its own settings at the top.
fn flattened(shared: &Value) -> Value {
    let fields = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let mut flat: Map<_, _> = fields(shared);
    flat.retain(|key, value| key == "global" || !value.is_object());
    flat.extend(fields(&shared["ztunnel"]));
    flat.into()
}
