use serde_json::json;

use crate::world::{CLUSTER, World};

fn drained(node: &str) -> impl Fn(&World) -> bool {
    move |world| world.pods_on(node).is_empty()
}

#[test]
fn every_node_can_be_drained_in_turn_even_during_an_upgrade() {
    let mut world = World::usual();
    world.edit("{version: v8.5.0}");
    for node in ["node-0", "node-1", "node-2"] {
        world.drain(node);
        world.until(drained(node));
        world.uncordon(node);
    }

    world.settle();
    assert!(world.objects.all("Pod").all(|(_, pod)| pod.to_string().contains("v8.5.0")));
}

#[test]
fn a_second_node_waits_until_the_first_is_back() {
    let mut world = World::usual();
    world.settings.auto_failover = false;
    world.drain("node-0");
    world.drain("node-1");
    world.pass_minutes(20);
    assert_eq!(world.pods_on("node-1"), ["db-pd-1", "db-tikv-1"]);
    assert_eq!(
        world.wait(),
        "QuorumAtRisk: db-pd-1 stays, as PD would lose its quorum: db-pd-0 is not scheduled"
    );

    world.uncordon("node-0");
    world.until(drained("node-1"));
}

#[test]
fn a_release_is_taken_back_when_another_member_fails() {
    let mut world = World::usual();
    world.cordon("node-0");
    world.until(|world| world.released() == ["db-pd-0", "db-tikv-0"]);

    world.kill("node-2");
    world.until(|world| world.released().is_empty() && world.servers.evicted.is_empty());
}

#[test]
fn an_uncordon_brings_the_leaders_back() {
    let mut world = World::usual();
    world.cordon("node-1");
    world.until(|world| world.released().len() == 2);
    world.uncordon("node-1");
    world.settle();

    assert!(world.released().is_empty() && world.servers.evicted.is_empty());
}

#[test]
fn a_cordon_that_lasts_is_silent() {
    let mut world = World::usual();
    world.cordon("node-1");
    world.pass_minutes(2);
    world.log.clear();
    world.pass_minutes(300);

    assert_eq!((world.released().len(), &world.log[..]), (2, &[][..]));
}

#[test]
fn a_cordon_without_a_drain_does_not_hold_up_a_real_one() {
    let mut world = World::usual();
    world.cordon("node-0");
    world.until(|world| world.released().len() == 2);
    world.drain("node-2");

    world.until(drained("node-2"));
}

#[test]
fn a_cordon_without_a_drain_does_not_hold_up_an_upgrade() {
    let mut world = World::usual();
    world.cordon("node-0");
    world.until(|world| world.released().len() == 2);
    world.edit("{tikv: {version: v8.5.0}}");

    world.until(|world| world.logged("stopped ").starts_with(&["db-tikv-2", "db-tikv-1"]));
}

#[test]
fn leaders_that_never_leave_hold_a_drain_for_ten_minutes() {
    let mut world = World::usual();
    world.servers.leaders_are_stuck = true;
    world.drain("node-2");
    world.pass_minutes(9);
    assert_eq!(world.pods_on("node-2"), ["db-tikv-2"]);

    world.pass_minutes(2);
    assert!(drained("node-2")(&world) && world.has_logged("HandoverTimedOut"));
}

#[test]
fn a_member_that_cannot_be_spared_holds_a_drain_for_two_hours() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3, maxFailoverCount: 0}}");
    world.kill("node-1");
    world.cordon("node-2");
    world.pass_minutes(110);
    assert_eq!(world.released(), [""; 0]);

    world.pass_minutes(80);
    assert_eq!(world.released(), ["db-tikv-2"]);
    assert!(world.has_logged("DrainHeldTooLong"));
}

#[test]
fn a_member_that_is_down_may_be_evicted_whatever_the_others_do() {
    let mut world = World::usual();
    world.kill("node-1");
    world.cordon("node-1");

    world.until(|world| world.released().contains(&"db-tikv-1".into()));
}

