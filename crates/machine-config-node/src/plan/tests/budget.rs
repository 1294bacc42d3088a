use super::*;

#[test]
fn nodes_start_up_to_the_budget_and_the_rest_are_tainted() {
    let plan = workers(3, 2).plan("worker").to_string().replace("machineconfiguration.openshift.io/", "");

    assert_snapshot!(plan.lines().filter(|line| !line.contains("status.")).collect::<Vec<_>>().join("\n"), @r#"
    patch Node n0: desiredConfig="rendered-worker-new"
    patch Node n1: desiredConfig="rendered-worker-new"
    event Normal SetDesiredConfig: Pointed n0, n1 at rendered-worker-new
    patch Node n2: spec.taints=[1 items]
    wait NodeUpdating on Node n1: Node n1 is updating
    "#);
}

#[test]
fn other_taints_are_kept() {
    let theirs = json!([{"key": "gpu", "effect": "NoSchedule"}]);
    let mut cluster = workers(2, 1).change("n1", json!({"spec": {"taints": theirs}}));

    cluster.pass("worker");
    assert_eq!(cluster.tainted(), ["n1"]);

    cluster = cluster.finish("n0");
    cluster.pass("worker");
    assert_eq!(cluster.nodes["n1"]["spec"]["taints"], theirs);
}

#[test]
fn a_large_pool_is_tainted_in_portions() {
    let mut cluster = workers(TAINTS_PER_PASS + 50, 1);

    assert_eq!((cluster.pass("worker").len(), cluster.tainted().len()), (1, TAINTS_PER_PASS));
    assert_eq!((cluster.pass("worker").len(), cluster.tainted().len()), (0, TAINTS_PER_PASS + 49));
}

#[test]
fn a_percentage_rounds_down_and_the_least_budget_is_one() {
    for (max_unavailable, members, expected) in [
        (json!(null), 25, 1),
        (json!(0), 25, 1),
        (json!(3), 25, 3),
        (json!("10%"), 25, 2),
        (json!("10%"), 5, 1),
        (json!("100%"), 5, 5),
        (json!(u64::MAX), 5, 5),
        (json!(format!("{}%", u64::MAX)), 5, 5),
    ] {
        assert_eq!(
            workers(members, max_unavailable.clone()).pass("worker").len(),
            expected,
            "{max_unavailable}"
        );
    }
}

#[test]
fn a_budget_that_makes_no_sense_is_reported_and_moves_nothing() {
    for nonsense in [json!(-1), json!("2"), json!("ten%"), json!("-5%"), json!("")] {
        let mut cluster = workers(2, nonsense.clone());

        assert!(cluster.plan("worker").rejected);
        assert_eq!(cluster.pass("worker"), NOBODY);
        let expected = format!("False: InvalidSpec: spec.maxUnavailable: {nonsense} is neither");
        assert!(cluster.condition("worker", condition::UPDATING).starts_with(&expected), "{nonsense}");
    }
}

#[test]
fn nodes_go_zone_by_zone_then_by_age_then_by_name() {
    let placed = |zone: Option<&str>, year: u32| {
        let labels = zone.map_or(json!({}), |zone| json!({"topology.kubernetes.io/zone": zone}));
        json!({"metadata": {"labels": labels, "creationTimestamp": format!("{year}-01-01T00:00:00Z")}})
    };
    let mut cluster = workers(5, 1)
        .change("n0", placed(None, 2001))
        .change("n1", placed(Some("b"), 2002))
        .change("n2", placed(Some("a"), 2020))
        .change("n3", placed(Some("a"), 2020))
        .change("n4", placed(Some("a"), 2010));

    for expected in ["n4", "n2", "n3", "n1", "n0"] {
        assert_eq!(cluster.pass("worker"), [expected]);
        cluster = cluster.finish(expected);
    }
}

#[test]
fn a_target_that_moves_mid_rollout_starts_no_second_node() {
    let mut cluster = workers(2, 1);
    assert_eq!(cluster.pass("worker"), ["n0"]);

    cluster = cluster
        .annotate("n0", json!({STATE: "Working"}))
        .pool("worker", json!({"configuration": {"name": "newer"}}));
    assert_eq!(cluster.pass("worker"), NOBODY);

    cluster = cluster.finish("n0");
    assert_eq!(cluster.pass("worker"), ["n0"]);
}

#[test]
fn a_node_cordoned_by_hand_counts_against_the_budget_and_is_left_alone() {
    let mut cluster = workers(3, 2).cordon("n0");
    assert_eq!(cluster.pass("worker"), ["n1"]);

    cluster = cluster.finish("n1");
    assert_eq!(cluster.pass("worker"), ["n2"]);

    cluster = cluster.finish("n2");
    assert_eq!(cluster.pass("worker"), NOBODY);
    assert_eq!(cluster.nodes["n0"]["spec"]["unschedulable"], true);
    assert_snapshot!(
        cluster.condition("worker", condition::UPDATING),
        @"True: NodeCordoned: Node n0 is cordoned, and counts against the budget"
    );
}

#[test]
fn an_unhealthy_node_uses_up_the_budget() {
    for (kind, status) in [("Ready", "Unknown"), ("DiskPressure", "True"), ("NetworkUnavailable", "True")] {
        let mut cluster =
            workers(2, 1).change("n1", json!({"status": {"conditions": [{"type": kind, "status": status}]}}));

        assert_eq!(cluster.pass("worker"), NOBODY, "{kind}");
    }
}

#[test]
fn a_node_that_vanishes_gives_up_its_slot() {
    let mut cluster = workers(2, 1);
    assert_eq!(cluster.pass("worker"), ["n0"]);

    cluster.nodes.remove("n0");
    assert_eq!(cluster.pass("worker"), ["n1"]);
}

#[test]
fn a_failure_stops_the_pool_and_a_new_target_heals_that_node_first() {
    let mut cluster = workers(3, 1).annotate("n1", json!({DESIRED_CONFIG: NEW, STATE: "Unreconcilable"}));
    assert_eq!(cluster.pass("worker"), NOBODY);

    cluster = cluster.pool("worker", json!({"configuration": {"name": "mended"}}));
    assert_eq!(cluster.pass("worker"), ["n1"]);
    assert_eq!(cluster.pass("worker"), NOBODY);
}

#[test]
fn a_node_that_failed_under_our_cordon_is_redirected_but_not_one_under_anothers() {
    let failed = json!({DESIRED_CONFIG: "bad", STATE: "Degraded", LAST_APPLIED_DRAIN: "drain-bad"});
    let cluster = || workers(2, 1).cordon("n1").annotate("n1", failed.clone());

    assert_eq!(cluster().pass("worker"), ["n1"]);
    assert_eq!(cluster().annotate("n1", json!({KEEP_CORDON: "true"})).pass("worker"), NOBODY);
}

#[test]
fn the_last_node_in_service_waits_for_another_to_return() {
    let mut cluster = Cluster::default().pool("worker", json!({})).pool("master", json!({}));
    cluster = cluster.node("m0", &["master"]).node("n0", &["worker"]);

    assert_eq!(cluster.pass("master"), ["m0"]);
    assert_eq!(cluster.pass("worker"), NOBODY);
    assert!(cluster.condition("worker", condition::UPDATING).starts_with("True: LastNodeInService"));
    assert!(cluster.plan("worker").recheck.is_some());

    cluster = cluster.finish("m0");
    assert_eq!(cluster.pass("worker"), ["n0"]);
}

#[test]
fn a_whole_cluster_never_goes_at_once_unless_it_is_one_node() {
    for (size, started) in [(3, 2), (1, 1)] {
        let mut cluster = workers(size, "100%");
        cluster.nodes.remove("spare");

        assert_eq!(cluster.pass("worker").len(), started);
    }
}

#[test]
fn the_steps_of_an_update_that_wake_nobody_would_change_no_plan() {
    let view = |cluster: &Cluster| Object::<Node>::from_json(&cluster.nodes["n0"]).unwrap().view;
    let mut cluster = workers(3, 1);
    cluster.pass("worker");
    let (before, plan) = (view(&cluster), cluster.plan("worker"));

    let down = json!({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}});
    cluster =
        cluster.cordon("n0").annotate("n0", json!({LAST_APPLIED_DRAIN: "drain-new"})).change("n0", down);
    assert!(view(&cluster).is_still_updating(&before, NEW));
    assert_eq!(cluster.plan("worker"), plan);

    assert!(!view(&cluster).is_still_updating(&before, "newer"));
    assert!(!view(&cluster.finish("n0")).is_still_updating(&before, NEW));
}

