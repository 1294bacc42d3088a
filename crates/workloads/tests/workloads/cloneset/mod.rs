mod chaos;
mod claims;
mod hooks;
mod in_place;
mod revisions;
mod scaling;
mod updates;

use serde_json::{Value, json};
use windlass_runtime::Plan;
use windlass_workloads::{
    cloneset::{self, Observed},
    view::{Claim, CloneSet, Owner},
};

use crate::world::{World, template};

const CLAIM: &str = "PersistentVolumeClaim";
const STATE: &str = "lifecycle.apps.kruise.io/state";

fn observe(world: &World) -> Observed {
    let set = world.views::<CloneSet>().remove(0);
    let is_ours = |owner: Option<&Owner>| owner.is_some_and(|owner| *owner.uid == *set.id.uid);
    let (pods, strangers) = world.pods().into_iter().partition(|pod| is_ours(pod.owner.as_ref()));
    Observed {
        claims: world.views::<Claim>().into_iter().filter(|claim| is_ours(claim.controller())).collect(),
        revisions: world.views(),
        budgets: world.views(),
        nodes: world.views(),
        resize: Default::default(),
        failure: None,
        seed: world.version,
        pods,
        strangers,
        set,
    }
}

fn plan(world: &World) -> Plan {
    cloneset::plan(&observe(world), &world.settings, world.now)
}

/// The CloneSet `web` of image `v1`, before any pass. `spec` is merged over that.
fn declared(replicas: usize, spec: Value) -> World {
    let mut world = World::new(plan);
    let base = json!({"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template("v1")});
    world.put(json!({"kind": "CloneSet", "metadata": {"name": "web"}, "spec": base}));
    edit(&mut world, spec);
    world
}

fn running(replicas: usize, spec: Value) -> World {
    let mut world = declared(replicas, spec);
    world.settle();
    world.log.clear();
    world
}

fn in_place(more: Value) -> Value {
    let mut spec = json!({"updateStrategy": {"type": "InPlaceIfPossible", "maxUnavailable": 1}});
    json_patch::merge(&mut spec, &more);
    spec
}

fn edit(world: &mut World, spec: Value) {
    world.edit("CloneSet", "web", json!({"spec": spec}));
}

fn edit_container(world: &mut World, change: Value) {
    let mut containers = world.get("CloneSet", "web")["spec"]["template"]["spec"]["containers"].clone();
    json_patch::merge(&mut containers[0], &change);
    edit(world, json!({"template": {"spec": {"containers": containers}}}));
}

fn set_image(world: &mut World, image: &str) {
    edit_container(world, json!({"image": image}));
}

fn status(world: &World) -> &Value {
    &world.get("CloneSet", "web")["status"]
}

fn pod(world: &World, number: usize) -> String {
    world.names("Pod").remove(number)
}

fn label(world: &mut World, pod: &str, labels: Value) {
    world.edit("Pod", pod, json!({"metadata": {"labels": labels}}));
}

fn restarts(world: &World) -> Vec<u32> {
    world
        .pods()
        .iter()
        .flat_map(|pod| pod.containers.iter().map(|it| it.restarts()).collect::<Vec<_>>())
        .collect()
}

fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
}
