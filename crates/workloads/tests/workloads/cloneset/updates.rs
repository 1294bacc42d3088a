use super::*;
use crate::world::BROKEN;

#[test]
fn a_rollout_uses_all_of_its_budget_and_no_more() {
    for (strategy, fewest_and_most) in [
        (json!({}), (8, 10)),
        (json!({"maxUnavailable": 0, "maxSurge": 3}), (10, 13)),
        (json!({"maxUnavailable": "25%", "maxSurge": "15%"}), (8, 12)),
        (json!({"type": "InPlaceOnly", "maxUnavailable": "25%"}), (7, 10)),
        (json!({"type": "InPlaceIfPossible", "maxUnavailable": 0, "maxSurge": 1}), (10, 11)),
    ] {
        let mut world = running(10, json!({"updateStrategy": strategy}));

        set_image(&mut world, "v2");

        assert_eq!(world.roll(), fewest_and_most, "{strategy}");
        assert_eq!(world.images(), ["v2"; 10], "{strategy}");
        assert_eq!(status(&world)["currentRevision"], status(&world)["updateRevision"]);
    }
}

#[test]
fn a_partition_keeps_old_pods_and_replaces_them_with_old_ones() {
    for (partition, old) in
        [(json!(6), 6), (json!("30%"), 3), (json!("99%"), 7), (json!("100%"), 8), (json!(99), 8)]
    {
        let mut world = running(8, json!({"updateStrategy": {"partition": partition, "maxSurge": 4}}));
        set_image(&mut world, "v2");

        assert_eq!(world.roll().1, 8 + (8 - old).min(4), "{partition}");
        world.names("Pod").iter().for_each(|pod| world.delete("Pod", pod));
        world.settle();

        assert_eq!(world.images(), [vec!["v1"; old], vec!["v2"; 8 - old]].concat(), "{partition}");
        assert_eq!(status(&world)["expectedUpdatedReplicas"], 8 - old);
    }
}

#[test]
fn raising_the_partition_rolls_back_only_under_its_gate() {
    for (gate, expected) in [(false, ["v1", "v2", "v2", "v2"]), (true, ["v1", "v1", "v1", "v2"])] {
        let mut world = running(4, in_place(json!({"updateStrategy": {"partition": 1}})));
        world.settings.gates.partition_rollback = gate;
        set_image(&mut world, "v2");
        world.settle();

        edit(&mut world, json!({"updateStrategy": {"partition": 3}}));
        world.settle();

        assert_eq!(world.images(), expected);
    }
}

#[test]
fn a_broken_revision_halts_and_the_next_one_mends_it_first() {
    for kind in ["ReCreate", "InPlaceIfPossible"] {
        let mut world = running(5, json!({"updateStrategy": {"type": kind, "maxUnavailable": 2}}));

        set_image(&mut world, BROKEN);
        world.settle();
        assert_eq!(
            (world.images(), world.waiting()),
            (vec![BROKEN, BROKEN, "v1", "v1", "v1"], "Unavailable")
        );

        set_image(&mut world, "v3");
        assert_eq!((world.roll().0, world.images()), (3, vec!["v3"; 5]));
    }
}

#[test]
fn a_marked_pod_that_waits_for_room_does_not_keep_a_broken_one_from_being_mended() {
    let mut world = running(3, in_place(json!({})));
    set_image(&mut world, BROKEN);
    world.settle();
    let healthy = world.pods().into_iter().find(|pod| pod.is_ready()).unwrap();
    label(&mut world, healthy.name(), json!({"apps.kruise.io/specified-delete": "true"}));

    set_image(&mut world, "v3");

    assert_eq!((world.roll().0, world.images()), (2, vec!["v3"; 3]));
}

#[test]
fn failure_04_a_rollback_removes_the_stuck_surge_pod_and_keeps_the_good_one() {
    let mut world = running(1, json!({"updateStrategy": {"maxSurge": 1, "maxUnavailable": 0}}));
    let good = world.uids("Pod");
    edit(&mut world, json!({"template": {"spec": {"schedulerName": "none"}}}));
    world.settle();
    assert_eq!(world.names("Pod").len(), 2);

    edit(&mut world, json!({"template": {"spec": {"schedulerName": null}}}));
    world.settle();

    assert_eq!(world.uids("Pod"), good);
}

#[test]
fn failure_14_pods_become_ready_while_nothing_is_updated() {
    for strategy in [json!({"paused": true, "maxSurge": 1}), json!({"type": "OnDelete", "maxSurge": 1})] {
        let mut world = running(2, json!({"updateStrategy": strategy}));

        set_image(&mut world, "v2");
        edit(&mut world, json!({"replicas": 3}));
        world.settle();

        assert_eq!((world.images(), world.serving()), (vec!["v1", "v1", "v2"], 3), "{strategy}");
    }
}

