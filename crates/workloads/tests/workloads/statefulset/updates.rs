use super::*;

const MARK: &str = "apps.kruise.io/specified-delete";

fn evict_all(world: &mut World) {
    world.names("Pod").iter().for_each(|pod| world.delete("Pod", pod));
    world.settle();
}

#[test]
fn pods_are_recreated_from_the_highest_down_one_at_a_time_and_keep_their_claims() {
    let mut world = running(3, &[retention("Delete", "Delete")]);
    let claims = world.uids(CLAIM);

    set_image(&mut world, "v2");

    assert_eq!(world.roll(), (2, 3));
    assert_eq!(pods_that_saw(&world, "delete"), ["db-2", "db-1", "db-0"]);
    assert_eq!((images(&world), world.uids(CLAIM)), (vec!["v2"; 3], claims));
    assert_eq!(status(&world)["currentRevision"], status(&world)["updateRevision"]);
}

#[test]
fn a_new_image_is_applied_in_place_within_a_percentage_that_rounds_down() {
    let mut world =
        running(5, &[parallel(), in_place("InPlaceIfPossible"), rolling(json!({"maxUnavailable": "50%"}))]);
    let pods = world.uids("Pod");

    set_image(&mut world, "v2");

    assert_eq!(world.roll(), (3, 5));
    assert_eq!((images(&world), world.uids("Pod")), (vec!["v2"; 5], pods));
}

#[test]
fn what_cannot_change_in_place_is_recreated_unless_that_is_forbidden() {
    let mut world = running(1, &[in_place("InPlaceOnly")]);

    edit(&mut world, json!({"template": {"spec": {"hostNetwork": true}}}));
    world.settle();
    assert_eq!(
        world.plan.waiting.as_ref().unwrap().message,
        "pod db-0 cannot be updated in place: template.spec.hostNetwork has changed"
    );
    assert_eq!(pods_that_saw(&world, "delete"), NOTHING);

    edit(&mut world, in_place("InPlaceIfPossible"));
    world.settle();
    assert_eq!(pods_that_saw(&world, "delete"), ["db-0"]);
}

#[test]
fn a_partition_counts_unreserved_ordinals_and_holds_for_pods_that_are_made_again() {
    let mut world =
        running(3, &[parallel(), json!({"reserveOrdinals": [0]}), rolling(json!({"partition": 2}))]);

    set_image(&mut world, "v2");
    world.settle();
    assert_eq!(images(&world), ["v1", "v1", "v2"]);

    ["db-1", "db-2"].iter().for_each(|pod| world.remove("Pod", pod));
    world.settle();
    assert_eq!(images(&world), ["v1", "v1", "v2"]);
    assert_eq!([&status(&world)["currentReplicas"], &status(&world)["updatedReplicas"]], [2, 1]);
}

#[test]
fn an_unordered_update_goes_by_priority_and_its_partition_is_a_count() {
    let priority =
        json!({"weightPriority": [{"weight": 1, "matchSelector": {"matchLabels": {"role": "spare"}}}]});
    let unordered = rolling(json!({"partition": 2, "unorderedUpdate": {"priorityStrategy": priority}}));
    let mut world = running(4, &[parallel(), unordered]);
    label(&mut world, "db-0", json!({"role": "spare"}));

    set_image(&mut world, "v2");
    world.settle();
    assert_eq!(pods_that_saw(&world, "delete"), ["db-0", "db-3"]);
    assert_eq!(images(&world), ["v2", "v1", "v1", "v2"]);

    evict_all(&mut world);
    assert_eq!(world.images(), ["v1", "v1", "v2", "v2"]);
}

#[test]
fn a_broken_revision_halts_and_in_parallel_a_rollback_mends_it() {
    let mut world = running(3, &[parallel()]);

    set_image(&mut world, BROKEN);
    world.settle();
    assert_eq!((images(&world), waiting_on(&world)), (vec!["v1", "v1", BROKEN], ("Unavailable", "db-2")));

    set_image(&mut world, "v1");
    world.settle();
    assert_eq!(images(&world), ["v1"; 3]);
}

