use crate::world::{BROKEN, CLUSTER, World};
use windlass_runtime::Action;
use windlass_tidb_members::plan::forecast;

const NEWER: &str = "{version: v8.5.0}";

fn upgrading_tikv() -> World {
    let mut world = World::usual();
    world.edit("{tikv: {version: v8.5.0}}");
    world
}

#[test]
fn components_update_in_order_from_their_highest_ordinal_as_the_forecast_says() {
    let mut world = World::usual();
    world.edit(NEWER);
    let predicted = forecast(&world.observe(), &world.settings, world.now);

    world.settle();

    let order = ["pd-2", "pd-1", "pd-0", "tikv-2", "tikv-1", "tikv-0", "tidb-1", "tidb-0"]
        .map(|pod| format!("db-{pod}"));
    assert_eq!(world.logged("stopped "), order);
    assert_eq!(predicted.names(Action::Restart), order);
    assert_eq!(world.logged("ask pd to let db-pd"), ["-2 lead"]);
    assert!(world.servers.evicted.is_empty());
    assert_eq!(
        world.objects.get(("StatefulSet", "db-tikv"))["spec"]["updateStrategy"]["rollingUpdate"]["partition"],
        3
    );
}

#[test]
fn a_controller_killed_after_any_step_of_an_upgrade_is_followed_by_one_that_finishes_it() {
    for steps in (1..).step_by(3) {
        let mut world = upgrading_tikv();
        world.killed_after = Some(steps);
        world.settle();

        assert_eq!(world.logged("stopped "), ["db-tikv-2", "db-tikv-1", "db-tikv-0"]);
        assert!(world.servers.evicted.is_empty());
        if world.killed_after.is_some() {
            return assert!(steps > 20);
        }
    }
}

#[test]
fn schema_changes_pause_while_two_versions_of_tidb_run() {
    let mut world = World::usual();
    world.edit("{tidb: {version: v8.5.0}}");

    world.until(|world| !world.logged("stopped ").is_empty());
    assert!(world.servers.ddl_paused);

    world.settle();
    assert!(!world.servers.ddl_paused);
    assert_eq!(world.objects.get(CLUSTER)["metadata"]["annotations"], serde_json::json!({}));
}

#[test]
fn a_broken_revision_stops_at_its_first_pod_and_a_revert_restarts_only_that() {
    let mut world = World::usual();
    world.edit(&format!("{{tikv: {{version: {BROKEN}}}}}"));
    world.pass_minutes(10);
    assert_eq!(world.wait(), "Upgrading: the update waits, as db-tikv-2 is not running");

    world.edit("{tikv: {version: null}}");
    world.settle();

    assert_eq!(world.logged("stopped "), ["db-tikv-2", "db-tikv-2"]);
    assert!(world.servers.evicted.is_empty());
}

#[test]
fn nothing_restarts_while_another_store_is_down_unless_the_user_waives_the_check() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 4}}");
    world.kill("node-1");
    world.edit("{tikv: {version: v8.5.0}}");
    world.pass_minutes(10);
    assert_eq!(
        world.wait(),
        "MemberUnavailable: db-tikv-3 stays, as db-tikv-1 is on node node-1, which is not ready"
    );
    assert!(world.servers.evicted.is_empty());

    world.annotate(CLUSTER, "tidb.pingcap.com/tikv-check-all-stores-up-before-upgrade", "false");
    world.until(|world| !world.servers.evicted.is_empty());
}

#[test]
fn a_low_member_that_stays_down_gets_the_new_template_first() {
    let mut world = World::usual();
    world.servers.crash("db-tikv-0");
    world.until(|world| world.readiness() == "TiKVStoreNotUp");
    world.edit("{tikv: {limits: {memory: 8Gi}}}");

    world.settle();

    assert_eq!(world.logged("stopped "), ["db-tikv-0", "db-tikv-2", "db-tikv-1"]);
}

#[test]
fn leaders_that_never_leave_hold_an_upgrade_until_its_timeout() {
    let mut world = upgrading_tikv();
    world.servers.leaders_are_stuck = true;
    world.pass_minutes(1400);
    assert_eq!(world.logged("stopped "), [""; 0]);

    world.pass_minutes(200);
    assert!(world.has_logged("HandoverTimedOut: db-tikv-2"));
    assert_eq!(world.logged("stopped "), ["db-tikv-2"]);
}

#[test]
fn the_next_store_waits_until_a_busy_one_has_its_leaders_back() {
    let mut world = World::usual();
    world.servers.leaders_each = 900;
    world.pass_minutes(1);
    world.edit("{tikv: {version: v8.5.0}}");

    world.until(|world| world.servers.evicted.contains(&world.servers.store_of("db-tikv-1").id));

    assert!(world.servers.store_of("db-tikv-2").leader_count >= 600);
}

#[test]
fn min_ready_seconds_space_the_restarts() {
    let mut world = upgrading_tikv();
    world.annotate(CLUSTER, "tidb.pingcap.com/tikv-min-ready-seconds", "3600");
    world.pass_minutes(20);

    assert_eq!(world.wait(), "Upgrading: the update waits until db-tikv-2 has been ready for 3600 s");
}

#[test]
fn a_silent_pd_is_restarted_only_by_force() {
    let mut world = World::usual();
    ["db-pd-0", "db-pd-1", "db-pd-2"].into_iter().for_each(|pod| world.servers.crash(pod));
    world.edit("{pd: {version: v8.5.0}}");
    world.pass_minutes(10);
    assert!(world.wait().contains("force-upgrade"), "{}", world.wait());
    assert_eq!(world.logged("stopped "), [""; 0]);

    world.annotate(CLUSTER, "tidb.pingcap.com/force-upgrade", "true");
    world.settle();
    assert_eq!(world.logged("stopped ").len(), 3);
}

#[test]
fn under_on_delete_the_user_restarts_the_pods() {
    let mut world = World::running("{statefulSetUpdateStrategy: OnDelete, pd: {replicas: 3}}");
    world.edit(NEWER);
    world.pass_minutes(10);

    assert_eq!((world.readiness(), world.logged("stopped ").len()), ("StatefulSetNotUpToDate", 0));
}

#[test]
fn an_eviction_of_somebody_elses_is_left_alone() {
    let mut world = World::usual();
    let store = world.servers.store_of("db-tikv-1").id;
    world.servers.evicted.insert(store);
    world.pass_minutes(10);

    assert!(world.servers.evicted.contains(&store));
}

#[test]
fn config_maps_go_once_no_revision_uses_them() {
    let mut world = World::running("{configUpdateStrategy: RollingUpdate, pd: {replicas: 3}}");
    for lease in 4..7 {
        world.edit(&format!("{{pd: {{config: {{lease: {lease}}}}}}}"));
        world.until(|world| world.objects.names("ConfigMap").len() == 2);
        world.settle();
    }

    assert_eq!((world.objects.names("ConfigMap").len(), world.logged("stopped ").len()), (1, 9));
}
