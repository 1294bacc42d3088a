use super::*;

fn surge(most: usize) -> Value {
    rolling(json!({"maxSurge": most, "maxUnavailable": 0}))
}

fn break_pod(world: &mut World, node: &str) {
    let pod = pod_on(world, node);
    world.edit("Pod", &pod, json!({"spec": template(BROKEN)["spec"]}));
    world.sync(&pod);
}

#[test]
fn pods_are_replaced_within_a_percentage_that_rounds_up() {
    for (spec, fewest) in [(json!({}), 4), (rolling(json!({"maxUnavailable": "30%"})), 3)] {
        let mut world = running(5, spec);

        set_image(&mut world, "v2");

        assert_eq!((world.roll(), world.images()), ((fewest, 5), vec!["v2"; 5]));
    }
}

#[test]
fn a_broken_revision_halts_and_a_rollback_mends_it() {
    let mut world = running(3, json!({}));

    set_image(&mut world, BROKEN);
    assert_eq!((layout(&mut world), world.waiting()), ("a:v1 b:v1 c:broken".into(), "Unavailable"));

    set_image(&mut world, "v1");
    assert_eq!(world.roll(), (2, 3));
    assert_eq!(layout(&mut world), "a:v1 b:v1 c:v1");
}

#[test]
fn broken_old_pods_are_replaced_at_once_and_no_good_one_goes_with_them() {
    let mut world = running(3, json!({}));
    ["a", "b"].iter().for_each(|node| break_pod(&mut world, node));

    set_image(&mut world, "v2");
    world.pass();

    assert_eq!(world.images(), ["v1"]);
}

#[test]
fn only_pods_with_the_gate_are_updated_in_place() {
    let mut world = running(1, json!({}));
    edit(&mut world, rolling(json!({"rollingUpdateType": "InPlaceIfPossible"})));
    add_node(&mut world, "b");
    world.settle();
    let (without_gate, with_gate) = (pod_on(&world, "a"), pod_on(&world, "b"));

    set_image(&mut world, "v2");

    assert_eq!((world.roll(), layout(&mut world)), ((1, 2), "a:v2 b:v2".into()));
    assert_ne!(pod_on(&world, "a"), without_gate);
    assert_eq!(
        world.get("Pod", &with_gate)["metadata"]["labels"]["controller-revision-hash"],
        status(&world)["updateRevision"]
    );
}

#[test]
fn a_partition_leaves_the_first_nodes_old_but_a_new_pod_is_always_of_the_newest_template() {
    let mut world = running(4, rolling(json!({"partition": "70%"})));

    set_image(&mut world, "v2");
    assert_eq!(layout(&mut world), "a:v1 b:v1 c:v2 d:v2");

    world.delete("Pod", &pod_on(&world, "a"));
    assert_eq!(layout(&mut world), "a:v2 b:v1 c:v2 d:v2");
}

#[test]
fn a_selector_chooses_the_nodes_and_narrowing_it_rolls_nothing_back() {
    let only = |host| rolling(json!({"selector": {"matchLabels": {"host": host}}}));
    let mut world = running(3, only("a"));
    break_pod(&mut world, "c");

    set_image(&mut world, "v2");
    assert_eq!(layout(&mut world), "a:v2 b:v1 c:broken");

    edit(&mut world, only("b"));
    assert_eq!(layout(&mut world), "a:v2 b:v2 c:broken");
}

#[test]
fn a_pause_and_on_delete_replace_nothing_and_still_serve_new_nodes() {
    for spec in [rolling(json!({"paused": true})), json!({"updateStrategy": {"type": "OnDelete"}})] {
        let mut world = running(1, spec);

        set_image(&mut world, "v2");
        add_node(&mut world, "b");

        assert_eq!((layout(&mut world), world.serving()), ("a:v1 b:v2".into(), 2));
    }
}

#[test]
fn a_surge_keeps_every_node_served() {
    let mut world = running(5, surge(2));

    set_image(&mut world, "v2");

    assert_eq!((world.roll(), world.images()), ((5, 7), vec!["v2"; 5]));
}

/// <https://github.com/openkruise/kruise/issues/1012>
#[test]
fn failure_13_the_old_pod_goes_on_a_timer_when_the_new_one_becomes_available() {
    let mut world = running(1, surge(1));
    edit(&mut world, json!({"minReadySeconds": 30}));
    world.wait(30);

    set_image(&mut world, "v2");
    assert_eq!(layout(&mut world), "a:v1 a:v2");
    assert_eq!(world.plan.recheck.unwrap().duration_since(world.now).as_secs(), 30);

    world.wait(30);
    assert_eq!(layout(&mut world), "a:v2");
}

