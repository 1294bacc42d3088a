use super::*;

fn orphan_all(world: &mut World) {
    for kind in ["Pod", "ControllerRevision", CLAIM] {
        for name in world.names(kind) {
            world.edit(kind, &name, json!({"metadata": {"ownerReferences": null}}));
        }
    }
}

#[test]
fn a_set_that_is_made_again_adopts_what_the_first_left_and_restarts_nothing() {
    let mut world = running(2, &[retention("Delete", "Delete")]);
    let (pods, spec) = (world.uids("Pod"), world.get("StatefulSet", "db")["spec"].clone());
    orphan_all(&mut world);
    world.remove("StatefulSet", "db");

    world.put(json!({"kind": "StatefulSet", "metadata": {"name": "db"}, "spec": spec}));
    world.settle();

    assert_eq!((world.uids("Pod"), &status(&world)["updatedReplicas"]), (pods, &json!(2)));
    assert_eq!([owners(&world, "Pod", "db-1"), owners(&world, CLAIM, "data-db-1")], [["db"]; 2]);
}

#[test]
fn a_set_that_is_being_deleted_gets_a_status_and_nothing_else() {
    let mut world = running(2, &[retention("Delete", "Delete")]);
    orphan_all(&mut world);

    world.edit("StatefulSet", "db", json!({"metadata": {"deletionTimestamp": world.now}}));
    world.settle();

    assert_eq!(Vec::from_iter(world.log.iter().map(|write| write.target().kind.name())), ["StatefulSet"]);
}

#[test]
fn a_pod_that_stops_matching_is_released_and_its_name_is_waited_for() {
    let mut world = running(1, &[]);

    label(&mut world, "db-0", json!({"app": "debug"}));
    world.settle();

    assert_eq!((owners(&world, "Pod", "db-0"), waiting_on(&world)), (vec![], ("NameTaken", "db-0")));
}

#[test]
fn a_matching_pod_of_another_name_is_left_alone() {
    let mut world = declared(1, &[]);
    for name in ["db-00", "db-old-0", "db"] {
        world.put(json!({"kind": "Pod", "metadata": {"name": name, "labels": {"app": "web"}}, "spec": template("v1")["spec"]}));
    }

    world.settle();

    assert_eq!(
        Vec::from_iter(world.pods().iter().filter(|pod| pod.owner.is_some()).map(|pod| pod.name())),
        ["db-0"]
    );
}

#[test]
fn a_lost_name_label_is_put_back() {
    let mut world = running(1, &[]);

    label(&mut world, "db-0", json!({"statefulset.kubernetes.io/pod-name": null}));
    world.settle();

    assert_eq!(world.get("Pod", "db-0")["metadata"]["labels"]["statefulset.kubernetes.io/pod-name"], "db-0");
}

#[test]
fn pods_as_an_early_upstream_left_them_plan_nothing() {
    let mut world = running(2, &[retention("Delete", "Delete")]);
    for name in world.names("Pod") {
        let mut owners = world.get("Pod", &name)["metadata"]["ownerReferences"].clone();
        owners[0]["apiVersion"] = json!("apps.kruise.io/v1alpha1");
        let labels = json!({"apps.kubernetes.io/pod-index": null, "lifecycle.apps.kruise.io/state": null});
        let metadata = json!({"ownerReferences": owners, "labels": labels, "annotations": null});
        world.edit("Pod", &name, json!({"metadata": metadata, "spec": {"readinessGates": null}}));
    }

    world.pass();

    assert_eq!(world.plan, Plan::new());
}
