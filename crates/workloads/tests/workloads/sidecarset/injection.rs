use super::*;

fn env(container: &Value) -> Vec<String> {
    let pair = |variable: &Value| format!("{}={}", variable["name"], variable["value"]).replace('"', "");
    items(&container["env"]).iter().map(pair).collect()
}

fn pod_with(containers: Value) -> Value {
    merged(pod("web"), json!({"spec": {"containers": containers}}))
}

#[test]
fn sidecars_go_around_the_app_in_the_order_of_their_sets_and_replace_a_namesake() {
    let zebra = json!({
        "containers": [{"name": "first", "image": "v1"}, {"name": "stub", "image": "real"}],
        "initContainers": [{"name": "setup-b", "image": "v1"}, {"name": "setup-a", "image": "v1"}],
    });
    let late =
        json!({"containers": [{"name": "last", "image": "v1", "podInjectPolicy": "AfterAppContainer"}]});
    let mut world = world_of([set("zebra", zebra), set("log", json!({})), set("late", late)]);
    let mut plain = pod_with(json!([{"name": "app"}, {"name": "stub", "image": "placeholder"}]));
    plain["spec"]["initContainers"] = json!([{"name": "unpack"}]);

    let pod = admitted(&world, plain.clone());

    assert_eq!(names(&pod["spec"]["containers"]), ["log", "first", "app", "stub", "last"]);
    assert_eq!(names(&pod["spec"]["initContainers"]), ["unpack", "setup-a", "setup-b"]);
    assert_eq!(container(&pod, "stub")["image"], "real");
    assert_eq!(pod["metadata"]["annotations"]["kruise.io/sidecarset-injected-list"], "late,log,zebra");

    world.settings.gates.sort_sidecars = true;
    assert_eq!(
        names(&admitted(&world, plain)["spec"]["containers"]),
        ["first", "log", "app", "stub", "last"]
    );
}

#[test]
fn a_pod_is_stamped_as_upstream_stamps_it() {
    let world = world_of([set("log", json!({}))]);
    let stored = world.get(KIND, "log");

    let pod = admitted(&world, pod("web"));

    let stamp = |key: &str| {
        let hash = &stored["metadata"]["annotations"][key];
        json!({"updateTimestamp": "2030-01-01T00:00:00Z", "hash": hash, "sidecarSetName": "log", "sidecarList": ["log"]})
    };
    let revision = json!({"controllerRevision": stored["status"]["latestRevision"]});
    assert_eq!(annotation(&pod, HASH), json!({"log": merged(stamp(HASH), revision)}));
    assert_eq!(annotation(&pod, HASH_WITHOUT_IMAGES), json!({"log": stamp(HASH_WITHOUT_IMAGES)}));
}

#[test]
fn a_pod_that_comes_before_the_controller_names_the_revision_to_be() {
    let mut world = running(0, json!({}));
    set_image(&mut world, "v2");

    let pod = admitted(&world, pod("web"));
    world.settle();

    assert_eq!(
        annotation(&pod, HASH)["log"]["controllerRevision"],
        world.get(KIND, "log")["status"]["latestRevision"]
    );
}

#[test]
fn fields_of_a_later_kubernetes_reach_the_pod_and_ours_do_not() {
    let world =
        world_of([set("log", json!({"containers": [{"name": "log", "image": "v1", "novelty": {"a": 1}}]}))]);

    let pod = admitted(&world, merged(pod("web"), json!({"spec": {"invention": true}})));

    assert_eq!(pod["spec"]["invention"], true);
    let expected = json!({
        "name": "log",
        "image": "v1",
        "novelty": {"a": 1},
        "env": [{"name": "IS_INJECTED", "value": "true"}],
        "imagePullPolicy": "Always",
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    });
    assert_eq!(*container(&pod, "log"), expected);
}

