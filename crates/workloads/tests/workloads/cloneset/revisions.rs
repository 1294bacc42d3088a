use windlass_runtime::Write;

use super::*;

const REVISION: &str = "ControllerRevision";

fn numbers(world: &World) -> Vec<i64> {
    let mut numbers = Vec::from_iter(world.all(REVISION).iter().map(|it| it["revision"].as_i64().unwrap()));
    numbers.sort();
    numbers
}

#[test]
fn a_new_revision_is_sent_in_gos_bytes() {
    let mut world = declared(0, json!({}));
    edit_container(&mut world, json!({"args": ["a && b"], "resources": {"limits": {"cpu": 0.5}}}));

    let plan = plan(&world);

    let Some(Write::CreateRaw { json, .. }) = plan.writes().next() else { panic!("{plan}") };
    let container =
        r#"{"args":["a \u0026\u0026 b"],"image":"v1","name":"app","resources":{"limits":{"cpu":"500m"}}}"#;
    assert!(
        json.contains(container)
            && json.contains(r#"{"$patch":"replace","metadata":{"creationTimestamp":null,"#),
        "{json}"
    );
}

#[test]
fn a_rollback_reuses_its_revision_and_makes_it_the_newest() {
    let mut world = running(1, json!({}));
    let first = status(&world)["updateRevision"].clone();

    for image in ["v2", "v1"] {
        set_image(&mut world, image);
        world.settle();
    }

    assert_eq!((&status(&world)["updateRevision"], numbers(&world)), (&first, vec![2, 3]));
}

#[test]
fn history_keeps_its_limit_and_whatever_a_pod_uses() {
    let mut world = running(2, json!({"revisionHistoryLimit": 1, "updateStrategy": {"partition": 1}}));

    for image in ["v2", "v3", "v4", "v5"] {
        set_image(&mut world, image);
        world.settle();
    }

    let used = world.pods().into_iter().map(|pod| format!("web-{}", pod.revision()));
    assert!({ used }.all(|name| !world.get(REVISION, &name).is_null()));
    assert!(numbers(&world).ends_with(&[5]) && numbers(&world).len() <= 4 && !numbers(&world).contains(&2));
}

#[test]
fn another_spelling_of_the_template_rolls_nothing() {
    let mut world = declared(1, json!({}));
    edit_container(&mut world, json!({"resources": {"limits": {"memory": "1Gi"}}}));
    world.settle();
    let uids = world.uids("Pod");

    edit_container(
        &mut world,
        json!({"resources": {"limits": {"memory": 1 << 30}, "requests": {}}, "env": [], "tty": false}),
    );
    world.settle();

    assert_eq!((world.uids("Pod"), numbers(&world)), (uids, vec![1]));
}

#[test]
fn a_field_that_upstream_dropped_rolls_nothing_at_the_takeover_nor_at_a_later_scaling() {
    let mut world = running(1, json!({}));
    let uid = world.uids("Pod").remove(0);
    edit(&mut world, json!({"template": {"spec": {"hostnameOverride": "new-in-1-34"}}}));
    world.edit(
        "CloneSet",
        "web",
        json!({"status": {"observedGeneration": world.get("CloneSet", "web")["metadata"]["generation"]}}),
    );

    world.pass();
    assert_eq!(world.plan.events().next().unwrap().reason, "RevisionDiffers");
    edit(&mut world, json!({"replicas": 2}));
    world.settle();

    assert_eq!((world.uids("Pod").contains(&uid), numbers(&world)), (true, vec![1]));
}

#[test]
fn a_name_that_someone_else_has_counts_as_a_collision() {
    let taken = status(&running(0, json!({})))["updateRevision"].clone();
    let mut world = declared(1, json!({}));
    world.put(json!({"kind": REVISION, "metadata": {"name": taken}, "revision": 1, "data": {"other": true}}));

    world.settle();

    assert_ne!(status(&world)["updateRevision"], taken);
    assert_eq!((&status(&world)["collisionCount"], world.serving()), (&json!(1), 1));
}

#[test]
fn pods_with_short_and_long_revision_labels_are_alike() {
    let mut world = running(1, json!({}));
    world.settings.gates.short_hash = true;

    edit(&mut world, json!({"replicas": 2}));
    world.settle();

    let labels = world
        .all("Pod")
        .into_iter()
        .map(|pod| pod["metadata"]["labels"]["controller-revision-hash"].to_string());
    assert_eq!(labels.filter(|label| label.contains("web-")).count(), 1);
    assert_eq!(status(&world)["updatedReplicas"], 2);
}

#[test]
fn going_back_to_an_image_keeps_the_claims_that_the_pods_have_by_now() {
    let claims = |name| json!({"volumeClaimTemplates": [crate::world::claim_template(name)]});
    let mut world = running(1, in_place(claims("data")));
    world.settings.gates.recreate_for_claims = true;
    edit(&mut world, claims("cache"));
    set_image(&mut world, "v2");
    world.settle();
    let before = (world.uids("Pod"), world.uids(CLAIM));

    set_image(&mut world, "v1");
    world.settle();

    assert_eq!((world.images(), (world.uids("Pod"), world.uids(CLAIM))), (vec!["v1"], before));
}
