//! Deletion, and neighbours whose names are close.

use serde_json::json;

use crate::{
    endpoints::remote,
    world::{Cluster, World, yaml},
};

fn leftovers(cluster: &Cluster) -> Vec<&String> {
    cluster.objects.keys().filter(|id| !id.starts_with("Node/") && *id != "Namespace/team").collect()
}

fn keep_children(world: &mut World) -> &mut World {
    world.edit_resource(&yaml("metadata: {labels: {operator.karmada.io/disable-cascading-deletion: 'true'}}"))
}

#[test]
fn everything_goes_clients_first_and_the_finalizer_last() {
    let mut world = World::running();
    world.set("karmadaDescheduler: {}, karmadaSearch: {podDisruptionBudgetConfig: {minAvailable: 1}}");
    world.settle().forget_history();

    world.delete_resource().settle();

    assert!(leftovers(&world.local).is_empty() && world.local.has("Namespace/team"));
    insta::assert_snapshot!(world.log.join("\n"));
}

#[test]
fn neither_suspension_nor_a_bad_spec_holds_it_up() {
    for spec in ["suspend: true", "components: {karmadaScheduler: {replicas: -1}}"] {
        let mut world = World::running();

        world.edit(spec).settle().delete_resource().settle();

        assert!(leftovers(&world.local).is_empty(), "{spec}");
    }
}

#[test]
fn the_finalizer_stays_while_a_child_does_and_others_finalizers_are_kept() {
    let mut world = World::running();
    world.edit_resource(&yaml("metadata: {finalizers: [theirs, operator.karmada.io/finalizer]}"));
    world.local.forbidden.insert(world.id("Secret/cert"));

    assert_eq!(world.delete_resource().settle().waits_for(), "WriteFailed");
    assert_eq!(world.resource()["metadata"]["finalizers"][1], "operator.karmada.io/finalizer");

    world.local.forbidden.clear();
    assert_eq!(world.settle().resource()["metadata"]["finalizers"], json!(["theirs"]));
}

#[test]
fn the_label_leaves_everything_running_for_a_successor() {
    let mut world = World::running();

    keep_children(&mut world).delete_resource().settle();
    assert!(world.resource().is_null());

    world.add_resource("fleet", "{}").api = World::running().api;
    world.settle().assert_ready();
    assert_eq!(world.log, ["patch Karmada/fleet"; 2]);
}

#[test]
fn a_remote_control_plane_goes_with_its_local_copy() {
    let mut world = remote();

    world.delete_resource().settle();

    assert!(leftovers(&world.local).is_empty() && leftovers(world.host()).is_empty());
}

#[test]
fn a_host_that_is_gone_blocks_it_until_the_label_is_set_or_the_namespace_goes() {
    let mut blocked = remote();
    blocked.is_host_cut_off = true;

    assert_eq!(blocked.delete_resource().settle().waits_for(), "HostUnreachable");
    assert!(blocked.message("Ready").contains("disable-cascading-deletion=true"));
    assert!(keep_children(&mut blocked.clone()).settle().resource().is_null());

    blocked.local.edit("Namespace/team", |it| it["metadata"]["finalizers"] = json!(["kubernetes"]));
    blocked.local.delete("Namespace/team");
    assert!(blocked.settle().resource().is_null());
    assert!(blocked.events.iter().any(|event| event.starts_with("LeftRunning")));
}

#[test]
fn a_neighbour_is_installed_and_removed_without_touching_the_first() {
    let mut world = World::running();

    world.add_resource("other", "{}").settle().assert_ready();
    for name in ["etcd", "etcd-client", "apiserver", "aggregated-apiserver", "webhook", "metrics-adapter"] {
        assert_eq!(
            world.child(&format!("Service/{name}"))["spec"]["selector"]["app.kubernetes.io/instance"],
            "other"
        );
    }
    world.delete_resource().settle();

    assert_eq!(world.local.objects, World::running().local.objects);
}

#[test]
fn a_later_resource_with_the_same_childrens_names_is_refused_and_takes_nothing_with_it() {
    for name in ["fleet-karmada", "fleet-karmada-kube", "fleet-karmada-etcd"] {
        let mut world = World::running();

        world.add_resource(name, "{}").settle();
        assert_eq!([&*world.condition("Ready"), world.waits_for()], ["False/Failed", "NameTaken"], "{name}");
        assert!(world.message("Ready").contains("Karmada team/fleet "));

        world.delete_resource().settle();
        assert_eq!(world.local.objects, World::running().local.objects);
    }
}

#[test]
fn children_that_another_resource_left_running_are_neither_taken_nor_deleted() {
    let mut world = World::running();
    keep_children(&mut world).delete_resource().settle();
    let left = world.local.objects.clone();

    assert_eq!(world.add_resource("fleet-karmada", "{}").settle().waits_for(), "NameTaken");
    world.delete_resource().settle();

    assert_eq!(world.local.objects, left);
}

#[test]
fn another_programs_workload_of_the_same_name_is_reported_and_never_touched() {
    let mut world = World::new("{}");
    let mut theirs = World::running().workload("etcd").clone();
    theirs["metadata"] =
        yaml("{namespace: team, name: fleet-karmada-etcd, labels: {app.kubernetes.io/name: etcd}}");
    world.local.put(theirs);

    assert_eq!(world.settle().waits_for(), "NameTaken");
    world.delete_resource().settle();

    assert_eq!(world.log, ["patch Karmada/fleet"; 2]);
}
