use proptest::{prelude::*, test_runner::RngSeed};
use windlass_workloads::{cluster::Failure, statefulset::ordinals};

use super::*;

#[test]
fn a_pod_has_the_identity_and_the_claim_of_its_ordinal() {
    let world = running(2, &[retention("Retain", "Retain"), json!({"serviceName": "peers"})]);

    let pod = world.get("Pod", "db-1");
    let labels = json!({
        "app": "web",
        "statefulset.kubernetes.io/pod-name": "db-1",
        "apps.kubernetes.io/pod-index": "1",
        "controller-revision-hash": status(&world)["updateRevision"],
        "lifecycle.apps.kruise.io/state": "Normal",
    });
    assert_eq!(pod["metadata"]["labels"], labels);
    assert_eq!([&pod["spec"]["hostname"], &pod["spec"]["subdomain"]], ["db-1", "peers"]);
    assert_eq!(
        pod["spec"]["volumes"],
        json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data-db-1"}}])
    );
    assert_eq!(world.get(CLAIM, "data-db-1")["metadata"]["labels"], json!({"app": "web"}));
}

#[test]
fn in_order_each_pod_waits_until_the_one_before_is_available() {
    let mut world = declared(3, &[rolling(json!({"minReadySeconds": 10}))]);

    world.settle();
    assert_eq!(world.names("Pod"), ["db-0"]);
    assert_eq!(waiting_on(&world), ("OrderedReady", "db-0"));

    world.now = world.plan.recheck.unwrap();
    world.settle();
    assert_eq!(world.names("Pod"), ["db-0", "db-1"]);
}

#[test]
fn in_order_the_highest_goes_first_and_the_next_waits_until_it_has_gone() {
    let mut world = running(3, &[]);

    edit(&mut world, json!({"replicas": 1}));
    world.reconcile();
    assert_eq!(
        (pods_that_saw(&world, "delete"), waiting_on(&world)),
        (vec!["db-2"], ("OrderedReady", "db-2"))
    );

    world.settle();
    assert_eq!(world.names("Pod"), ["db-0"]);
}

#[test]
fn in_order_no_pod_goes_while_a_wanted_one_is_down_or_two_others_are() {
    for (broken, blocker) in [(&["db-0"][..], "db-0"), (&["db-1", "db-2"], "db-1")] {
        let mut world = running(3, &[]);
        broken.iter().for_each(|pod| break_pod(&mut world, pod));

        edit(&mut world, json!({"replicas": 1}));
        world.settle();

        assert_eq!((world.names("Pod").len(), waiting_on(&world)), (3, ("OrderedReady", blocker)));
    }
}

#[test]
fn in_parallel_pods_come_and_go_at_once() {
    let mut world = declared(3, &[parallel()]);

    world.pass();
    assert_eq!(world.names("Pod"), ["db-0", "db-1", "db-2"]);

    edit(&mut world, json!({"replicas": 0}));
    world.pass();
    assert_eq!(pods_that_saw(&world, "delete"), ["db-2", "db-1", "db-0"]);
}

#[test]
fn creation_stops_at_the_scale_strategys_limit() {
    let mut world = declared(5, &[parallel(), json!({"scaleStrategy": {"maxUnavailable": "50%"}})]);

    world.reconcile();
    assert_eq!((world.names("Pod").len(), world.waiting()), (2, "Unavailable"));

    world.settle();
    assert_eq!(world.serving(), 5);
}

#[test]
fn a_pod_that_has_ended_is_replaced() {
    for phase in ["Failed", "Succeeded"] {
        let mut world = running(2, &[hook("preDelete")]);

        world.edit("Pod", "db-0", json!({"status": {"phase": phase}}));
        world.settle();

        assert_eq!((pods_that_saw(&world, "create"), world.serving()), (vec!["db-0"], 2));
    }
}

#[test]
fn reserving_an_ordinal_makes_its_successor_before_its_pod_goes() {
    let mut world = running(4, &[json!({"reserveOrdinals": [1]})]);

    edit(&mut world, json!({"reserveOrdinals": [1, "3-3"]}));

    assert_eq!(world.roll(), (4, 5));
    assert_eq!(world.names("Pod"), ["db-0", "db-2", "db-4", "db-5"]);
}

#[test]
fn a_huge_reserved_range_costs_nothing() {
    let world = running(2, &[json!({"reserveOrdinals": ["1-2000000000"]})]);

    assert_eq!(world.names("Pod"), ["db-0", "db-2000000001"]);
}

