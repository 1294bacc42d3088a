//! What a SidecarSet must satisfy by itself. As for the other kinds, an update is refused only for faults it brings in.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Deserialize;
use serde_json::Value;
use windlass_api::kruise_apps::v1beta1::SidecarSetSpec;
use windlass_runtime::is_dns_label;

use super::{
    SidecarSet,
    annotations::{MERGE, OVERWRITE, RETAIN},
    json::text,
    sharing,
    view::{Payload, Sidecar},
};
use crate::{
    Settings,
    admission::rules::{self, Findings},
};

/// Judges a defaulted `object`. `old` is what an update replaces.
pub fn check(object: &Value, old: Option<&Value>, settings: &Settings) -> Findings {
    let mut found = Findings::default();
    if old.is_some_and(|old| old["spec"] == object["spec"]) {
        return found;
    }
    let set = match SidecarSet::deserialize(object) {
        Ok(set) => set,
        Err(fault) => return Findings { faults: vec![fault.to_string()], ..found },
    };
    found = inspect(&set, settings);
    if let Some(old) = old.and_then(|old| SidecarSet::deserialize(old).ok()) {
        let known = inspect(&old, settings).faults;
        found.faults.retain(|fault| !known.contains(fault));
        inspect_edit(&mut found, &set.payload, &old.payload);
    }
    // It becomes the value of a label. A name that is yet to be generated is empty.
    let name = text(&object["metadata"], "name");
    let fits = old.is_some() || name.is_empty() || is_dns_label(name);
    found.require(fits, "metadata.name", "must be up to 63 lower-case letters, digits and '-'");
    found.faults.truncate(rules::MOST_FINDINGS);
    found
}

fn inspect(set: &SidecarSet, settings: &Settings) -> Findings {
    let (mut found, SidecarSet { spec, payload, .. }) = (Findings::default(), set);
    found.faults.extend(rules::selector("spec.selector", &spec.selector.clone().unwrap_or_default()));
    found
        .faults
        .extend(spec.namespace_selector.iter().flat_map(|it| rules::selector("spec.namespaceSelector", it)));
    found.require(
        rules::is_label_value(&spec.custom_version),
        "spec.customVersion",
        "must be fit for a label's value",
    );
    if let Some(pin) = &spec.injection_strategy.revision {
        let is_named = pin.revision_name.is_some() || pin.custom_version.is_some();
        found.require(
            is_named,
            "spec.injectionStrategy.revision",
            "must have a revisionName or a customVersion",
        );
    }
    inspect_updates(&mut found, spec, payload);

    found.require(
        payload.sidecars().next().is_some(),
        "spec.containers",
        "must not be empty, unless there are initContainers",
    );
    for (list, sidecars) in payload.lists() {
        let containers: Vec<_> = sidecars.iter().map(|sidecar| sidecar.container.clone()).collect();
        found.faults.extend(rules::containers(&format!("spec.{list}"), &containers, settings));
        for (at, sidecar) in sidecars.iter().enumerate() {
            inspect_sidecar(&mut found, &format!("spec.{list}[{at}]"), sidecar, payload);
        }
    }
    if found.faults.is_empty() {
        let names: Vec<_> = payload.sidecars().flat_map(Sidecar::names_in_pod).collect();
        found.distinct("spec.containers", names.iter().map(String::as_str));
    }
    let volumes = payload.volumes.iter().map(|volume| text(volume, "name"));
    for (at, name) in volumes.clone().enumerate() {
        found.require(is_dns_label(name), format_args!("spec.volumes[{at}].name"), "must be a DNS label");
    }
    found.distinct("spec.volumes", volumes);
    inspect_annotations(&mut found, payload);
    found
}

fn inspect_updates(found: &mut Findings, spec: &SidecarSetSpec, payload: &Payload) {
    let strategy = &spec.update_strategy;
    let path = |field| format!("spec.updateStrategy.{field}");
    found.one_of(path("type"), &strategy.type_, &["RollingUpdate", "NotUpdate"]);
    if strategy.type_ == "NotUpdate" {
        return;
    }
    let has_lasting_init = payload.init_containers.iter().any(Sidecar::restarts_always);
    found.require(
        !has_lasting_init,
        path("type"),
        "must be NotUpdate when an init container has restartPolicy Always",
    );
    if let Some(selector) = &strategy.selector {
        found.faults.extend(rules::selector(&path("selector"), selector));
        let is_unset = matches!(strategy.partition, None | Some(IntOrString::Int(0)));
        found.require(is_unset, path("partition"), "cannot be used together with selector");
    }
    found.faults.extend(rules::amount(&path("partition"), strategy.partition.as_ref()));
    found.faults.extend(rules::amount(&path("maxUnavailable"), strategy.max_unavailable.as_ref()));
    found.faults.extend(rules::priority(&path("priorityStrategy"), strategy.priority_strategy.as_ref()));
    found.faults.extend(rules::scatter(&path("scatterStrategy"), &strategy.scatter_strategy));
}