#[test]
fn variables_are_copied_from_a_named_container_unless_the_sidecar_has_its_own() {
    let by_label = json!({"fieldRef": {"fieldPath": "metadata.labels['main']"}});
    let sidecar = json!({"name": "log", "image": "v1", "env": [{"name": "LEVEL", "value": "own"}], "transferEnv": [
        {"sourceContainerName": "app", "envNames": ["ZONE", "LEVEL", "ABSENT"], "envName": "AREA"},
        {"sourceContainerNameFrom": by_label, "envName": "PORT"},
        {"sourceContainerName": "absent", "envName": "SECRET"},
    ]});
    let world = world_of([set("log", json!({"containers": [sidecar]}))]);
    let variables =
        |value| ["LEVEL", "ZONE", "AREA", "PORT", "SECRET"].map(|name| json!({"name": name, "value": value}));
    let mut pod =
        pod_with(json!([{"name": "app", "env": variables("app")}, {"name": "api", "env": variables("api")}]));
    pod["metadata"]["labels"]["main"] = "api".into();

    let pod = admitted(&world, pod);

    assert_eq!(
        env(container(&pod, "log")),
        ["LEVEL=own", "IS_INJECTED=true", "AREA=app", "ZONE=app", "PORT=api"]
    );
}

#[test]
fn shared_mounts_bring_their_variables_and_leave_taken_paths_alone() {
    let mount = |name, path| json!({"name": name, "mountPath": path});
    let sidecar = json!({
        "name": "log", "image": "v1", "volumeMounts": [mount("spool", "/tmp")],
        "shareVolumePolicy": {"type": "enabled"}, "shareVolumeDevicePolicy": {"type": "enabled"},
    });
    let world = world_of([set("log", json!({"containers": [sidecar]}))]);
    let app = json!({
        "name": "app",
        "env": [{"name": "SHARD", "value": "7"}, {"name": "SECRET", "value": "x"}],
        "volumeMounts": [mount("scratch", "/tmp"), {"name": "logs", "mountPath": "/logs", "subPathExpr": "a/$(SHARD)"}],
        "volumeDevices": [{"name": "disk", "devicePath": "/dev/a"}],
    });
    let other = json!({"name": "mesh", "env": [{"name": "IS_INJECTED", "value": "true"}], "volumeMounts": [mount("keys", "/keys")]});

    let pod = admitted(&world, pod_with(json!([app, other])));

    let sidecar = container(&pod, "log");
    assert_eq!(names(&sidecar["volumeMounts"]), ["spool", "logs"]);
    assert_eq!(names(&sidecar["volumeDevices"]), ["disk"]);
    assert_eq!(env(sidecar), ["IS_INJECTED=true", "SHARD=7"]);
}

#[test]
fn only_volumes_in_use_are_added_and_the_pods_own_win() {
    let mounts = json!([{"name": "spool", "mountPath": "/a"}, {"name": "logs", "mountPath": "/b"}]);
    let world = world_of([set(
        "log",
        json!({
            "containers": [{"name": "log", "image": "v1", "volumeMounts": mounts}],
            "volumes": [{"name": "unused"}, {"name": "logs"}, {"name": "spool"}],
            "imagePullSecrets": [{"name": "shared"}, {"name": "vendor"}],
        }),
    )]);
    let logs = json!({"name": "logs", "hostPath": {"path": "/var/log"}});

    let pod = admitted(
        &world,
        merged(pod("web"), json!({"spec": {"volumes": [logs], "imagePullSecrets": [{"name": "shared"}]}})),
    );

    assert_eq!(pod["spec"]["volumes"], json!([logs, {"name": "spool", "emptyDir": {}}]));
    assert_eq!(names(&pod["spec"]["imagePullSecrets"]), ["shared", "vendor"]);
}