#[test]
fn the_start_ordinal_counts_only_under_its_gate() {
    let mut world = running(2, &[json!({"ordinals": {"start": 5}})]);
    assert_eq!(world.names("Pod"), ["db-0", "db-1"]);

    world.settings.gates.start_ordinal = true;
    world.settle();

    assert_eq!(world.names("Pod"), ["db-5", "db-6"]);
}

#[test]
fn a_pod_that_its_hook_lets_go_is_deleted_though_it_is_wanted_again() {
    let mut world = running(2, &[hook("preDelete")]);
    edit(&mut world, json!({"replicas": 1}));
    world.settle();
    assert_eq!(waiting_on(&world), ("LifecycleHook", "db-1"));

    edit(&mut world, json!({"replicas": 2}));
    label(&mut world, "db-1", json!({"hook": null}));
    world.settle();

    assert_eq!(
        (pods_that_saw(&world, "delete"), &status(&world)["availableReplicas"]),
        (vec!["db-1"], &json!(2))
    );
}

#[test]
fn the_next_pod_waits_for_the_pre_normal_hook() {
    let mut world = running(2, &[json!({"lifecycle": hook("preNormal")["lifecycle"]})]);
    assert_eq!(world.names("Pod"), ["db-0"]);

    label(&mut world, "db-0", json!({"hook": "on"}));
    world.settle();

    assert_eq!(world.names("Pod"), ["db-0", "db-1"]);
}

#[test]
fn an_invalid_spec_is_rejected_by_field_and_its_pods_still_become_ready() {
    for (spec, field) in [
        (json!({"replicas": i32::MAX}), "spec.replicas"),
        (json!({"reserveOrdinals": ["0-2147483647"]}), "spec.replicas"),
        (json!({"reserveOrdinals": [1, "7-3"]}), "spec.reserveOrdinals[1]"),
        (json!({"podManagementPolicy": "Random"}), "spec.podManagementPolicy"),
        (rolling(json!({"maxUnavailable": "many"})), "spec.updateStrategy.rollingUpdate.maxUnavailable"),
        (rolling(json!({"partition": -1})), "spec.updateStrategy.rollingUpdate.partition"),
    ] {
        let mut world = declared(2, &[]);
        world.pass();

        edit(&mut world, spec);
        world.settle();

        let message = &world.plan.waiting.as_ref().unwrap().message;
        assert!(world.plan.rejected && message.starts_with(&format!("{field}: ")), "{message}");
        assert_eq!((world.names("Pod").len(), world.serving()), (1, 1));
    }
}

#[test]
fn a_refused_creation_is_a_condition_until_one_succeeds() {
    let mut world = declared(1, &[]);
    let failure = Some(Failure { verb: "create".into(), message: "over quota".into() });

    let plan = statefulset::plan(&Observed { failure, ..observe(&world) }, &world.settings, world.now);
    assert!(world.apply(plan.writes().last().unwrap()));
    let condition = &status(&world)["conditions"][0];
    assert_eq!([&condition["type"], &condition["message"]], ["FailedCreatePod", "over quota"]);

    world.settle();
    assert_eq!(status(&world).get("conditions"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn jumping_over_ranges_is_the_same_as_counting(
        start in 0..10_u32,
        replicas in 0..10_usize,
        ranges in prop::collection::vec((0..20_u32, 0..5_u32), 0..5),
    ) {
        let reserved = Vec::from_iter(ranges.iter().map(|(first, more)| format!("{first}-{}", first + more)));
        let reserved: Vec<_> = serde_json::from_value(json!(reserved)).unwrap();
        let is_free = |ordinal: &u32| ranges.iter().all(|(first, more)| !(*first..=first + more).contains(ordinal));

        prop_assert_eq!(ordinals::wanted(start as i32, replicas, &reserved), Ok((start..).filter(is_free).take(replicas).collect()));
    }
}

#[test]
fn a_pod_that_has_ended_asks_its_hook_to_lift_its_finalizer() {
    let hook = json!({"lifecycle": {"preDelete": {"finalizersHandler": ["example.com/drain"]}}});
    let mut world = running(1, &[hook]);

    world.edit(
        "Pod",
        "db-0",
        json!({"metadata": {"finalizers": ["example.com/drain"]}, "status": {"phase": "Failed"}}),
    );
    world.settle();
    assert_eq!(waiting_on(&world), ("LifecycleHook", "db-0"));

    world.edit("Pod", "db-0", json!({"metadata": {"finalizers": null}}));
    world.settle();
    assert_eq!(world.serving(), 1);
}