#[test]
fn a_rollback_during_a_surge_keeps_the_pod_that_serves() {
    let mut world = running(2, surge(1));
    let pods = world.uids("Pod");
    set_image(&mut world, BROKEN);
    assert_eq!(layout(&mut world), "a:v1 b:broken b:v1");

    set_image(&mut world, "v1");
    world.settle();

    assert_eq!(world.uids("Pod"), pods);
}

#[test]
fn a_surge_has_no_limit_where_the_old_pod_is_broken_and_leaves_out_a_closed_node() {
    let mut world = running(4, surge(1));
    ["a", "b"].iter().for_each(|node| break_pod(&mut world, node));
    taint(&mut world, "d", "gpu", "NoSchedule");

    set_image(&mut world, "v2");
    world.pass();

    assert_eq!(world.names("Pod").len(), 7);
    assert_eq!(layout(&mut world), "a:v2 b:v2 c:v2 d:v1");
}

#[test]
fn a_pod_with_its_pre_delete_hook_takes_up_the_budget_and_goes_even_after_a_rollback() {
    let hook = json!({"preDelete": {"labelsHandler": {"hook": "on"}}});
    let mut world =
        running(2, json!({"lifecycle": hook, "template": {"metadata": {"labels": {"hook": "on"}}}}));
    let pods = ["a", "b"].map(|node| pod_on(&world, node));
    set_image(&mut world, "v2");
    assert_eq!((layout(&mut world), world.waiting()), ("a:v1 b:v1".into(), "LifecycleHook"));

    set_image(&mut world, "v1");
    pods.iter().for_each(|pod| world.edit("Pod", pod, json!({"metadata": {"labels": {"hook": null}}})));

    assert_eq!(layout(&mut world), "a:v1 b:v1");
    assert_eq!(pods.map(|pod| world.get("Pod", &pod).is_null()), [false, true]);
}

#[test]
fn pods_and_a_revision_with_upstreams_hash_plan_nothing() {
    let mut world = running(2, json!({}));
    let (mut revision, theirs) =
        (world.all("ControllerRevision")[0].clone(), json!({"controller-revision-hash": "7d9f8c6b5"}));
    world.remove("ControllerRevision", &world.names("ControllerRevision")[0]);
    revision["metadata"]["annotations"] = json!({});
    json_patch::merge(&mut revision["metadata"], &json!({"name": "agent-7d9f8c6b5", "labels": theirs}));
    world.put(revision);
    world.names("Pod").iter().for_each(|pod| world.edit("Pod", pod, json!({"metadata": {"labels": theirs}})));
    world.edit("DaemonSet", "agent", json!({"status": {"updateRevision": "7d9f8c6b5"}}));

    world.pass();

    assert_eq!(world.plan, Plan::new());
}

#[test]
fn a_pod_that_upstream_took_for_updated_by_its_template_generation_stays() {
    let mut world = running(2, json!({}));
    world.edit(
        "DaemonSet",
        "agent",
        json!({"metadata": {"annotations": {"deprecated.daemonset.template.generation": "3"}}}),
    );
    world.edit(
        "Pod",
        &pod_on(&world, "a"),
        json!({"metadata": {"labels": {"pod-template-generation": "3"}}}),
    );

    set_image(&mut world, "v2");

    assert_eq!(layout(&mut world), "a:v1 b:v2");
}

#[test]
fn a_surge_pod_that_ends_is_backed_off_and_keeps_its_turn() {
    let mut world = running(2, surge(1));
    set_image(&mut world, BROKEN);
    world.settle();
    let new = world.pods().into_iter().find(|pod| *pod.containers[0].image == *BROKEN).unwrap();

    world.edit("Pod", new.name(), json!({"status": {"phase": "Failed"}}));
    assert_eq!((&*layout(&mut world), world.waiting()), ("a:v1 b:broken b:v1", "BackOff"));

    world.wait(1);
    assert_eq!((&*layout(&mut world), world.get("Pod", new.name())), ("a:v1 b:broken b:v1", &Value::Null));
}

#[test]
fn a_lost_revision_comes_back_under_the_hash_that_its_pods_have() {
    let mut world = running(1, json!({}));
    let (pods, theirs) = (world.uids("Pod"), json!({"controller-revision-hash": "7d9f8c6b5"}));
    world.edit("Pod", &pod_on(&world, "a"), json!({"metadata": {"labels": theirs}}));
    world.edit("DaemonSet", "agent", json!({"status": {"updateRevision": "7d9f8c6b5"}}));

    world.remove("ControllerRevision", &world.names("ControllerRevision")[0]);
    world.settle();

    assert_eq!(
        (world.uids("Pod"), world.names("ControllerRevision")),
        (pods, vec!["agent-7d9f8c6b5".into()])
    );
}
