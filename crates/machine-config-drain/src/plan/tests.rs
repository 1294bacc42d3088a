use insta::assert_snapshot;
use serde_json::{Value, json};
use windlass_runtime::View;

use super::*;

const NOON: &str = "2026-01-01T12:00:00Z";

fn after(minutes: i64) -> Timestamp {
    NOON.parse::<Timestamp>().unwrap() + SignedDuration::from_mins(minutes)
}

fn view<V: View>(object: Value) -> Arc<Object<V>> {
    Arc::new(Object::from_json(&object).unwrap())
}

fn node(cordoned: bool, annotations: Value) -> Observed {
    let node =
        json!({"metadata": {"name": "n1", "annotations": annotations}, "spec": {"unschedulable": cordoned}});
    Observed { node: view(node), cordoned_by_upstream: false, leavers: Vec::new() }
}

fn draining(leavers: impl Into<Vec<Leaver>>) -> Observed {
    Observed { leavers: leavers.into(), ..node(true, json!({DESIRED_DRAIN: "drain-b", DRAIN_STARTED: NOON})) }
}

/// A running, ready pod, with `changes` to its metadata, spec and status.
fn pod(name: &str, changes: Value) -> Arc<Object<Pod>> {
    let mut pod = json!({
        "metadata": {"namespace": "shop", "name": name, "creationTimestamp": "2026-01-01T11:00:00Z"},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    });
    k8s_openapi::DeepMerge::merge_from(&mut pod, changes);
    view(pod)
}

fn budget(name: &str, healthy: i32, needed: i32) -> Arc<Object<Budget>> {
    let status = json!({"currentHealthy": healthy, "desiredHealthy": needed, "disruptionsAllowed": (healthy - needed).max(0)});
    view(json!({"metadata": {"namespace": "shop", "name": name}, "spec": {"selector": {}}, "status": status}))
}

fn leaver(name: &str, budgets: impl Into<Vec<Arc<Object<Budget>>>>) -> Leaver {
    Leaver { pod: pod(name, json!({})), budgets: budgets.into() }
}

fn shown(observed: &Observed, now: Timestamp) -> String {
    plan(observed, now).to_string().replace("machineconfiguration.openshift.io/", "")
}

#[test]
fn a_node_at_rest_needs_nothing_whoever_cordoned_it() {
    for annotations in [json!({}), json!({DESIRED_DRAIN: "uncordon-a", LAST_APPLIED_DRAIN: "uncordon-a"})] {
        assert_eq!(plan(&node(true, annotations), after(0)), Plan::new());
    }
}

