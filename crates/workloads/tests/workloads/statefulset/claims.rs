use super::*;

/// <https://github.com/openkruise/kruise/issues/1530>
#[test]
fn failure_09_with_a_reserved_ordinal_scaling_in_deletes_just_the_highest_claim() {
    let mut world = running(3, &[retention("Delete", "Retain"), json!({"reserveOrdinals": [0]})]);
    let claims = world.uids(CLAIM);

    edit(&mut world, json!({"replicas": 2}));
    world.settle();

    assert_eq!(world.names(CLAIM), ["data-db-1", "data-db-2"]);
    assert_eq!(world.uids(CLAIM), claims[..2]);
}

#[test]
fn each_policy_keeps_the_claims_that_it_says() {
    for (when_scaled, when_deleted, left) in [
        ("Retain", "Retain", [2, 2]),
        ("Retain", "Delete", [2, 0]),
        ("Delete", "Retain", [1, 1]),
        ("Delete", "Delete", [1, 0]),
    ] {
        let mut world = running(2, &[retention(when_scaled, when_deleted)]);

        edit(&mut world, json!({"replicas": 1}));
        world.settle();
        let after_scaling = world.names(CLAIM).len();
        world.delete("StatefulSet", "db");
        world.run_kubelet();

        assert_eq!([after_scaling, world.names(CLAIM).len()], left, "{when_scaled} {when_deleted}");
    }
}

#[test]
fn without_its_gate_retention_does_nothing() {
    let mut world = declared(2, &[retention("Delete", "Delete")]);
    world.settings.gates.delete_claims = false;
    world.settle();

    edit(&mut world, json!({"replicas": 1}));
    world.settle();

    assert_eq!((world.names(CLAIM).len(), owners(&world, CLAIM, "data-db-0")), (2, vec![]));
}

#[test]
fn a_change_of_policy_reaches_existing_claims_and_keeps_their_other_owners() {
    let mut world = running(1, &[retention("Retain", "Retain")]);
    let backup = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "backup", "uid": "b"});
    world.edit(CLAIM, "data-db-0", json!({"metadata": {"ownerReferences": [backup]}}));

    edit(&mut world, retention("Retain", "Delete"));
    world.settle();
    assert_eq!(owners(&world, CLAIM, "data-db-0"), ["backup", "db"]);

    edit(&mut world, retention("Retain", "Retain"));
    world.settle();
    assert_eq!(owners(&world, CLAIM, "data-db-0"), ["backup"]);
}

#[test]
fn a_kill_at_any_point_of_a_scale_in_leaks_no_claim() {
    for writes in 1..5 {
        let mut world = running(3, &[parallel(), retention("Delete", "Delete")]);
        edit(&mut world, json!({"replicas": 1}));

        world.writes_left = Some(writes);
        world.pass();
        world.run_kubelet();
        world.settle();

        assert_eq!(world.names(CLAIM), ["data-db-0"]);
    }
}

#[test]
fn an_ordinal_that_is_wanted_again_before_its_pod_has_gone_keeps_its_data() {
    let mut world = running(2, &[retention("Delete", "Retain")]);
    let claims = world.uids(CLAIM);
    edit(&mut world, json!({"replicas": 1}));
    world.reconcile();
    assert_eq!(owners(&world, CLAIM, "data-db-1"), ["db-1"]);

    edit(&mut world, json!({"replicas": 2}));
    world.settle();

    assert_eq!((world.uids(CLAIM), world.serving()), (claims, 2));
}

#[test]
fn no_pod_is_made_for_a_claim_that_is_about_to_go() {
    let earlier_pod = json!({"apiVersion": "v1", "kind": "Pod", "name": "db-0", "uid": "gone"});
    for metadata in
        [json!({"ownerReferences": [earlier_pod]}), json!({"deletionTimestamp": "2030-01-01T00:00:00Z"})]
    {
        let mut world = declared(1, &[retention("Delete", "Delete")]);
        world.put(json!({"kind": CLAIM, "metadata": {"name": "data-db-0"}}));
        world.edit(CLAIM, "data-db-0", json!({"metadata": metadata}));

        world.reconcile();
        assert_eq!((world.names("Pod").len(), waiting_on(&world)), (0, ("ClaimLeaving", "data-db-0")));
        assert!(!owners(&world, CLAIM, "data-db-0").contains(&"db"));

        world.remove(CLAIM, "data-db-0");
        world.settle();
        assert_eq!(world.serving(), 1);
    }
}

