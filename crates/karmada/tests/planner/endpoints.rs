//! The address in the kubeconfigs, on a local or a remote host.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{
    renewal::RESTARTS,
    world::{World, days, yaml},
};

/// With a NodePort, as a remote host needs.
pub fn remote() -> World {
    const SPEC: &str =
        "{hostCluster: {secretRef: {name: host}}, components: {karmadaAPIServer: {serviceType: NodePort}}}";
    static REMOTE: LazyLock<World> = LazyLock::new(|| World::installed(SPEC));
    REMOTE.clone()
}

fn node_port(world: &World) -> Value {
    world.child("Service/apiserver")["spec"]["ports"][0]["nodePort"].clone()
}

#[track_caller]
fn assert_reached_at(world: &World, host: &str, port: Value) {
    world.assert_ready();
    assert_eq!(world.admin().server, format!("https://{host}:{port}"));
    assert!(world.is_certified("apiserver", host.trim_matches(['[', ']'])));
}

#[test]
fn a_node_port_is_on_the_first_control_plane_node_for_as_long_as_that_exists() {
    let mut world = remote();
    assert_reached_at(&world, "192.0.2.2", node_port(&world));

    world.add_node("0-earlier", "192.0.2.3", "master");
    assert!(world.settle().log.is_empty());

    world.host_mut().delete("Node/b-master");
    assert_eq!(world.waves(), RESTARTS);
    assert_reached_at(&world, "192.0.2.3", node_port(&world));

    world.host_mut().delete("Node/0-earlier");
    assert_reached_at(world.settle(), "192.0.2.1", node_port(&remote()));
}

#[test]
fn a_deleted_service_gets_its_node_port_back() {
    let mut world = remote();

    world.remove("Service/apiserver").settle().assert_ready();

    assert_eq!(world.log, ["create Service/apiserver"]);
    assert_eq!(node_port(&world), node_port(&remote()));
}

#[test]
fn if_that_port_is_taken_the_kubeconfigs_follow_the_new_one() {
    let mut world = remote();
    let squatter = json!({
        "kind": "Service",
        "metadata": {"namespace": "team", "name": "squatter"},
        "spec": {"type": "NodePort", "ports": [{"port": 80, "nodePort": node_port(&world)}]},
    });

    world.remove("Service/apiserver").host_mut().put(squatter);
    world.settle();

    assert_ne!(node_port(&world), node_port(&remote()));
    assert_reached_at(&world, "192.0.2.2", node_port(&world));
}

#[test]
fn a_load_balancer_is_waited_for_certified_and_followed() {
    let mut world =
        World::new("components: {karmadaAPIServer: {serviceType: LoadBalancer, loadBalancerClass: a.io/b}}");
    let give = |world: &mut World, ingress: &str| {
        world
            .tamper("Service/apiserver", &format!("status: {{loadBalancer: {{ingress: [{ingress}]}}}}"))
            .settle();
    };

    assert_eq!(world.settle().waits_for(), "EndpointPending");
    assert_eq!(world.child("Service/apiserver")["spec"]["loadBalancerClass"], "a.io/b");

    give(&mut world, "{hostname: lb.example}, {ip: 192.0.2.9}");
    assert_reached_at(&world, "lb.example", json!(5443));
    assert!(world.take_restarts().is_empty());

    give(&mut world, "");
    assert_eq!([&*world.condition("Ready"), world.waits_for()], ["True/Completed", "EndpointPending"]);
    assert!(world.take_restarts().is_empty());

    give(&mut world, "{ip: '2001:db8::9'}");
    assert_reached_at(&world, "[2001:db8::9]", json!(5443));

    world.set("karmadaAPIServer: {loadBalancerClass: other}").settle().assert_left_out("loadBalancerClass");
}

#[test]
fn the_service_type_can_change_both_ways() {
    let mut world = World::running();
    let inside = world.admin().server;

    world.set("karmadaAPIServer: {serviceType: NodePort}").settle();
    assert_reached_at(&world, "192.0.2.2", node_port(&world));

    world.set("karmadaAPIServer: {serviceType: ClusterIP}").settle().assert_ready();
    assert_eq!((world.admin().server, node_port(&world)), (inside, Value::Null));
}

#[test]
fn of_a_remote_control_plane_only_a_copy_of_the_kubeconfig_is_local_and_it_follows_renewals() {
    let mut world = remote();
    let copy = world.id("Secret/admin-config");
    assert_eq!(Vec::from_iter(world.local.objects.keys()), ["Karmada/team/fleet", "Namespace/team", &copy]);

    world.now += days(340);
    world.settle().assert_ready();

    assert_ne!(world.local.get(&copy)["data"], remote().local.get(&copy)["data"]);
    assert_eq!(world.local.get(&copy)["data"], world.host().get(&copy)["data"]);
}

#[test]
fn a_host_that_cannot_be_read_is_not_taken_for_an_empty_one() {
    let mut world = remote();
    world.is_host_cut_off = true;

    world.settle();
    assert_eq!([&*world.condition("Ready"), world.waits_for()], ["False/Failed", "HostUnreachable"]);

    world.is_host_cut_off = false;
    world.run_for(days(1) / 24 / 60).assert_ready();
    assert!(world.log.is_empty());
}

#[test]
fn a_kubeconfig_that_was_pointed_elsewhere_is_put_back_and_moves_nothing() {
    let mut world = remote();
    let good = world.file("admin-config", "karmada.config");
    let mut bad = yaml(str::from_utf8(&good).unwrap());
    bad["clusters"][0]["cluster"]["server"] = json!(format!("https://192.0.2.1:{}", node_port(&world)));

    world.overwrite("aggregated-apiserver-config", "karmada.config", bad.to_string().as_bytes()).settle();

    assert_eq!(world.log, ["patch Secret/aggregated-apiserver-config"]);
    assert_eq!(world.file("aggregated-apiserver-config", "karmada.config"), good);
}

#[test]
fn nothing_is_written_in_an_api_that_was_reached_by_anothers_kubeconfig() {
    let mut world = World::running();
    world.overwrite("admin-config", "karmada.config", &remote().file("admin-config", "karmada.config"));
    world.api = remote().api;

    world.pass();

    assert_eq!(world.log, ["patch Secret/admin-config"]);
}
