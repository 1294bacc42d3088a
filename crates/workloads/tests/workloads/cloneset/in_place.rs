use super::*;

const RECORD: &str = "apps.kruise.io/inplace-update-state";

fn annotation(world: &World, key: &str) -> Value {
    world.all("Pod")[0]["metadata"]["annotations"][key]
        .as_str()
        .map_or(Value::Null, |json| json.parse().unwrap())
}

#[test]
fn traffic_stops_before_the_image_changes_and_the_pod_stays() {
    let mut world = running(1, in_place(json!({})));
    let uids = world.uids("Pod");

    set_image(&mut world, "v2");
    world.pass();

    insta::assert_snapshot!(world.plan);
    assert_eq!(condition(world.all("Pod")[0], "InPlaceUpdateReady")["reason"], "StartInPlaceUpdate");
    assert_eq!(condition(world.all("Pod")[0], "Ready")["status"], "False");
    world.reconcile();
    assert_eq!(condition(world.all("Pod")[0], "InPlaceUpdateReady")["status"], "False");
    world.settle();
    assert_eq!((world.uids("Pod"), world.serving(), restarts(&world)), (uids, 1, vec![1]));
}

#[test]
fn failure_01_another_name_for_the_same_image_completes_once_the_container_has_restarted() {
    let mut world = running(2, in_place(json!({})));

    set_image(&mut world, "v1-alias");
    world.reconcile();
    assert_eq!(status(&world)["readyReplicas"], 1);

    assert_eq!((world.roll().0, world.serving(), restarts(&world)), (1, 2, vec![1, 1]));
}

#[test]
fn metadata_changes_restart_nothing_and_leave_what_others_added() {
    let before = json!({"labels": {"old": "1"}, "annotations": {"note": "a"}, "finalizers": ["a.test/old"]});
    let mut world = running(1, in_place(json!({"template": {"metadata": before}})));
    let name = pod(&world, 0);
    world.edit(
        "Pod",
        &name,
        json!({"metadata": {"labels": {"theirs": "1"}, "finalizers": ["a.test/old", "b.test/theirs"]}}),
    );

    let after = json!({"labels": {"old": null, "new": "2"}, "annotations": {"note": "b"}, "finalizers": ["a.test/new"]});
    edit(&mut world, json!({"template": {"metadata": after}}));
    world.settle();

    let metadata = &world.get("Pod", &name)["metadata"];
    assert_eq!(
        ["old", "new", "theirs"].map(|key| metadata["labels"][key].as_str()),
        [None, Some("2"), Some("1")]
    );
    assert_eq!(metadata["annotations"]["note"], "b");
    assert_eq!(metadata["finalizers"], json!(["b.test/theirs", "a.test/new"]));
    assert_eq!((world.serving(), restarts(&world)), (1, vec![0]));
}

#[test]
fn an_injected_sidecar_does_not_shift_the_change_to_the_wrong_container() {
    let mut world = running(1, in_place(json!({})));
    let containers = json!([{"name": "proxy", "image": "p1"}, {"name": "app", "image": "v1"}]);
    world.edit("Pod", &pod(&world, 0), json!({"spec": {"containers": containers}}));

    set_image(&mut world, "v2");
    world.settle();

    assert_eq!((world.images(), restarts(&world)), (vec!["p1"], vec![0, 1]));
}

#[test]
fn any_other_change_recreates_the_pod_or_is_refused_by_name() {
    for (kind, is_kept) in [("InPlaceIfPossible", false), ("InPlaceOnly", true)] {
        let mut world = running(1, json!({"updateStrategy": {"type": kind}}));
        let uids = world.uids("Pod");

        edit_container(&mut world, json!({"image": "v2", "args": ["--fast"]}));
        world.settle();

        assert_eq!(world.uids("Pod") == uids, is_kept);
        let message = condition(world.get("CloneSet", "web"), "FailedUpdate")["message"].as_str();
        assert_eq!(
            message.is_some_and(|it| it.ends_with("template.spec.containers.0.args has changed")),
            is_kept
        );
    }
}