#[test]
fn a_paused_or_deleted_pool_only_reports() {
    let mut deleted = workers(2, 1);
    deleted.pools.get_mut("worker").unwrap()["metadata"]["deletionTimestamp"] = json!(NOON);

    for (mut cluster, reason) in
        [(workers(2, 1).pool("worker", json!({"paused": true})), "Paused"), (deleted, "Deleting")]
    {
        assert_eq!((cluster.pass("worker").len(), cluster.tainted().len()), (0, 0));
        assert!(cluster.condition("worker", condition::UPDATING).starts_with(&format!("False: {reason}")));
    }
}

#[derive(Clone, Debug)]
enum Happening {
    Pass(&'static str),
    Finish(usize),
    Fail(usize),
    NewTarget(&'static str),
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_happens_the_budgets_hold_and_the_rollout_ends_in_silence(
        budget in 1..4usize,
        story in prop::collection::vec(prop_oneof![
            4 => prop::sample::select(&["worker", "infra"]).prop_map(Happening::Pass),
            3 => (0..8usize).prop_map(Happening::Finish),
            1 => (0..8usize).prop_map(Happening::Fail),
            1 => prop::sample::select(&["worker", "infra"]).prop_map(Happening::NewTarget),
        ], 0..40),
    ) {
        let mut cluster = workers(4, budget).pool("infra", json!({"maxUnavailable": budget}))
            .node("n4", &["worker", CONTROL_PLANE])
            .node("n5", &["infra", CONTROL_PLANE])
            .node("n6", &["infra", CONTROL_PLANE])
            .node("n7", &["infra"]);
        let moving = |cluster: &Cluster, nodes: std::ops::Range<usize>| {
            let of = |n| &cluster.nodes[&format!("n{n}")]["metadata"]["annotations"];
            nodes.filter(|&n| of(n)[CURRENT_CONFIG] != of(n)[DESIRED_CONFIG]).count()
        };
        for (step, happening) in story.into_iter().enumerate() {
            match happening {
                Happening::Pass(pool) => _ = cluster.pass(pool),
                Happening::Finish(n) => cluster = cluster.finish(&format!("n{n}")),
                Happening::Fail(n) if moving(&cluster, n..n + 1) == 1 => {
                    cluster = cluster.annotate(&format!("n{n}"), json!({STATE: "Degraded"}));
                }
                Happening::Fail(_) => {}
                Happening::NewTarget(pool) => cluster = cluster.pool(pool, json!({"configuration": {"name": step.to_string()}})),
            }
            prop_assert!(moving(&cluster, 0..5) <= budget && moving(&cluster, 5..8) <= budget);
            prop_assert!(moving(&cluster, 4..7) <= 1);
        }
        for _ in 0..10 {
            cluster = (0..8).fold(cluster, |cluster, n| cluster.finish(&format!("n{n}")));
            cluster.pass("worker");
            cluster.pass("infra");
        }
        for pool in ["worker", "infra"] {
            prop_assert!(cluster.condition(pool, condition::UPDATED).starts_with("True"));
            prop_assert_eq!(cluster.plan(pool), Plan::new());
        }
    }
}
