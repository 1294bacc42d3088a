//! Decides the next step of a drain or an uncordon.

use std::sync::Arc;

use windlass_machine_config_protocol::{
    DrainRequest,
    annotation::{DESIRED_DRAIN, DRAIN_STARTED, KEEP_CORDON, LAST_APPLIED_DRAIN},
};
use windlass_runtime::{Event, Object, Patch, Plan, SignedDuration, Timestamp, Wait, Write};

use crate::view::{Budget, Node, Pod};

/// No watch tells when an admission webhook changes its mind, so refused evictions are tried again.
const EVICTION_RETRY: SignedDuration = SignedDuration::from_secs(5);
const SLOW: SignedDuration = SignedDuration::from_mins(10);
const OVERDUE: SignedDuration = SignedDuration::from_hours(1);

pub struct Observed {
    pub node: Arc<Object<Node>>,
    /// The drain was begun by upstream's controller, before a takeover.
    pub cordoned_by_upstream: bool,
    /// Looked for only once the node is cordoned and the drain's start is recorded.
    pub leavers: Vec<Leaver>,
}

/// A pod that must leave, with the budgets that cover it.
pub struct Leaver {
    pub pod: Arc<Object<Pod>>,
    pub budgets: Vec<Arc<Object<Budget>>>,
}

pub fn started(node: &Node) -> Option<Timestamp> {
    node.progress().drain_started.parse().ok()
}

pub fn is_overdue(node: &Node, now: Timestamp) -> bool {
    started(node).is_some_and(|started| now.duration_since(started) >= OVERDUE)
}

/// Whether a drain evicts this pod. Those that would only come straight back stay.
pub fn must_leave(pod: &Object<Pod>, node: &Node, daemon_set_exists: impl Fn(&str, &str) -> bool) -> bool {
    let of_daemon_set =
        pod.controller.as_ref().filter(|owner| owner.kind == "DaemonSet").is_some_and(|owner| {
            owner.api_version != "apps/v1"
                || daemon_set_exists(pod.namespace().unwrap_or_default(), &owner.name)
        });
    let arrived_since =
        pod.created.as_ref().zip(started(node)).is_some_and(|(created, started)| created.0 > started);
    let came_back = pod.ignores_cordon && arrived_since;
    !(pod.mirror || came_back || (of_daemon_set && !pod.is_finished()))
}

pub fn plan(observed: &Observed, now: Timestamp) -> Plan {
    let (node, mut plan) = (&*observed.node, Plan::new());
    let Some(request) = node.progress().pending_drain() else {
        plan.write_together(given_back_by_hand(node));
        return plan;
    };
    // Each write rests on who cordoned the node, or on its having stayed cordoned.
    let patch = Patch::new(node).if_unchanged();
    let acknowledged =
        |patch: Patch| patch.annotate(LAST_APPLIED_DRAIN, request).remove_annotation(DRAIN_STARTED);
    match DrainRequest::parse(request) {
        None => {
            plan.reject("InvalidDrainRequest", format!("{DESIRED_DRAIN} must start with drain- or uncordon-"))
        }
        Some(DrainRequest::Uncordon(_)) if node.is_cordoned() && node.progress().owns_cordon() => plan
            .write(acknowledged(patch).set(&["spec", "unschedulable"], None::<bool>))
            .event(Event::normal("Uncordoned", format!("Uncordoned for {request}"))),
        Some(DrainRequest::Uncordon(_)) => plan.write(acknowledged(patch).remove_annotation(KEEP_CORDON)),
        Some(DrainRequest::Drain(_)) => match started(node).filter(|_| node.is_cordoned()) {
            None => plan.write(begin(observed, patch, now)),
            Some(_) if observed.leavers.is_empty() => plan
                .write(acknowledged(patch))
                .event(Event::normal("Drained", format!("Drained for {request}"))),
            Some(started) => evict(&mut plan, &observed.leavers, now.duration_since(started), now),
        },
    };
    plan
}

