//! Observes for the budget's planner, and says what calls for a pass.

use std::{collections::HashSet, convert::Infallible, sync::Arc};

use windlass_runtime::{ApiError, Change, Controller, Plan, Queue, Runtime, Timestamp};

use super::{
    finder::Reference,
    ledger::counts_as_available,
    plan::{Observed, plan},
    reservations::{self, Fresh},
    scope::Choice,
};
use crate::{
    Cluster, names,
    view::{Budget, Held, Owner, Pod},
};

pub fn start(runtime: &Runtime, cluster: &Arc<Cluster>) {
    let queue = runtime.run(cluster.budgets(), Budgets(cluster.clone()));
    let waker = Waker { cluster: cluster.clone(), queue };
    let (for_pods, for_budgets) = (waker.clone(), waker.clone());
    cluster.pods().cache.on_change(move |change| for_pods.pod_changed(change));
    // Another budget may cover the pods that named it.
    cluster.budgets().on_change(move |change| {
        if change.new.is_none() {
            let others = for_budgets
                .cluster
                .budgets()
                .in_namespace(change.key.namespace.as_deref().unwrap_or_default());
            others.iter().for_each(|other| for_budgets.queue.add(other.key()));
        }
    });
    cluster.finder().on_change(move |namespace, workload| waker.workload_changed(namespace, workload));
}

#[derive(Clone)]
struct Waker {
    cluster: Arc<Cluster>,
    queue: Queue,
}

impl Waker {
    fn workload_changed(&self, namespace: &str, workload: &Owner) {
        let (finder, budgets) = (self.cluster.finder(), self.cluster.budgets().in_namespace(namespace));
        if budgets.is_empty() {
            return;
        }
        let ancestry = finder.ancestry(namespace, Some(workload));
        let pods = Vec::from_iter(
            finder.family(&workload.uid).iter().flat_map(|uid| self.cluster.pods().of_uid(uid)),
        );
        let tied: HashSet<_> =
            pods.iter().filter_map(|pod| pod.annotations.get(names::RELATED_BUDGET)).collect();
        for budget in budgets {
            let targets = |target| ancestry.iter().any(|owner| Reference::from(target).is(owner));
            if tied.contains(budget.name()) || budget.spec.target_ref.as_ref().is_some_and(targets) {
                self.queue.add(budget.key());
            }
        }
    }

    fn pod_changed(&self, change: &Change<Pod>) {
        fn what_counts(pod: &Held<Pod>) -> impl PartialEq {
            let tie = pod.annotations.get(names::RELATED_BUDGET);
            (&pod.id, &pod.labels, &pod.owner, tie, pod.is_active(), counts_as_available(pod))
        }
        let namespace = change.key.namespace.as_deref().unwrap_or_default();
        let budgets = self.cluster.budgets().in_namespace(namespace);
        if budgets.is_empty() || change.old.as_ref().map(what_counts) == change.new.as_ref().map(what_counts)
        {
            return;
        }
        for pod in change.sides() {
            let ancestry = self.cluster.finder().ancestry(namespace, pod.owner.as_ref());
            for budget in &budgets {
                if pod.annotations.get(names::RELATED_BUDGET) == Some(budget.name())
                    || Choice::of(&budget.spec).is_ok_and(|choice| choice.takes(&pod.labels, &ancestry))
                {
                    self.queue.add(budget.key());
                }
            }
        }
    }
}

struct Budgets(Arc<Cluster>);

impl Controller for Budgets {
    const NAME: &str = names::BUDGET;
    const NAME_IN_METRICS: &str = "podunavailablebudget-controller";

    type Subject = Budget;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, budget: Held<Budget>) -> Result<Observed, ApiError> {
        let (cluster, namespace) = (&self.0, budget.namespace().unwrap_or_default());
        let pods = cluster.pods().cache.in_namespace(namespace);
        let scope = match Choice::of(&budget.spec) {
            Ok(choice) => Ok(choice.resolve(cluster.finder(), namespace, &pods).await),
            Err(fault) => Err(fault),
        };
        let (mut fresh, now) = (Fresh::new(), Timestamp::now());
        for pod in &pods {
            if budget.status.as_ref().is_some_and(|status| reservations::is_overdue(status, pod, now)) {
                fresh
                    .extend(cluster.reader.get(pod.key()).await?.map(|fresh| (pod.name().to_owned(), fresh)));
            }
        }
        Ok(Observed { budgets: cluster.budgets().in_namespace(namespace), budget, pods, scope, fresh })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, now)
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}
