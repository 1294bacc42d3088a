use super::*;

fn tie<'a>(world: &'a World, pod: &str) -> Option<&'a str> {
    world.get("Pod", pod)["metadata"]["annotations"][TIE].as_str()
}

#[test]
fn percentages_round_up() {
    for (spec, expected) in [
        (json!({"maxUnavailable": 1}), [6, 5, 6, 1]),
        (json!({"maxUnavailable": "20%"}), [6, 4, 6, 2]),
        (json!({"maxUnavailable": 9}), [6, 0, 6, 6]),
        (json!({"minAvailable": "55%"}), [6, 4, 6, 2]),
        (json!({"minAvailable": 9}), [6, 9, 6, 0]),
    ] {
        assert_eq!(numbers(&guarded(spec.clone())), expected, "{spec}");
    }
}

#[test]
fn failure_11_a_budget_made_before_its_pods_protects_them() {
    let mut world = World::new(plan);
    declare(&mut world, "web", json!({"minAvailable": 2}));
    world.settle();

    ["a", "b", "c"].iter().for_each(|name| add_pod(&mut world, name));
    world.settle();

    assert_eq!(["a", "b"].map(|pod| charge(&mut world, pod, Operation::Evict)), [true, false]);
}

#[test]
fn failure_12_a_surge_pod_buys_one_more_deletion_and_no_more() {
    let mut world = guarded(json!({"maxUnavailable": 1}));
    add_pod(&mut world, "surge");
    world.settle();

    for pod in world.names("Pod") {
        if charge(&mut world, &pod, Operation::Delete) {
            world.delete("Pod", &pod);
        }
        world.reconcile();
    }

    assert_eq!(world.serving(), 5);
}

#[test]
fn a_pod_that_is_out_of_service_is_not_counted_and_is_free_to_go() {
    let mut world = guarded(json!({"maxUnavailable": 1}));

    world.edit("Pod", "web-0", json!({"metadata": {"labels": {"unavailable-pod.kruise.io/drill": "true"}}}));
    world.edit("Pod", "web-1", json!({"metadata": {"annotations": {"pub.kruise.io/no-protect": "true"}}}));
    world.settle();

    assert_eq!(numbers(&world), [6, 5, 5, 0]);
    assert_eq!(
        ["web-0", "web-1", "web-2"].map(|pod| charge(&mut world, pod, Operation::Delete)),
        [true, true, false]
    );
}

#[test]
fn only_the_listed_operations_are_guarded() {
    let mut world = guarded(json!({"maxUnavailable": 0}));

    world.edit(
        KIND,
        "web",
        json!({"metadata": {"annotations": {"kruise.io/pub-protect-operations": "EVICT"}}}),
    );

    assert_eq!(
        [Operation::Delete, Operation::Evict].map(|it| charge(&mut world, "web-0", it)),
        [true, false]
    );
}

#[test]
fn stale_ties_are_corrected_and_those_of_another_budget_are_left() {
    let mut world = guarded(json!({"maxUnavailable": 1}));
    declare(&mut world, "other", json!({"maxUnavailable": 1}));

    world.edit("Pod", "web-0", json!({"metadata": {"annotations": {TIE: "deleted"}}}));
    world.edit("Pod", "web-1", json!({"metadata": {"annotations": {TIE: "other"}}}));
    world.edit("Pod", "web-2", json!({"metadata": {"labels": {"app": "quarantine"}}}));
    world.settle();

    assert_eq!(["web-0", "web-1", "web-2"].map(|pod| tie(&world, pod)), [Some("web"), Some("other"), None]);
}

#[test]
fn a_reservation_goes_with_its_pod() {
    let mut world = guarded(json!({"maxUnavailable": 2}));
    assert!(charge(&mut world, "web-0", Operation::Delete) && charge(&mut world, "web-1", Operation::Delete));

    world.delete("Pod", "web-0");
    world.settle();

    assert_eq!(status(&world)["disruptedPods"], json!({"web-1": world.now}));
    assert_eq!(numbers(&world), [6, 4, 4, 0]);
}

#[test]
fn a_new_pod_of_the_same_name_inherits_no_reservation() {
    let mut world = guarded(json!({"maxUnavailable": 1}));
    assert!(charge(&mut world, "web-0", Operation::Delete));

    world.remove("Pod", "web-0");
    world.wait(1);
    add_pod(&mut world, "web-0");
    world.settle();

    assert_eq!((numbers(&world), &status(&world)["disruptedPods"]), ([6, 5, 6, 1], &Value::Null));
}

#[test]
fn a_deletion_that_never_comes_is_given_back_after_20_seconds() {
    let mut world = guarded(json!({"maxUnavailable": 1}));
    assert!(charge(&mut world, "web-0", Operation::Delete));
    world.settle();
    let recheck = world.plan.recheck;

    world.wait(20);
    world.pass();

    assert_eq!(recheck, Some(world.now));
    assert_eq!(numbers(&world), [6, 5, 6, 1]);
    assert_eq!(Vec::from_iter(world.plan.events().map(|event| event.reason)), ["NotDeleted"]);
}

#[test]
fn a_reservation_outlasts_its_time_while_the_cache_lags() {
    let mut world = guarded(json!({"maxUnavailable": 1}));
    let cached = world.pods();
    assert!(charge(&mut world, "web-0", Operation::Delete));
    world.remove("Pod", "web-0");
    world.wait(60);

    let plan = budget::plan(&observe(&world, cached), world.now);
    carry_out(&mut world, &plan);

    assert_eq!(numbers(&world), [6, 5, 5, 0]);
    assert!(plan.recheck > Some(world.now));
}

#[test]
fn with_no_total_nothing_is_allowed_until_an_annotation_states_it() {
    let mut world = guarded(json!({"maxUnavailable": 3}));
    let pass = |world: &mut World| {
        let mut observed = observe(world, world.pods());
        observed.scope.as_mut().unwrap().replicas = Err("its kind has no scale subresource".into());
        let plan = budget::plan(&observed, world.now);
        carry_out(world, &plan);
        plan.waiting.map(|wait| wait.reason)
    };

    assert_eq!(pass(&mut world).as_deref(), Some("UnknownTotal"));
    assert!(!charge(&mut world, "web-0", Operation::Evict));

    world.edit(
        KIND,
        "web",
        json!({"metadata": {"annotations": {"pub.kruise.io/protect-total-replicas": "8"}}}),
    );

    assert_eq!((pass(&mut world), numbers(&world)), (None, [8, 5, 6, 1]));
}

#[test]
fn an_amount_that_cannot_be_read_allows_nothing() {
    let mut world = guarded(json!({"maxUnavailable": "a few"}));

    assert!(world.plan.waiting.as_ref().unwrap().message.starts_with("spec.maxUnavailable: "));
    assert!(!charge(&mut world, "web-0", Operation::Delete));
}
