//! Ties the CloneSet planner to the caches.

use std::{collections::BTreeSet, convert::Infallible, sync::Arc};

use serde_json::Value;
use windlass_runtime::{ApiError, Controller, Forecast, Key, ObjectRef, Plan, Runtime, Sketch, Timestamp};

use super::{KIND, Observed, claims::pod_name, plan};
use crate::{
    Cluster, names,
    pods::draft::items,
    view::{CloneSet, Held},
};

pub fn start(runtime: &Runtime, cluster: &Arc<Cluster>) {
    let sets = runtime.watch::<CloneSet>().selected().confirmed_on_takeover().start();
    let queue = runtime.run(&sets, CloneSets(cluster.clone()));
    cluster.wake_for_pods(KIND, &queue);
    cluster.wake_for_claims(KIND, &queue);
    cluster.wake_for_revisions(KIND, &queue);
    cluster.wake_for_budgets(names::CLONE_SET, &sets, &queue);
    cluster.nodes();
}

struct CloneSets(Arc<Cluster>);

impl Controller for CloneSets {
    const NAME: &str = names::CLONE_SET;
    const NAME_IN_METRICS: &str = "cloneset-controller";

    type Subject = CloneSet;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, set: Held<CloneSet>) -> Result<Observed, ApiError> {
        let (cluster, namespace) = (&self.0, set.namespace().unwrap_or_default());
        let resize = cluster.resize().await?;
        let (pods, claims) = (cluster.pods().of(&set.id), cluster.claims().of(&set.id));
        let ids: BTreeSet<_> = claims.iter().filter_map(|claim| claim.instance_id.as_deref()).collect();
        let named = ids
            .into_iter()
            .filter_map(|id| cluster.pods().cache.get(Key::namespaced(namespace, &pod_name(&set, id))));
        // Including a pod that came after the list above: its claims must not pass for abandoned.
        let strangers =
            named.filter(|pod| pods.binary_search_by_key(&pod.key(), |own| own.key()).is_err()).collect();
        let has_spare = pods.len() > set.spec.replicas.unwrap_or(1).max(0) as usize;
        let nodes =
            pods.iter().filter(|_| has_spare).filter_map(|pod| cluster.nodes().get(pod.node.as_deref()?));
        Ok(Observed {
            nodes: nodes.collect(),
            revisions: cluster.revisions_near(set.key()),
            budgets: cluster.budgets_in(namespace),
            failure: cluster.take_failure(Self::NAME, set.key()),
            seed: fastrand::u64(..),
            set,
            pods,
            strangers,
            claims,
            resize,
        })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, &self.0.settings, now)
    }

    async fn forecast(&self, set: Held<CloneSet>, sketch: &Sketch) -> anyhow::Result<Forecast> {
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

/// The faults of the names that an edit adds to `podsToDelete`.
pub fn check_pods_to_delete(
    cluster: &Cluster,
    set: &Value,
    old: Option<&Value>,
    namespace: &str,
) -> Vec<String> {
    let listed = |set: &Value| items(&set["spec"]["scaleStrategy"]["podsToDelete"]).to_vec();
    let before = old.map(listed).unwrap_or_default();
    let fault = |name: &str| match cluster.pods().cache.get(Key::namespaced(namespace, name)) {
        None => Some("does not exist"),
        Some(pod) if pod.terminating => Some("is being deleted already"),
        Some(pod) if pod.owner.as_ref().is_none_or(|owner| set["metadata"]["uid"] != *owner.uid) => {
            Some("does not belong to this CloneSet")
        }
        Some(_) => None,
    };
    let added = listed(set).into_iter().filter(|name| !before.contains(name));
    let describe = |name: &str| Some(format!("spec.scaleStrategy.podsToDelete: pod {name} {}", fault(name)?));
    added.filter_map(|name| describe(name.as_str()?)).collect()
}
