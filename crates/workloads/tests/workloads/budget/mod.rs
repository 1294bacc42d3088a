mod admission;
mod chaos;
mod counting;

use serde_json::{Value, json};
use windlass_runtime::{Labels, Plan, Selector};
use windlass_workloads::{
    budget::{
        self, Members, Observed, Scope,
        ledger::{Ledger, Operation},
    },
    view::{Budget, Held, Pod},
};

use crate::world::{World, template};

const KIND: &str = "PodUnavailableBudget";
const TIE: &str = "kruise.io/related-pub";
const REPLICAS: usize = 6;

/// The budget `web` covers the pods labelled `app: web`. `cached` are the pods as the controller sees them.
fn observe(world: &World, cached: Vec<Held<Pod>>) -> Observed {
    let budgets = world.views::<Budget>();
    let members = Members::Labelled(Selector::from(Labels::from([("app".into(), "web".into())])));
    Observed {
        budget: budgets.iter().find(|budget| budget.name() == "web").unwrap().clone(),
        scope: Ok(Scope { members, replicas: Ok(REPLICAS as i32), needs_polling: false }),
        fresh: world.pods().iter().map(|pod| (pod.name().into(), (**pod).clone())).collect(),
        pods: cached,
        budgets,
    }
}

fn plan(world: &World) -> Plan {
    budget::plan(&observe(world, world.pods()), world.now)
}

fn declare(world: &mut World, name: &str, mut spec: Value) {
    spec["selector"] = json!({"matchLabels": {"app": name}});
    world.put(json!({"kind": KIND, "metadata": {"name": name}, "spec": spec}));
}

fn add_pod(world: &mut World, name: &str) {
    let mut pod = template("v1");
    json_patch::merge(&mut pod, &json!({"kind": "Pod", "metadata": {"name": name}}));
    world.put(pod);
}

/// Pods `web-0` to `web-5`, all ready.
fn guarded(spec: Value) -> World {
    let mut world = World::new(plan);
    (0..REPLICAS).for_each(|number| add_pod(&mut world, &format!("web-{number}")));
    declare(&mut world, "web", spec);
    world.settle();
    world
}

/// As the webhook, which read the budgets at some earlier time. Whether the disruption may go ahead.
fn charge_to(budgets: &[Held<Budget>], world: &mut World, pod: &str, operation: Operation) -> bool {
    let pod = world.pods().into_iter().find(|it| it.name() == pod).unwrap();
    let mut ledger = Ledger::new(budgets, world.settings.gates, world.now);
    ledger.charge(&pod, operation).is_ok()
        && ledger.into_writes().into_iter().all(|write| world.apply(&write.into()))
}

fn charge(world: &mut World, pod: &str, operation: Operation) -> bool {
    charge_to(&world.views(), world, pod, operation)
}

fn carry_out(world: &mut World, plan: &Plan) {
    plan.writes().for_each(|write| _ = world.apply(write));
}

fn status(world: &World) -> &Value {
    &world.get(KIND, "web")["status"]
}

/// Total, desired, current and allowed.
fn numbers(world: &World) -> [i64; 4] {
    ["totalReplicas", "desiredAvailable", "currentAvailable", "unavailableAllowed"]
        .map(|field| status(world)[field].as_i64().unwrap())
}