#[test]
fn a_drain_cordons_before_it_looks_at_pods() {
    let plan = shown(&node(false, json!({DESIRED_DRAIN: "drain-b"})), after(0));

    assert!(plan.contains(r#"drain-started="2026-01-01T12:00:00Z""#), "{plan}");
    assert!(plan.ends_with("spec.unschedulable=true\n") && !plan.contains("lastAppliedDrain"), "{plan}");
}

#[test]
fn an_empty_node_is_acknowledged_only_if_it_has_not_changed_since() {
    let plan = plan(&draining([]), after(1));

    let [Write::Patch(patch)] = &plan.writes().collect::<Vec<_>>()[..] else { panic!("{plan}") };
    assert!(patch.precondition().is_some());
    assert_eq!(
        patch.body,
        json!({"metadata": {"annotations": {LAST_APPLIED_DRAIN: "drain-b", DRAIN_STARTED: null}}})
    );
}

#[test]
fn a_node_uncordoned_mid_drain_is_cordoned_again_and_keeps_its_start_time() {
    let plan = shown(&node(false, json!({DESIRED_DRAIN: "drain-b", DRAIN_STARTED: NOON})), after(5));

    assert!(plan.contains(r#"drain-started="2026-01-01T12:00:00Z""#), "{plan}");
    assert!(plan.ends_with("spec.unschedulable=true\n") && !plan.contains("lastAppliedDrain"), "{plan}");
}

#[test]
fn a_blocked_drain_names_the_pod_and_the_budget_and_evicts_the_rest() {
    let observed = draining([leaver("cache", [budget("cache", 3, 2)]), leaver("web", [budget("web", 2, 2)])]);

    let why = "Pod shop/web is held by PodDisruptionBudget shop/web, which has 2 healthy pods and needs 2";
    assert_snapshot!(shown(&observed, after(1)).replace(why, "<why>"), @r"
    event Warning DrainBlocked: <why>
    evict Pod shop/cache
    evict Pod shop/web
    wait DisruptionBudget on PodDisruptionBudget web: <why>
    ");
}

#[test]
fn a_long_drain_raises_alarms_but_never_gives_up_or_deletes() {
    let observed = draining([leaver("web", [])]);
    for (minutes, expected) in [(9, None), (10, Some("DrainThresholdExceeded")), (600, Some("DrainFailed"))] {
        let plan = plan(&observed, after(minutes));

        assert_eq!(plan.events().next().map(|event| event.reason), expected);
        assert!(plan.writes().eq([&Write::evict(&observed.leavers[0].pod)]));
    }
}

#[test]
fn a_terminating_pod_is_waited_for_and_not_evicted_again() {
    let pod = pod("web", json!({"metadata": {"deletionTimestamp": NOON}}));

    assert_snapshot!(
        shown(&draining([Leaver { pod, budgets: vec![budget("web", 1, 2)] }]), after(1)),
        @"wait PodsLeaving on Pod web: Waiting for pod shop/web to stop"
    );
}

#[test]
fn overlapping_budgets_are_all_named() {
    let plan = plan(&draining([leaver("web", [budget("all", 9, 1), budget("web", 9, 1)])]), after(1));

    assert_eq!(plan.writes().count(), 0);
    assert!(plan.waiting.unwrap().message.ends_with("several PodDisruptionBudgets cover it: all, web"));
}

#[test]
fn an_unready_pod_is_held_only_while_its_budget_is_short() {
    let unready = pod("web", json!({"status": {"conditions": []}}));

    assert!(!budget("web", 2, 2).protects(&unready));
    assert!(budget("web", 1, 2).protects(&unready));
}

#[test]
fn only_pods_that_would_not_come_straight_back_are_evicted() {
    let owner = |api_version, name| json!([{"apiVersion": api_version, "kind": "DaemonSet", "name": name, "uid": "u", "controller": true}]);
    let (late, tolerant) = ("2026-01-01T12:00:01Z", json!({"tolerations": [{"operator": "Exists"}]}));
    let pinned = json!([{"fieldsV1": {"f:spec": {"f:nodeName": {}}}}]);
    for (what, changes, leaves) in [
        ("bare", json!({}), true),
        ("mirror", json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": "x"}}}), false),
        ("daemon", json!({"metadata": {"ownerReferences": owner("apps/v1", "live")}}), false),
        (
            "finished daemon",
            json!({"metadata": {"ownerReferences": owner("apps/v1", "live")}, "status": {"phase": "Failed"}}),
            true,
        ),
        ("orphaned daemon", json!({"metadata": {"ownerReferences": owner("apps/v1", "deleted")}}), true),
        (
            "another group's daemon",
            json!({"metadata": {"ownerReferences": owner("apps.kruise.io/v1alpha1", "x")}}),
            false,
        ),
        ("tolerant", json!({"spec": tolerant}), true),
        ("tolerant, back again", json!({"metadata": {"creationTimestamp": late}, "spec": tolerant}), false),
        (
            "pinned, back again",
            json!({"metadata": {"creationTimestamp": late, "managedFields": pinned}}),
            false,
        ),
        ("slipped in during an uncordon", json!({"metadata": {"creationTimestamp": late}}), true),
    ] {
        assert_eq!(
            must_leave(&pod("p", changes), &draining([]).node, |_, name| name == "live"),
            leaves,
            "{what}"
        );
    }
}

#[test]
fn our_own_cordon_is_lifted_even_if_the_drain_is_withdrawn_halfway() {
    for annotations in [
        json!({DESIRED_DRAIN: "uncordon-b", LAST_APPLIED_DRAIN: "drain-b"}),
        json!({DESIRED_DRAIN: "uncordon-b", DRAIN_STARTED: NOON}),
    ] {
        assert!(shown(&node(true, annotations), after(0)).contains("spec.unschedulable removed"));
    }
}

#[test]
fn an_administrators_cordon_outlasts_the_update() {
    assert!(
        shown(&node(true, json!({DESIRED_DRAIN: "drain-b"})), after(0)).contains(r#"keep-cordon="true""#)
    );

    for annotations in [
        json!({DESIRED_DRAIN: "uncordon-b", LAST_APPLIED_DRAIN: "drain-b", KEEP_CORDON: "true"}),
        json!({DESIRED_DRAIN: "uncordon-b", LAST_APPLIED_DRAIN: "uncordon-a"}),
    ] {
        let plan = shown(&node(true, annotations), after(0));
        assert!(
            plan.contains(r#"lastAppliedDrain="uncordon-b""#) && !plan.contains("unschedulable"),
            "{plan}"
        );
    }
}

#[test]
fn a_drained_node_that_is_uncordoned_by_hand_no_longer_counts_as_drained() {
    let drained = json!({DESIRED_DRAIN: "drain-b", LAST_APPLIED_DRAIN: "drain-b"});
    assert_eq!(plan(&node(true, drained.clone()), after(0)), Plan::new());

    let plan = shown(&node(false, drained), after(0));
    assert!(plan.contains(r#"desiredDrain="uncordon-b", lastAppliedDrain="uncordon-b""#), "{plan}");
}

#[test]
fn a_drain_that_upstream_began_is_carried_on_as_ours() {
    let observed = Observed { cordoned_by_upstream: true, ..node(true, json!({DESIRED_DRAIN: "drain-b"})) };

    assert_snapshot!(shown(&observed, after(0)), @r#"patch Node n1: windlass.dev/drain-started="2026-01-01T12:00:00Z""#);
}

#[test]
fn an_unknown_verb_is_reported_and_not_acknowledged() {
    let plan = plan(&node(false, json!({DESIRED_DRAIN: "explode-b"})), after(0));

    assert!(plan.rejected);
    assert_eq!(plan.writes().count(), 0);
}
