//! Ties the DaemonSet planner to the caches.

use std::{convert::Infallible, sync::Arc};

use windlass_runtime::{
    ApiError, Cache, Controller, Forecast, Key, ObjectRef, Plan, Queue, Runtime, Selector, Sketch, Timestamp,
};

use super::{KIND, Observed, plan};
use crate::{
    Cluster, names,
    pods::adoption,
    view::{DaemonSet, Held},
};

pub fn start(runtime: &Runtime, cluster: &Arc<Cluster>) {
    let sets = runtime.watch::<DaemonSet>().selected().confirmed_on_takeover().start();
    let queue = runtime.run(&sets, DaemonSets(cluster.clone()));
    cluster.wake_for_pods(KIND, &queue);
    cluster.wake_for_revisions(KIND, &queue);
    cluster.wake_for_budgets(names::DAEMON_SET, &sets, &queue);
    wake_for_orphans(cluster, sets.clone(), queue.clone());
    cluster.nodes().on_change(move |_| sets.all().iter().for_each(|set| queue.add(set.key())));
}

fn wake_for_orphans(cluster: &Cluster, sets: Cache<DaemonSet>, queue: Queue) {
    cluster.pods().cache.on_change(move |change| {
        let Some(pod) = change.new.as_ref().filter(|pod| pod.owner.is_none()) else { return };
        for set in sets.in_namespace(pod.namespace().unwrap_or_default()) {
            if Selector::try_from(&set.spec.selector)
                .is_ok_and(|selector| adoption::is_adoptable(pod, &selector))
            {
                queue.add(set.key());
            }
        }
    });
}

struct DaemonSets(Arc<Cluster>);

impl Controller for DaemonSets {
    const NAME: &str = names::DAEMON_SET;
    const NAME_IN_METRICS: &str = "daemonset-controller";

    type Subject = DaemonSet;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, set: Held<DaemonSet>) -> Result<Observed, ApiError> {
        let (cluster, namespace) = (&self.0, set.namespace().unwrap_or_default());
        let resize = cluster.resize().await?;
        let (pods, orphans) = (cluster.pods().of(&set.id), cluster.pods().orphans(namespace));
        let revisions = cluster.revisions_near(set.key());
        let adopts = set.checked(&set.spec.selector).is_ok_and(|selector| {
            orphans.iter().any(|pod| adoption::is_adoptable(pod, &selector))
                || adoption::has_orphans(&revisions, &selector)
        });
        Ok(Observed {
            is_leaving: set.terminating || (adopts && !cluster.may_adopt(&set).await?),
            nodes: cluster.nodes().all(),
            budgets: cluster.budgets_in(namespace),
            failure: cluster.take_failure(Self::NAME, set.key()),
            seed: fastrand::u64(..),
            set,
            pods,
            orphans,
            revisions,
            resize,
        })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, &self.0.settings, now)
    }

    async fn forecast(&self, set: Held<DaemonSet>, sketch: &Sketch) -> anyhow::Result<Forecast> {
        crate::forecast::play(self, set, sketch).await
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn write_failed(&self, set: &Key, verb: &str, target: &ObjectRef, cause: &ApiError) {
        self.0.note_failure(Self::NAME, set, verb, target, cause);
    }

    fn forget(&self, set: &Key) {
        self.0.take_failure(Self::NAME, set);
    }
}