#[test]
fn the_next_pod_waits_for_min_ready_seconds_on_a_timer() {
    let mut world = running(2, in_place(json!({"minReadySeconds": 30})));
    world.wait(30);

    set_image(&mut world, "v2");
    world.settle();
    assert_eq!(world.images(), ["v1", "v2"]);

    world.now = world.plan.recheck.unwrap();
    world.settle();
    assert_eq!(world.images(), ["v2", "v2"]);
}

/// The `tag` labels in the order in which their pods are updated.
fn update_order(tags: &str, strategy: Value) -> String {
    let mut world = running(tags.split(' ').count(), in_place(json!({"updateStrategy": strategy})));
    for (pod, tag) in world.names("Pod").iter().zip(tags.split(' ')) {
        label(&mut world, pod, json!({"tag": tag}));
    }
    set_image(&mut world, "v2");
    world.settle();
    let updates = world.log.iter().filter(|write| write.to_string().contains("spec.containers"));
    let tags = updates.map(|write| &world.get("Pod", &write.target().key.name)["metadata"]["labels"]["tag"]);
    Vec::from_iter(tags.map(|tag| tag.as_str().unwrap())).join(" ")
}

#[test]
fn priority_and_scatter_choose_the_order() {
    let weight = |tag, weight| json!({"weight": weight, "matchSelector": {"matchLabels": {"tag": tag}}});
    let by_weight = json!({"priorityStrategy": {"weightPriority": [weight("b", 10), weight("c", 50)]}});
    let by_number = json!({"priorityStrategy": {"orderPriority": [{"orderedKey": "tag"}]}});
    let scattered = json!({"maxUnavailable": "100%", "scatterStrategy": [{"key": "tag", "value": "x"}]});

    assert_eq!(update_order("a b c", by_weight), "c b a");
    assert_eq!(update_order("r9 r10 r r2", by_number), "r10 r9 r2 r");
    assert_eq!(update_order("x x x o o o o o o", scattered), "x o o o x o o o x");
}

#[test]
fn a_rollout_that_outlasts_its_deadline_says_so_until_the_next_revision() {
    let mut world = running(2, in_place(json!({"progressDeadlineSeconds": 60})));
    let progress = |world: &mut World| {
        world.settle();
        let condition = condition(world.get("CloneSet", "web"), "Progressing");
        format!("{} {}", condition["status"].as_str().unwrap(), condition["reason"].as_str().unwrap())
    };
    assert_eq!(progress(&mut world), "True CloneSetAvailable");

    set_image(&mut world, BROKEN);
    assert_eq!(progress(&mut world), "True CloneSetUpdated");
    world.now = world.plan.recheck.unwrap();
    assert_eq!(progress(&mut world), "False ProgressDeadlineExceeded");

    set_image(&mut world, "still-broken");
    assert_eq!(progress(&mut world), "True CloneSetUpdated");
    edit(&mut world, json!({"updateStrategy": {"paused": true}}));
    assert_eq!(progress(&mut world), "True CloneSetPaused");
    set_image(&mut world, "v3");
    edit(&mut world, json!({"updateStrategy": {"paused": false, "partition": 1}}));
    assert_eq!(progress(&mut world), "True ProgressPartitionAvailable");
}

#[test]
fn a_pod_unavailable_budget_is_charged_before_a_pod_is_stopped() {
    for kind in ["ReCreate", "InPlaceOnly"] {
        let annotated = json!({"metadata": {"annotations": {"kruise.io/related-pub": "web"}}});
        let mut world =
            running(3, json!({"template": annotated, "updateStrategy": {"type": kind, "maxUnavailable": 3}}));
        world.settings.gates.budget_on_update = true;
        let status = json!({"observedGeneration": 1, "unavailableAllowed": 1, "desiredAvailable": 2});
        world.put(json!({"kind": "PodUnavailableBudget", "metadata": {"name": "web"}, "spec": {}, "status": status}));

        set_image(&mut world, "v2");
        world.settle_checking(|_, world| {
            assert!(
                world.serving() == 3
                    || world.get("PodUnavailableBudget", "web")["status"]["unavailableAllowed"] == 0
            );
        });

        assert_eq!(
            (world.images(), world.waiting()),
            (vec!["v1", "v1", "v2"], "PodUnavailableBudget"),
            "{kind}"
        );
    }
}

#[test]
fn a_partition_may_have_a_fraction() {
    let mut world = running(4, json!({"updateStrategy": {"partition": "25.1%"}}));

    set_image(&mut world, "v2");
    world.settle();

    assert_eq!(world.images(), ["v1", "v1", "v2", "v2"]);
}

#[test]
fn a_surge_pod_that_is_refused_holds_up_no_update_in_place() {
    let mut world = running(2, in_place(json!({"updateStrategy": {"maxSurge": 1}})));
    set_image(&mut world, "v2");
    let failure =
        Some(windlass_workloads::cluster::Failure { verb: "create".into(), message: "over quota".into() });

    let plan = cloneset::plan(&Observed { failure, ..observe(&world) }, &world.settings, world.now);

    assert!(plan.events().any(|event| event.reason == "SuccessfulUpdatePodInPlace"), "{plan}");
}