#[test]
fn a_grace_period_passes_between_stopping_traffic_and_changing_the_image() {
    let mut world = running(
        1,
        in_place(json!({"updateStrategy": {"inPlaceUpdateStrategy": {"gracePeriodSeconds": 10}}})),
    );

    set_image(&mut world, "v2");
    world.settle();
    world.wait(9);
    world.settle();
    assert_eq!((world.images(), world.serving()), (vec!["v1"], 0));

    world.now = world.plan.recheck.unwrap();
    world.settle();
    assert_eq!((world.images(), world.serving()), (vec!["v2"], 1));
    assert_eq!(annotation(&world, "apps.kruise.io/inplace-update-grace"), Value::Null);
}

#[test]
fn an_update_that_upstream_parked_under_the_old_keys_is_finished() {
    let mut world = running(1, in_place(json!({"updateStrategy": {"paused": true}})));
    set_image(&mut world, "v1-alias");
    world.settle();
    let revision = status(&world)["updateRevision"].clone();
    let state = json!({"revision": revision, "updateTimestamp": world.now, "lastContainerStatuses": null});
    let grace = json!({"revision": revision, "containerImages": {"app": "v1-alias"}, "graceSeconds": 5});
    let annotations =
        json!({"inplace-update-state": state.to_string(), "inplace-update-grace": grace.to_string()});
    let labels = json!({"controller-revision-hash": revision, STATE: "Updating"});
    world.edit("Pod", &pod(&world, 0), json!({"metadata": {"annotations": annotations, "labels": labels}}));

    world.wait(6);
    world.settle();

    assert_eq!((world.images(), &status(&world)["updatedAvailableReplicas"]), (vec!["v1-alias"], &json!(1)));
    assert_eq!(annotation(&world, "inplace-update-state"), Value::Null);
}

#[test]
fn containers_with_launch_priorities_go_in_batches_and_a_newer_revision_loses_none() {
    let container = |name: &str, image: &str, priority: &str| {
        let barrier = json!({"name": "KRUISE_CONTAINER_BARRIER", "valueFrom": {"configMapKeyRef": {"name": "b", "key": priority}}});
        json!({"name": name, "image": image, "env": [barrier]})
    };
    let spec = |app, proxy| json!({"template": {"spec": {"containers": [container("app", app, "p_0"), container("proxy", proxy, "p_1")]}}});
    let mut world = running(1, in_place(spec("v1", "p1")));

    edit(&mut world, spec("v2", "broken"));
    world.settle();
    assert_eq!(
        (restarts(&world), &annotation(&world, RECORD)["nextContainerImages"]),
        (vec![0, 1], &json!({"app": "v2"}))
    );

    edit(&mut world, spec("v2", "p2"));
    world.settle();
    assert_eq!((world.images(), restarts(&world), world.serving()), (vec!["v2"], vec![1, 2], 1));
}

#[test]
fn priorities_that_no_webhook_has_seen_order_an_update_too() {
    let first = json!([{"name": "KRUISE_CONTAINER_PRIORITY", "value": "10"}]);
    for (env, order, waits) in [(first, Value::Null, "app"), (Value::Null, json!("Ordered"), "proxy")] {
        let spec = |image| {
            let containers =
                json!([{"name": "app", "image": image}, {"name": "proxy", "image": image, "env": env}]);
            let metadata = json!({"annotations": {"apps.kruise.io/container-launch-priority": order}});
            json!({"template": {"metadata": metadata, "spec": {"containers": containers}}})
        };
        let mut world = running(1, in_place(spec("v1")));

        edit(&mut world, spec("broken"));
        world.settle();

        assert_eq!(annotation(&world, RECORD)["nextContainerImages"], json!({waits: "broken"}));
    }
}

fn reading_a_label(more: Value) -> World {
    let mut world = declared(1, in_place(more));
    let variable =
        json!({"name": "MODE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['mode']"}}});
    edit_container(&mut world, json!({"env": [variable]}));
    world.settle();
    edit(&mut world, json!({"template": {"metadata": {"labels": {"mode": "fast"}}}}));
    world
}

