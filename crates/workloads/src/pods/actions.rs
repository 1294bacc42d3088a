//! Collects what one pass does to a workload's pods, and puts the writes in an order that is safe to cut anywhere.
//!
//! Every stop goes past the pod's lifecycle hook and its PodUnavailableBudget. The workload's own
//! [`Allowance`](super::allowance::Allowance) is the caller's to keep.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;
use windlass_runtime::{Event, Key, Patch, Plan, SignedDuration, Timestamp, Wait, Write};

use super::{
    conditions,
    draft::{self, Creation},
    lifecycle::{self, Hooks, State},
};
use crate::{
    budget::ledger::{Ledger, Operation},
    in_place::{self, Change, Resize},
    names,
    view::{Held, Pod},
};

pub const BUDGET_WAIT: &str = "PodUnavailableBudget";
/// A budget that opens wakes those that are known to wait for it. This covers one that opens during the pass.
pub const BUDGET_RETRY: SignedDuration = SignedDuration::from_secs(5);
const NAMES_IN_AN_EVENT: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Done,
    /// Its hook has been told, and has yet to let go. The pod counts as out of service.
    Held,
    /// Its PodUnavailableBudget has no room.
    Refused,
}

pub struct Actions<'a> {
    hooks: Hooks<'a>,
    ledger: Ledger<'a>,
    resize: Resize,
    now: Timestamp,
    /// Sent first and last of the stops: what a stop needs, and what must not happen without it.
    pub before: Vec<Write>,
    pub after: Vec<Write>,
    resizes: Vec<Write>,
    stops: Vec<Write>,
    creations: Vec<Creation>,
    upkeep: Vec<Write>,
    handled: HashSet<Key>,
    /// The pods' names, by the Event's reason and verb.
    news: BTreeMap<(&'static str, &'static str), Vec<String>>,
    rest: Plan,
}

impl<'a> Actions<'a> {
    pub fn new(hooks: Hooks<'a>, ledger: Ledger<'a>, resize: Resize, now: Timestamp) -> Self {
        Self {
            hooks,
            ledger,
            resize,
            now,
            before: Vec::new(),
            after: Vec::new(),
            resizes: Vec::new(),
            stops: Vec::new(),
            creations: Vec::new(),
            upkeep: Vec::new(),
            handled: HashSet::new(),
            news: BTreeMap::new(),
            rest: Plan::new(),
        }
    }

    /// Whether any pod is created, stopped or handed to a hook.
    pub fn changes_pods(&self) -> bool {
        !self.creations.is_empty() || self.stops_pods()
    }

    pub fn stops_pods(&self) -> bool {
        !self.stops.is_empty()
    }

    pub fn stops(&self, pod: &Held<Pod>) -> bool {
        self.handled.contains(pod.key())
    }

    /// The first reason given is the one shown.
    pub fn wait(&mut self, wait: Wait) {
        self.rest.waiting.get_or_insert(wait);
    }

    /// For a reason that takes time to word.
    pub fn wait_with(&mut self, wait: impl FnOnce() -> Wait) {
        self.rest.waiting.get_or_insert_with(wait);
    }

    pub fn event(&mut self, event: Event) {
        self.rest.event(event);
    }

    pub fn recheck_at(&mut self, time: Timestamp) {
        self.rest.recheck_at(time);
    }

    /// A write that neither waits for the others nor holds them up.
    pub fn also(&mut self, write: impl Into<Write>) {
        self.upkeep.push(write.into());
    }

    pub fn create(&mut self, name: &str, creation: impl Into<Creation>) {
        self.creations.push(creation.into());
        self.tell("SuccessfulCreate", "created", name);
    }

    pub fn delete(&mut self, pod: &Held<Pod>) -> Outcome {
        if self.hooks.delay_deletion(pod) {
            return self.hand_to_hook(pod, Operation::Delete, Patch::new(pod));
        }
        if !self.is_within_budget(pod, Operation::Delete) {
            return Outcome::Refused;
        }
        self.stop(pod, Write::delete(pod));
        self.tell("SuccessfulDelete", "deleted", pod.name());
        Outcome::Done
    }

    /// Leaves the deletion to a later pass, which can surge for it first.
    pub fn mark_for_deletion(&mut self, pod: &Held<Pod>) {
        self.stop(pod, Patch::new(pod).label(names::SPECIFIED_DELETE, Some("true")));
        self.tell("SuccessfulUpdatePodReCreate", "marked for recreation", pod.name());
    }

    pub fn move_to(&mut self, pod: &Held<Pod>, state: State) {
        self.stop(pod, state.enter(Patch::new(pod), self.now));
    }

