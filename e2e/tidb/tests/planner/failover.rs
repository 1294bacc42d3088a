use crate::world::{BROKEN, CLUSTER, World};

fn replicas(world: &World, set: &str) -> u64 {
    world.objects.get(("StatefulSet", set))["spec"]["replicas"].as_u64().unwrap()
}

#[test]
fn each_component_gets_a_spare_in_its_own_time_and_only_tikv_keeps_it() {
    let mut world = World::usual();
    let all = |world: &World| ["db-pd", "db-tikv", "db-tidb"].map(|set| replicas(world, set));
    world.kill("node-1");
    world.pass_minutes(4);
    assert_eq!(all(&world), [3, 3, 2]);
    world.pass_minutes(20);
    assert_eq!(all(&world), [4, 3, 3]);
    world.pass_minutes(20);
    assert_eq!(all(&world), [4, 4, 3]);

    world.revive("node-1");
    world.settle();
    assert_eq!(all(&world), [3, 4, 2]);
    assert_eq!(world.logged("deleted "), ["pd-db-pd-1"]);

    let uid = world.status()["tikv"]["failoverUID"].clone();
    world.edit(&format!("{{tikv: {{failover: {{recoverByUID: {uid}}}}}}}"));
    world.settle();
    assert_eq!(all(&world), [3, 3, 2]);
}

#[test]
fn a_pd_member_that_recovers_in_time_keeps_its_volume() {
    let mut world = World::running("{pd: {replicas: 3}}");
    world.kill("node-1");
    world.until(|world| !world.status()["pd"]["failureMembers"].is_null());
    world.killed_after = Some(0);
    world.revive("node-1");
    world.settle();

    assert_eq!(world.logged("delete"), [""; 0]);
}

#[test]
fn without_a_quorum_nothing_is_deleted() {
    let mut world = World::usual();
    world.kill("node-0");
    world.kill("node-1");
    world.pass_minutes(120);

    assert_eq!(world.logged("delete"), [""; 0]);
    assert_eq!((world.readiness(), world.status()["pd"].get("synced")), ("PDUnhealthy", None));
}

#[test]
fn spares_stop_at_the_limit() {
    let mut world = World::running("{tidb: {replicas: 3, maxFailoverCount: 1}}");
    world.kill("node-0");
    world.kill("node-1");
    world.pass_minutes(20);

    assert_eq!(replicas(&world, "db-tidb"), 4);
    assert!(world.has_logged("FailoverLimit: db-tidb-1 gets no spare"));
}

#[test]
fn a_fixed_spec_heals_a_crashed_store_whose_spare_found_no_node() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 6}}");
    world.edit(&format!("{{tikv: {{version: {BROKEN}}}}}"));
    world.pass_minutes(1);
    world.pass_minutes(60);
    assert_eq!(replicas(&world, "db-tikv"), 7);

    world.edit("{tikv: {version: v8.5.0}}");
    world.settle();
    assert_eq!(replicas(&world, "db-tikv"), 6);
}

#[test]
fn a_store_on_a_dead_node_starts_afresh_elsewhere_only_if_the_user_allows_it() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}}");
    world.settings.tidb.detect_node_failure = true;
    let record = |world: &World| world.status()["tikv"]["failureStores"]["3"].clone();
    world.kill("node-1");
    world.pass_minutes(120);
    assert_eq!((&record(&world)["hostDown"], world.logged("delete").len()), (&true.into(), 0));

    world.annotate(CLUSTER, "app.kubernetes.io/auto-failure-recovery", "true");
    world.pass_minutes(9);
    assert_eq!(
        (world.logged("delete "), world.has_logged("remove store")),
        (vec!["Pod ns/db-tikv-1"], false)
    );

    world.settle();
    assert_eq!(
        (&record(&world)["storeDeleted"], world.logged("deleted ")),
        (&true.into(), vec!["tikv-db-tikv-1"])
    );
}

#[test]
fn an_old_record_is_no_reason_to_force_a_store_that_recovered() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}}");
    world.kill("node-1");
    world.pass_minutes(60);
    world.revive("node-1");
    world.settle();
    world.settings.tidb.detect_node_failure = true;
    world.annotate(CLUSTER, "app.kubernetes.io/auto-failure-recovery", "true");
    world.pass_minutes(25 * 60);

    world.servers.stores.get_mut(&3).unwrap().state = windlass_tidb_client::StoreState::Disconnected;
    world.pass_minutes(1);
    assert_eq!(world.logged("delete"), [""; 0]);
}
