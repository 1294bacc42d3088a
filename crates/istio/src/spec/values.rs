//! Translates a merged spec into chart values.

use semver::Version;
use serde_json::{Map, Value, json};
use windlass_api::istio::{ComponentSpec, IstioOperatorSpec};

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
        }
    }
    for given in [&spec.values, &spec.unvalidated_values] {
        tree::merge(&mut values, &json!(given));
    }
    values
}

pub fn for_part(shared: &Value, component: Component, entry: &ComponentSpec, version: &Version) -> Value {
    if component == Component::Ztunnel {
        return flattened(shared);
    }
    let mut values = shared.clone();
    if component.is_gateway() {
        let own = tree::entry(&mut values, component.values_root());
        set(own, &["name"], &entry.name);
        if !entry.label.is_empty() {
            set(own, &["labels"], &entry.label);
        }
        let ports = entry
            .k8s
            .as_ref()
            .and_then(|k8s| k8s.service.as_ref())
            .map(|service| tree::items(&service["ports"]));
        if let Some(ports) = ports.filter(|ports| !ports.is_empty()) {
            set(own, &["ports"], ports);
        }
        if !is_operator_era(version) {
            set_image(own, &entry.hub, entry.tag.as_ref());
        }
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
