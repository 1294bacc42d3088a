mod chaos;
mod claims;
mod ownership;
mod scaling;
mod updates;

use serde_json::{Value, json};
use windlass_runtime::Plan;
use windlass_workloads::{
    pods::draft::items,
    statefulset::{self, Observed},
    view::{Held, Pod, StatefulSet},
};

use crate::world::{BROKEN, World, claim_template, template};

const CLAIM: &str = "PersistentVolumeClaim";
const NOTHING: [&str; 0] = [];

fn observe(world: &World) -> Observed {
    let set = world.views::<StatefulSet>().remove(0);
    let is_ours = |pod: &Held<Pod>| pod.owner.as_ref().is_some_and(|owner| *owner.uid == *set.id.uid);
    let (pods, strangers) = world.pods().into_iter().partition(is_ours);
    Observed {
        is_leaving: set.terminating,
        claims: world.views(),
        revisions: world.views(),
        budgets: world.views(),
        resize: Default::default(),
        failure: None,
        pods,
        strangers,
        set,
    }
}

/// The StatefulSet `db` of image `v1`, before any pass. Each of `specs` is merged over that.
fn declared(replicas: i32, specs: &[Value]) -> World {
    let mut world =
        World::new(|world| -> Plan { statefulset::plan(&observe(world), &world.settings, world.now) });
    let base = json!({"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template("v1")});
    world.put(json!({"kind": "StatefulSet", "metadata": {"name": "db"}, "spec": base}));
    specs.iter().for_each(|spec| edit(&mut world, spec.clone()));
    world
}

fn running(replicas: i32, specs: &[Value]) -> World {
    let mut world = declared(replicas, specs);
    world.settle();
    world.log.clear();
    world
}

fn parallel() -> Value {
    json!({"podManagementPolicy": "Parallel"})
}

fn rolling(settings: Value) -> Value {
    json!({"updateStrategy": {"rollingUpdate": settings}})
}

fn in_place(policy: &str) -> Value {
    let mut spec = rolling(json!({"podUpdatePolicy": policy}));
    spec["template"] = json!({"spec": {"readinessGates": [{"conditionType": "InPlaceUpdateReady"}]}});
    spec
}

/// Pods are born with the label `hook`.
fn hook(name: &str) -> Value {
    json!({"lifecycle": {name: {"labelsHandler": {"hook": "on"}}}, "template": {"metadata": {"labels": {"hook": "on"}}}})
}

/// With the claim template `data`.
fn retention(when_scaled: &str, when_deleted: &str) -> Value {
    let policy = json!({"whenScaled": when_scaled, "whenDeleted": when_deleted});
    json!({"volumeClaimTemplates": [claim_template("data")], "persistentVolumeClaimRetentionPolicy": policy})
}

fn edit(world: &mut World, spec: Value) {
    world.edit("StatefulSet", "db", json!({"spec": spec}));
}

fn set_image(world: &mut World, image: &str) {
    edit(world, json!({"template": {"spec": template(image)["spec"]}}));
}

fn label(world: &mut World, pod: &str, labels: Value) {
    world.edit("Pod", pod, json!({"metadata": {"labels": labels}}));
}

/// Until it is deleted.
fn break_pod(world: &mut World, pod: &str) {
    world.edit("Pod", pod, json!({"spec": template(BROKEN)["spec"]}));
    world.sync(pod);
}

fn status(world: &World) -> &Value {
    &world.get("StatefulSet", "db")["status"]
}

/// In the order of the pods' names.
fn images(world: &World) -> Vec<&str> {
    world.all("Pod").into_iter().map(|pod| pod["spec"]["containers"][0]["image"].as_str().unwrap()).collect()
}

/// The pods that got a write of this verb, in order.
fn pods_that_saw<'a>(world: &'a World, verb: &str) -> Vec<&'a str> {
    let writes = world.log.iter().filter(|write| write.verb() == verb && write.target().kind.name() == "Pod");
    writes.map(|write| &*write.target().key.name).collect()
}

fn owners<'a>(world: &'a World, kind: &str, name: &str) -> Vec<&'a str> {
    items(&world.get(kind, name)["metadata"]["ownerReferences"])
        .iter()
        .map(|it| it["name"].as_str().unwrap())
        .collect()
}

/// The name of the object that the last pass waits on.
fn waiting_on(world: &World) -> (&str, &str) {
    let on = world.plan.waiting.as_ref().and_then(|wait| wait.on.as_ref());
    (world.waiting(), on.map_or("", |on| &on.name))
}