#[test]
fn a_pending_pod_whose_claim_has_vanished_gets_another() {
    let mut world = declared(1, &[retention("Retain", "Retain")]);
    world.pass();

    world.remove(CLAIM, "data-db-0");
    world.settle();

    assert_eq!((world.names(CLAIM).len(), world.serving()), (1, 1));
}

/// Two pods with bound claims of 1Gi, whose template now asks for 2Gi.
fn outgrown(strategy: &str) -> World {
    let strategy = json!({"volumeClaimUpdateStrategy": {"type": strategy}});
    let mut world = running(2, &[retention("Retain", "Retain"), strategy]);
    world.settings.gates.resize_claims = true;
    world.names(CLAIM).iter().for_each(|claim| provide(&mut world, claim, "1Gi"));
    let mut larger = claim_template("data");
    larger["spec"]["resources"]["requests"]["storage"] = json!("2Gi");
    edit(&mut world, json!({"volumeClaimTemplates": [larger]}));
    world
}

fn provide(world: &mut World, claim: &str, size: &str) {
    world.edit(CLAIM, claim, json!({"status": {"capacity": {"storage": size}, "conditions": null}}));
}

fn requests(world: &mut World) -> Vec<Value> {
    world.settle();
    world
        .all(CLAIM)
        .into_iter()
        .map(|claim| claim["spec"]["resources"]["requests"]["storage"].clone())
        .collect()
}

#[test]
fn claims_grow_one_pod_at_a_time_and_restart_nothing() {
    let mut world = outgrown("OnPodRollingUpdate");
    assert_eq!(requests(&mut world), ["1Gi", "2Gi"]);

    provide(&mut world, "data-db-1", "2Gi");

    assert_eq!(requests(&mut world), ["2Gi", "2Gi"]);
    assert_eq!(pods_that_saw(&world, "delete"), NOTHING);
    let progress =
        json!([{"volumeClaimName": "data", "compatibleReplicas": 2, "compatibleReadyReplicas": 1}]);
    assert_eq!(status(&world)["volumeClaims"], progress);
}

#[test]
fn a_pod_is_updated_once_its_claim_needs_no_more_than_a_mount() {
    let mut world = outgrown("OnPodRollingUpdate");
    set_image(&mut world, "v2");
    world.settle();
    assert_eq!((images(&world), waiting_on(&world)), (vec!["v1"; 2], ("ClaimGrowing", "data-db-1")));

    let pending = json!({"type": "FileSystemResizePending", "status": "True"});
    world.edit(CLAIM, "data-db-1", json!({"status": {"conditions": [pending]}}));
    world.settle();

    assert_eq!(images(&world), ["v1", "v2"]);
}

#[test]
fn on_delete_leaves_claims_as_they_are() {
    assert_eq!(requests(&mut outgrown("OnDelete")), ["1Gi", "1Gi"]);
}

#[test]
fn a_claim_that_differs_in_more_than_size_halts_the_rollout() {
    let mut world = outgrown("OnPodRollingUpdate");

    world.edit(CLAIM, "data-db-1", json!({"spec": {"accessModes": ["ReadWriteMany"]}}));

    assert_eq!(requests(&mut world), ["1Gi", "1Gi"]);
    assert_eq!(waiting_on(&world), ("ClaimMismatched", "data-db-1"));
}

#[test]
fn the_claims_of_someone_elses_pod_get_no_owner() {
    let mut world = declared(1, &[retention("Retain", "Delete")]);
    world.put(json!({"kind": "Pod", "metadata": {"name": "db-0"}}));
    world.put(json!({"kind": CLAIM, "metadata": {"name": "data-db-0"}}));

    world.reconcile();

    assert_eq!((world.waiting(), owners(&world, CLAIM, "data-db-0")), ("NameTaken", vec![]));
}

#[test]
fn a_change_to_retain_also_saves_the_claims_of_ordinals_that_were_scaled_in() {
    let mut world = running(2, &[retention("Retain", "Delete")]);

    for change in [json!({"replicas": 1}), retention("Retain", "Retain")] {
        edit(&mut world, change);
        world.settle();
    }
    world.delete("StatefulSet", "db");
    world.run_kubelet();

    assert_eq!(world.names(CLAIM), ["data-db-0", "data-db-1"]);
}
