use k8s_openapi::DeepMerge;
use serde_json::{Value, json};
use windlass_machine_config_protocol::annotation::*;
use windlass_runtime::Write;

use super::{NOW, view};
use crate::{fleet::Allotment, nodes};

/// A node and its MachineConfigNode.
struct Pair {
    node: Value,
    report: Value,
}

impl Pair {
    fn new() -> Self {
        let mut pair = Self { node: json!({"metadata": {"name": "node", "uid": "1"}}), report: Value::Null };
        pair.annotate(json!({CURRENT_CONFIG: "old", DESIRED_CONFIG: "old", STATE: "Done"}));
        pair
    }

    /// Returns the conditions that are then not `False`, with a `?` on each that is `Unknown`.
    fn annotate(&mut self, annotations: Value) -> String {
        self.node.merge_from(json!({"metadata": {"annotations": annotations}}));
        for _ in 0..4 {
            let report = self.report.is_object().then(|| view(&self.report));
            let observed = nodes::Observed {
                node: view(&self.node),
                pool: Some("worker".into()),
                sets: None,
                reports: true,
                report,
            };
            match nodes::plan(&observed, NOW).writes().next() {
                Some(Write::Create { object, .. }) => self.report = object.clone(),
                Some(Write::Patch(patch)) => patch.apply_to(&mut self.report),
                _ => return self.shown(),
            }
        }
        panic!("the report does not settle: {}", self.report);
    }

    fn shown(&self) -> String {
        let conditions = self.report["status"]["conditions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["status"] != "False");
        let mark = |it: &Value| if it["status"] == "Unknown" { "?" } else { "" };
        Vec::from_iter(conditions.map(|it| format!("{}{}", it["type"].as_str().unwrap(), mark(it)))).join(" ")
    }
}

#[test]
fn a_report_follows_an_update_through_drain_and_reboot_and_starts_over_with_the_next() {
    let mut pair = Pair::new();
    assert_eq!(pair.shown(), "Updated");
    assert_eq!(pair.annotate(json!({DESIRED_CONFIG: "new"})), "");
    assert_eq!(
        pair.annotate(json!({STATE: "Working", DESIRED_DRAIN: "drain-new"})),
        "UpdatePrepared UpdateExecuted? Cordoned? Drained?"
    );
    pair.node["spec"] = json!({"unschedulable": true});
    assert_eq!(
        pair.annotate(json!({LAST_APPLIED_DRAIN: "drain-new"})),
        "UpdatePrepared UpdateExecuted? Cordoned Drained AppliedFilesAndOS?"
    );
    let applied = "UpdatePrepared UpdateExecuted Cordoned Drained AppliedFilesAndOS RebootedNode";
    assert_eq!(pair.annotate(json!({POST_CONFIG_ACTION: "Rebooting"})), format!("{applied}?"));
    assert_eq!(
        pair.annotate(json!({POST_CONFIG_ACTION: "", DESIRED_DRAIN: "uncordon-new"})),
        format!("{applied} Resumed UpdateComplete? Uncordoned?")
    );
    assert_eq!(
        pair.annotate(json!({LAST_APPLIED_DRAIN: "uncordon-new", CURRENT_CONFIG: "new", STATE: "Done"})),
        format!("Updated {applied} Resumed UpdateComplete Uncordoned")
    );
    assert_eq!(pair.report["status"]["configVersion"], json!({"current": "new", "desired": "new"}));

    assert_eq!(
        pair.annotate(json!({DESIRED_CONFIG: "bad", STATE: "Unreconcilable"})),
        "NodeDegraded UpdatePrepared?"
    );
}

#[test]
fn a_set_shows_as_progressing_failed_and_pinned() {
    let set = |more: Value| {
        let mut set = json!({"name": "tools", "uid": "1", "generation": 2});
        set.merge_from(more);
        json!([set]).to_string()
    };
    let mut pair = Pair::new();

    assert_eq!(pair.annotate(json!({DESIRED_PINS: set(json!({}))})), "Updated PinnedImageSetsProgressing");
    assert_eq!(
        pair.annotate(json!({CURRENT_PINS: set(json!({"pinned": 1, "error": "no room"}))})),
        "Updated PinnedImageSetsProgressing PinnedImageSetsDegraded"
    );
    let failed = json!({
        "name": "tools", "desiredGeneration": 2, "currentGeneration": 1,
        "lastFailedGeneration": 2, "lastFailedGenerationError": "no room",
    });
    assert_eq!(pair.report["status"]["pinnedImageSets"], json!([failed]));
    assert_eq!(pair.annotate(json!({CURRENT_PINS: set(json!({"pinned": 2}))})), "Updated");
}

#[test]
fn a_custom_pools_node_has_the_sets_of_worker_too_and_the_control_plane_only_its_own() {
    let roles = ["infra", "master", "worker"];
    let pool = |name: &str| {
        let selector = json!({"matchLabels": {name: ""}});
        view(
            &json!({"metadata": {"name": name}, "spec": {"nodeSelector": selector, "machineConfigSelector": selector}}),
        )
    };
    let set = |name: &str| view(&json!({"metadata": {"name": name, "labels": {name: ""}}}));
    let allotment = Allotment::new(roles.map(pool).into(), roles.map(set).into(), Vec::new());

    for (labels, expected) in [
        (json!({"infra": "", "worker": ""}), &["infra", "worker"][..]),
        (json!({"infra": ""}), &["infra"]),
        (json!({"master": "", "worker": ""}), &["master"]),
        (json!({}), &[]),
    ] {
        let sets = allotment
            .sets_of(allotment.place(&view(&json!({"metadata": {"name": "node", "labels": labels}}))))
            .unwrap();
        assert_eq!(Vec::from_iter(sets.iter().map(|set| &set.name)), expected);
    }
}