fn inspect_sidecar(found: &mut Findings, path: &str, sidecar: &Sidecar, payload: &Payload) {
    let (manner, field) = (&sidecar.manner, |name: &str| format!("{path}.{name}"));
    found.one_of(
        field("podInjectPolicy"),
        &manner.pod_inject_policy,
        &["BeforeAppContainer", "AfterAppContainer"],
    );
    found.one_of(
        field("shareVolumePolicy.type"),
        &manner.share_volume_policy.type_,
        &["enabled", "disabled"],
    );
    if let Some(policy) = &manner.share_volume_device_policy {
        found.one_of(field("shareVolumeDevicePolicy.type"), &policy.type_, &["enabled", "disabled"]);
    }
    found.one_of(
        field("upgradeStrategy.upgradeType"),
        &manner.upgrade_strategy.upgrade_type,
        &["ColdUpgrade", "HotUpgrade"],
    );
    if sidecar.is_hot() {
        let is_apart = !["", sidecar.image()].contains(&sidecar.empty_image());
        found.require(
            is_apart,
            field("upgradeStrategy.hotUpgradeEmptyImage"),
            "must be given, and differ from the image",
        );
        found.require(
            sidecar.name().len() <= 61,
            field("name"),
            "must be at most 61 characters, as it gets a suffix",
        );
    }
    for name in sharing::volumes_of(&sidecar.container) {
        let is_there = payload.volumes.iter().any(|volume| volume["name"] == name);
        found.require(is_there, path, format_args!("uses the volume {name:?}, which is not in spec.volumes"));
    }
    for (at, rule) in manner.transfer_env.iter().enumerate() {
        let source = rule.source_container_name_from.as_ref().and_then(|from| from.field_ref.as_ref());
        found.require(
            source.is_none_or(|source| sharing::metadata_key(&source.field_path).is_some()),
            format_args!("{path}.transferEnv[{at}].sourceContainerNameFrom.fieldRef.fieldPath"),
            "must be metadata.labels['KEY'] or metadata.annotations['KEY']",
        );
    }
    if let Some(policy) = &sidecar.resources {
        let is_set = |list| sidecar.container["resources"][list].as_object().is_some_and(|it| !it.is_empty());
        found.require(
            !is_set("limits") && !is_set("requests"),
            field("resourcesPolicy"),
            "cannot be used together with resources",
        );
        let is_lasting = sidecar.restarts_always() || !path.starts_with("spec.initContainers");
        found.require(
            is_lasting,
            field("resourcesPolicy"),
            "needs restartPolicy Always in an init container",
        );
        found.faults.extend(policy.as_ref().err().map(|fault| format!("{path}.resourcesPolicy.{fault}")));
    }
}

fn inspect_annotations(found: &mut Findings, payload: &Payload) {
    for (at, patch) in payload.annotations.iter().enumerate() {
        let path = format!("spec.patchPodMetadata[{at}]");
        found.one_of(format_args!("{path}.patchPolicy"), &patch.patch_policy, &[RETAIN, OVERWRITE, MERGE]);
        found.require(!patch.annotations.is_empty(), format_args!("{path}.annotations"), "must not be empty");
        for (key, value) in &patch.annotations {
            found.key(format_args!("{path}.annotations"), &key.to_lowercase());
            let is_usable = patch.patch_policy != MERGE || value.parse::<Value>().is_ok();
            found.require(is_usable, format_args!("{path}.annotations[{key}]"), "must be JSON, to be merged");
        }
    }
    let keys = payload.annotations.iter().flat_map(|patch| patch.annotations.keys());
    found.distinct("spec.patchPodMetadata", keys.map(String::as_str));
}

/// A running pod cannot get another container, so it would no longer count as the SidecarSet's.
fn inspect_edit(found: &mut Findings, new: &Payload, old: &Payload) {
    for (at, sidecar) in new.containers.iter().enumerate() {
        let path = format!("spec.containers[{at}]");
        match old.containers.iter().find(|before| before.name() == sidecar.name()) {
            None => found.refuse(format_args!("{path}.name"), "a container cannot be added or renamed"),
            Some(before) => {
                let path = format_args!("{path}.upgradeStrategy.upgradeType");
                found.require(before.is_hot() == sidecar.is_hot(), path, "cannot be changed");
            }
        }
    }
}
