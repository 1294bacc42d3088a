//! Reads the caches for a pool, and wakes the pools that a change concerns.

use std::{convert::Infallible, sync::Arc};

use windlass_machine_config_protocol::upstream::{Activity, Gauges};
use windlass_runtime::{Cache, Change, Controller, Key, Object, Plan, Queue, Runtime, Timestamp};

use crate::{
    membership::{Claims, MASTER, Membership},
    plan::{self, Observed},
    view::{Node, Pool},
};

const SYNCING: &str = "Sync Machine Config Pool";

pub struct Roller {
    pools: Cache<Pool>,
    nodes: Cache<Node>,
    alerts: Gauges,
    activity: Activity,
}

fn claims(pools: &Cache<Pool>) -> Claims {
    let undecodable = pools.undecodable().iter().map(|pool| pool.id.key.to_string()).collect();
    Claims::new(pools.all().iter().map(Arc::as_ref), undecodable)
}

fn wake_all(pools: &Cache<Pool>, queue: &Queue) {
    pools.all().iter().for_each(|pool| queue.add(pool.key()));
}

fn wake_for_node(change: &Change<Node>, pools: &Cache<Pool>, queue: &Queue) {
    let claims = claims(pools);
    // A pass looks at every node, so a large pool cannot afford one for each step of each update.
    if let (Some(old), Some(new)) = (&change.old, &change.new)
        && let Some(pool) = claims.of(new).pool().and_then(|pool| pools.get(pool))
        && new.is_still_updating(old, pool.target())
    {
        return;
    }
    for node in change.sides() {
        match claims.of(node).pool() {
            Some(pool) if pool != MASTER && !node.control_plane => queue.add(pool),
            // Any pool may be waiting for the control plane's turn, or have to report or untaint the node.
            _ => wake_all(pools, queue),
        }
    }
}

impl Roller {
    pub fn new(runtime: &Runtime, pools: Cache<Pool>, queue: Queue) -> Self {
        let nodes = runtime.watch::<Node>().confirmed_on_takeover().start();
        let (all_pools, pool_queue) = (pools.clone(), queue.clone());
        nodes.on_change(move |change| wake_for_node(change, &all_pools, &pool_queue));
        let all_pools = pools.clone();
        pools.on_change(move |change| {
            let [old, new] =
                [&change.old, &change.new].map(|side| side.as_ref().map(|pool| &pool.spec.node_selector));
            // One pool's selector can move nodes into or out of any other.
            if old != new || new.is_none() {
                wake_all(&all_pools, &queue);
            }
        });
        Self {
            pools,
            nodes,
            alerts: runtime
                .metric("mcc_pool_alert", "1 for a master node that a custom pool selects in vain"),
            activity: Activity::new(runtime, "node"),
        }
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
        let claims = claims(&self.pools);
        let observed = Observed::new(pool, &claims, self.nodes.all());
        if observed.pool.name() == MASTER {
            self.alerts.clear();
            for node in
                observed.members.iter().filter(|node| matches!(claims.of(node), Membership::MasterDespite(_)))
            {
                self.alerts.get_or_create(&vec![("node", node.name().into())]).set(1);
            }
        }
        Ok(observed)
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan::plan(observed, now)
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
