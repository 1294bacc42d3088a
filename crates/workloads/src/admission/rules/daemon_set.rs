//! The rules for a DaemonSet.

use serde_json::Value;
use windlass_api::kruise_apps::v1beta1::{DaemonSetSpec, RollingUpdateDaemonSet};

use super::fields::is_positive;
use super::{Findings, amount, share};
use crate::Settings;

pub(super) fn inspect(found: &mut Findings, object: &Value, settings: &Settings) {
    let Some(spec) = found.decode_spec::<DaemonSetSpec>("spec", &object["spec"]) else { return };
    found.lasting_pods(&spec.selector, &spec.template);
    found.template("spec.template", &spec.template, &[], settings);
    found.not_negative("spec.minReadySeconds", Some(spec.min_ready_seconds));
    found.not_negative("spec.revisionHistoryLimit", spec.revision_history_limit);
    found.faults.extend(amount("spec.burstReplicas", spec.burst_replicas.as_ref()));
    let has_update_hook = spec.lifecycle.is_some_and(|hooks| hooks.in_place_update.is_some());
    found.require(
        !has_update_hook,
        "spec.lifecycle.inPlaceUpdate",
        "a DaemonSet has only the hook preDelete",
    );
    let strategy = spec.update_strategy;
    found.one_of("spec.updateStrategy.type", &strategy.type_, &["RollingUpdate", "OnDelete"]);
    if let Some(rolling) = strategy.rolling_update.filter(|_| strategy.type_ != "OnDelete") {
        rolling_update(found, &rolling);
    }
}

fn rolling_update(found: &mut Findings, rolling: &RollingUpdateDaemonSet) {
    let at = |field: &str| format!("spec.updateStrategy.rollingUpdate.{field}");
    let (unavailable, surge) = (rolling.max_unavailable.as_ref(), rolling.max_surge.as_ref());
    found.one_of(at("rollingUpdateType"), &rolling.rolling_update_type, &["Standard", "InPlaceIfPossible"]);
    found.faults.extend(share(&at("partition"), rolling.partition.as_ref()));
    if let Some(nodes) = &rolling.selector {
        found.selector(&at("selector"), nodes);
    }
    let unreadable = [share(&at("maxUnavailable"), unavailable), share(&at("maxSurge"), surge)].concat();
    if !unreadable.is_empty() {
        found.faults.extend(unreadable);
    } else if is_positive(surge) {
        found.require(!is_positive(unavailable), at("maxSurge"), "must be 0 unless maxUnavailable is");
        found.require(
            rolling.rolling_update_type != "InPlaceIfPossible",
            at("maxSurge"),
            "must be 0 under InPlaceIfPossible",
        );
    } else {
        found.require(is_positive(unavailable), at("maxUnavailable"), "must not be 0 while maxSurge is 0");
    }
}
