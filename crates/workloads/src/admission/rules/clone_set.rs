//! The rules for a CloneSet. That `podsToDelete` names its own pods is checked where pods are known.

use serde_json::Value;
use windlass_api::kruise_apps::v1alpha1::{CloneSetSpec, CloneSetUpdateStrategy};

use super::fields::is_positive;
use super::{Findings, amount, priority, scatter};
use crate::Settings;

pub(super) fn inspect(found: &mut Findings, object: &Value, settings: &Settings) {
    let Some(spec) = found.decode_spec::<CloneSetSpec>("spec", &object["spec"]) else { return };
    found.lasting_pods(&spec.selector, &spec.template);
    found.template("spec.template", &spec.template, &spec.volume_claim_templates, settings);
    found.lifecycle(spec.lifecycle.as_ref());
    found.not_negative("spec.replicas", spec.replicas);
    found.not_negative("spec.minReadySeconds", Some(spec.min_ready_seconds));
    found.not_negative("spec.revisionHistoryLimit", spec.revision_history_limit);
    let leaves_time = |deadline| deadline == i32::MAX || deadline > spec.min_ready_seconds;
    let cause = "must be greater than minReadySeconds";
    found.require(
        spec.progress_deadline_seconds.is_none_or(leaves_time),
        "spec.progressDeadlineSeconds",
        cause,
    );
    found.distinct(
        "spec.scaleStrategy.podsToDelete",
        spec.scale_strategy.pods_to_delete.iter().map(String::as_str),
    );
    found
        .faults
        .extend(amount("spec.scaleStrategy.maxUnavailable", spec.scale_strategy.max_unavailable.as_ref()));
    update_strategy(found, &spec.update_strategy, spec.replicas != Some(0));
}

fn update_strategy(found: &mut Findings, strategy: &CloneSetUpdateStrategy, has_pods: bool) {
    let at = |field: &str| format!("spec.updateStrategy.{field}");
    let (unavailable, surge) = (strategy.max_unavailable.as_ref(), strategy.max_surge.as_ref());
    found.one_of(at("type"), &strategy.type_, &["ReCreate", "InPlaceIfPossible", "InPlaceOnly", "OnDelete"]);
    found.faults.extend(amount(&at("partition"), strategy.partition.as_ref()));
    found.faults.extend(priority(&at("priorityStrategy"), strategy.priority_strategy.as_ref()));
    found.faults.extend(scatter(&at("scatterStrategy"), &strategy.scatter_strategy));
    let unreadable = [amount(&at("maxUnavailable"), unavailable), amount(&at("maxSurge"), surge)].concat();
    if unreadable.is_empty() {
        let can_move = unavailable.is_none() || is_positive(unavailable) || is_positive(surge);
        found.require(can_move || !has_pods, at("maxUnavailable"), "must not be 0 while maxSurge is 0");
        found.require(
            strategy.type_ != "InPlaceOnly" || !is_positive(surge),
            at("maxSurge"),
            "must be 0 under InPlaceOnly",
        );
    }
    found.faults.extend(unreadable);
}

pub(super) fn inspect_edit(found: &mut Findings, spec: &Value, old: &Value) {
    found.unchanged(spec, old, &["selector"]);
    if spec["updateStrategy"]["type"] == "InPlaceOnly" {
        found.only_images_changed(spec, old);
    }
}
