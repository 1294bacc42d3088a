//! SidecarSets: what they add to new pods, and how they update running ones.

mod admission;
mod hot;
mod injection;
mod resources;
mod rollout;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use windlass_runtime::Plan;
use windlass_workloads::{
    pods::draft::items,
    sidecarset::{self, Observed, SidecarSet, Source},
    view::Held,
};

use crate::world::{NAMESPACE, World, template};

const KIND: &str = "SidecarSet";
const HASH: &str = "kruise.io/sidecarset-hash";
const HASH_WITHOUT_IMAGES: &str = "kruise.io/sidecarset-hash-without-image";

fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

/// As the webhook stores it. It gives the pods of `app: web` a container of its own name, unless `spec` says otherwise.
fn set(name: &str, spec: Value) -> Value {
    let base =
        json!({"selector": {"matchLabels": {"app": "web"}}, "containers": [{"name": name, "image": "v1"}]});
    let mut set = json!({"kind": KIND, "metadata": {"name": name}, "spec": merged(base, spec)});
    sidecarset::default(&mut set, None);
    set
}

fn pod(name: &str) -> Value {
    merged(template("app"), json!({"kind": "Pod", "metadata": {"name": name}}))
}

fn names(list: &Value) -> Vec<&str> {
    items(list).iter().map(|item| item["name"].as_str().unwrap()).collect()
}

fn container<'a>(pod: &'a Value, name: &str) -> &'a Value {
    items(&pod["spec"]["containers"]).iter().find(|container| container["name"] == name).unwrap()
}

/// One that holds JSON.
fn annotation(pod: &Value, key: &str) -> Value {
    pod["metadata"]["annotations"][key].as_str().unwrap().parse().unwrap()
}

fn observe(world: &World, set: Held<SidecarSet>) -> Observed {
    let budgets = BTreeMap::from([(NAMESPACE.into(), world.views())]);
    let mut observed =
        Observed { set, pods: world.pods(), revisions: world.views(), budgets, annotations: BTreeMap::new() };
    for key in observed.needs_annotations_of(&world.settings, world.now) {
        let live = world.get("Pod", &key.name)["metadata"]["annotations"].clone();
        observed.annotations.insert(key, serde_json::from_value(live).unwrap());
    }
    observed
}

/// All SidecarSets plan from the same moment, as passes that run side by side do.
fn planner(world: &World) -> Plan {
    let mut all = Plan::new();
    for set in world.views() {
        all.aside(sidecarset::plan(&observe(world, set), &world.settings, world.now));
    }
    all
}

fn world_of(sets: impl IntoIterator<Item = Value>) -> World {
    let mut world = World::new(planner);
    sets.into_iter().for_each(|set| world.put(set));
    world.reconcile();
    world
}

/// The SidecarSet `log`, and pods from `web-0` on that run its image `v1`.
fn running(pods: usize, spec: Value) -> World {
    let mut world = world_of([set("log", spec)]);
    (0..pods).for_each(|number| world.put(admitted(&world, pod(&format!("web-{number}")))));
    world.settle();
    world.log.clear();
    world
}

fn admit_with_lot(world: &World, mut pod: Value, lot: u32) -> Result<Value, String> {
    let sources = world.views().into_iter().map(|set| Source { set, revisions: world.views(), lot });
    sidecarset::inject(&mut pod, &Vec::from_iter(sources), world.settings.gates, world.now).map(|()| pod)
}

fn admitted(world: &World, pod: Value) -> Value {
    admit_with_lot(world, pod, 0).unwrap()
}

/// A user's change to a SidecarSet, through the webhook.
fn change(world: &mut World, name: &str, change: impl FnOnce(&mut Value)) {
    let old = world.get(KIND, name).clone();
    let mut new = old.clone();
    change(&mut new["spec"]);
    sidecarset::default(&mut new, Some(&old));
    world.put(new);
}

fn edit(world: &mut World, patch: Value) {
    change(world, "log", |spec| json_patch::merge(spec, &patch));
}

fn set_image(world: &mut World, image: &str) {
    change(world, "log", |spec| spec["containers"][0]["image"] = image.into());
}

/// Matched, updated, ready, and both updated and ready.
fn counts(world: &World) -> [u64; 4] {
    let status = &world.get(KIND, "log")["status"];
    ["matchedPods", "updatedPods", "readyPods", "updatedReadyPods"]
        .map(|count| status[count].as_u64().unwrap())
}
