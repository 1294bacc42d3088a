use windlass_tidb_client::StoreState;

use crate::world::World;

const CLAIM: &str = "PersistentVolumeClaim";

fn four_stores() -> World {
    World::running("{pd: {replicas: 1}, tikv: {replicas: 4}}")
}

#[test]
fn a_store_is_emptied_before_its_pod_goes_and_its_claim_is_kept() {
    let mut world = four_stores();
    world.edit("{tikv: {replicas: 3}}");
    world.settle();

    assert_eq!(
        world.logged("ask pd to "),
        ["keep leaders off store 5", "remove store 5", "let leaders return to store 5"]
    );
    assert_eq!(world.logged("stopped "), ["db-tikv-3"]);
    let claim = &world.objects.get((CLAIM, "tikv-db-tikv-3"))["metadata"];
    assert!(claim["annotations"]["tidb.pingcap.com/pvc-defer-deleting"].is_string());
}

#[test]
fn a_scale_in_that_is_called_off_after_any_step_ends_with_a_store_that_is_up() {
    for steps in 1..14 {
        let mut world = four_stores();
        world.edit("{tikv: {replicas: 3}}");
        (0..steps).for_each(|_| _ = world.step(std::time::Duration::from_secs(2)));
        world.edit("{tikv: {replicas: 4}}");
        world.settle();

        assert_eq!(world.servers.store_of("db-tikv-3").state, StoreState::Up);
        assert!(world.servers.evicted.is_empty());
        assert!(!world.objects.get((CLAIM, "tikv-db-tikv-3")).to_string().contains("retiring"));
    }
}

#[test]
fn a_store_that_a_user_removed_by_hand_is_neither_restored_nor_wiped() {
    let mut world = four_stores();
    let id = world.servers.store_of("db-tikv-1").id;
    world.servers.stores.get_mut(&id).unwrap().state = StoreState::Offline;
    world.pass_minutes(20);

    assert_eq!(world.servers.stores[&id].state, StoreState::Tombstone);
    assert_eq!((world.readiness(), world.logged("delete").len()), ("TiKVStoreNotUp", 0));
}

#[test]
fn stores_never_fall_below_the_number_of_copies_however_many_go_at_once() {
    let mut world =
        World::running("{pd: {replicas: 1}, tikv: {replicas: 5, scalePolicy: {scaleInParallelism: 4}}}");
    world.edit("{tikv: {replicas: 1}}");
    world.pass_minutes(2);

    assert_eq!(world.servers.live_stores().count(), 3);
    assert_eq!(
        world.wait(),
        "ScaleInRefused: without db-tikv-2, 2 stores would be Up, and PD keeps 3 copies of the data"
    );
}

#[test]
fn pd_shrinks_past_its_leader_and_grows_again_on_new_volumes() {
    let mut world = World::running("{pd: {replicas: 5}}");
    world.servers.leader = Some(5);
    world.edit("{pd: {replicas: 3}}");
    world.settle();
    assert_eq!(world.logged("ask pd to "), ["let db-pd-0 lead", "remove member 5", "remove member 4"]);

    world.edit("{pd: {replicas: 4}}");
    world.settle();
    assert_eq!(world.logged("deleted "), ["pd-db-pd-3"]);
}

#[test]
fn pd_keeps_a_member_that_its_quorum_needs() {
    let mut world = World::running("{pd: {replicas: 3, maxFailoverCount: 0}}");
    world.kill("node-1");
    world.edit("{pd: {replicas: 2}}");
    world.pass_minutes(10);

    assert_eq!(world.wait(), "QuorumAtRisk: without db-pd-2, PD would need 2 healthy members and have 1");
}

#[test]
fn the_last_pd_stays_while_others_run_and_its_volume_is_never_given_up() {
    let mut world = World::running("{pd: {replicas: 1}, tidb: {replicas: 1}}");
    world.edit("{pd: {replicas: 0}}");
    world.pass_minutes(1);
    assert!(world.has_logged("FailedScaleIn"));

    world.edit("{tidb: {replicas: 0}}");
    world.until(|world| world.objects.names("Pod").is_empty());
    world.edit("{pd: {replicas: 1}}");
    world.settle();
    assert_eq!(world.logged("deleted "), [""; 0]);
}

#[test]
fn a_claim_of_unknown_origin_holds_a_scale_out_and_says_so() {
    let mut world = four_stores();
    world.edit("{tikv: {replicas: 3}}");
    world.settle();
    world.annotate((CLAIM, "tikv-db-tikv-3"), "tidb.pingcap.com/pvc-defer-deleting", None::<&str>);
    world.edit("{tikv: {replicas: 4}}");
    world.pass_minutes(10);

    assert!(world.wait().starts_with("OldVolume: tikv-db-tikv-3 may hold an earlier store's data"));
}

#[test]
fn a_suspended_cluster_stops_in_order_and_comes_back_with_the_members_it_had() {
    let mut world = World::running("{pd: {replicas: 3}, tikv: {replicas: 4}, tidb: {replicas: 1}}");
    world.servers.is_shutting_down = true;
    world.edit("{suspendAction: {suspendStatefulSet: true}}");
    world.until(|world| world.objects.names("StatefulSet").is_empty() && world.plan().steps.is_empty());
    let mut order: Vec<_> =
        world.logged("stopped db-").iter().map(|pod| pod.split('-').next().unwrap()).collect();
    order.dedup();
    assert_eq!(order, ["tidb", "tikv", "pd"]);
    assert_eq!(
        (&world.status()["pd"]["phase"], world.status()["pd"].get("members")),
        (&"Suspend".into(), None)
    );

    world.servers.is_shutting_down = false;
    world.edit("{suspendAction: null, tikv: {replicas: 3}}");
    world.settle();
    assert_eq!(world.servers.live_stores().count(), 3);
}

#[test]
fn a_pd_that_is_about_to_join_is_not_scaled_in_behind_the_quorums_back() {
    let mut world = World::running("{pd: {replicas: 3}}");
    world.edit("{pd: {replicas: 4}}");
    world.until(|world| !world.pods_on("node-3").is_empty());
    world.edit("{pd: {replicas: 3}}");
    world.settle();

    let place = |text| world.log.iter().position(|line| line.contains(text)).unwrap();
    assert!(place("remove member 4") < place("stopped db-pd-3"));
}

#[test]
fn microservices_stay_while_pd_fails_to_say_whether_it_uses_them() {
    let mut world =
        World::running("{pd: {replicas: 1, mode: ms}, pdms: [{name: tso, replicas: 2, config: {}}]}");
    let members = |world: &World| world.objects.all("Pod").filter(|(name, _)| name.contains("-tso-")).count();
    world.servers.fails_to_list_services = true;
    world.edit("{pd: {mode: null}, pdms: null}");
    world.pass_minutes(10);
    assert_eq!(members(&world), 2);
    assert!(world.wait().starts_with("StillInUse"), "{}", world.wait());

    world.servers.fails_to_list_services = false;
    world.until(|world| members(world) == 0);
}
