//! What a pass over a SidecarSet reads, and what calls for one.

use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
    sync::Arc,
};

use futures::{StreamExt, TryStreamExt, stream};
use windlass_runtime::{
    Annotated, ApiError, Controller, Forecast, Index, Key, Labels, Plan, Queue, Runtime, Sketch, Timestamp,
};

use super::{Observed, SidecarSet, plan, stamps};
use crate::{
    Cluster, names,
    pods::actions::BUDGET_WAIT,
    view::{Budget, Held, Pod},
};

const READS_AT_ONCE: usize = 16;

pub fn start(runtime: &Runtime, cluster: &Arc<Cluster>) {
    let by_set = cluster.pods().cache.index(|pod| sets_of(pod).map(Into::into).collect());
    let queue = runtime.run(&cluster.sidecars().sets, SidecarSets { cluster: cluster.clone(), by_set });
    wake_for_pods_and_revisions(cluster, &queue);
    let (sets, woken) = (cluster.sidecars().sets.clone(), queue.clone());
    cluster.sidecars().namespaces.on_change(move |change| {
        let selects =
            |set: &SidecarSet| change.sides().any(|side| set.namespaces.matches(&side.metadata.labels));
        let concerned = sets.all().into_iter().filter(|set| !set.namespaces.selects_all() && selects(set));
        concerned.for_each(|set| woken.add(set.key()));
    });
    if cluster.settings.gates.budget_on_update {
        let sets = cluster.sidecars().sets.clone();
        cluster.budgets().on_change(move |_| {
            let waits = |set: &Held<SidecarSet>| {
                set.stored_wait(names::SIDECAR_SET).is_some_and(|wait| wait.reason == BUDGET_WAIT)
            };
            sets.all().into_iter().filter(waits).for_each(|set| queue.add(set.key()));
        });
    }
}

fn wake_for_pods_and_revisions(cluster: &Cluster, queue: &Queue) {
    let woken = queue.clone();
    cluster.pods().cache.on_change(move |change| {
        change.sides().flat_map(|pod| sets_of(pod)).for_each(|set| woken.add(set));
    });
    let woken = queue.clone();
    cluster.sidecars().revisions.on_change(move |change| {
        let owners = change.sides().filter_map(|revision| revision.owner.as_ref());
        owners.filter(|owner| owner.is("SidecarSet")).for_each(|owner| woken.add(&*owner.name));
    });
}

fn sets_of(pod: &Pod) -> impl Iterator<Item = &str> {
    stamps::listed(pod.annotations.get(names::INJECTED_LIST))
}

struct SidecarSets {
    cluster: Arc<Cluster>,
    by_set: Index<Pod>,
}

impl Controller for SidecarSets {
    const NAME: &str = names::SIDECAR_SET;
    const NAME_IN_METRICS: &str = "sidecarset-controller";

    type Subject = SidecarSet;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, set: Held<SidecarSet>) -> Result<Observed, ApiError> {
        let caches = self.cluster.sidecars();
        let mut pods = self.by_set.get(set.name());
        if !set.namespaces.selects_all() {
            pods.retain(|pod| {
                let namespace = caches.namespaces.get(pod.namespace().unwrap_or_default());
                namespace.is_some_and(|namespace| set.namespaces.matches(&namespace.metadata.labels))
            });
        }
        let (revisions, budgets) = (caches.revisions_near(set.name()), self.budgets_of(&pods));
        let mut observed = Observed { set, pods, revisions, budgets, annotations: BTreeMap::new() };
        let next = observed.needs_annotations_of(&self.cluster.settings, Timestamp::now());
        observed.annotations = self.annotations_of(next).await?;
        Ok(observed)
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, &self.cluster.settings, now)
    }

    async fn forecast(&self, set: Held<SidecarSet>, sketch: &Sketch) -> anyhow::Result<Forecast> {
        crate::forecast::play(self, set, sketch).await
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}

impl SidecarSets {
    fn budgets_of(&self, pods: &[Held<Pod>]) -> BTreeMap<String, Vec<Held<Budget>>> {
        if !self.cluster.settings.gates.budget_on_update {
            return BTreeMap::new();
        }
        let namespaces: BTreeSet<_> = pods.iter().filter_map(|pod| pod.namespace()).collect();
        namespaces
            .into_iter()
            .map(|namespace| (namespace.into(), self.cluster.budgets_in(namespace)))
            .collect()
    }

    /// If these are newer than the cached pods, the writes that rest on both fail their precondition.
    async fn annotations_of(&self, pods: Vec<Key>) -> Result<BTreeMap<Key, Labels>, ApiError> {
        let reads = stream::iter(pods)
            .map(|pod| self.cluster.reader.get::<Annotated<k8s_openapi::api::core::v1::Pod, Labels>>(pod));
        let live: Vec<_> = reads.buffer_unordered(READS_AT_ONCE).try_collect().await?;
        Ok(live.into_iter().flatten().map(|pod| (pod.id.key, pod.view.metadata.annotations)).collect())
    }
}
