//! Which requests the webhooks ask for.

use serde_json::{Value, json};
use windlass_workloads::{
    Gates,
    admission::entries::{Demand, MOST_ENTRIES, Reach},
    names::{BUDGET, CLONE_SET, POD_READINESS, SIDECAR_SET},
};

fn selecting(specs: impl IntoIterator<Item = Value>) -> Demand {
    Demand {
        selections: specs.into_iter().map(|spec| serde_json::from_value(spec).unwrap()).collect(),
        ..Demand::default()
    }
}

fn app(name: impl ToString) -> Value {
    json!({"selector": {"matchLabels": {"app": name.to_string()}}})
}

/// The object selector of each entry for pods.
fn for_pods(reach: &Reach, controller: &'static str, demand: &Demand) -> Vec<Value> {
    let all = reach.registration(controller, demand);
    let entries = all
        .mutating
        .iter()
        .chain(&all.validating)
        .filter(|entry| entry.rules[0].api_groups == Some(vec![String::new()]));
    entries.map(|entry| json!(entry.objects)).collect()
}

#[test]
fn failure_02_no_pod_is_sent_to_us_until_an_object_needs_that() {
    for controller in [CLONE_SET, SIDECAR_SET, BUDGET, POD_READINESS] {
        assert!(for_pods(&Reach::default(), controller, &Demand::default()).is_empty());
    }
    let reach = Reach { gates: Gates { gate_every_pod: true, ..Gates::default() }, ..Reach::default() };
    assert_eq!(for_pods(&reach, POD_READINESS, &Demand::default()), [json!({})]);
}

#[test]
fn equal_selectors_share_an_entry_and_broken_ones_get_none() {
    let term = json!({"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]});
    let bad_namespaces = json!({"selector": term, "namespaceSelector": {"matchLabels": {"not a key": "x"}}});
    let demand = selecting([
        app("web"),
        json!({"selector": term}),
        app("not a value"),
        json!({"selector": {}}),
        bad_namespaces,
    ]);

    assert_eq!(for_pods(&Reach::default(), SIDECAR_SET, &demand), [term]);
}

#[test]
fn too_many_entries_become_one_for_all_pods() {
    let entries = |count| for_pods(&Reach::default(), SIDECAR_SET, &selecting((0..count).map(app)));

    assert_eq!(entries(MOST_ENTRIES).len(), MOST_ENTRIES);
    assert_eq!(entries(MOST_ENTRIES + 1), [json!({})]);
}

#[test]
fn the_paths_are_upstreams() {
    let paths = |controller| {
        let all = Reach::default().registration(controller, &Demand::default());
        Vec::from_iter(all.mutating.into_iter().chain(all.validating).map(|entry| entry.path))
    };

    assert_eq!(
        paths(CLONE_SET),
        ["/mutate-apps-kruise-io-v1alpha1-cloneset", "/validate-apps-kruise-io-v1alpha1-cloneset"]
    );
    assert_eq!(
        paths(SIDECAR_SET),
        ["/mutate-apps-kruise-io-sidecarset", "/validate-apps-kruise-io-sidecarset"]
    );
    assert_eq!(paths(BUDGET), ["/validate-policy-kruise-io-podunavailablebudget"]);
}

#[test]
fn every_edit_of_a_budget_is_validated() {
    assert_eq!(Reach::default().registration(BUDGET, &Demand::default()).validating[0].conditions, []);
}
