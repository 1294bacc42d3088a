//! One pass over a BroadcastJob.

use serde_json::Value;
use windlass_runtime::{Plan, Timestamp, Wait, Write};

use super::{
    census::{Nodes, Pods},
    status::{self, Stage},
};
use crate::{
    Settings,
    amount::{self, Round, UNLIMITED},
    budget::ledger::Ledger,
    cluster::Failure,
    in_place::Resize,
    pods::{
        actions::Actions,
        draft::{self, Draft, MOST_PER_PASS},
        lifecycle::Hooks,
    },
    view::{BroadcastJob, Budget, Held, Node, Pod, status_patch},
};

const NAME_LABEL: &str = "broadcastjob-name";
const UID_LABEL: &str = "broadcastjob-controller-uid";

pub struct Observed {
    pub job: Held<BroadcastJob>,
    pub pods: Vec<Held<Pod>>,
    pub nodes: Vec<Held<Node>>,
    pub budgets: Vec<Held<Budget>>,
    pub failure: Option<Failure>,
    /// For the names of new pods.
    pub seed: u64,
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let (job, mut plan) = (&observed.job, Plan::new());
    if job.terminating {
        return plan;
    }
    let template = job.template.content();
    let pods = Pods::sort(&observed.pods, job, &template);
    let ledger = Ledger::new(&observed.budgets, settings.gates, now);
    let mut actions = Actions::new(Hooks::default(), ledger, Resize::default(), now);
    if let Some(failure) = &observed.failure {
        actions.wait(Wait::new("WriteFailed", &failure.message));
    }
    // Pods are stopped only once the end is on record, or a restart could take them for missing.
    if status::has_ended(job) {
        pods.active.iter().for_each(|pod| _ = actions.delete(pod));
        match status::expiry(job) {
            Some(time) if time <= now => actions.also(Write::delete(job)),
            Some(time) => actions.recheck_at(time),
            None => {}
        }
        return actions.into_plan();
    }
    let pass = Pass { observed, settings, template: &template, pods, now };
    let report = pass.advance(&mut actions);
    observed.pods.iter().for_each(|pod| actions.tend(pod, true, 0));
    plan = actions.into_plan();
    match report {
        Ok(report) => plan.aside(report),
        Err(fault) => plan.reject("InvalidSpec", &fault).wait(Wait::new("InvalidSpec", fault)),
    };
    plan
}

struct Pass<'a> {
    observed: &'a Observed,
    settings: &'a Settings,
    template: &'a Value,
    pods: Pods<'a>,
    now: Timestamp,
}

impl Pass<'_> {
    /// Returns the steps that report on the job.
    fn advance(&self, actions: &mut Actions) -> Result<Plan, String> {
        let Observed { job, nodes, pods, .. } = self.observed;
        let nodes = Nodes::sort(nodes, pods, &self.pods, self.template)?;
        let stage = Stage::of(job, &self.pods, &nodes, self.now);
        match &stage {
            Stage::Running => self.run(&nodes, actions)?,
            Stage::Paused(wait) => actions.wait(wait.clone()),
            Stage::Completed | Stage::Failed { .. } => {}
        }
        let (status, event) = stage.status(job, &self.pods, &nodes, self.now);
        let mut report = Plan::new();
        report.write_together(status_patch(job, &status));
        if let Some(event) = event {
            report.event(event);
        }
        Ok(report)
    }

    fn run(&self, nodes: &Nodes, actions: &mut Actions) -> Result<(), String> {
        let job = &self.observed.job;
        let parallelism =
            amount::read("spec.parallelism", job.spec.parallelism.as_ref(), nodes.desired as i32, Round::Up)?;
        let room = (parallelism.unwrap_or(UNLIMITED) as usize).saturating_sub(self.pods.active.len());
        nodes.misplaced.iter().for_each(|pod| _ = actions.delete(pod));

        let mut random = fastrand::Rng::with_seed(self.observed.seed);
        let draft =
            Draft::new(&job.id, self.template).label(NAME_LABEL, job.name()).label(UID_LABEL, &job.id.uid);
        for node in nodes.vacant.iter().take(room.min(MOST_PER_PASS)) {
            let name = draft::random_name(job.name(), &mut random);
            actions.create(
                &name,
                draft.clone().pin(node, self.settings.assign_bcj_pods_by_scheduler).create(&name),
            );
        }

        if nodes.desired == 0 {
            actions.wait(Wait::new("NoNode", "no node fits the pod"));
        } else if nodes.vacant.len() > room {
            actions.wait(Wait::new("Parallelism", "spec.parallelism allows no more pods at once"));
        }
        if let Some(deadline) = status::deadline(job, self.now) {
            actions.recheck_at(deadline);
        }
        Ok(())
    }
}