#[test]
fn annotations_are_retained_overwritten_or_merged() {
    let world = world_of([set(
        "log",
        json!({"patchPodMetadata": [
            {"annotations": {"kept": "new", "added": "new"}},
            {"patchPolicy": "Overwrite", "annotations": {"replaced": "new"}},
            {"patchPolicy": "MergePatchJson", "annotations": {"merged": r#"{"b": 2, "gone": null}"#}},
        ]}),
    )]);
    let with = |json| {
        merged(
            pod("web"),
            json!({"metadata": {"annotations": {"kept": "old", "replaced": "old", "merged": json}}}),
        )
    };

    let pod = admitted(&world, with(r#"{"a": 1, "gone": 0}"#));

    let values = ["kept", "added", "replaced", "merged"]
        .map(|key| pod["metadata"]["annotations"][key].as_str().unwrap());
    assert_eq!(values, ["old", "new", "new", r#"{"a":1,"b":2}"#]);
    let refusal = admit_with_lot(&world, with("prose"), 0).unwrap_err();
    assert!(
        refusal.starts_with("cannot inject SidecarSet log: cannot merge JSON into the annotation merged"),
        "{refusal}"
    );
}

#[test]
fn a_second_call_changes_nothing_even_after_another_webhook_has() {
    let mut world = world_of([set("log", json!({})), set("mesh", hot::spec("mesh"))]);
    let mut pod = admitted(&world, pod("web"));
    pod["spec"]["containers"][0]["image"] = "mirror.example/v1".into();
    world.wait(1);

    assert_eq!(admitted(&world, pod.clone()), pod);
}

#[test]
fn a_copy_of_an_old_pod_gets_the_present_sidecars() {
    let mut world = running(1, json!({}));
    edit(&mut world, json!({"containers": [{"name": "log", "image": "v2", "args": ["--new"]}]}));

    let copy = admitted(&world, world.get("Pod", "web-0").clone());

    assert_eq!(names(&copy["spec"]["containers"]), ["log", "app"]);
    assert_eq!(container(&copy, "log")["args"], json!(["--new"]));
}

/// `v1` is pinned, and `v2` is the latest.
fn pinned(policy: &str, updates: Value) -> World {
    let mut world = running(0, json!({"customVersion": "stable"}));
    set_image(&mut world, "v2");
    let pin = json!({"revision": {"customVersion": "stable", "policy": policy}});
    edit(&mut world, json!({"customVersion": "next", "injectionStrategy": pin, "updateStrategy": updates}));
    world.settle();
    world
}

#[test]
fn the_policy_decides_what_share_of_new_pods_gets_the_pinned_version() {
    for (policy, updates, share) in [
        ("Always", json!({}), 100),
        ("Partial", json!({}), 0),
        ("Partial", json!({"partition": 3}), 0),
        ("Partial", json!({"partition": "30%"}), 30),
        ("Partial", json!({"paused": true}), 100),
        ("Partial", json!({"selector": {"matchLabels": {"canary": "yes"}}}), 100),
        ("Partial", json!({"selector": {"matchLabels": {"app": "web"}}}), 0),
    ] {
        let world = pinned(policy, updates.clone());
        let is_old =
            |lot: &u32| container(&admit_with_lot(&world, pod("web"), *lot).unwrap(), "log")["image"] == "v1";
        assert_eq!((0..100).filter(is_old).count(), share, "{policy} {updates}");
    }
}

#[test]
fn a_partial_choice_sticks() {
    let world = pinned("Partial", json!({"partition": "50%"}));
    for (first, second) in [(0, 99), (99, 0)] {
        let pod = admit_with_lot(&world, pod("web"), first).unwrap();
        assert_eq!(admit_with_lot(&world, pod.clone(), second).unwrap(), pod);
    }
}

#[test]
fn a_pinned_revision_that_is_gone_refuses_the_pod() {
    let mut world = pinned("Always", json!({}));
    let revision = annotation(&admitted(&world, pod("web")), HASH)["log"]["controllerRevision"].clone();
    world.remove("ControllerRevision", revision.as_str().unwrap());
    world.pass();

    assert_eq!(
        admit_with_lot(&world, pod("web"), 0).unwrap_err(),
        r#"cannot inject SidecarSet log: spec.injectionStrategy.revision.customVersion: this SidecarSet has no revision "stable""#
    );
    assert!(world.plan.events().any(|event| event.reason == "PinnedRevisionMissing"));
}
