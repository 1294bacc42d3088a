//! Advanced DaemonSet: a pod on each node that fits. A pass takes time in proportion to the nodes.

mod burst;
mod controller;
mod coverage;
mod sites;
mod status;
mod template;
mod terms;
mod update;

pub use controller::start;
use windlass_runtime::{Plan, Timestamp};

use self::{burst::Burst, sites::Survey, terms::Terms};
use crate::{
    Settings,
    budget::ledger::Ledger,
    cluster::Failure,
    in_place::Resize,
    pods::{actions::Actions, adoption, draft::Draft, lifecycle::Hooks},
    revisions::{History, Recorded, Wanted},
    view::{Budget, DaemonSet, Held, Node, Pod, Revision},
};

pub const KIND: &str = "DaemonSet";

/// A manifest that was copied from an `apps/v1` DaemonSet has this, and upstream then labels its pods with it.
const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";
const POD_GENERATION: &str = "pod-template-generation";

#[derive(Clone)]
pub struct Observed {
    pub set: Held<DaemonSet>,
    /// It is being deleted, which the API server may know before the cache does.
    pub is_leaving: bool,
    /// All that it controls, active or not.
    pub pods: Vec<Held<Pod>>,
    /// Those of its namespace that have no controller.
    pub orphans: Vec<Held<Pod>>,
    /// All, in the order of their names.
    pub nodes: Vec<Held<Node>>,
    pub revisions: Vec<Held<Revision>>,
    pub budgets: Vec<Held<Budget>>,
    pub resize: Resize,
    pub failure: Option<Failure>,
    /// For the names of new pods.
    pub seed: u64,
}

/// What the steps of one pass have in common.
struct Pass<'a> {
    observed: &'a Observed,
    set: &'a Held<DaemonSet>,
    settings: &'a Settings,
    terms: Terms,
    history: &'a History,
    draft: Draft,
    survey: Survey<'a>,
    now: Timestamp,
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let actions = || {
        let hooks = Hooks {
            pre_delete: Hooks::of(observed.set.spec.lifecycle.as_ref()).pre_delete,
            ..Hooks::default()
        };
        Actions::new(hooks, Ledger::new(&observed.budgets, settings.gates, now), observed.resize, now)
    };
    plan_if_valid(observed, settings, actions(), now)
        .unwrap_or_else(|fault| actions().reject(fault, &observed.pods))
}

fn plan_if_valid(
    observed: &Observed,
    settings: &Settings,
    mut actions: Actions,
    now: Timestamp,
) -> Result<Plan, String> {
    let set = &observed.set;
    let selector = set.checked(&set.spec.selector)?;
    let history = History::resolve(&Wanted::of(set, &selector, recorded(set)), &observed.revisions);
    let (pods, strays): (Vec<_>, Vec<_>) =
        observed.pods.iter().partition(|pod| pod.labels.satisfy(&selector));
    let pass = Pass::new(observed, settings, &history, &pods, now)?;
    let mut plan = Plan::new();
    if observed.is_leaving {
        status::report(&pass, &mut plan);
        return Ok(plan);
    }
    let orphans = observed.orphans.iter().filter(|pod| adoption::is_adoptable(pod, &selector));
    if let Some(adoption) = adoption::plan(&set.id, &history, orphans) {
        return Ok(adoption);
    }
    strays.into_iter().filter(|pod| !pod.terminating).for_each(|pod| actions.release(pod));
    let mut burst = Burst::new(&pass, &mut actions);
    coverage::step(&pass, &mut burst);
    update::step(&pass, &mut burst);
    pods.iter().for_each(|pod| actions.tend(pod, false, set.spec.min_ready_seconds));
    plan = history.upkeep();
    plan.aside(actions.into_plan());
    status::report(&pass, &mut plan);
    plan.write_together(
        history.prune(set.spec.revision_history_limit, observed.pods.iter().map(|pod| pod.revision())),
    );
    Ok(plan)
}

fn recorded(set: &DaemonSet) -> Recorded<'_> {
    set.status.as_ref().map_or_else(Recorded::default, |status| Recorded {
        update: &status.update_revision,
        current: "",
        collisions: status.collision_count,
        is_fresh: status.observed_generation == set.generation,
    })
}

impl<'a> Pass<'a> {
    fn new(
        observed: &'a Observed,
        settings: &'a Settings,
        history: &'a History,
        pods: &[&'a Held<Pod>],
        now: Timestamp,
    ) -> Result<Self, String> {
        let set = &observed.set;
        let (draft, placement) = template::draft(set, &history.update)?;
        let survey = Survey::take(&observed.nodes, pods, &placement, set.spec.min_ready_seconds, now);
        let terms = Terms::of(set, survey.desired().count() as i32)?;
        Ok(Self { observed, set, settings, terms, history, draft, survey, now })
    }

    /// Upstream takes a pod of the same template generation for updated, so a takeover must too.
    fn is_updated(&self, pod: &Pod) -> bool {
        pod.revision() == self.history.update.hash()
            || self
                .set
                .annotations
                .get(TEMPLATE_GENERATION)
                .is_some_and(|it| pod.labels.get(POD_GENERATION) == Some(it))
    }

    fn is_available(&self, pod: &Pod) -> bool {
        pod.is_available(self.set.spec.min_ready_seconds, self.now)
    }
}
