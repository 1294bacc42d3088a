use serde_json::{Value, json};
use windlass_runtime::Plan;
use windlass_workloads::{
    broadcast_job::{self, Observed},
    view::BroadcastJob,
};

use crate::world::{World, template};

const KIND: &str = "BroadcastJob";

fn plan(world: &World) -> Plan {
    let Some(job) = world.views::<BroadcastJob>().pop() else { return Plan::new() };
    let observed = Observed {
        job,
        pods: world.pods(),
        nodes: world.views(),
        budgets: Vec::new(),
        failure: None,
        seed: world.version,
    };
    broadcast_job::plan(&observed, &world.settings, world.now)
}

fn add_node(world: &mut World, name: &str) {
    world.put(json!({"kind": "Node", "metadata": {"name": name}, "status": {"allocatable": {"cpu": "2"}}}));
}

/// The job `sweep` and the nodes a, b and c, before any pass.
fn declared(spec: Value) -> World {
    let mut world = World::new(plan);
    ["a", "b", "c"].iter().for_each(|name| add_node(&mut world, name));
    world.put(json!({"kind": KIND, "metadata": {"name": "sweep"}, "spec": {"template": template("v1")}}));
    world.edit(KIND, "sweep", json!({"spec": spec}));
    world
}

fn started(spec: Value) -> World {
    let mut world = declared(spec);
    world.settle();
    world
}

fn pod_on(world: &World, node: &str) -> String {
    world.pods().iter().find(|pod| pod.home() == Some(node)).unwrap().name().into()
}

fn homes(world: &World) -> String {
    let mut homes = Vec::from_iter(world.pods().iter().map(|pod| pod.home().unwrap().to_owned()));
    homes.sort();
    homes.concat()
}

fn finish(world: &mut World, node: &str, phase: &str) {
    world.edit("Pod", &pod_on(world, node), json!({"status": {"phase": phase}}));
}

fn finish_all(world: &mut World, nodes: &[&str], phase: &str) {
    nodes.iter().for_each(|node| finish(world, node, phase));
    world.settle();
}

/// The phase, and then desired, active, succeeded and failed.
fn standing(world: &World) -> (&str, [i64; 4]) {
    let status = &world.get(KIND, "sweep")["status"];
    (
        status["phase"].as_str().unwrap(),
        ["desired", "active", "succeeded", "failed"].map(|field| status[field].as_i64().unwrap()),
    )
}

#[test]
fn it_runs_once_on_each_node_and_then_ends() {
    let mut world = started(json!({}));
    assert_eq!((&*homes(&world), world.serving()), ("abc", 3));
    assert_eq!(world.pods()[0].labels.get("broadcastjob-name"), Some("sweep"));

    finish_all(&mut world, &["a", "b", "c"], "Succeeded");
    add_node(&mut world, "d");
    world.settle();

    assert_eq!((&*homes(&world), standing(&world)), ("abc", ("completed", [3, 0, 3, 0])));
    assert_eq!(world.get(KIND, "sweep")["status"]["conditions"][0]["type"], "Complete");
}

#[test]
fn with_the_type_never_it_serves_new_nodes() {
    let mut world = started(json!({"completionPolicy": {"type": "Never"}}));

    finish_all(&mut world, &["a", "b", "c"], "Succeeded");
    add_node(&mut world, "d");
    world.settle();

    assert_eq!(standing(&world), ("running", [4, 1, 3, 0]));
}

#[test]
fn parallelism_is_a_share_of_the_nodes_rounded_up() {
    let mut world = started(json!({"parallelism": "50%"}));
    assert_eq!((&*homes(&world), world.waiting()), ("ab", "Parallelism"));

    finish_all(&mut world, &["a"], "Succeeded");

    assert_eq!((&*homes(&world), world.waiting()), ("abc", ""));
}

