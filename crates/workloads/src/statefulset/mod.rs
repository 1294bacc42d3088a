//! Advanced StatefulSet: pods with numbered names, each with claims that outlive it.

mod admission;
mod claims;
mod controller;
mod creation;
mod growth;
pub mod ordinals;
mod scale;
mod status;
mod terms;
mod update;

use std::collections::{BTreeMap, HashMap};

pub use admission::check_growth;
pub use controller::start;
use windlass_runtime::{Plan, Selector, Timestamp};

use self::terms::Terms;
use crate::{
    Settings,
    budget::ledger::Ledger,
    cluster::Failure,
    in_place::Resize,
    pods::{actions::Actions, adoption, lifecycle::Hooks},
    revisions::{History, Recorded, Wanted},
    view::{Budget, Claim, Held, Pod, Revision, StatefulSet},
};

pub const KIND: &str = "StatefulSet";

#[derive(Clone)]
pub struct Observed {
    pub set: Held<StatefulSet>,
    /// It is being deleted, which the API server may know before the cache does.
    pub is_leaving: bool,
    /// All that it controls, active or not.
    pub pods: Vec<Held<Pod>>,
    /// Pods that it does not control, with names that it could use.
    pub strangers: Vec<Held<Pod>>,
    /// Those of its pods and of the ordinals that it wants, and any others that it owns.
    pub claims: Vec<Held<Claim>>,
    pub revisions: Vec<Held<Revision>>,
    pub budgets: Vec<Held<Budget>>,
    pub resize: Resize,
    pub failure: Option<Failure>,
}

impl Observed {
    fn orphans<'a>(&'a self, selector: &Selector) -> impl Iterator<Item = &'a Held<Pod>> {
        let is_member = |pod: &Held<Pod>| ordinals::of(self.set.name(), pod.name()).is_some();
        self.strangers.iter().filter(move |pod| adoption::is_adoptable(pod, selector) && is_member(pod))
    }
}

/// A wanted ordinal.
struct Slot<'a> {
    ordinal: u32,
    name: String,
    pod: Option<&'a Held<Pod>>,
}

/// What the steps of one pass have in common.
struct Pass<'a> {
    observed: &'a Observed,
    set: &'a Held<StatefulSet>,
    settings: &'a Settings,
    terms: &'a Terms,
    history: &'a History,
    /// Ascending, as are the surplus pods.
    slots: Vec<Slot<'a>>,
    surplus: Vec<&'a Held<Pod>>,
    /// Controlled, but of another name or no longer selected.
    strays: Vec<&'a Held<Pod>>,
    claims: HashMap<&'a str, &'a Held<Claim>>,
    now: Timestamp,
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let set = &observed.set;
    let ledger = Ledger::new(&observed.budgets, settings.gates, now);
    let mut actions = Actions::new(Hooks::of(set.spec.lifecycle.as_ref()), ledger, observed.resize, now);
    let terms = match Terms::of(set, settings.gates) {
        Ok(terms) => terms,
        Err(fault) => return actions.reject(fault, &observed.pods),
    };
    let history = History::resolve(&Wanted::of(set, &terms.selector, recorded(set)), &observed.revisions);
    let pass = Pass::new(observed, settings, &terms, &history, now);
    let mut plan = Plan::new();
    if observed.is_leaving {
        status::report(&pass, &mut plan);
        return plan;
    }
    if let Some(adoption) = adoption::plan(&set.id, &history, observed.orphans(&terms.selector)) {
        return adoption;
    }
    act(&pass, &mut actions);
    plan = history.upkeep();
    plan.aside(actions.into_plan());
    status::report(&pass, &mut plan);
    plan.write_together(
        history.prune(set.spec.revision_history_limit, observed.pods.iter().map(|pod| pod.revision())),
    );
    plan
}

fn recorded(set: &StatefulSet) -> Recorded<'_> {
    set.status.as_ref().map_or_else(Recorded::default, |status| Recorded {
        update: &status.update_revision,
        current: &status.current_revision,
        collisions: status.collision_count,
        is_fresh: status.observed_generation == set.generation,
    })
}

fn act(pass: &Pass, actions: &mut Actions) {
    pass.strays.iter().filter(|pod| !pod.terminating).for_each(|pod| actions.release(pod));
    let progress = scale::step(pass, actions);
    let due = update::step(pass, progress, actions);
    claims::upkeep(pass, progress, actions);
    for pod in pass.pods() {
        actions.tend(pod, !due.contains(pod.name()), pass.terms.min_ready_seconds);
        creation::restore_identity(pass, pod, actions);
    }
}

impl<'a> Pass<'a> {
    fn new(
        observed: &'a Observed,
        settings: &'a Settings,
        terms: &'a Terms,
        history: &'a History,
        now: Timestamp,
    ) -> Self {
        let (set, mut members, mut strays) = (&observed.set, BTreeMap::new(), Vec::new());
        for pod in &observed.pods {
            match ordinals::of(set.name(), pod.name()).filter(|_| pod.labels.satisfy(&terms.selector)) {
                Some(ordinal) => _ = members.insert(ordinal, pod),
                None => strays.push(pod),
            }
        }
        let slot = |&ordinal| Slot {
            ordinal,
            name: ordinals::pod_name(set.name(), ordinal),
            pod: members.remove(&ordinal),
        };
        let slots = terms.ordinals.iter().map(slot).collect();
        let claims = observed.claims.iter().map(|claim| (claim.name(), claim)).collect();
        Self {
            observed,
            set,
            settings,
            terms,
            history,
            slots,
            surplus: members.into_values().collect(),
            strays,
            claims,
            now,
        }
    }

    fn wanted_pods(&self) -> impl DoubleEndedIterator<Item = &'a Held<Pod>> {
        self.slots.iter().filter_map(|slot| slot.pod)
    }

    fn pods(&self) -> impl Iterator<Item = &'a Held<Pod>> {
        self.wanted_pods().chain(self.surplus.iter().copied())
    }

    fn is_updated(&self, pod: &Pod) -> bool {
        pod.revision() == self.history.update.hash()
    }

    fn is_available(&self, pod: &Pod) -> bool {
        pod.is_available(self.terms.min_ready_seconds, self.now)
    }
}
