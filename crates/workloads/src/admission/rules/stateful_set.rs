//! The rules for a StatefulSet.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::Value;
use windlass_api::kruise_apps::v1beta1::{RollingUpdateStatefulSetStrategy, StatefulSetSpec};
use windlass_runtime::is_dns_label;

use super::fields::is_positive;
use super::{Findings, pod, priority};
use crate::Settings;
use crate::names::IN_PLACE_GATE;
use crate::pods::draft::{claim_template_name, items, needs_claim};
use crate::statefulset::ordinals::{self, MOST_REPLICAS};

const NEEDS_PARALLEL: &str = "needs podManagementPolicy Parallel";

pub(super) fn inspect(found: &mut Findings, object: &Value, settings: &Settings) {
    let is_host_name = object["metadata"]["name"].as_str().is_none_or(is_dns_label);
    found.require(is_host_name, "metadata.name", "must be a DNS label, as it goes into host names");
    let Some(spec) = found.decode_spec::<StatefulSetSpec>("spec", &object["spec"]) else { return };
    found.lasting_pods(&spec.selector, &spec.template);
    found.template_but_mounts("spec.template", &spec.template, &spec.volume_claim_templates, settings);
    // Upstream admits these of a StatefulSet alone, whose pods may so mount what a webhook adds.
    found.warnings.extend(pod::unmountable("spec.template", &spec.template, &spec.volume_claim_templates));
    found.lifecycle(spec.lifecycle.as_ref());
    let is_possible = spec.replicas.is_none_or(|replicas| (0..=MOST_REPLICAS).contains(&replicas));
    found.require(is_possible, "spec.replicas", format_args!("must be from 0 to {MOST_REPLICAS}"));
    found.not_negative("spec.revisionHistoryLimit", spec.revision_history_limit);
    found.not_negative("spec.ordinals.start", spec.ordinals.as_ref().map(|ordinals| ordinals.start));
    found.one_of("spec.podManagementPolicy", &spec.pod_management_policy, &["OrderedReady", "Parallel"]);
    for (at, entry) in spec.reserve_ordinals.iter().enumerate() {
        let cause = "must be a number from 0 up, or a rising range such as \"3-7\"";
        found.require(ordinals::range(entry).is_some(), format_args!("spec.reserveOrdinals[{at}]"), cause);
    }
    if let Some(policy) = &spec.persistent_volume_claim_retention_policy {
        for (field, choice) in [("whenDeleted", &policy.when_deleted), ("whenScaled", &policy.when_scaled)] {
            found.one_of(
                format_args!("spec.persistentVolumeClaimRetentionPolicy.{field}"),
                choice,
                &["Retain", "Delete"],
            );
        }
    }
    found.one_of(
        "spec.volumeClaimUpdateStrategy.type",
        &spec.volume_claim_update_strategy.type_,
        &["OnDelete", "OnPodRollingUpdate"],
    );
    let scale_limit = spec.scale_strategy.as_ref().and_then(|strategy| strategy.max_unavailable.as_ref());
    max_unavailable(found, "spec.scaleStrategy.maxUnavailable", scale_limit, &spec);
    found.one_of("spec.updateStrategy.type", &spec.update_strategy.type_, &["RollingUpdate", "OnDelete"]);
    if let Some(rolling) = &spec.update_strategy.rolling_update {
        found.require(
            spec.update_strategy.type_ != "OnDelete",
            "spec.updateStrategy.rollingUpdate",
            "must not be set under OnDelete",
        );
        rolling_update(found, rolling, &spec);
    }
}

fn rolling_update(found: &mut Findings, rolling: &RollingUpdateStatefulSetStrategy, spec: &StatefulSetSpec) {
    let at = |field: &str| format!("spec.updateStrategy.rollingUpdate.{field}");
    found.not_negative(at("partition"), rolling.partition);
    found.require(
        (0..=300).contains(&rolling.min_ready_seconds.unwrap_or(0)),
        at("minReadySeconds"),
        "must be from 0 to 300",
    );
    max_unavailable(found, &at("maxUnavailable"), rolling.max_unavailable.as_ref(), spec);
    found.one_of(
        at("podUpdatePolicy"),
        &rolling.pod_update_policy,
        &["ReCreate", "InPlaceIfPossible", "InPlaceOnly"],
    );
    if rolling.pod_update_policy.starts_with("InPlace") {
        let mut gates = spec.template.spec.iter().flat_map(|pod| pod.readiness_gates.iter().flatten());
        let cause = format!("must list {IN_PLACE_GATE} for updates in place");
        found.require(
            gates.any(|gate| gate.condition_type == IN_PLACE_GATE),
            "spec.template.spec.readinessGates",
            cause,
        );
    }
    if let Some(unordered) = &rolling.unordered_update {
        found.require(spec.pod_management_policy == "Parallel", at("unorderedUpdate"), NEEDS_PARALLEL);
        found
            .faults
            .extend(priority(&at("unorderedUpdate.priorityStrategy"), unordered.priority_strategy.as_ref()));
    }
}

fn max_unavailable(found: &mut Findings, path: &str, limit: Option<&IntOrString>, spec: &StatefulSetSpec) {
    if limit.is_some_and(|limit| *limit != IntOrString::Int(1)) {
        found.require(is_positive(limit), path, "must be a number or a percentage above 0");
        found.require(
            spec.pod_management_policy == "Parallel",
            path,
            format_args!("anything but 1 {NEEDS_PARALLEL}"),
        );
    }
}

pub(super) fn inspect_edit(found: &mut Findings, spec: &Value, old: &Value, settings: &Settings) {
    found.unchanged(spec, old, &["selector", "serviceName", "podManagementPolicy"]);
    if spec["updateStrategy"]["rollingUpdate"]["podUpdatePolicy"] == "InPlaceOnly" {
        found.only_images_changed(spec, old);
    }
    let [claims, old_claims] = [spec, old].map(claims_by_name);
    if settings.gates.resize_claims && spec["volumeClaimUpdateStrategy"]["type"] == "OnPodRollingUpdate" {
        let only_grow = claims.keys().eq(old_claims.keys())
            && claims.values().zip(old_claims.values()).all(|(new, old)| differ_only_in_size(new, old));
        let cause = "only their sizes can be changed under OnPodRollingUpdate";
        found.require(only_grow, "spec.volumeClaimTemplates", cause);
    }
    if spec["updateStrategy"]["rollingUpdate"]["partition"].as_i64() > Some(0) {
        for name in old_claims
            .keys()
            .filter(|name| !claims.contains_key(*name) && needs_claim(&old["template"], name))
        {
            let cause = format_args!("{name:?} must stay while the partition keeps pods that mount it");
            found.refuse("spec.volumeClaimTemplates", cause);
        }
    }
}

fn claims_by_name(spec: &Value) -> BTreeMap<&str, &Value> {
    items(&spec["volumeClaimTemplates"])
        .iter()
        .map(|claim| (claim_template_name(claim), &claim["spec"]))
        .collect()
}

/// As far as a claim that exists could tell: it has a class even if its template names none.
fn differ_only_in_size(new: &Value, old: &Value) -> bool {
    let [modes, old_modes] =
        [new, old].map(|claim| BTreeSet::from_iter(items(&claim["accessModes"]).iter().map(Value::as_str)));
    let classes = new["storageClassName"].as_str().zip(old["storageClassName"].as_str());
    modes == old_modes && classes.is_none_or(|(new, old)| new == old)
}