#[test]
fn in_order_a_broken_pod_blocks_the_rollback_until_it_is_deleted() {
    let mut world = running(2, &[]);
    set_image(&mut world, BROKEN);
    world.settle();

    set_image(&mut world, "v1");
    world.settle();
    assert_eq!(waiting_on(&world), ("OrderedReady", "db-1"));

    world.delete("Pod", "db-1");
    world.settle();
    assert_eq!((images(&world), world.waiting()), (vec!["v1"; 2], ""));
}

#[test]
fn the_walk_ends_at_the_first_available_pod_that_the_budget_cannot_spare() {
    let mut world = running(3, &[parallel()]);
    ["db-0", "db-2"].iter().for_each(|pod| break_pod(&mut world, pod));

    set_image(&mut world, "v2");
    world.settle();

    assert_eq!((images(&world), waiting_on(&world)), (vec![BROKEN, "v1", "v2"], ("Unavailable", "db-0")));
}

#[test]
fn a_pause_stops_updates_and_marks_but_not_scaling() {
    let mut world = running(1, &[in_place("InPlaceIfPossible"), rolling(json!({"paused": true}))]);

    set_image(&mut world, "v2");
    label(&mut world, "db-0", json!({MARK: "true"}));
    edit(&mut world, json!({"replicas": 2}));
    world.settle();

    assert_eq!((images(&world), world.serving(), world.waiting()), (vec!["v1", "v2"], 2, "Paused"));
}

#[test]
fn on_delete_leaves_it_to_the_user_and_never_moves_the_current_revision() {
    let mut world = running(2, &[json!({"updateStrategy": {"type": "OnDelete"}})]);

    set_image(&mut world, "v2");
    label(&mut world, "db-0", json!({MARK: "true"}));
    world.settle();
    assert_eq!(images(&world), ["v1"; 2]);

    evict_all(&mut world);
    assert_eq!(images(&world), ["v2"; 2]);
    assert_ne!(status(&world)["currentRevision"], status(&world)["updateRevision"]);
}

#[test]
fn marked_pods_are_recreated_within_the_budget_and_keep_their_claims() {
    let mut world = running(3, &[parallel(), retention("Delete", "Delete")]);
    let claims = world.uids(CLAIM);

    ["db-0", "db-1"].iter().for_each(|pod| label(&mut world, pod, json!({MARK: ""})));

    assert_eq!(world.roll(), (2, 3));
    assert_eq!((pods_that_saw(&world, "delete"), world.uids(CLAIM)), (vec!["db-1", "db-0"], claims));
}

#[test]
fn in_order_a_pod_that_its_update_hook_lets_go_does_not_wait_for_itself() {
    let mut world = running(2, &[in_place("InPlaceIfPossible"), hook("inPlaceUpdate")]);
    set_image(&mut world, "v2");
    world.settle();
    assert_eq!((images(&world), waiting_on(&world)), (vec!["v1"; 2], ("LifecycleHook", "db-1")));

    label(&mut world, "db-1", json!({"hook": null}));
    world.settle();

    assert_eq!(images(&world), ["v1", "v2"]);
}

#[test]
fn a_rollback_inside_the_hook_restarts_nothing() {
    let mut world = running(2, &[in_place("InPlaceIfPossible"), hook("inPlaceUpdate")]);
    set_image(&mut world, "v2");
    world.settle();

    set_image(&mut world, "v1");

    assert_eq!(world.roll(), (2, 2));
    assert_eq!(status(&world)["availableReplicas"], 2);
}

#[test]
fn revisions_beyond_the_limit_are_pruned() {
    let mut world = running(1, &[json!({"revisionHistoryLimit": 1})]);

    for image in ["v2", "v3", "v4"] {
        set_image(&mut world, image);
        world.settle();
    }

    assert_eq!(world.names("ControllerRevision").len(), 2);
}