#[test]
fn cordoned_tainted_and_small_nodes_get_no_pod() {
    let asking = |cpu| json!({"name": "app", "image": "v1", "resources": {"requests": {"cpu": cpu}}});
    let pod = json!({"initContainers": [asking("2")], "containers": [asking("1500m")]});
    let mut world = declared(json!({"template": {"spec": pod}}));
    world.edit("Node", "a", json!({"spec": {"unschedulable": true}}));
    world.edit("Node", "b", json!({"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}}));
    world.edit("Node", "c", json!({"status": {"allocatable": {"cpu": "1900m"}}}));
    world.settle();
    assert_eq!((standing(&world), world.waiting()), (("running", [0; 4]), "NoNode"));

    add_node(&mut world, "d");
    world.settle();

    assert_eq!(homes(&world), "d");
}

#[test]
fn a_node_that_stops_fitting_loses_an_active_pod_and_keeps_a_finished_one() {
    let mut world = started(json!({}));
    finish(&mut world, "a", "Succeeded");
    let served = pod_on(&world, "a");
    let cordon = |world: &mut World, is_cordoned| {
        ["a", "b"]
            .iter()
            .for_each(|node| world.edit("Node", node, json!({"spec": {"unschedulable": is_cordoned}})));
        world.settle();
    };

    cordon(&mut world, true);
    assert_eq!((&*homes(&world), standing(&world)), ("ac", ("running", [2, 1, 1, 0])));

    cordon(&mut world, false);
    assert_eq!((&*homes(&world), pod_on(&world, "a")), ("abc", served));
}

#[test]
fn a_failed_pod_fails_the_job_wherever_the_controller_dies() {
    for writes in 0..4 {
        let mut world = started(json!({}));
        finish(&mut world, "a", "Failed");

        world.writes_left = Some(writes);
        world.pass();
        world.settle_checking(|_, world| assert_eq!(standing(world).0, "failed"));

        assert_eq!((&*homes(&world), standing(&world)), ("a", ("failed", [3, 0, 0, 3])));
    }
}

#[test]
fn with_continue_a_pod_that_restarts_too_often_has_had_its_turn() {
    let policy = json!({"type": "Continue", "restartLimit": 1});
    let mut world =
        started(json!({"failurePolicy": policy, "template": {"spec": {"restartPolicy": "OnFailure"}}}));
    let restart = |world: &mut World, count| {
        let statuses = json!([{"name": "setup", "restartCount": count}]);
        world.edit("Pod", &pod_on(world, "a"), json!({"status": {"initContainerStatuses": statuses}}));
        world.settle();
    };
    finish_all(&mut world, &["b", "c"], "Succeeded");

    restart(&mut world, 1);
    assert_eq!(standing(&world), ("running", [3, 1, 2, 0]));

    restart(&mut world, 2);
    assert_eq!((&*homes(&world), standing(&world)), ("abc", ("completed", [3, 0, 2, 1])));
}

#[test]
fn with_pause_it_goes_on_once_the_failed_pod_is_deleted() {
    let mut world = started(json!({"parallelism": 1, "failurePolicy": {"type": "Pause"}}));

    finish_all(&mut world, &["a"], "Failed");
    assert_eq!((standing(&world), world.waiting()), (("paused", [3, 0, 0, 1]), "PodFailed"));

    world.remove("Pod", &pod_on(&world, "a"));
    world.settle();
    assert_eq!((&*homes(&world), standing(&world)), ("a", ("running", [3, 1, 0, 0])));
}

#[test]
fn a_paused_job_creates_nothing() {
    let world = started(json!({"paused": true}));

    assert_eq!((standing(&world), world.waiting()), (("paused", [3, 0, 0, 0]), "Paused"));
}

#[test]
fn the_deadline_fails_it_and_the_time_to_live_deletes_it() {
    let mut world =
        started(json!({"completionPolicy": {"activeDeadlineSeconds": 60, "ttlSecondsAfterFinished": 30}}));

    world.now = world.plan.recheck.unwrap();
    world.settle();
    assert_eq!((&*homes(&world), standing(&world).0), ("", "failed"));

    world.now = world.plan.recheck.unwrap();
    world.settle();
    assert_eq!((world.all(KIND).len(), world.now.to_string()), (0, "2030-01-01T00:01:30Z".into()));
}

#[test]
fn a_pod_that_changes_the_label_of_its_own_affinity_runs_to_its_end() {
    let unpatched = json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": "patched", "operator": "DoesNotExist"}]}]});
    let affinity = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": unpatched}});
    let mut world = started(json!({"template": {"spec": {"affinity": affinity}}}));

    world.edit("Node", "a", json!({"metadata": {"labels": {"patched": "yes"}}}));
    world.settle();

    assert_eq!((&*homes(&world), standing(&world)), ("abc", ("running", [3, 3, 0, 0])));
}

#[test]
fn a_completed_job_that_is_edited_to_never_serves_new_nodes() {
    let mut world = started(json!({}));
    finish_all(&mut world, &["a", "b", "c"], "Succeeded");

    world.edit(KIND, "sweep", json!({"spec": {"completionPolicy": {"type": "Never"}}}));
    add_node(&mut world, "d");
    world.settle();

    assert_eq!(standing(&world), ("running", [4, 1, 3, 0]));
}
