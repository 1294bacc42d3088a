//! A cluster as a map of objects in virtual time: one namespace, a store that takes plans, and a kubelet.

mod kubelet;
mod store;

use std::{collections::BTreeMap, sync::Arc};

pub use kubelet::{BROKEN, is_ready};
use serde_json::{Value, json};
use windlass_runtime::{Object, Plan, SignedDuration, Step, Timestamp, View, Write};
use windlass_workloads::{
    Settings,
    view::{Held, Pod},
};

pub const NAMESPACE: &str = "shop";
const MOST_ROUNDS: usize = 400;

pub type Planner = fn(&World) -> Plan;

#[derive(Clone)]
pub struct World {
    pub settings: Settings,
    pub now: Timestamp,
    /// Every write that took effect.
    pub log: Vec<Write>,
    /// The last pass's.
    pub plan: Plan,
    /// The controller dies after this many more writes, and its pass with it.
    pub writes_left: Option<usize>,
    planner: Planner,
    /// By kind and name.
    objects: BTreeMap<(String, String), Value>,
    /// Counts every change, for versions, UIDs and seeds.
    pub version: u64,
}

impl World {
    pub fn new(planner: Planner) -> Self {
        Self {
            settings: Settings::default(),
            now: "2030-01-01T00:00:00Z".parse().unwrap(),
            log: Vec::new(),
            plan: Plan::new(),
            writes_left: None,
            planner,
            objects: BTreeMap::new(),
            version: 0,
        }
    }

    /// `Null` if there is none.
    pub fn get(&self, kind: &str, name: &str) -> &Value {
        self.objects.get(&(kind.into(), name.into())).unwrap_or(&Value::Null)
    }

    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.objects.iter().filter(|((of, _), _)| of == kind).map(|(_, object)| object).collect()
    }

    pub fn names(&self, kind: &str) -> Vec<String> {
        self.objects.keys().filter(|(of, _)| of == kind).map(|(_, name)| name.clone()).collect()
    }

    pub fn views<V: View>(&self) -> Vec<Held<V>> {
        let kind = <V::Of as kube::Resource>::kind(&());
        self.all(&kind).into_iter().map(|object| Arc::new(Object::from_json(object).unwrap())).collect()
    }

    pub fn pods(&self) -> Vec<Held<Pod>> {
        self.views()
    }

    /// Ready and not terminating, judged without the code under test.
    pub fn serving(&self) -> usize {
        self.all("Pod").into_iter().filter(|pod| is_ready(pod)).count()
    }

    /// Of the first container of each pod that is not terminating, sorted.
    pub fn images(&self) -> Vec<&str> {
        let live = self.all("Pod").into_iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_null());
        let mut images =
            Vec::from_iter(live.map(|pod| pod["spec"]["containers"][0]["image"].as_str().unwrap()));
        images.sort();
        images
    }

    pub fn uids(&self, kind: &str) -> Vec<Value> {
        self.all(kind).into_iter().map(|object| object["metadata"]["uid"].clone()).collect()
    }

    /// The reason of the last pass's wait, or "".
    pub fn waiting(&self) -> &str {
        self.plan.waiting.as_ref().map_or("", |wait| &wait.reason)
    }

    /// A user's merge patch.
    pub fn edit(&mut self, kind: &str, name: &str, patch: Value) {
        let mut object = self.get(kind, name).clone();
        assert!(!object.is_null(), "there is no {kind} {name}");
        json_patch::merge(&mut object, &patch);
        self.put(object);
    }

    pub fn wait(&mut self, seconds: i64) {
        self.now += SignedDuration::from_secs(seconds);
    }

    /// Plans once, and applies the plan.
    pub fn pass(&mut self) {
        self.pass_checking(&mut |_, _| {});
    }

    /// `check` sees the world before and after each write.
    pub fn pass_checking(&mut self, check: &mut dyn FnMut(&Self, &Self)) {
        self.plan = (self.planner)(self);
        self.carry_out(self.plan.steps.clone(), check);
        self.writes_left = self.writes_left.filter(|left| *left > 0);
    }

    fn carry_out(&mut self, steps: Vec<Step>, check: &mut dyn FnMut(&Self, &Self)) {
        for step in steps {
            match step {
                Step::Aside(steps) => self.carry_out(steps, check),
                Step::Writes(writes) => {
                    let failures = writes.into_iter().filter(|write| !self.attempt(write, check)).count();
                    if failures > 0 {
                        return;
                    }
                }
                _ => {}
            }
        }
    }

    fn attempt(&mut self, write: &Write, check: &mut dyn FnMut(&Self, &Self)) -> bool {
        let before = Self {
            log: Vec::new(),
            plan: Plan::new(),
            objects: self.objects.clone(),
            settings: self.settings.clone(),
            ..*self
        };
        if self.writes_left == Some(0) || !self.apply(write) {
            return false;
        }
        self.writes_left = self.writes_left.map(|left| left - 1);
        self.log.push(write.clone());
        check(&before, self);
        true
    }

    /// Runs the controller alone until it has nothing more to write.
    pub fn reconcile(&mut self) {
        self.repeat(|world| world.pass());
    }

    /// Runs the controller and the kubelet until neither has more to do. Time stands still.
    pub fn settle(&mut self) {
        self.settle_checking(|_, _| {});
    }

    pub fn settle_checking(&mut self, mut check: impl FnMut(&Self, &Self)) {
        self.repeat(|world| {
            world.pass_checking(&mut check);
            world.run_kubelet();
        });
    }

    /// Settles, and returns the fewest pods that served and the most that were not terminating meanwhile.
    pub fn roll(&mut self) -> (usize, usize) {
        let (mut fewest, mut most) = (self.serving(), self.images().len());
        self.settle_checking(|_, world| {
            (fewest, most) = (fewest.min(world.serving()), most.max(world.images().len()))
        });
        (fewest, most)
    }

    fn repeat(&mut self, mut round: impl FnMut(&mut Self)) {
        for _ in 0..MOST_ROUNDS {
            let version = self.version;
            round(self);
            if self.version == version && self.plan.writes().next().is_none() {
                return;
            }
        }
        panic!("it never settles; the last plan was:\n{}", self.plan);
    }
}

/// Labelled `app: web`, with one container called `app`.
pub fn template(image: &str) -> Value {
    json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "app", "image": image}]}})
}

pub fn claim_template(name: &str) -> Value {
    json!({"metadata": {"name": name}, "spec": {"resources": {"requests": {"storage": "1Gi"}}}})
}
