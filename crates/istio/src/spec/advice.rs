//! Warnings about what is valid, but probably does not do what its author expects.

use std::collections::BTreeSet;

use semver::Version;
use serde_json::Value;
use windlass_api::istio::{ComponentSpec, IstioOperatorSpec};

use super::{Part, entries, field};
use crate::{
    component::{Component, is_operator_era},
    tree,
};

/// `given` is the spec as it was written, and `merged` the same over its profile.
pub fn on_spec(given: &IstioOperatorSpec, merged: &IstioOperatorSpec, version: &Version) -> Vec<String> {
    let mut warnings = Vec::from_iter(on_tag("spec", given.tag.as_ref(), version));
    warnings.extend(on_tag(
        "spec.values.global",
        given.values.get("global").and_then(|it| it.get("tag")),
        version,
    ));
    for (key, is_given) in [
        ("addonComponents", !given.addon_components.is_empty()),
        ("resourceSuffix", !given.resource_suffix.is_empty()),
    ] {
        warnings.extend(is_given.then(|| format!("spec.{key} has no effect")));
    }
    let mut seen = BTreeSet::new();
    for (component, entry) in entries(given) {
        let field = field(component, entry);
        warnings.extend(on_tag(&field, entry.tag.as_ref(), version));
        warnings.extend(
            idle_keys(component, entry, version)
                .map(|key| format!("{field}.{key} has no effect in Istio {version}")),
        );
        if !seen.insert(field.clone()) {
            warnings.push(format!("{field} is listed twice, and the two are merged into one"));
        }
        let objects: Vec<_> =
            entry.k8s.iter().flat_map(|k8s| &k8s.overlays).map(|it| (&it.kind, &it.name)).collect();
        if is_operator_era(version) && BTreeSet::from_iter(&objects).len() < objects.len() {
            warnings.push(format!(
                "{field}.k8s.overlays: all those of one object apply, where Istio's operator applied the last"
            ));
        }
    }
    let undecided =
        entries(merged).filter(|(component, entry)| component.is_gateway() && entry.enabled.is_none());
    warnings.extend(undecided.map(|(component, entry)| {
        format!("{} is off, since it lacks enabled: true", field(component, entry))
    }));
    warnings
}

fn idle_keys(
    component: Component,
    entry: &ComponentSpec,
    version: &Version,
) -> impl Iterator<Item = &'static str> {
    let keys = [
        ("spec", entry.spec.is_some()),
        ("hub", component.is_gateway() && !entry.hub.is_empty()),
        ("tag", component.is_gateway() && entry.tag.is_some() && is_operator_era(version)),
        ("k8s", component == Component::IstiodRemote && entry.k8s.is_some() && !is_operator_era(version)),
    ];
    keys.into_iter().filter_map(|(key, is_idle)| is_idle.then_some(key))
}

fn on_tag(field: &str, tag: Option<&Value>, version: &Version) -> Option<String> {
    let tag = tag?;
    if tag.is_f64() {
        return Some(format!("{field}.tag is the number {tag}: quote it, or a final 0 is lost"));
    }
    let pinned = Version::parse(tag.as_str()?)
        .ok()
        .filter(|it| (it.major, it.minor) != (version.major, version.minor))?;
    Some(format!("{field}.tag keeps the images at {pinned}, while the charts are those of {version}"))
}

/// istioctl takes a null to remove a chart's default. Istio's operator dropped it.
pub fn on_nulls(values: &Value, defaults: &Value, path: &str) -> Vec<String> {
    let both = values.as_object().into_iter().flatten().filter(|(key, _)| !defaults[key].is_null());
    let on_key = |(key, value): (&String, &Value)| match value {
        Value::Null => vec![format!(
            "{path}.{key}: null leaves the chart's default in place; use an overlay to remove it"
        )],
        value => on_nulls(value, &defaults[key], &format!("{path}.{key}")),
    };
    both.flat_map(on_key).collect()
}

pub fn on_ports(part: &Part) -> Option<String> {
    let target = |port: &Value| port.get("targetPort").unwrap_or(&port["port"]).as_u64();
    let port = tree::items(part.own_value("ports")).iter().filter_map(target).find(|port| *port < 1024)?;
    let field = &part.field;
    (*part.own_value("runAsRoot") != true)
        .then(|| format!("{field}: without runAsRoot it may be unable to listen on port {port}"))
}