/// A drained node that someone uncordons is drained no longer, and its next cordon is not ours to lift.
fn given_back_by_hand(node: &Object<Node>) -> Option<Patch> {
    let Some(DrainRequest::Drain(config)) = DrainRequest::parse(&node.progress().last_applied_drain) else {
        return None;
    };
    let request = DrainRequest::Uncordon(config).to_string();
    let patch = Patch::new(node).if_unchanged().remove_annotation(KEEP_CORDON);
    (!node.is_cordoned())
        .then(|| patch.annotate(DESIRED_DRAIN, &request).annotate(LAST_APPLIED_DRAIN, &request))
}

/// Cordons the node, or notes that someone else has, and records when.
fn begin(observed: &Observed, patch: Patch, now: Timestamp) -> Patch {
    let node = &observed.node;
    let patch = patch.annotate(DRAIN_STARTED, format!("{:.0}", started(node).unwrap_or(now)));
    if !node.is_cordoned() {
        patch.set(&["spec", "unschedulable"], true).remove_annotation(KEEP_CORDON)
    } else if node.progress().is_taken_out() || observed.cordoned_by_upstream {
        patch
    } else {
        patch.annotate(KEEP_CORDON, "true")
    }
}

fn evict<'a>(plan: &'a mut Plan, leavers: &[Leaver], age: SignedDuration, now: Timestamp) -> &'a mut Plan {
    let blocked: Vec<_> = leavers.iter().filter_map(Leaver::blocked).collect();
    let first = &leavers[0].pod;
    let wait = blocked.first().cloned().unwrap_or_else(|| {
        Wait::new("PodsLeaving", format!("Waiting for pod {} to stop", first.key())).on(&first.id)
    });
    for wait in blocked {
        plan.event(Event::warning("DrainBlocked", wait.message));
    }
    if age >= OVERDUE {
        plan.event(Event::warning("DrainFailed", format!("Still draining after an hour. {}", wait.message)));
    } else if age >= SLOW {
        plan.event(Event::warning(
            "DrainThresholdExceeded",
            format!("Still draining after ten minutes. {}", wait.message),
        ));
    }
    // A protected pod is asked for all the same: the server decides, and some operators act on the attempt.
    let asked = leavers.iter().filter(|leaver| !leaver.pod.terminating && !leaver.is_contested());
    let evictions: Vec<_> = asked.map(|leaver| Write::evict(&leaver.pod)).collect();
    let pause = if evictions.is_empty() { SLOW / 10 } else { EVICTION_RETRY };
    plan.write_together(evictions).wait(wait).recheck_at(now + pause)
}

impl Leaver {
    /// The API server asks no budget about a pod that is not running.
    fn answers_to_budgets(&self) -> bool {
        !(self.pod.terminating || self.pod.is_finished() || self.pod.phase == "Pending")
    }

    /// The API server cannot evict a pod that several budgets cover.
    fn is_contested(&self) -> bool {
        self.answers_to_budgets() && self.budgets.len() > 1
    }

    pub(crate) fn blocked(&self) -> Option<Wait> {
        let (pod, budget) = (self.pod.key(), self.budgets.first().filter(|_| self.answers_to_budgets())?);
        let wait = if self.is_contested() {
            let names = self.budgets.iter().map(|budget| budget.name()).collect::<Vec<_>>().join(", ");
            let message =
                format!("Pod {pod} cannot be evicted while several PodDisruptionBudgets cover it: {names}");
            Wait::new("OverlappingBudgets", message)
        } else if budget.protects(&self.pod) {
            let message = format!(
                "Pod {pod} is held by PodDisruptionBudget {}, which has {} healthy pods and needs {}",
                budget.key(),
                budget.status.current_healthy,
                budget.status.desired_healthy,
            );
            Wait::new("DisruptionBudget", message)
        } else {
            return None;
        };
        Some(wait.on(&budget.id))
    }
}

#[cfg(test)]
mod tests;
