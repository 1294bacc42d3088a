use super::*;

/// Pods are born with the label `hook`.
fn hooked(replicas: usize, hook: &str, stops_traffic: bool) -> World {
    let handler = json!({"labelsHandler": {"hook": "on"}, "markPodNotReady": stops_traffic});
    running(
        replicas,
        in_place(json!({"lifecycle": {hook: handler}, "template": {"metadata": {"labels": {"hook": "on"}}}})),
    )
}

fn states(world: &mut World) -> Vec<String> {
    world.settle();
    let states =
        world.all("Pod").into_iter().map(|pod| pod["metadata"]["labels"][STATE].as_str().unwrap().to_owned());
    let mut states = Vec::from_iter(states);
    states.sort();
    states
}

fn set_hook(world: &mut World, value: Option<&str>) {
    world.names("Pod").iter().for_each(|pod| label(world, pod, json!({"hook": value})));
}

#[test]
fn a_pod_is_not_available_until_its_pre_normal_hook_has_signed_it_off() {
    let mut world = running(1, json!({"lifecycle": {"preNormal": {"labelsHandler": {"hook": "on"}}}}));
    assert_eq!(states(&mut world), ["PreparingNormal"]);
    assert_eq!(status(&world)["availableReplicas"], 0);

    set_hook(&mut world, Some("on"));

    assert_eq!(states(&mut world), ["Normal"]);
}

#[test]
fn an_update_waits_for_its_hook_to_let_go_and_then_to_take_hold_again() {
    let mut world = hooked(1, "inPlaceUpdate", true);

    set_image(&mut world, "v2");
    assert_eq!(states(&mut world), ["PreparingUpdate"]);
    assert_eq!((world.images(), world.serving(), world.waiting()), (vec!["v1"], 0, "LifecycleHook"));
    assert_eq!(
        condition(world.all("Pod")[0], "KruisePodReady")["message"],
        r#"[{"key":"preUpdateHook","userAgent":"Lifecycle"}]"#
    );

    set_hook(&mut world, None);
    assert_eq!(states(&mut world), ["Updated"]);
    assert_eq!((world.images(), world.serving()), (vec!["v2"], 1));

    set_hook(&mut world, Some("on"));
    assert_eq!(states(&mut world), ["Normal"]);
}

#[test]
fn a_revision_that_comes_before_the_hook_is_back_puts_it_back() {
    let mut world = hooked(1, "inPlaceUpdate", false);
    set_image(&mut world, "v2");
    world.settle();
    set_hook(&mut world, None);
    world.settle();

    set_image(&mut world, "v3");

    assert_eq!(states(&mut world), ["PreparingUpdate"]);
    assert_eq!(
        (world.images(), &world.all("Pod")[0]["metadata"]["labels"]["hook"]),
        (vec!["v2"], &json!("on"))
    );
}

#[test]
fn failure_05_a_rollback_inside_the_hook_returns_the_pod_to_service_without_a_restart() {
    let mut world = hooked(2, "inPlaceUpdate", true);
    set_image(&mut world, "v2");
    assert_eq!(states(&mut world), ["Normal", "PreparingUpdate"]);

    set_image(&mut world, "v1");

    assert_eq!(states(&mut world), ["Normal", "Normal"]);
    assert_eq!((world.serving(), restarts(&world)), (2, vec![0, 0]));
}

#[test]
fn a_hook_leaves_the_holds_of_others_alone() {
    let mut world = hooked(1, "inPlaceUpdate", true);
    let theirs = r#"[{"key":"shop/restart","userAgent":"ContainerRecreateRequest"}]"#;
    let conditions = json!([{"type": "KruisePodReady", "status": "False", "message": theirs}]);
    world.edit("Pod", &pod(&world, 0), json!({"status": {"conditions": conditions}}));

    for image in ["v2", "v1"] {
        set_image(&mut world, image);
        world.settle();
    }

    assert_eq!(
        (&condition(world.all("Pod")[0], "KruisePodReady")["message"], world.serving()),
        (&json!(theirs), 0)
    );
}

#[test]
fn a_pod_that_its_hook_holds_is_deleted_when_let_go_or_taken_back_when_needed() {
    let mut world = hooked(2, "preDelete", false);
    let uids = world.uids("Pod");

    edit(&mut world, json!({"replicas": 1}));
    assert_eq!(states(&mut world), ["Normal", "PreparingDelete"]);
    edit(&mut world, json!({"replicas": 2}));
    assert_eq!((states(&mut world), world.uids("Pod")), (vec!["Normal".into(); 2], uids));

    edit(&mut world, json!({"replicas": 1}));
    world.settle();
    set_hook(&mut world, None);
    assert_eq!(states(&mut world), ["Normal"]);
}

#[test]
fn a_pod_whose_traffic_was_stopped_is_replaced_early_only_on_request() {
    let mut world = hooked(2, "preDelete", true);
    for replicas in [1, 2] {
        edit(&mut world, json!({"replicas": replicas}));
        assert_eq!(
            (states(&mut world), world.serving()),
            (vec!["Normal".into(), "PreparingDelete".into()], 1)
        );
    }

    let labels = json!({"apps.kruise.io/cloneset-scaling-exclude-preparing-delete": "true"});
    world.edit("CloneSet", "web", json!({"metadata": {"labels": labels}}));

    assert_eq!(states(&mut world), ["Normal", "Normal", "PreparingDelete"]);
}

#[test]
fn a_hooked_rollout_finishes_when_prepared_pods_count_as_updated() {
    let mut world = hooked(1, "inPlaceUpdate", true);
    world.settings.gates.preparing_counts_as_updated = true;

    set_image(&mut world, "v2");
    assert_eq!(states(&mut world), ["PreparingUpdate"]);
    set_hook(&mut world, None);

    assert_eq!((states(&mut world), world.images()), (vec!["Updated".into()], vec!["v2"]));
}

#[test]
fn a_hook_that_stops_traffic_is_told_afterwards_and_within_the_pods_budget() {
    for hook in ["preDelete", "inPlaceUpdate"] {
        let mut world = hooked(4, hook, true);
        world.settings.gates.budget_on_update = true;
        let status = json!({"observedGeneration": 1, "unavailableAllowed": 1, "desiredAvailable": 3});
        world.put(json!({"kind": "PodUnavailableBudget", "metadata": {"name": "web"}, "spec": {}, "status": status}));
        for pod in world.names("Pod") {
            world.edit("Pod", &pod, json!({"metadata": {"annotations": {"kruise.io/related-pub": "web"}}}));
        }

        let strategy = if hook == "preDelete" { "ReCreate" } else { "InPlaceIfPossible" };
        edit(&mut world, json!({"updateStrategy": {"type": strategy, "maxUnavailable": 3}}));
        set_image(&mut world, "v2");
        world.settle_checking(|_, world| {
            let mut told =
                world.all("Pod").into_iter().filter(|pod| pod["metadata"]["labels"][STATE] != "Normal");
            assert!(!told.any(crate::world::is_ready));
        });

        assert_eq!(world.serving(), 3, "{hook}");
    }
}
