//! The rules for a PodUnavailableBudget. That no other covers its pods is checked where budgets are known.

use serde_json::Value;
use windlass_api::kruise_policy::PodUnavailableBudgetSpec;

use super::{Findings, selector, share};
use crate::Settings;

const OPERATIONS: &str = "kruise.io/pub-protect-operations";
const TOTAL_REPLICAS: &str = "pub.kruise.io/protect-total-replicas";

pub(super) fn inspect(found: &mut Findings, object: &Value, settings: &Settings) {
    let cause =
        "a budget needs the feature gate PodUnavailableBudgetDeleteGate or PodUnavailableBudgetUpdateGate";
    found.require(settings.gates.budget_on_delete || settings.gates.budget_on_update, "kind", cause);
    annotations(found, &object["metadata"]["annotations"]);
    let Some(spec) = found.decode::<PodUnavailableBudgetSpec>("spec", &object["spec"]) else { return };
    match (&spec.selector, &spec.target_ref) {
        (Some(pods), None) => found.faults.extend(selector("spec.selector", pods)),
        (None, Some(target)) => {
            for (field, value) in
                [("apiVersion", &target.api_version), ("kind", &target.kind), ("name", &target.name)]
            {
                found.require(!value.is_empty(), format_args!("spec.targetRef.{field}"), "must be given");
            }
            found.require(
                target.api_version.matches('/').count() <= 1,
                "spec.targetRef.apiVersion",
                "must be GROUP/VERSION",
            );
        }
        _ => found.refuse("spec", "must have exactly one of selector and targetRef"),
    }
    let cause = "must have exactly one of maxUnavailable and minAvailable";
    found.require(spec.max_unavailable.is_some() != spec.min_available.is_some(), "spec", cause);
    found.faults.extend(share("spec.maxUnavailable", spec.max_unavailable.as_ref()));
    found.faults.extend(share("spec.minAvailable", spec.min_available.as_ref()));
}

/// A slip in one of these would take protection away unnoticed.
fn annotations(found: &mut Findings, annotations: &Value) {
    for operation in annotations[OPERATIONS].as_str().into_iter().flat_map(|list| list.split(',')) {
        found.one_of(
            format_args!("metadata.annotations[{OPERATIONS}]"),
            operation,
            &["DELETE", "EVICT", "UPDATE", "RESIZE"],
        );
    }
    let is_number = annotations[TOTAL_REPLICAS]
        .as_str()
        .is_none_or(|text| text.parse::<i32>().is_ok_and(|total| total >= 0));
    found.require(
        is_number,
        format_args!("metadata.annotations[{TOTAL_REPLICAS}]"),
        "must be a whole number from 0 up",
    );
}
