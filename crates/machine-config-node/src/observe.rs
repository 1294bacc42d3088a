//! Reads the caches for a pool, and wakes the pools that a change concerns.

use std::{convert::Infallible, sync::Arc};

use windlass_machine_config_protocol::{
    Gates, gate,
    membership::{Claims, MASTER, Membership},
    upstream::{Activity, Gauges},
};
use windlass_runtime::{ApiError, Cache, Change, Controller, Key, Object, Plan, Queue, Runtime, Timestamp};

use crate::{
    goal::Goal,
    os_image::{OsBuild, OsConfig, OsImage},
    plan::{self, Observed},
    view::{self, Node, Pool},
};

const SYNCING: &str = "Sync Machine Config Pool";

pub struct Roller {
    pools: Cache<Pool>,
    nodes: Cache<Node>,
    gates: Gates,
    os_configs: Cache<OsConfig>,
    os_builds: Cache<OsBuild>,
    alerts: Gauges,
    activity: Activity,
}

fn claims(pools: &Cache<Pool>) -> Claims {
    let undecodable = pools.undecodable().iter().map(|pool| pool.id.key.to_string()).collect();
    view::claims(pools.all().iter().map(Arc::as_ref), undecodable)
}

fn wake_for_node(change: &Change<Node>, pools: &Cache<Pool>, queue: &Queue) {
    let claims = claims(pools);
    // A pass looks at every node, so a large pool cannot afford one for each step of each update.
    if let (Some(old), Some(new)) = (&change.old, &change.new)
        && let Some(pool) = new.membership(&claims).pool().and_then(|pool| pools.get(pool))
        && new.is_still_updating(old, pool.target())
    {
        return;
    }
    for node in change.sides() {
        match node.membership(&claims).pool() {
            Some(pool) if pool != MASTER && !node.control_plane => queue.add(pool),
            // Any pool may be waiting for the control plane's turn, or have to report or untaint the node.
            _ => pools.enqueue_all(queue),
        }
    }
}

impl Roller {
    pub fn new(runtime: &Runtime, pools: Cache<Pool>, gates: Gates, queue: Queue) -> Self {
        let os_configs = runtime.watch::<OsConfig>().optional().start();
        let os_builds = runtime.watch::<OsBuild>().optional().start();
        os_configs.wake_all(&pools, &queue);
        os_builds.wake_all(&pools, &queue);
        gates.wake_all(&pools, &queue);
        let nodes = runtime.watch::<Node>().confirmed_on_takeover().start();
        let (all_pools, pool_queue) = (pools.clone(), queue.clone());
        nodes.on_change(move |change| wake_for_node(change, &all_pools, &pool_queue));
        let all_pools = pools.clone();
        pools.on_change(move |change| {
            let [old, new] =
                [&change.old, &change.new].map(|side| side.as_ref().map(|pool| &pool.spec.node_selector));
            // One pool's selector can move nodes into or out of any other.
            if old != new || new.is_none() {
                all_pools.enqueue_all(&queue);
            }
        });
        Self {
            pools,
            nodes,
            gates,
            os_configs,
            os_builds,
            alerts: runtime
                .metric("mcc_pool_alert", "1 for a master node that a custom pool selects in vain"),
            activity: Activity::new(runtime, "node"),
        }
    }

    /// What cannot be read counts as a gate that is off, which takes no image from a node.
    fn os_image(&self, pool: &Object<Pool>) -> Result<OsImage, ApiError> {
        if !self.os_configs.is_served() || !self.gates.enabled(gate::ON_CLUSTER_BUILD)? {
            return Ok(OsImage::Unmanaged);
        }
        Ok(OsImage::of(pool, &self.os_configs.whole()?, &self.os_builds.all()))
    }
}

impl Controller for Roller {
    const NAME: &str = crate::NAME;
    // Pools share the control plane's one turn.
    const SERIAL: bool = true;

    type Subject = Pool;
    type Observed = Observed;
    type Call = Infallible;
    type Error = Infallible;

    async fn observe(&self, pool: Arc<Object<Pool>>) -> Result<Observed, Infallible> {
        self.activity.record(SYNCING, pool.name());
        let (claims, image) = (claims(&self.pools), self.os_image(&pool).unwrap_or_default());
        let observed = Observed::new(Goal::new(pool, image, Timestamp::now()), &claims, self.nodes.all());
        if observed.goal.pool.name() == MASTER {
            self.alerts.clear();
            for node in observed
                .members
                .iter()
                .filter(|node| matches!(node.membership(&claims), Membership::MasterDespite(_)))
            {
                self.alerts.get_or_create(&vec![("node", node.name().into())]).set(1);
            }
        }
        Ok(observed)
    }

    fn plan(&self, observed: &Observed, _: Timestamp) -> Plan {
        plan::plan(observed)
    }

    async fn call(&self, call: &Infallible) -> Result<(), Infallible> {
        match *call {}
    }

    fn forget(&self, pool: &Key) {
        self.activity.forget(SYNCING, &pool.name);
        if &*pool.name == MASTER {
            self.alerts.clear();
        }
    }
}
