//! One pass over a budget: tie its pods to it, and count them.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use windlass_api::kruise_policy::{PodUnavailableBudgetSpec as Spec, PodUnavailableBudgetStatus as Status};
use windlass_runtime::{Event, Labels, Patch, Plan, SignedDuration, Timestamp, Wait};

use super::{
    ledger::{counts_as_available, is_reserved},
    reservations::{self, Fresh},
    scope::{Members, Scope},
};
use crate::{
    amount::{self, Round},
    names,
    view::{Budget, Held, Pod, status_patch},
};

const STATED_TOTAL: &str = "pub.kruise.io/protect-total-replicas";
const POLL: SignedDuration = SignedDuration::from_secs(15);
/// So that the count is not held up for long. The patched pods bring the next pass.
const MOST_TIES_PER_PASS: usize = 500;

pub struct Observed {
    pub budget: Held<Budget>,
    /// All the budgets of the namespace.
    pub budgets: Vec<Held<Budget>>,
    /// All the pods of the namespace.
    pub pods: Vec<Held<Pod>>,
    /// Or the fault in the spec.
    pub scope: Result<Scope, String>,
    /// Those of `pods` whose reservations are overdue.
    pub fresh: Fresh,
}

enum Trouble {
    Invalid(String),
    NoTotal(String),
}

pub fn plan(observed: &Observed, now: Timestamp) -> Plan {
    let Observed { budget, pods, scope, fresh, .. } = observed;
    let mut plan = Plan::new();
    let mut status =
        reservations::keep(&budget.status.clone().unwrap_or_default(), pods, fresh, now, &mut plan);
    status.observed_generation = budget.generation;
    if let Ok(scope) = scope {
        plan.aside(tie_pods(observed, &scope.members));
        let counts = |pod: &&Held<Pod>| {
            scope.members.include(pod) && counts_as_available(pod) && !is_reserved(&status, pod)
        };
        status.current_available = pods.iter().filter(counts).count() as i32;
        if scope.needs_polling {
            plan.recheck_at(now + POLL);
        }
    }
    match scope
        .as_ref()
        .map_err(|fault| Trouble::Invalid(fault.clone()))
        .and_then(|scope| goal(budget, scope))
    {
        Ok((total, desired)) => (status.total_replicas, status.desired_available) = (total, desired),
        Err(trouble) => allow_nothing(trouble, &mut status, &mut plan),
    }
    status.unavailable_allowed = (status.current_available - status.desired_available).max(0);
    plan.write_together(status_patch(budget, &status));
    plan
}

/// How many pods there should be, and how many of them must stay.
fn goal(budget: &Budget, scope: &Scope) -> Result<(i32, i32), Trouble> {
    let total = stated_total(&budget.annotations)
        .map_err(Trouble::Invalid)?
        .map_or_else(|| scope.replicas.clone(), Ok);
    let total = match (total, &budget.spec.min_available) {
        (Ok(total), _) => total.max(0),
        (Err(_), Some(IntOrString::Int(_))) => 0,
        (Err(cause), _) => return Err(Trouble::NoTotal(cause)),
    };
    Ok((total, desired_available(&budget.spec, total).map_err(Trouble::Invalid)?))
}

fn stated_total(annotations: &Labels) -> Result<Option<i32>, String> {
    let fault = || format!("metadata.annotations[{STATED_TOTAL}]: must be a number from 0 up");
    let stated = annotations.get(STATED_TOTAL).filter(|text| !text.is_empty());
    stated.map(|text| text.parse().ok().filter(|total| *total >= 0).ok_or_else(fault)).transpose()
}

fn desired_available(spec: &Spec, total: i32) -> Result<i32, String> {
    let most_away = amount::read("spec.maxUnavailable", spec.max_unavailable.as_ref(), total, Round::Up)?;
    match (most_away, amount::read("spec.minAvailable", spec.min_available.as_ref(), total, Round::Up)?) {
        (Some(most_away), None) => Ok((total - most_away).max(0)),
        (None, Some(least)) => Ok(least),
        _ => Err("spec: needs exactly one of maxUnavailable and minAvailable".into()),
    }
}

fn allow_nothing(trouble: Trouble, status: &mut Status, plan: &mut Plan) {
    // A budget that desires no pod guards none.
    status.desired_available = status.current_available.max(1);
    match trouble {
        Trouble::Invalid(fault) => plan.reject("InvalidSpec", &fault).wait(Wait::new("InvalidSpec", fault)),
        Trouble::NoTotal(cause) => {
            let message = format!(
                "no disruption is allowed: {cause}. The annotation {STATED_TOTAL} can state the total"
            );
            plan.event(Event::warning("CalculateExpectedPodCountFailed", &message))
                .wait(Wait::new("UnknownTotal", message))
        }
    };
}

/// A pod that names another budget is that one's to let go, so two that overlap do not take turns.
fn tie_pods(Observed { budget, budgets, pods, .. }: &Observed, members: &Members) -> Plan {
    let exists = |name: &str| budgets.iter().any(|other| other.name() == name);
    let correction =
        |pod: &Held<Pod>| match (members.include(pod), pod.annotations.get(names::RELATED_BUDGET)) {
            (true, Some(name)) if name == budget.name() || exists(name) => None,
            (true, _) => Some(Patch::new(pod).annotate(names::RELATED_BUDGET, budget.name())),
            (false, Some(name)) if name == budget.name() && !matches!(members, Members::AtLeast(_)) => {
                Some(Patch::new(pod).remove_annotation(names::RELATED_BUDGET).if_unchanged())
            }
            (false, _) => None,
        };
    let mut plan = Plan::new();
    plan.write_together(
        pods.iter().filter(|pod| pod.is_active()).filter_map(correction).take(MOST_TIES_PER_PASS),
    );
    plan
}
