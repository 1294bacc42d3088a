//! What the webhooks ask of the budgets.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use windlass_api::kruise_policy::PodUnavailableBudgetSpec as Spec;
use windlass_runtime::{
    Runtime,
    webhook::{Denial, Operation, Request},
};

use super::{finder::Reference, guard::Guard, scope::Choice};
use crate::{
    Cluster,
    admission::rules::selectors_compete,
    names,
    view::{Budget, Held, Owner, Pairs},
};

#[derive(Clone)]
pub struct Admission {
    cluster: Arc<Cluster>,
    guard: Arc<Guard>,
}

impl Admission {
    pub fn new(runtime: &Runtime, cluster: &Arc<Cluster>) -> Self {
        // Opened now, so that they are full before the first request.
        cluster.budgets();
        cluster.finder();
        Self { cluster: cluster.clone(), guard: Arc::new(Guard::new(runtime, cluster)) }
    }

    /// The faults of a new budget that only the others can show. What it covers cannot be edited later.
    pub fn validate(&self, request: &Request) -> Vec<String> {
        let spec = Spec::deserialize(&request.object["spec"])
            .ok()
            .filter(|_| request.operation == Operation::Create);
        let others = self.cluster.budgets().in_namespace(&request.namespace);
        spec.map(|spec| overlaps(&request.name, &spec, &others)).unwrap_or_default()
    }

    pub fn namespaces(&self) -> Vec<String> {
        self.cluster.budgets().all().iter().filter_map(|budget| Some(budget.namespace()?.into())).collect()
    }

    /// Ties a new pod to its budget, as far as the caches tell. The controller makes up for a miss.
    pub fn annotate(&self, pod: &mut Value, namespace: &str) {
        let budgets = self.cluster.budgets().in_namespace(namespace);
        let labels = Pairs::deserialize(&pod["metadata"]["labels"]).unwrap_or_default();
        let owner = Owner::controller_among(
            Vec::deserialize(&pod["metadata"]["ownerReferences"]).unwrap_or_default(),
        );
        let ancestry = self.cluster.finder().ancestry(namespace, owner.as_ref());
        let takes = |budget: &&Held<Budget>| {
            Choice::of(&budget.spec).is_ok_and(|choice| choice.takes(&labels, &ancestry))
        };
        if let Some(budget) = budgets.iter().find(takes) {
            json_patch::merge(
                pod,
                &json!({"metadata": {"annotations": {names::RELATED_BUDGET: budget.name()}}}),
            );
        }
    }

    /// Judges the update, deletion or eviction of a pod, and charges it to the pod's budget.
    pub async fn guard(&self, request: &Request) -> Result<(), Denial> {
        self.guard.judge(request).await
    }
}

pub fn overlaps(name: &str, spec: &Spec, others: &[Held<Budget>]) -> Vec<String> {
    let shared_field =
        |other: &Spec| match (&spec.selector, &other.selector, &spec.target_ref, &other.target_ref) {
            (Some(ours), Some(theirs), ..) => selectors_compete(ours, theirs).then_some("selector"),
            (.., Some(ours), Some(theirs)) => Reference::from(ours).is(theirs).then_some("targetRef"),
            _ => None,
        };
    let fault = |other: &Held<Budget>| {
        Some(format!(
            "spec.{}: PodUnavailableBudget {} covers the same pods",
            shared_field(&other.spec)?,
            other.name()
        ))
    };
    Vec::from_iter(others.iter().filter(|other| other.name() != name).find_map(fault))
}
