//! A component's PodDisruptionBudget.
//!
//! It is closed, and selects every pod that `turn` has not released. So whether a member may be evicted is
//! decided on what its servers say at that moment, and a controller that is down lets nobody through.
//! Components that hold no state are left open to one eviction at a time while all is well.

use k8s_openapi::{
    api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec},
    apimachinery::pkg::{
        apis::meta::v1::{LabelSelector, LabelSelectorRequirement, ObjectMeta},
        util::intstr::IntOrString,
    },
};
use windlass_runtime::{Patch, Write};
use windlass_tidb_children::Component;

use super::{Plan, pass::Pass, roster::Group};
use crate::keys::label::{BUDGET, BUDGET_KEEPER, MAY_EVICT};

pub(super) fn is_stateless(component: Component) -> bool {
    matches!(component, Component::TiDb | Component::TiProxy)
}

/// Whether we move leaders off cordoned nodes. A lone member has nowhere to move them, and holds no drain.
pub(super) fn serves_drains(pass: &Pass, group: &Group) -> bool {
    pass.settings.disruption_budgets && pass.observed.nodes.is_some() && group.replicas() > 1
}

/// Returns whether no eviction can be granted without our release, once the plan so far has been applied.
pub(super) fn keep(pass: &Pass, group: &Group, open: bool, plan: &mut Plan) -> bool {
    let stored = group.objects.budget.as_deref();
    // An invalid spec changes nothing, but a budget that exists must go on being served.
    if !serves_drains(pass, group) || is_users(pass, group) || (stored.is_none() && pass.wanted.is_none()) {
        plan.aside(remove(pass, group));
        return true;
    }
    let allowed = IntOrString::Int(open.into());
    match stored {
        None => plan.write(Write::create(&budget(pass, group.component, allowed))),
        Some(stored) if stored.open != open => {
            plan.write(Patch::new(stored).set(&["spec", "maxUnavailable"], allowed))
        }
        Some(stored) => return !stored.open,
    };
    false
}

pub(super) fn remove(pass: &Pass, group: &Group) -> Plan {
    let ours = group
        .objects
        .budget
        .as_deref()
        .filter(|budget| budget.cluster.as_deref() == Some(pass.cluster.name()));
    super::independent(Vec::from_iter(ours.map(Write::delete)))
}

/// The API server refuses to evict a pod that two budgets cover, so ours gives way to the user's.
fn is_users(pass: &Pass, group: &Group) -> bool {
    let Some(set) = group.set else { return false };
    let label =
        |key: &str| set.pod_labels.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str());
    let mut selectors = pass.observed.other_budgets.iter().filter_map(|budget| budget.selector.as_ref());
    group.objects.budget.as_ref().is_some_and(|budget| budget.cluster.is_none())
        || selectors.any(|selector| selector.matches_with(label))
}

fn budget(pass: &Pass, component: Component, allowed: IntOrString) -> PodDisruptionBudget {
    let members = pass.names.selector(component);
    let unreleased =
        LabelSelectorRequirement { key: MAY_EVICT.into(), operator: "DoesNotExist".into(), values: None };
    PodDisruptionBudget {
        metadata: ObjectMeta {
            name: Some(pass.names.set(component)),
            namespace: pass.cluster.metadata.namespace.clone(),
            labels: Some(
                members.clone().into_iter().chain([(BUDGET.into(), BUDGET_KEEPER.into())]).collect(),
            ),
            owner_references: Some(vec![pass.names.owner()]),
            ..ObjectMeta::default()
        },
        spec: Some(PodDisruptionBudgetSpec {
            selector: Some(LabelSelector {
                match_labels: Some(members),
                match_expressions: Some(vec![unreleased]),
            }),
            max_unavailable: Some(allowed),
            unhealthy_pod_eviction_policy: is_stateless(component).then(|| "AlwaysAllow".into()),
            min_available: None,
        }),
        status: None,
    }
}
