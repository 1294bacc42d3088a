//! Gathers what a pass over one pool needs.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::convert::Infallible;
use std::sync::Arc;

use windlass_machine_config_protocol::EMPTY_CONFIG;
use windlass_machine_config_protocol::upstream::{Activity, Gauges};
use windlass_runtime::{
    ApiError, Cache, Controller, Forecast, Index, Key, Plan, Reader, SignedDuration, Sketch, Timestamp,
};

use crate::plan::{Observed, forecast, plan};
use crate::settle::{Settling, after};
use crate::views::{Config, Node, Pool, Shared, is_rendered_name};

const ACTIVITY: &str = "Sync Machine Config Pool with new MC";

/// What the controller and its triggers share.
pub struct Cluster {
    /// All of them, whatever `--selector` says: a pool that another install renders may name a config too.
    pub pools: Cache<Pool>,
    pub configs: Cache<Config>,
    pub nodes_by_config: Index<Node>,
    pub settling: Settling,
}

pub struct Renderer {
    pub cluster: Arc<Cluster>,
    pub reader: Reader,
    pub prune_after: Option<SignedDuration>,
    pub os_image_override: Gauges,
    pub activity: Activity,
}

impl Controller for Renderer {
    const NAME: &str = crate::NAME;
    type Subject = Pool;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, pool: Shared<Pool>) -> Result<Observed, ApiError> {
        let Cluster { configs, nodes_by_config, settling, .. } = &*self.cluster;
        self.activity.record(ACTIVITY, pool.name());
        let selector = pool.selector();
        let selects = |labels: &_| selector.as_ref().is_some_and(|selector| selector.matches(labels));
        let (mut inputs, mut rendered) = (Vec::new(), BTreeMap::new());
        for config in configs.all() {
            if !config.is_rendered() && selects(config.labels()) {
                inputs.push(config);
            } else if is_rendered_name(config.name(), pool.name()) {
                rendered.insert(config.name().to_owned(), config);
            }
        }
        let target = pool.target().and_then(|name| rendered.get(name));
        let overridden = target.is_some_and(|config| config.overrides_os_image());
        self.os_image_override.get_or_create(&vec![("pool", pool.name().into())]).set(overridden.into());

        let mut observed = Observed {
            inputs,
            unreadable: configs.undecodable().into_iter().find(|config| selects(&config.labels)),
            in_use: self.in_use(&rendered),
            use_confirmed: false,
            rendered,
            settling_until: settling.until(pool.key(), Timestamp::now()),
            lacks_empty_config: nodes_by_config.contains(EMPTY_CONFIG) && configs.get(EMPTY_CONFIG).is_none(),
            pool,
        };
        if self.deletion_is_due(&observed) {
            self.confirm_use(&mut observed).await?;
        }
        Ok(observed)
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, self.prune_after, now)
    }

    async fn forecast(&self, pool: Shared<Pool>, sketch: &Sketch) -> anyhow::Result<Forecast> {
        let (forecast, plan) = forecast(&self.observe(pool).await?);
        for write in plan.writes() {
            sketch.carry_out(write).await?;
        }
        Ok(forecast)
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn is_relevant(old: &Pool, new: &Pool) -> bool {
        new.differs_from(old)
    }

    fn forget(&self, pool: &Key) {
        self.cluster.settling.forget(pool);
        self.activity.forget(ACTIVITY, &pool.name);
        self.os_image_override.remove(&vec![("pool", pool.to_string())]);
    }
}

impl Renderer {
    fn in_use(&self, rendered: &BTreeMap<String, Shared<Config>>) -> BTreeSet<String> {
        let Cluster { pools, nodes_by_config, .. } = &*self.cluster;
        // A pool that cannot be read might name any of them.
        let unsure = !pools.undecodable().is_empty();
        let pools = pools.all();
        let by_pools: HashSet<_> = pools.iter().flat_map(|pool| pool.named_configs()).collect();
        let names = rendered.keys();
        names
            .filter(|name| unsure || by_pools.contains(name.as_str()) || nodes_by_config.contains(name))
            .cloned()
            .collect()
    }

    fn deletion_is_due(&self, observed: &Observed) -> bool {
        let Some(grace) = self.prune_after.filter(|_| observed.settling_until.is_none()) else {
            return false;
        };
        let unused = observed.rendered.values().filter(|config| !observed.in_use.contains(config.name()));
        unused.filter_map(|config| config.unused_since()).any(|since| after(since, grace) <= Timestamp::now())
    }

    /// A watch can fall behind by more than any grace period, and an old config cannot be made again.
    async fn confirm_use(&self, observed: &mut Observed) -> Result<(), ApiError> {
        let nodes = self.reader.watch::<Node>().list().await?;
        let named = nodes.iter().flat_map(|node| node.named_configs());
        observed.in_use.extend(named.filter(|name| observed.rendered.contains_key(*name)).map(str::to_owned));
        observed.use_confirmed = true;
        Ok(())
    }
}