#[test]
fn a_new_environment_waits_for_upstreams_daemon_to_restart_the_container() {
    let mut world = reading_a_label(json!({}));
    let name = pod(&world, 0);
    world.edit(
        "Pod",
        &name,
        json!({"metadata": {"annotations": {"apps.kruise.io/runtime-containers-meta": "{}"}}}),
    );

    world.settle();
    assert_eq!((world.serving(), &annotation(&world, RECORD)["updateEnvFromMetadata"]), (0, &json!(true)));

    let mut statuses = world.get("Pod", &name)["status"]["containerStatuses"].clone();
    statuses[0]["containerID"] = json!("test://restarted");
    world.edit("Pod", &name, json!({"status": {"containerStatuses": statuses}}));
    world.settle();
    assert_eq!((world.serving(), pod(&world, 0)), (1, name));
}

#[test]
fn without_the_daemon_a_new_environment_recreates_the_pod_unless_that_would_delete_a_volume() {
    for (claims, waiting) in [(json!([]), ""), (json!([crate::world::claim_template("data")]), "NotInPlace")]
    {
        let mut world = reading_a_label(json!({"volumeClaimTemplates": claims}));
        let uids = world.uids("Pod");

        world.settle();

        assert_eq!((world.waiting(), world.serving()), (waiting, 1));
        assert_eq!(world.uids("Pod") == uids, !waiting.is_empty());
    }
}

#[test]
fn a_resize_keeps_the_pod_in_service_unless_it_changes_the_class_or_adds_a_bound() {
    let resources = |request| json!({"requests": {"cpu": request, "memory": "1Gi"}, "limits": {"cpu": 2, "memory": "1Gi"}});
    for (new, is_kept) in
        [(resources("1500m"), true), (resources("2"), false), (json!({"limits": {"gpu": 1}}), false)]
    {
        let mut world = declared(1, in_place(json!({})));
        world.settings.gates.resize_workloads = true;
        edit_container(&mut world, json!({"resources": resources("1")}));
        world.settle();
        let uids = world.uids("Pod");

        edit_container(&mut world, json!({"resources": new}));

        assert_eq!((world.roll().0 == 1, world.uids("Pod") == uids), (is_kept, is_kept), "{new}");
        let resizes = world.log.iter().filter(
            |it| matches!(it, windlass_runtime::Write::Patch(it) if it.subresource == Some("resize")),
        );
        assert_eq!((resizes.count() == 1, &status(&world)["updatedAvailableReplicas"]), (is_kept, &json!(1)));
    }
}

#[test]
fn a_rollback_that_comes_before_the_kubelet_completes_without_a_restart() {
    for grace in [0, 5] {
        let strategy = json!({"updateStrategy": {"inPlaceUpdateStrategy": {"gracePeriodSeconds": grace}}});
        let mut world = declared(1, in_place(strategy));
        set_image(&mut world, "v1-alias");
        world.settle();

        for image in ["v2", "v1-alias"] {
            set_image(&mut world, image);
            world.reconcile();
            world.wait(10);
            world.reconcile();
        }
        world.settle();

        assert_eq!((world.serving(), restarts(&world)), (1, vec![0]), "{grace}");
    }
}

#[test]
fn an_update_that_upstream_found_complete_stays_so() {
    let mut world = declared(1, in_place(json!({})));
    set_image(&mut world, "v1-alias");
    world.settle();
    let state = json!({"updateTimestamp": "2031-01-01T00:00:00Z", "lastContainerStatuses": {"app": {"imageID": "sha256:v1"}}});

    let annotations = json!({"apps.kruise.io/inplace-update-state": state.to_string()});
    world.edit("Pod", &pod(&world, 0), json!({"metadata": {"annotations": annotations}}));
    world.settle();

    assert_eq!(status(&world)["availableReplicas"], 1);
}
