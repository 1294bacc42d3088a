use windlass_runtime::{Step, Write};

use super::*;
use crate::world::BROKEN;

#[test]
fn a_new_set_makes_its_pods_with_two_writes_each_until_they_are_scheduled() {
    let mut world = declared(7, json!({}));

    world.reconcile();

    let of_pods = world.log.iter().filter(|write| write.target().kind.name() == "Pod");
    assert_eq!(of_pods.count(), 14);
    world.settle();
    assert_eq!(world.serving(), 7);
    insta::assert_snapshot!(format!("{:#}\n{:#}", status(&world), world.all("Pod")[0]["metadata"]));
}

#[test]
fn pods_are_created_in_batches_that_double() {
    fn sizes(steps: &[Step]) -> Vec<usize> {
        let of = |step: &Step| match step {
            Step::Aside(steps) => sizes(steps),
            Step::Writes(writes) if writes[0].target().kind.name() == "Pod" => vec![writes.len()],
            _ => vec![],
        };
        steps.iter().flat_map(of).collect()
    }

    assert_eq!(sizes(&plan(&declared(10, json!({}))).steps), [1, 2, 4, 3]);
}

#[test]
fn fields_that_our_types_lack_reach_the_pod() {
    let world = running(1, json!({"template": {"spec": {"teleport": {"to": "mars"}}}}));

    assert_eq!(world.all("Pod")[0]["spec"]["teleport"]["to"], "mars");
}

#[test]
fn scaling_up_stops_at_its_own_limit_of_unavailable_pods() {
    let world = running(9, json!({"scaleStrategy": {"maxUnavailable": 2}, "template": template(BROKEN)}));

    assert_eq!((world.images().len(), world.waiting()), (2, "Unavailable"));
    assert_eq!(world.plan.events().next().unwrap().reason, "ScaleUpLimited");
}

#[test]
fn scaling_in_takes_the_unready_then_the_cheap_then_the_crowded() {
    let mut world = running(6, json!({}));
    let names = world.names("Pod");
    for (name, node) in names.iter().zip(["a", "b", "c", "d", "d", "e"]) {
        world.edit("Pod", name, json!({"spec": {"nodeName": node}}));
    }
    let cost = |cost: &str| json!({"metadata": {"annotations": {"controller.kubernetes.io/pod-deletion-cost": cost}}});
    world.edit("Pod", &names[1], cost("-1"));
    world.edit("Pod", &names[5], cost("100"));
    world.edit("Pod", &names[5], json!({"spec": {"containers": [{"name": "app", "image": BROKEN}]}}));
    world.run_kubelet();

    edit(&mut world, json!({"replicas": 3}));
    world.settle();

    let deleted = world.log.iter().filter(|write| matches!(write, Write::Delete { .. }));
    assert_eq!(
        Vec::from_iter(deleted.map(|write| &*write.target().key.name)),
        [&names[5], &names[1], &names[3]]
    );
}

#[test]
fn scaling_in_evens_out_the_zones_that_the_template_spreads_over() {
    let spread = json!({"topologySpreadConstraints": [{"topologyKey": "zone", "maxSkew": 1}]});
    let mut world = running(4, json!({"template": {"spec": spread}}));
    for (name, zone) in world.names("Pod").iter().zip(["west", "east", "east", "east"]) {
        world.put(json!({"kind": "Node", "metadata": {"name": name, "labels": {"zone": zone}}}));
        world.edit("Pod", name, json!({"spec": {"nodeName": name}}));
    }
    let in_the_west = pod(&world, 0);

    edit(&mut world, json!({"replicas": 2}));
    world.settle();

    assert_eq!((world.names("Pod").len(), pod(&world, 0)), (2, in_the_west));
}

#[test]
fn a_named_pod_goes_and_its_name_is_taken_off_the_list() {
    for replicas in [2, 3] {
        let mut world = running(3, json!({}));
        let chosen = pod(&world, 1);

        edit(&mut world, json!({"replicas": replicas, "scaleStrategy": {"podsToDelete": [chosen]}}));
        world.settle();

        assert!(!world.names("Pod").contains(&chosen));
        assert_eq!(world.serving(), replicas);
        assert_eq!(world.get("CloneSet", "web")["spec"]["scaleStrategy"], json!({}));
    }
}

#[test]
fn marking_every_pod_replaces_them_within_the_budget_even_before_any_counts_as_available() {
    let mut world = running(4, json!({"minReadySeconds": 3600, "updateStrategy": {"maxUnavailable": 1}}));
    let before = world.uids("Pod");
    world
        .names("Pod")
        .iter()
        .for_each(|pod| label(&mut world, pod, json!({"apps.kruise.io/specified-delete": ""})));

    assert_eq!(world.roll(), (3, 4));
    assert!(world.uids("Pod").iter().all(|uid| !before.contains(uid)));
}

#[test]
fn failure_06_scaling_in_does_not_wait_for_min_ready_seconds() {
    let mut world = running(5, json!({"minReadySeconds": 1_000_000}));

    edit(&mut world, json!({"replicas": 3}));
    world.settle();

    assert_eq!(world.names("Pod").len(), 3);
}

#[test]
fn a_failed_pod_is_replaced_and_kept_and_a_relabelled_one_is_let_go() {
    let mut world = running(2, json!({}));
    let [failed, relabelled] = [0, 1].map(|number| pod(&world, number));

    world.edit("Pod", &failed, json!({"status": {"phase": "Failed"}}));
    label(&mut world, &relabelled, json!({"app": "debug"}));
    world.settle();

    assert_eq!((world.names("Pod").len(), &status(&world)["replicas"]), (4, &json!(2)));
    assert_eq!(world.get("Pod", &relabelled)["metadata"]["ownerReferences"], json!([]));
}

#[test]
fn a_spec_that_cannot_be_followed_names_its_field_and_changes_no_pod() {
    for (spec, field) in [
        (json!({"selector": {"matchLabels": {"app": "other"}}}), "spec.template.metadata.labels"),
        (json!({"updateStrategy": {"maxUnavailable": "half"}}), "spec.updateStrategy.maxUnavailable"),
        (json!({"updateStrategy": {"type": "inplace"}}), "spec.updateStrategy.type"),
        (json!({"replicas": -1}), "spec.replicas"),
    ] {
        let mut world = running(2, json!({}));
        edit(&mut world, spec);
        set_image(&mut world, "v2");
        world.settle();

        assert!(world.plan.rejected && world.log.is_empty(), "{field}");
        assert!(world.plan.waiting.unwrap().message.starts_with(field));
    }
}

#[test]
fn a_set_that_is_being_deleted_gets_only_its_status() {
    let mut world = running(2, json!({}));

    world.edit("CloneSet", "web", json!({"metadata": {"deletionTimestamp": world.now}}));
    world.remove("Pod", &pod(&world, 0));
    world.settle();

    assert_eq!((world.log.len(), &status(&world)["replicas"]), (1, &json!(1)));
}
