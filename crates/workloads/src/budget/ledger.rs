//! Charging a disruption to a pod's budget. The webhook and the workloads' planners share these rules.
//!
//! A charge is a write to the budget's status, conditional on its version, made before the disruption.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::kruise_policy::PodUnavailableBudgetStatus as Status;
use windlass_runtime::{Object, ObjectRef, Patch, Timestamp};

use crate::{
    Gates, names, sidecarset,
    view::{Budget, Held, Pod},
};

const NO_PROTECT: &str = "pub.kruise.io/no-protect";
const GUARDED_OPERATIONS: &str = "kruise.io/pub-protect-operations";
const MOST_RESERVATIONS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Delete,
    Evict,
    Update,
    Resize,
}

#[derive(Debug)]
pub struct Refusal {
    pub budget: ObjectRef,
    pub message: String,
}

/// The budgets of one namespace, and what has been charged to them since they were read.
pub struct Ledger<'a> {
    budgets: &'a [Held<Budget>],
    gates: Gates,
    now: Timestamp,
    /// By position in `budgets`.
    charged: BTreeMap<usize, Status>,
}

impl<'a> Ledger<'a> {
    pub fn new(budgets: &'a [Held<Budget>], gates: Gates, now: Timestamp) -> Self {
        Self { budgets, gates, now, charged: BTreeMap::new() }
    }

    pub fn charge(&mut self, pod: &Object<Pod>, operation: Operation) -> Result<(), Refusal> {
        let name = budget_of(pod);
        let Some(place) = self.budgets.iter().position(|budget| Some(budget.name()) == name) else {
            return Ok(());
        };
        let budget = &self.budgets[place];
        if !self.guards(budget, operation) {
            return Ok(());
        }
        let refuse = |why: &str| {
            let message = format!(
                "PodUnavailableBudget {} does not allow disrupting pod {}: {why}",
                budget.name(),
                pod.name()
            );
            Err(Refusal { budget: budget.id.clone(), message })
        };
        let status = self.charged.get(&place).or(budget.status.as_ref());
        let Some(status) = status.filter(|status| status.observed_generation >= budget.generation) else {
            return refuse("its status does not reflect its spec yet");
        };
        if status.desired_available == 0 || is_reserved(status, pod) {
            return Ok(());
        }
        if status.unavailable_allowed <= 0 {
            return refuse(&format!("{} pods must stay available", status.desired_available));
        }
        if status.disrupted_pods.len() + status.unavailable_pods.len() > MOST_RESERVATIONS {
            return refuse("too many earlier disruptions are not confirmed yet");
        }
        let status = self.charged.entry(place).or_insert_with(|| budget.status.clone().unwrap_or_default());
        status.unavailable_allowed -= 1;
        let list = if operation == Operation::Update {
            &mut status.unavailable_pods
        } else {
            &mut status.disrupted_pods
        };
        // Our clock may be behind the one that dated the pod.
        list.insert(pod.name().into(), Time(self.now.max(pod.created)));
        Ok(())
    }

    pub fn into_writes(self) -> Vec<Patch> {
        self.charged.into_iter().map(|(place, status)| Patch::status(&self.budgets[place], status)).collect()
    }

    fn guards(&self, budget: &Budget, operation: Operation) -> bool {
        let listed = budget.annotations.get(GUARDED_OPERATIONS).filter(|list| !list.is_empty());
        let lists = |name| {
            listed.map_or("DELETE,EVICT,UPDATE", String::as_str).split(',').any(|it| it.trim() == name)
        };
        match operation {
            Operation::Delete => self.gates.budget_on_delete && lists("DELETE"),
            Operation::Evict => self.gates.budget_on_delete && lists("EVICT"),
            Operation::Update => self.gates.budget_on_update && lists("UPDATE"),
            Operation::Resize => {
                self.gates.budget_on_update
                    && (lists("RESIZE") || (lists("UPDATE") && !self.gates.resize_pods))
            }
        }
    }
}

/// The name of the budget that a disruption of the pod would be charged to.
pub fn budget_of(pod: &Pod) -> Option<&str> {
    let is_exempt = pod.annotations.get(NO_PROTECT) == Some("true") || !counts_as_available(pod);
    pod.annotations.get(names::RELATED_BUDGET).filter(|_| !is_exempt)
}

/// Reservations aside.
pub fn counts_as_available(pod: &Pod) -> bool {
    pod.is_active()
        && pod.is_ready()
        && !pod.is_updating
        && sidecarset::are_replaced(pod)
        && !pod.labels.iter().any(|(key, _)| key.starts_with(names::UNAVAILABLE_PREFIX))
}

/// A reservation that is older than the pod was for an earlier pod of that name.
pub fn is_reserved(status: &Status, pod: &Object<Pod>) -> bool {
    let reserved =
        |list: &BTreeMap<String, Time>| list.get(pod.name()).is_some_and(|time| time.0 >= pod.created);
    reserved(&status.disrupted_pods) || reserved(&status.unavailable_pods)
}
