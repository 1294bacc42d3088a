//! Forecasts, made as the command makes them: with no answer from any server.

use windlass_runtime::Action;
use windlass_tidb_members::{observe::Observed, plan::forecast};

use crate::world::World;

/// Returns how many pods were to stop and how many claims were to go, once exactly those have.
#[track_caller]
fn comes_true(world: &mut World) -> (usize, usize) {
    let blind = Observed { servers: Default::default(), ..world.observe() };
    let foreseen = forecast(&blind, &world.settings, world.now);
    let [stopped, deleted] = ["stopped ", "deleted "].map(|start| world.logged(start).len());

    (0..8).for_each(|_| world.pass_minutes(3));

    let sorted = |names: &[&str]| {
        let mut names = Vec::from_iter(names.iter().map(ToString::to_string));
        names.sort();
        names
    };
    // The command takes a StatefulSet's deletion for that of its pods.
    assert!(
        foreseen
            .effects
            .iter()
            .all(|it| it.action != Action::Delete || it.target.kind.name() != "StatefulSet")
    );
    let pods = sorted(&[foreseen.names(Action::Remove), foreseen.names(Action::Restart)].concat());
    let claims = sorted(&foreseen.names(Action::DeleteVolume));
    assert_eq!(pods, sorted(&world.logged("stopped ")[stopped..]));
    assert_eq!(claims, sorted(&world.logged("deleted ")[deleted..]));
    (pods.len(), claims.len())
}

#[test]
fn what_a_scale_in_left_goes_when_it_is_reclaimed_even_while_paused_or_when_its_ordinal_returns() {
    for edit in ["{paused: true, enablePVReclaim: true}", "{tikv: {replicas: 4}}"] {
        let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 4}}");
        world.edit("{tikv: {replicas: 3}}");
        assert_eq!(comes_true(&mut world), (1, 0));

        world.edit(edit);
        assert_eq!(comes_true(&mut world), (0, 1));
    }
}

#[test]
fn a_recovery_takes_the_spare_store_and_its_volume() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}, enablePVReclaim: true}");
    world.kill("node-1");
    world.pass_minutes(45);
    world.revive("node-1");
    world.settle();

    world.edit("{tikv: {recoverFailover: true}}");

    assert_eq!(comes_true(&mut world), (1, 1));
}

#[test]
fn a_pods_annotation_restarts_it() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}}");

    world.annotate(("Pod", "db-tikv-1"), "tidb.pingcap.com/evict-leader", "delete-pod");

    assert_eq!(comes_true(&mut world), (1, 0));
}

#[test]
fn a_larger_volume_stops_no_pod() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}}");

    world.edit("{tikv: {requests: {storage: 5Gi}}}");

    assert_eq!(comes_true(&mut world), (0, 0));
}

#[test]
fn a_new_volume_restarts_nothing_until_members_may_be_replaced() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}}");
    world.edit("{tikv: {storageVolumes: [{name: wal, storageSize: 1Gi, mountPath: /wal}]}}");
    assert_eq!(comes_true(&mut world), (0, 0));

    world.edit("{enablePVCReplace: true}");

    assert_eq!(comes_true(&mut world), (4, 3));
}
