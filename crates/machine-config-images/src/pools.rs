//! Says on each pool which PinnedImageSets it has, and how far its nodes are with them.

use std::{convert::Infallible, sync::Arc};

use windlass_api::machine_config::{PinnedImageSetRef, PoolSynchronizerStatus};
use windlass_machine_config_protocol::{
    condition::{self, PINNED_IMAGE_SETS_DEGRADED, listed},
    gate,
    pins::SetVersion,
};
use windlass_runtime::{
    Action, ApiError, Controller, Forecast, Object, Patch, Plan, Runtime, Sketch, Timestamp,
};

use crate::fleet::{Allotment, Fleet, MOST_SETS, Node, Place, Pool};

pub const NAME: &str = "pinned-image-sets";

pub struct Observed {
    pub pool: Arc<Object<Pool>>,
    /// `None` if the gate is off, or the pool's selector invalid.
    pub sets: Option<Vec<SetVersion>>,
    pub members: Vec<Member>,
}

/// A node, and the sets that it is to have.
type Member = (Arc<Object<Node>>, Arc<[SetVersion]>);

impl Observed {
    pub fn new(pool: Arc<Object<Pool>>, allotment: &Allotment, nodes: Vec<Arc<Object<Node>>>) -> Self {
        let [own, with_worker] = [false, true].map(|is_worker_too| {
            allotment.sets_of(Place { pool: Some(pool.name()), is_worker_too }).map(Arc::<[_]>::from)
        });
        let member = |node: Arc<Object<Node>>| {
            let place = Some(allotment.place(&node)).filter(|place| place.pool == Some(pool.name()))?;
            Some((node, if place.is_worker_too { with_worker.clone()? } else { own.clone()? }))
        };
        let members = nodes.into_iter().filter_map(member).collect();
        Self { sets: allotment.sets_of_pools(&[pool.name()]), pool, members }
    }
}

fn has_all((node, sets): &Member) -> bool {
    sets.iter().all(|set| node.pins().progress(set).is_some_and(|progress| progress.has(set)))
}

pub fn plan(Observed { pool, sets, members }: &Observed, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    let Some(sets) = sets else { return plan };
    let names =
        Vec::from_iter(sets.iter().take(MOST_SETS).map(|set| PinnedImageSetRef { name: set.name.clone() }));
    if names != pool.spec.pinned_image_sets {
        // The status names the pool's generation, which this raises.
        plan.write(
            Patch::new(pool).set(&["spec", "pinnedImageSets"], Some(names).filter(|it| !it.is_empty())),
        );
        return plan;
    }

    let is_in_use = !sets.is_empty() || members.iter().any(|(_, sets)| !sets.is_empty());
    let count = |test: &dyn Fn(&Member) -> bool| members.iter().filter(|it| test(it)).count() as i64;
    let counts = Vec::from_iter(is_in_use.then(|| PoolSynchronizerStatus {
        pool_synchronizer_type: "PinnedImageSets".into(),
        machine_count: count(&|_| true),
        updated_machine_count: count(&has_all),
        ready_machine_count: count(&|member| has_all(member) && member.0.is_available()),
        available_machine_count: count(&|(node, _)| node.is_available()),
        unavailable_machine_count: count(&|(node, _)| !node.is_available()),
        observed_generation: Some(pool.metadata.generation.into()),
    }));
    let failures = members.iter().filter_map(|(node, sets)| {
        let error = sets
            .iter()
            .find_map(|set| node.pins().progress(set).filter(|it| it.set == *set)?.error.as_ref())?;
        Some(format!("Node {}: {error}", node.name()))
    });
    let excess = (sets.len() > MOST_SETS)
        .then(|| format!("The pool selects {} sets, and only the first {MOST_SETS} count", sets.len()));
    let (failures, mut conditions) =
        (listed(excess.into_iter().chain(failures), "; "), pool.status.conditions.clone());
    if is_in_use || condition::find_true(&conditions, PINNED_IMAGE_SETS_DEGRADED).is_some() {
        condition::set(&mut conditions, PINNED_IMAGE_SETS_DEGRADED, !failures.is_empty(), "", &failures, now);
    }
    let patch = (Patch::new(pool).on("status").if_unchanged())
        .change(&["status", "conditions"], &pool.status.conditions, &conditions)
        .change(&["status", "poolSynchronizersStatus"], &pool.status.pool_synchronizers_status, &counts);
    plan.write_together(Some(patch).filter(|it| !it.is_empty()));
    plan
}

pub fn start(runtime: &Runtime, fleet: &Fleet) {
    let queue = runtime.run(&fleet.pools, Pools(fleet.clone()));
    fleet.wake_all(&fleet.pools, &queue);
    let (pools, sets) = (fleet.pools.clone(), fleet.sets.clone());
    // A pass looks at every node, which a cluster without sets need not pay for.
    fleet.nodes.on_change(move |change| match (&change.old, &change.new) {
        (Some(old), Some(new)) if new.counts_as(old) => {}
        _ if sets.all().is_empty() => {}
        _ => pools.enqueue_all(&queue),
    });
}

struct Pools(Fleet);

impl Controller for Pools {
    const NAME: &'static str = NAME;
    type Subject = Pool;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, pool: Arc<Object<Pool>>) -> Result<Observed, ApiError> {
        let Self(fleet) = self;
        let nodes = if fleet.sets.all().is_empty() { Vec::new() } else { fleet.nodes.all() };
        let (observed, is_enabled) =
            (Observed::new(pool, &fleet.allotment(), nodes), fleet.gates.enabled(gate::PINNED_IMAGES)?);
        Ok(Observed { sets: observed.sets.filter(|_| is_enabled), ..observed })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, now)
    }

    async fn forecast(&self, pool: Arc<Object<Pool>>, _: &Sketch) -> anyhow::Result<Forecast> {
        let (observed, mut forecast) = (self.observe(pool).await?, Forecast::default());
        for (node, sets) in observed.members.iter().filter(|_| observed.sets.is_some()) {
            let told = &node.pins().desired;
            let new = sets
                .iter()
                .filter(|set| !told.contains(set))
                .map(|set| format!("pulls and pins {}", set.name));
            let gone = told.iter().filter(|it| sets.iter().all(|set| set.name != it.name));
            let detail = listed(new.chain(gone.map(|set| format!("unpins {}", set.name))), ", ");
            if !detail.is_empty() {
                forecast.add(Action::Reconfigure, &node.id, detail);
            }
        }
        Ok(forecast)
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}