#[test]
fn only_components_with_several_replicas_have_a_budget_and_only_stateless_ones_are_open() {
    let world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}, tidb: {replicas: 2}}");
    let budgets = world
        .objects
        .all("PodDisruptionBudget")
        .map(|(name, budget)| (&**name, &budget["spec"]["maxUnavailable"]));

    assert_eq!(Vec::from_iter(budgets), [("db-tidb", &json!(1)), ("db-tikv", &json!(0))]);
}

#[test]
fn our_budget_gives_way_to_the_users_and_to_the_flag() {
    let mut world = World::usual();
    let selector = json!({"matchLabels": {"app.kubernetes.io/component": "tikv"}});
    world.objects.create(
        "PodDisruptionBudget",
        json!({"metadata": {"name": "users"}, "spec": {"selector": selector}}),
        world.now,
    );
    world.settle();
    assert_eq!(world.objects.names("PodDisruptionBudget"), ["db-pd", "db-tidb", "users"]);

    world.settings.disruption_budgets = false;
    world.settle();
    assert_eq!(world.objects.names("PodDisruptionBudget"), ["users"]);
}

#[test]
fn drains_are_served_while_the_cluster_is_paused_or_invalid() {
    for edit in
        ["{paused: true}", "{tikv: {config: 'not = toml = at all'}}", "{tikv: {env: [{name: A, value: 5}]}}"]
    {
        let mut world = World::usual();
        world.edit(edit);
        world.drain("node-0");

        world.until(drained("node-0"));
    }
}

#[test]
fn a_user_can_have_leaders_kept_away_until_a_time() {
    let mut world = World::usual();
    let pod = ("Pod", "db-tikv-1");
    world.annotate(pod, "tidb.pingcap.com/evict-leader", "none");
    world.annotate(pod, "tidb.pingcap.com/tikv-evict-leader-expiration-time", "2026-01-01T01:00:00Z");
    world.pass_minutes(20);
    assert_eq!(world.servers.store_of("db-tikv-1").leader_count, 0);
    assert_eq!(world.status()["tikv"]["evictLeader"]["db-tikv-1"]["value"], "none");

    world.pass_minutes(60);
    assert!(world.servers.evicted.is_empty() && world.status()["tikv"]["evictLeader"].is_null());
    assert_eq!(world.logged("stopped "), [""; 0]);
}

#[test]
fn pods_that_users_ask_to_delete_go_one_at_a_time() {
    let mut world = World::usual();
    for (pod, key) in [
        ("pd-0", "pd-transfer-leader"),
        ("tikv-0", "evict-leader"),
        ("tikv-1", "evict-leader"),
        ("tidb-0", "tidb-graceful-shutdown"),
    ] {
        world.annotate(("Pod", &format!("db-{pod}")), &format!("tidb.pingcap.com/{key}"), "delete-pod");
    }
    world.settle();

    assert_eq!(world.logged("stopped "), ["db-pd-0", "db-tidb-0", "db-tikv-0", "db-tikv-1"]);
    assert!(
        world.servers.evicted.is_empty()
            && world.objects.get(CLUSTER)["status"]["tikv"]["evictLeader"].is_null()
    );
}

#[test]
fn nodes_that_are_drained_at_once_go_one_after_the_other_whatever_their_ordinals() {
    for (first, second, head_start) in [(1, 2, 0), (2, 1, 0), (2, 1, 2), (2, 1, 4), (1, 0, 3), (3, 1, 5)] {
        let mut world = World::new("{pd: {replicas: 3}, tikv: {replicas: 3}}");
        world.shifts_tikv = true;
        world.settle();
        world.edit("{version: v8.5.0}");
        let nodes = [first, second].map(|node| format!("node-{node}"));
        world.drain(&nodes[0]);
        (0..head_start).for_each(|_| _ = world.step(std::time::Duration::from_secs(2)));
        world.drain(&nodes[1]);

        while !world.draining.is_empty() {
            world.until(|world| world.draining.iter().any(|node| drained(node)(world)));
            let done = world.draining.iter().find(|node| drained(node)(&world)).unwrap().clone();
            world.uncordon(&done);
        }
        world.settle();
        assert!(
            !world.has_logged("PDMemberDeleted")
                && world.objects.get(CLUSTER)["metadata"]["annotations"] == json!({})
        );
    }
}

