mod chaos;
mod coverage;
mod updates;

use serde_json::{Value, json};
use windlass_runtime::Plan;
use windlass_workloads::{
    daemonset::{self, Observed},
    view::DaemonSet,
};

use crate::world::{BROKEN, World, template};

const NODES: [&str; 5] = ["a", "b", "c", "d", "e"];

fn plan(world: &World) -> Plan {
    let set = world.views::<DaemonSet>().remove(0);
    let (pods, orphans) = world.pods().into_iter().partition(|pod| pod.owner.is_some());
    let observed = Observed {
        is_leaving: set.terminating,
        nodes: world.views(),
        revisions: world.views(),
        budgets: world.views(),
        resize: Default::default(),
        failure: None,
        seed: world.version,
        pods,
        orphans,
        set,
    };
    daemonset::plan(&observed, &world.settings, world.now)
}

/// Nodes from `a` on, and the DaemonSet `agent` of image `v1`, before any pass. `spec` is merged over that.
fn declared(nodes: usize, spec: Value) -> World {
    let mut world = World::new(plan);
    NODES[..nodes].iter().for_each(|node| add_node(&mut world, node));
    let base = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template("v1")});
    world.put(json!({"kind": "DaemonSet", "metadata": {"name": "agent"}, "spec": base}));
    edit(&mut world, spec);
    world
}

fn running(nodes: usize, spec: Value) -> World {
    let mut world = declared(nodes, spec);
    world.settle();
    world.log.clear();
    world
}

fn add_node(world: &mut World, name: &str) {
    world.put(json!({"kind": "Node", "metadata": {"name": name, "labels": {"host": name}}}));
}

fn taint(world: &mut World, node: &str, key: &str, effect: &str) {
    world.edit("Node", node, json!({"spec": {"taints": [{"key": key, "effect": effect}]}}));
}

fn rolling(settings: Value) -> Value {
    json!({"updateStrategy": {"rollingUpdate": settings}})
}

fn edit(world: &mut World, spec: Value) {
    world.edit("DaemonSet", "agent", json!({"spec": spec}));
}

fn set_image(world: &mut World, image: &str) {
    edit(world, json!({"template": {"spec": template(image)["spec"]}}));
}

fn status(world: &World) -> &Value {
    &world.get("DaemonSet", "agent")["status"]
}

fn pod_on(world: &World, node: &str) -> String {
    world.pods().iter().find(|pod| pod.home() == Some(node)).unwrap().name().into()
}

/// `node:image` for each pod, once the world has settled.
fn layout(world: &mut World) -> String {
    world.settle();
    let image = |pod: &str| world.get("Pod", pod)["spec"]["containers"][0]["image"].as_str().unwrap();
    let mut pods = Vec::from_iter(
        world.pods().iter().map(|pod| format!("{}:{}", pod.home().unwrap(), image(pod.name()))),
    );
    pods.sort();
    pods.join(" ")
}
