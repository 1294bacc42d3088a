//! CloneSet: interchangeable pods with random names, each with claims of its own.

mod census;
mod claims;
mod controller;
mod scale;
mod scale_in;
mod status;
mod update;

use std::collections::HashSet;

pub use controller::{check_pods_to_delete, start};
use windlass_runtime::{Patch, Plan, Timestamp, Wait};

use self::census::Census;
use crate::{
    Settings,
    budget::ledger::Ledger,
    cluster::Failure,
    in_place::Resize,
    names,
    pods::{actions::Actions, lifecycle::Hooks},
    revisions::{History, Recorded, Version, Wanted},
    view::{Budget, Claim, CloneSet, Held, Node, Pod, Revision},
};

pub const KIND: &str = "CloneSet";

#[derive(Clone)]
pub struct Observed {
    pub set: Held<CloneSet>,
    /// All that it controls, active or not.
    pub pods: Vec<Held<Pod>>,
    /// Pods that it does not control, with the names that go with its claims.
    pub strangers: Vec<Held<Pod>>,
    pub claims: Vec<Held<Claim>>,
    pub revisions: Vec<Held<Revision>>,
    pub budgets: Vec<Held<Budget>>,
    /// Those that its pods are on, if it has pods to spare.
    pub nodes: Vec<Held<Node>>,
    pub resize: Resize,
    pub failure: Option<Failure>,
    /// For the names of new pods.
    pub seed: u64,
}

/// What the steps of one pass have in common.
struct Pass<'a> {
    observed: &'a Observed,
    set: &'a Held<CloneSet>,
    settings: &'a Settings,
    hooks: Hooks<'a>,
    history: &'a History,
    /// Active, and still selected.
    pods: Vec<&'a Held<Pod>>,
    pods_to_delete: HashSet<&'a str>,
    now: Timestamp,
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let set = &observed.set;
    let hooks = Hooks::of(set.spec.lifecycle.as_ref());
    let ledger = Ledger::new(&observed.budgets, settings.gates, now);
    let mut actions = Actions::new(hooks, ledger, observed.resize, now);
    let valid = set.checked(&set.spec.selector).and_then(|selector| Ok((selector, census::Limits::of(set)?)));
    let (selector, limits) = match valid {
        Ok(valid) => valid,
        Err(fault) => return actions.reject(fault, &observed.pods),
    };
    let history = History::resolve(&Wanted::of(set, &selector, recorded(set)), &observed.revisions);
    let active = observed.pods.iter().filter(|pod| pod.is_active());
    let (pods, strays): (Vec<_>, Vec<_>) = active.partition(|pod| pod.labels.satisfy(&selector));
    let pods_to_delete = set.spec.scale_strategy.pods_to_delete.iter().map(String::as_str).collect();
    let pass = Pass { observed, set, settings, hooks, history: &history, pods, pods_to_delete, now };
    let census = Census::take(&pass, limits);
    let mut plan = Plan::new();
    if !set.terminating {
        plan = history.upkeep();
        strays.into_iter().for_each(|pod| actions.release(pod));
        act(&pass, &census, &mut actions);
        plan.aside(actions.into_plan());
    }
    status::report(&pass, &census, &selector, &mut plan);
    if !set.terminating {
        tidy(&pass, &mut plan);
    }
    plan
}

fn recorded(set: &CloneSet) -> Recorded<'_> {
    set.status.as_ref().map_or_else(Recorded::default, |status| Recorded {
        update: &status.update_revision,
        current: &status.current_revision,
        collisions: status.collision_count,
        is_fresh: status.observed_generation == set.generation,
    })
}

fn act(pass: &Pass, census: &Census, actions: &mut Actions) {
    let doomed = scale::step(pass, census, actions);
    // A quota that refuses new pods must not hold up the updates that need none.
    let is_refused = pass.observed.failure.as_ref().is_some_and(|failure| failure.verb == "create");
    if !actions.changes_pods() || (is_refused && !actions.stops_pods()) {
        update::step(pass, census, actions);
    }
    claims::upkeep(pass, &doomed, actions);
    for pod in &pass.pods {
        let is_called_off = census.updates == 0 || (census.updates > 0) == pass.is_updated(pod);
        actions.tend(pod, is_called_off, pass.set.spec.min_ready_seconds);
        if !pod.labels.has(names::TEMPLATE_HASH) && !pod.revision().is_empty() && !actions.stops(pod) {
            actions.also(Patch::new(pod).label(names::TEMPLATE_HASH, Some(pod.revision())));
        }
    }
}

/// Last, as the status is conditional on the version that these would move on.
fn tidy(pass: &Pass, plan: &mut Plan) {
    let spec = &pass.set.spec;
    let in_use = pass.observed.pods.iter().map(|pod| pod.revision());
    plan.write_together(pass.history.prune(spec.revision_history_limit, in_use));
    let listed = &spec.scale_strategy.pods_to_delete;
    let present: HashSet<_> =
        pass.pods.iter().map(|pod| pod.name()).filter(|name| pass.pods_to_delete.contains(name)).collect();
    let left = Vec::from_iter(listed.iter().filter(|name| present.contains(name.as_str())));
    // A status write brings another pass, and would fail this one's precondition.
    if left.len() < listed.len() && plan.writes().all(|write| *write.target() != pass.set.id) {
        let left = (!left.is_empty()).then_some(left);
        plan.write(Patch::new(pass.set).set(&["spec", "scaleStrategy", "podsToDelete"], left).if_unchanged());
    }
}

impl Pass<'_> {
    fn is_updated(&self, pod: &Pod) -> bool {
        pod.revision() == self.history.update.hash()
    }

    fn is_available(&self, pod: &Pod) -> bool {
        pod.is_available(self.set.spec.min_ready_seconds, self.now)
    }

    fn is_marked(&self, pod: &Held<Pod>) -> bool {
        pod.labels.has(names::SPECIFIED_DELETE) || self.pods_to_delete.contains(pod.name())
    }

    /// The labels that say which revision a pod is of.
    fn revision_labels<'v>(&self, version: &'v Version) -> [(&'static str, &'v str); 2] {
        let name = if self.settings.gates.short_hash { version.hash() } else { &version.name };
        [(names::REVISION, name), (names::TEMPLATE_HASH, version.hash())]
    }

    /// Names a pod whose recovery would make room.
    fn no_room(&self, field: &str) -> Wait {
        let wait = |message| Wait::new("Unavailable", message);
        match self.pods.iter().find(|pod| !self.is_available(pod)) {
            Some(pod) => {
                wait(format!("{field} leaves no room until pod {} is available", pod.name())).on(&pod.id)
            }
            None => wait(format!("{field} leaves no room")),
        }
    }
}