#[test]
fn two_cordons_that_last_swap_places_once_an_hour() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}}");
    world.cordon("node-1");
    world.cordon("node-2");
    (0..12).for_each(|_| world.pass_minutes(10));

    assert_eq!(world.logged("ask pd to keep leaders off store "), ["3", "4", "3"]);
}

#[test]
fn an_autoscalers_taint_counts_as_a_cordon() {
    let mut world = World::usual();
    world.patch(("Node", "node-1"), "{spec: {taints: [{key: karpenter.sh/disrupted, effect: NoSchedule}]}}");

    world.until(|world| world.released() == ["db-pd-1", "db-tikv-1"]);
}

#[test]
fn an_old_mark_of_upstreams_does_not_count_as_time_for_leaders_to_move() {
    let mut world = World::usual();
    world.annotate(CLUSTER, "windlass.dev/draining-node", "node-1");
    world.annotate(("Pod", "db-tikv-1"), "evictLeaderBeginTime", "2025-01-01T00:00:00Z");
    world.drain("node-1");

    world.until(drained("node-1"));
    assert!(!world.has_logged("HandoverTimedOut"));
}

#[test]
fn stores_that_a_new_pd_leader_has_not_heard_from_are_not_taken_for_down() {
    let mut world = World::usual();
    ["node-0", "node-1", "node-2"].into_iter().for_each(|node| world.cordon(node));
    for leader in [2, 3] {
        world.servers.leader = Some(leader);
        world
            .servers
            .stores
            .values_mut()
            .for_each(|store| store.state = windlass_tidb_client::StoreState::Disconnected);
        world.step(std::time::Duration::from_secs(120));
    }

    assert!(!world.released().iter().any(|pod| pod.contains("tikv")));
}

#[test]
fn an_idle_cordon_does_not_put_off_the_hold_limit_of_another_node() {
    let mut world = World::new("{pd: {replicas: 3}, tikv: {replicas: 3}}");
    (world.shifts_tikv, world.settings.auto_failover) = (true, false);
    world.settle();
    world.servers.crash("db-tikv-0");
    world.pass_minutes(2);
    world.cordon("node-0");
    world.cordon("node-3");

    (0..14).for_each(|_| world.pass_minutes(10));

    assert!(world.has_logged("DrainHeldTooLong: db-tikv-2"));
}

#[test]
fn after_one_node_is_forced_out_the_next_waits_as_long_again() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3, maxFailoverCount: 0}}");
    world.servers.is_shutting_down = true;
    world.cordon("node-1");
    world.until(|world| world.released() == ["db-tikv-1"]);
    world.servers.crash("db-tikv-0");
    world.pass_minutes(2);
    world.drain("node-1");
    world.drain("node-2");

    (0..20).for_each(|_| world.pass_minutes(10));
    assert_eq!(world.logged("stopped "), ["db-tikv-1"]);
    (0..8).for_each(|_| world.pass_minutes(10));
    assert_eq!(world.logged("stopped "), ["db-tikv-1", "db-tikv-2"]);
}

#[test]
fn a_pod_that_is_stuck_terminating_on_a_dead_node_does_not_put_off_the_hold_limit() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}}");
    // PD dies with the node, so nobody can say that the store there is down.
    world.kill("node-0");
    world.objects.terminate(("Pod", "db-tikv-0"), world.now);
    world.cordon("node-2");
    world.pass_minutes(110);
    assert_eq!(world.released(), [""; 0]);

    world.pass_minutes(80);
    assert_eq!(world.released(), ["db-tikv-2"]);
}

#[test]
fn a_node_that_is_admitted_again_after_it_was_passed_over_does_not_stall_the_next_drain() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 4}}");
    world.cordon("node-1");
    world.until(|world| world.released() == ["db-tikv-1"]);
    world.drain("node-2");
    world.until(drained("node-2"));
    world.uncordon("node-2");
    world.until(|world| {
        world.objects.get(CLUSTER)["metadata"]["annotations"]["windlass.dev/draining-node"] == "node-1"
    });
    world.drain("node-3");

    world.until(|world| world.released() == ["db-tikv-1"]);
    world.until(drained("node-3"));
}
