use serde_json::Value;

use crate::world::{CLUSTER, World};

const CLAIM: &str = "PersistentVolumeClaim";

fn sizes(world: &World, component: &str) -> Vec<Value> {
    let claims = world.objects.all(CLAIM).filter(|(name, _)| name.starts_with(component));
    claims.map(|(_, claim)| claim["status"]["capacity"]["storage"].clone()).collect()
}

#[test]
fn volumes_grow_without_a_restart_wherever_the_controller_is_killed() {
    for steps in 1.. {
        let mut world = World::running("{pd: {replicas: 2}}");
        let template = world.objects.get(("StatefulSet", "db-pd"))["spec"]["template"].clone();
        world.edit("{pd: {requests: {storage: 2Gi}}}");
        world.killed_after = Some(steps);
        world.settle();

        let set = &world.objects.get(("StatefulSet", "db-pd"))["spec"];
        assert_eq!(set["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"], "2Gi");
        assert_eq!((&set["template"], world.logged("stopped ").len()), (&template, 0));
        assert_eq!(sizes(&world, "pd"), ["2Gi", "2Gi"]);
        assert_eq!(world.objects.get(CLUSTER)["metadata"]["annotations"], serde_json::json!({}));
        if world.killed_after.is_some() {
            break;
        }
    }
}

#[test]
fn a_change_that_a_volume_cannot_make_is_explained() {
    for (class, edit, why) in [
        ("fast", "{requests: {storage: 512Mi}}", "cannot shrink to 512Mi"),
        ("rigid", "{requests: {storage: 2Gi}}", "cannot grow, as class rigid does not allow it"),
        ("fast", "{storageClassName: slow}", "cannot change to class slow"),
    ] {
        let mut world = World::running(&format!("{{pd: {{replicas: 1, storageClassName: {class}}}}}"));
        world.edit(&format!("{{pd: {edit}}}"));
        world.pass_minutes(1);

        assert!(
            world.wait().starts_with(&format!("VolumeUnchangeable: pd-db-pd-0 {why}")),
            "{}",
            world.wait()
        );
        assert!(world.plan().steps.is_empty());
    }
}

#[test]
fn a_volume_added_to_running_members_is_refused_until_they_may_be_replaced() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 3}}");
    world.edit("{tikv: {storageVolumes: [{name: wal, storageSize: 1Gi, mountPath: /wal}]}}");
    world.pass_minutes(10);
    assert!(
        world.wait().starts_with("VolumesChanged") && world.logged("stopped ").is_empty(),
        "{}",
        world.wait()
    );

    world.edit("{enablePVCReplace: true}");
    world.settle();
    assert_eq!(world.logged("deleted "), ["tikv-db-tikv-0", "tikv-db-tikv-1", "tikv-db-tikv-2"]);
    assert_eq!(sizes(&world, "tikv-wal").len(), 3);
}

#[test]
fn pd_moves_to_smaller_volumes_one_member_at_a_time() {
    let mut world = World::running("{enablePVCReplace: true, pd: {replicas: 3}}");
    world.edit("{pd: {requests: {storage: 512Mi}}}");
    world.settle();

    assert_eq!(sizes(&world, "pd")[..3], ["512Mi"; 3]);
    assert_eq!(world.servers.members.len(), 3);
}

#[test]
fn volumes_are_retained_but_for_those_that_a_scale_in_left_when_reclaiming_is_on() {
    let mut world = World::running("{pd: {replicas: 2}}");
    let policies = |world: &World| -> Vec<_> {
        world
            .objects
            .all("PersistentVolume")
            .map(|(_, volume)| volume["spec"]["persistentVolumeReclaimPolicy"].clone())
            .collect()
    };
    world.edit("{pd: {replicas: 1}}");
    world.settle();
    assert_eq!(policies(&world), ["Retain", "Retain"]);

    world.edit("{enablePVReclaim: true}");
    world.settle();
    assert_eq!(
        (policies(&world), world.objects.names(CLAIM)),
        (vec!["Retain".into(), "Delete".into()], vec!["pd-db-pd-0".into()])
    );
}

#[test]
fn no_annotation_gets_the_claim_of_a_live_store_deleted() {
    let mut world = World::running("{enablePVReclaim: true, pd: {replicas: 1}, tikv: {replicas: 3}}");
    let claim = (CLAIM, "tikv-db-tikv-2");
    world.annotate(claim, "tidb.pingcap.com/pvc-defer-deleting", "2026-01-01T00:00:00Z");
    world.annotate(claim, "windlass.dev/retiring", "99");
    world.servers.is_shutting_down = true;
    world.patch(("StatefulSet", "db-tikv"), "{spec: {replicas: 2}}");
    world.pass_minutes(10);

    assert_eq!(world.logged("delete PersistentVolumeClaim"), [""; 0]);
}

#[test]
fn a_replacement_that_is_asked_for_during_an_upgrade_finishes_both() {
    let mut world = World::running("{enablePVCReplace: true, pd: {replicas: 3}}");
    world.edit("{version: v8.5.0}");
    world.until(|world| world.has_logged("stopped db-pd-2"));
    world.edit("{pd: {requests: {storage: 512Mi}}}");
    world.settle();

    assert_eq!(sizes(&world, "pd")[..3], ["512Mi"; 3]);
}

#[test]
fn a_replacement_that_upstream_left_after_removing_the_member_is_finished() {
    let mut world = World::running("{pd: {replicas: 3}}");
    world.annotate(("Pod", "db-pd-2"), "tidb.pingcap.com/replace-volume", "true");
    world.servers.members.remove(&3);
    world.settle();

    assert_eq!(world.logged("deleted "), ["pd-db-pd-2"]);
}
