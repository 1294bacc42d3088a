//! Ties the StatefulSet planner to the caches. Its pods and claims are found by their names, as they may have no owner.

use std::{collections::BTreeSet, convert::Infallible, sync::Arc};

use windlass_runtime::{
    ApiError, Cache, Controller, Forecast, Index, Key, ObjectRef, Plan, Queue, Runtime, Sketch, Timestamp,
    View,
};

use super::{KIND, Observed, claims, ordinals, plan, terms::Terms};
use crate::{
    Cluster, names,
    pods::adoption,
    view::{Claim, Held, StatefulSet},
};

pub fn start(runtime: &Runtime, cluster: &Arc<Cluster>) {
    let sets = runtime.watch::<StatefulSet>().selected().confirmed_on_takeover().start();
    let claims_by_set = cluster.claims().cache.index(|claim| {
        claim.owners.iter().filter(|owner| owner.is(KIND)).map(|owner| owner.uid.to_string()).collect()
    });
    let queue = runtime.run(&sets, StatefulSets { cluster: cluster.clone(), claims_by_set });
    cluster.wake_for_pods(KIND, &queue);
    cluster.wake_for_revisions(KIND, &queue);
    cluster.wake_for_budgets(names::STATEFUL_SET, &sets, &queue);
    wake_by_name(&cluster.pods().cache, &sets, &queue, |stem| vec![stem]);
    // Where the template's name ends and the set's begins is not known.
    wake_by_name(&cluster.claims().cache, &sets, &queue, |stem| {
        stem.match_indices('-').map(|(at, _)| &stem[at + 1..]).collect()
    });
}

/// `owners` are the names of the sets that could use a name which has this in front of its ordinal.
fn wake_by_name<V: View>(
    cache: &Cache<V>,
    sets: &Cache<StatefulSet>,
    queue: &Queue,
    owners: fn(&str) -> Vec<&str>,
) {
    let (sets, queue) = (sets.clone(), queue.clone());
    cache.on_change(move |change| {
        let Some((stem, _)) = ordinals::split(&change.key.name) else { return };
        for name in owners(stem) {
            let key = Key { namespace: change.key.namespace.clone(), name: name.into() };
            sets.get(key).iter().for_each(|set| queue.add(set.key()));
        }
    });
}

struct StatefulSets {
    cluster: Arc<Cluster>,
    claims_by_set: Index<Claim>,
}

impl StatefulSets {
    fn find_by_name(&self, observed: &mut Observed, terms: &Terms) {
        let (cluster, set) = (&self.cluster, &observed.set);
        let key = |name: &str| Key::namespaced(set.namespace().unwrap_or_default(), name);
        let own: BTreeSet<_> = observed.pods.iter().map(|pod| pod.name()).collect();
        let orphans = cluster.pods().orphans(set.namespace().unwrap_or_default());
        let present = own.iter().copied().chain(orphans.iter().map(|pod| pod.name()));
        let all: BTreeSet<_> = present
            .filter_map(|pod| ordinals::of(set.name(), pod))
            .chain(terms.ordinals.iter().copied())
            .collect();
        for pod in all.into_iter().map(|ordinal| ordinals::pod_name(set.name(), ordinal)) {
            if !own.contains(&*pod) {
                observed.strangers.extend(cluster.pods().cache.get(key(&pod)));
            }
            let claims =
                set.claim_templates.iter().map(|template| key(&ordinals::claim_name(template, &pod)));
            observed.claims.extend(claims.filter_map(|claim| cluster.claims().cache.get(claim)));
        }
        observed.claims.extend(self.claims_by_set.get(&set.id.uid));
        observed.claims.sort_by(|a, b| a.key().cmp(b.key()));
        observed.claims.dedup_by(|a, b| a.key() == b.key());
    }
}

/// Whether the plan may make the set the owner of something that exists.
fn adopts(observed: &Observed, terms: &Terms) -> bool {
    let takes_claims = terms.retention.is_some_and(|retention| retention.goes_with_set);
    observed.orphans(&terms.selector).next().is_some()
        || adoption::has_orphans(&observed.revisions, &terms.selector)
        || (takes_claims && observed.claims.iter().any(|claim| !claims::owns(&observed.set.id, claim)))
}

impl Controller for StatefulSets {
    const NAME: &str = names::STATEFUL_SET;
    const NAME_IN_METRICS: &str = "statefulset-controller";

    type Subject = StatefulSet;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, set: Held<StatefulSet>) -> Result<Observed, ApiError> {
        let cluster = &self.cluster;
        let mut observed = Observed {
            resize: cluster.resize().await?,
            is_leaving: set.terminating,
            pods: cluster.pods().of(&set.id),
            strangers: Vec::new(),
            claims: Vec::new(),
            revisions: cluster.revisions_near(set.key()),
            budgets: cluster.budgets_in(set.namespace().unwrap_or_default()),
            failure: cluster.take_failure(Self::NAME, set.key()),
            set,
        };
        if let Ok(terms) = Terms::of(&observed.set, cluster.settings.gates) {
            self.find_by_name(&mut observed, &terms);
            if !observed.is_leaving && adopts(&observed, &terms) {
                observed.is_leaving = !cluster.may_adopt(&observed.set).await?;
            }
        }
        Ok(observed)
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, &self.cluster.settings, now)
    }

    async fn forecast(&self, set: Held<StatefulSet>, sketch: &Sketch) -> anyhow::Result<Forecast> {
        crate::forecast::play(self, set, sketch).await
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn write_failed(&self, set: &Key, verb: &str, target: &ObjectRef, cause: &ApiError) {
        self.cluster.note_failure(Self::NAME, set, verb, target, cause);
    }

    fn forget(&self, set: &Key) {
        self.cluster.take_failure(Self::NAME, set);
    }
}
