//! One pass over a SidecarSet: its revision, its status, and then its pods.

use std::collections::{BTreeMap, HashSet};

use windlass_api::kruise_apps::v1beta1::SidecarSetStatus;
use windlass_runtime::{Event, Key, Labels, Patch, Plan, Timestamp, Wait};

use super::{
    annotations, history,
    member::Member,
    rollout::{Rollout, is_rolling},
    update,
    view::SidecarSet,
};
use crate::{
    Settings,
    pods::actions::{BUDGET_RETRY, BUDGET_WAIT},
    revisions::History,
    view::{Budget, Held, Pod, Revision},
};

const NOT_JSON: &str = "AnnotationNotJson";

pub struct Observed {
    pub set: Held<SidecarSet>,
    /// Those that have it in their injected list, in the namespaces that it selects.
    pub pods: Vec<Held<Pod>>,
    pub revisions: Vec<Held<Revision>>,
    /// By namespace.
    pub budgets: BTreeMap<String, Vec<Held<Budget>>>,
    /// All annotations of the pods that are [next](Self::needs_annotations_of), which the cache does not keep.
    pub annotations: BTreeMap<Key, Labels>,
}

impl Observed {
    fn members(&self) -> Vec<Member<'_>> {
        self.pods.iter().filter_map(|pod| Member::of(&self.set, pod)).collect()
    }

    /// The pods whose annotations `patchPodMetadata` is about to be applied to.
    pub fn needs_annotations_of(&self, settings: &Settings, now: Timestamp) -> Vec<Key> {
        if self.set.payload.annotations.is_empty() {
            return Vec::new();
        }
        let members = self.members();
        let rollout = Rollout::next(self, &members, settings.gates, now).unwrap_or_default();
        rollout.upgrades.iter().map(|member| member.pod.key().clone()).collect()
    }
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let set = &observed.set;
    if set.terminating {
        return Plan::new();
    }
    let members = observed.members();
    let history = history::resolve(set, settings.sidecarset_namespace(), &observed.revisions);
    let mut plan = history.upkeep();
    plan.write_together(history::relabel(set, &history));
    let status = status(set, &members, &history);
    if status != set.status {
        plan.write(Patch::status(set, status));
    }
    match Rollout::next(observed, &members, settings.gates, now) {
        Ok(rollout) => {
            plan.aside(advance(observed, &rollout, &history.update.name, now));
            if is_rolling(&set.spec.update_strategy) {
                plan.aside(report_upgradability(set.name(), &members, &rollout, now));
            }
        }
        Err(fault) => _ = plan.reject("InvalidSpec", &fault).wait(Wait::new("InvalidSpec", fault)),
    }
    let pinned = history::pinned(set.name(), &set.spec, &observed.revisions);
    if let Err(fault) = &pinned {
        plan.event(Event::warning("PinnedRevisionMissing", format!("new pods are refused: {fault}")));
    }
    let pinned = pinned.ok().flatten().map(|revision| revision.name());
    let in_use = members.iter().map(|member| member.revision.as_str()).chain(pinned);
    plan.write_together(history::prune(set, &history, in_use));
    plan
}

fn status(set: &SidecarSet, members: &[Member], history: &History) -> SidecarSetStatus {
    let count = |holds: fn(&Member) -> bool| members.iter().filter(|member| holds(member)).count() as i32;
    SidecarSetStatus {
        observed_generation: set.generation,
        matched_pods: members.len() as i32,
        updated_pods: count(|member| member.is_updated),
        ready_pods: count(|member| member.is_ready()),
        updated_ready_pods: count(|member| member.is_updated && member.is_ready()),
        latest_revision: history.update.name.clone(),
        collision_count: Some(history.collisions),
    }
}

fn advance(observed: &Observed, rollout: &Rollout, revision: &str, now: Timestamp) -> Plan {
    let (set, mut plan) = (&observed.set, Plan { waiting: rollout.wait.clone(), ..Plan::new() });
    let mut writes = Vec::from_iter(rollout.resets.iter().map(|member| update::reset(set, member, now)));
    for member in &rollout.upgrades {
        let changes = match (&set.payload.annotations[..], observed.annotations.get(member.pod.key())) {
            ([], _) => Ok(Labels::new()),
            (patches, Some(present)) => annotations::changes(patches, present),
            // It is gone, and the cache is about to say so.
            (_, None) => continue,
        };
        match changes {
            Ok(changes) => writes.push(update::upgrade(set, revision, member, changes, now)),
            Err(cause) => _ = plan.wait(Wait::new(NOT_JSON, cause).on(&member.pod.id)),
        }
    }
    // The cache keeps no foreign annotation, and a budget may open before the wait is stored.
    if plan.waiting.as_ref().is_some_and(|wait| [BUDGET_WAIT, NOT_JSON].contains(&&*wait.reason)) {
        plan.recheck_at(now + BUDGET_RETRY);
    }
    plan.write_together(rollout.charges.clone()).write_together(writes);
    if let [first, rest @ ..] = &rollout.resets[..] {
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let message = format!("reset the old container of pod {}{more} to the empty image", first.pod.key());
        plan.event(Event::normal("ResetContainerSucceed", message));
    }
    plan
}

/// A pod that this pass writes to has a new version by then, so its condition waits for the next.
fn report_upgradability(set: &str, members: &[Member], rollout: &Rollout, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    let written: HashSet<_> =
        rollout.resets.iter().chain(&rollout.upgrades).map(|member| member.pod.key()).collect();
    let others = members.iter().filter(|member| !written.contains(member.pod.key()));
    let verdicts: Vec<_> =
        others.filter_map(|member| Some((member, update::verdict(set, member, now)?))).collect();
    let is_news = verdicts.iter().any(|(member, _)| !member.is_upgradable);
    plan.write_together(verdicts.into_iter().map(|(_, patch)| patch));
    let skipped = members.iter().filter(|member| member.is_selected && !member.is_upgradable).count();
    let cause = "differ from the spec in more than images, and get it only when they are recreated";
    if is_news {
        plan.event(Event::normal("NotUpgradablePods", format!("the sidecars of {skipped} pod(s) {cause}")));
    }
    if skipped > 0 {
        plan.wait(Wait::new("NotUpgradablePods", format!("the sidecars of some pods {cause}")));
    }
    plan
}