    /// `labels` name the new revision.
    pub fn update_in_place(&mut self, pod: &Held<Pod>, change: &Change, labels: &[(&str, &str)]) -> Outcome {
        match (pod.state(), self.hooks.update) {
            (Some(State::Updating), _) | (_, None) => {}
            (Some(State::Updated), Some(hook)) => {
                return self.hand_to_hook(pod, change.operation(), lifecycle::rehook(pod, hook));
            }
            (_, hook) if lifecycle::is_held(hook, pod) => {
                return self.hand_to_hook(pod, change.operation(), Patch::new(pod));
            }
            _ => {}
        }
        if !self.is_within_budget(pod, change.operation()) {
            return Outcome::Refused;
        }
        let in_place::Writes { gate, resize, pod: patch } =
            in_place::begin(pod, change, self.resize, self.now);
        let mut patch = labels.iter().fold(patch, |patch, (key, value)| patch.label(key, Some(value)));
        // A DaemonSet's pods have no states but that of deletion.
        if !pod.owner.as_ref().is_some_and(|owner| owner.is("DaemonSet")) {
            patch = State::Updating.enter(patch, self.now);
        }
        self.before.extend(gate.map(Write::from));
        self.resizes.extend(resize.map(Write::from));
        self.stop(pod, patch);
        self.tell("SuccessfulUpdatePodInPlace", "updated in place", pod.name());
        Outcome::Done
    }

    /// Carries on what is under way in a pod that this pass does not stop: call it last, for every pod.
    /// `is_called_off` says that no update is wanted of it any more.
    pub fn tend(&mut self, pod: &Held<Pod>, is_called_off: bool, min_ready_seconds: i32) {
        if !pod.is_active() || self.stops(pod) {
            return;
        }
        self.upkeep.extend(conditions::upkeep(pod, self.hooks.hold(pod), self.now).map(Write::from));
        if let Some(state) = self.hooks.next_state(pod, is_called_off) {
            self.also(state.enter(Patch::new(pod), self.now));
        }
        if pod.is_updating {
            self.rest.aside(in_place::resume(pod, self.resize, self.now));
        }
        if let Some(time) = pod.available_at(min_ready_seconds).filter(|time| *time > self.now) {
            self.recheck_at(time);
        }
    }

    /// Lets go of a pod that the selector no longer matches.
    pub fn release(&mut self, pod: &Held<Pod>) {
        let owners =
            Vec::from_iter(pod.owner.iter().map(|owner| json!({"$patch": "delete", "uid": *owner.uid})));
        self.also(Patch::new(pod).strategic().set(&["metadata", "ownerReferences"], owners).if_unchanged());
    }

    /// The whole plan for an invalid spec: the pods that exist still become ready, and nothing else happens.
    pub fn reject(mut self, fault: String, pods: &[Held<Pod>]) -> Plan {
        pods.iter().for_each(|pod| self.tend(pod, false, 0));
        let mut plan = self.into_plan();
        plan.wait(Wait::new("InvalidSpec", &fault)).reject("InvalidSpec", fault);
        plan
    }

    /// No failure in it stops the steps that the caller adds after it, such as the status.
    pub fn into_plan(self) -> Plan {
        let [mut plan, mut upkeep, mut creations, mut stops] = std::array::from_fn(|_| Plan::new());
        upkeep.write_together(self.upkeep);
        draft::start_slowly(self.creations, &mut creations);
        stops.write_together(self.ledger.into_writes());
        for stage in [self.before, self.resizes, self.stops, self.after] {
            stops.write_together(stage);
        }
        for ((reason, verb), names) in self.news {
            let after = if reason == "SuccessfulCreate" { &mut creations } else { &mut stops };
            after.event(Event::normal(reason, summary(verb, &names)));
        }
        plan.aside(upkeep).aside(creations).aside(stops).aside(self.rest);
        plan
    }

    fn hand_to_hook(&mut self, pod: &Held<Pod>, operation: Operation, patch: Patch) -> Outcome {
        let (state, hook) = match operation {
            Operation::Delete => (State::PreparingDelete, "preDelete"),
            _ => (State::PreparingUpdate, "inPlaceUpdate"),
        };
        if pod.state() != Some(state) {
            // Stopping its traffic is the disruption, and is done by the time the hook hears.
            if let Some(hold) = self.hooks.hold_in(state) {
                if !self.is_within_budget(pod, operation) {
                    return Outcome::Refused;
                }
                self.before.extend(conditions::upkeep(pod, Some(hold), self.now).map(Write::from));
            }
            self.stop(pod, state.enter(patch, self.now));
        }
        let message = format!("pod {} still has a label or finalizer of the {hook} hook", pod.name());
        self.wait(Wait::new("LifecycleHook", message).on(&pod.id));
        Outcome::Held
    }

    fn is_within_budget(&mut self, pod: &Held<Pod>, operation: Operation) -> bool {
        let Err(refusal) = self.ledger.charge(pod, operation) else { return true };
        self.wait(Wait::new(BUDGET_WAIT, refusal.message).on(&refusal.budget));
        self.recheck_at(self.now + BUDGET_RETRY);
        false
    }

    fn stop(&mut self, pod: &Held<Pod>, write: impl Into<Write>) {
        self.handled.insert(pod.key().clone());
        self.stops.push(write.into());
    }

    fn tell(&mut self, reason: &'static str, verb: &'static str, pod: &str) {
        self.news.entry((reason, verb)).or_default().push(pod.into());
    }
}

/// One Event for a pass: one for each pod would double the writes.
fn summary(verb: &str, names: &[String]) -> String {
    let shown = names[..names.len().min(NAMES_IN_AN_EVENT)].join(", ");
    match names.len() {
        1 => format!("{verb} pod {shown}"),
        count @ ..=NAMES_IN_AN_EVENT => format!("{verb} {count} pods: {shown}"),
        count => format!("{verb} {count} pods: {shown} and others"),
    }
}
