//! Which pools a change wakes. Thousands of nodes roll past here, and only a config's last one wakes anything.

use std::sync::Arc;

use windlass_machine_config_protocol::EMPTY_CONFIG;
use windlass_runtime::{Cache, Change, Queue, Timestamp};

use crate::controller::Cluster;
use crate::views::{Config, Node, Pool, is_rendered_name};

/// Starts the settle window of a pool that is new or selects differently. The runtime wakes the pool itself,
/// so this must be installed first.
pub fn settle_on_selection(cluster: &Arc<Cluster>) {
    let shared = cluster.clone();
    cluster.pools.on_change(move |change| {
        let Some(new) = &change.new else { return };
        if change.old.as_ref().is_none_or(|old| old.selector() != new.selector()) {
            shared.settling.changed(&change.key, Timestamp::now());
        }
    });
}

#[derive(Clone)]
pub struct Triggers {
    pub cluster: Arc<Cluster>,
    pub queue: Queue,
}

impl Triggers {
    pub fn install(self, nodes: &Cache<Node>) {
        let (for_configs, for_pools) = (self.clone(), self.clone());
        self.cluster.configs.on_change(move |change| for_configs.config_changed(change));
        self.cluster.pools.on_change(move |change| for_pools.pool_changed(change));
        nodes.on_change(move |change| self.node_changed(change));
    }

    fn config_changed(&self, change: &Change<Config>) {
        let Cluster { pools, configs, settling, .. } = &*self.cluster;
        let concerns_all = &*change.key.name == EMPTY_CONFIG
            || configs.undecodable().iter().any(|bad| bad.id.key == change.key);
        for pool in pools.all() {
            let mut inputs = change.sides().filter(|config| !config.is_rendered());
            // A config that was undecodable has no old side to show which pools it degraded.
            let may_heal = change.old.is_none() && pool.is_render_degraded();
            if pool.selector().is_some_and(|selector| inputs.any(|config| selector.matches(config.labels())))
            {
                settling.changed(pool.key(), Timestamp::now());
                self.queue.add(pool.key());
            } else if concerns_all || may_heal || is_rendered_name(&change.key.name, pool.name()) {
                self.queue.add(pool.key());
            }
        }
    }

    /// A pool may name another pool's config, if it was copied from that one.
    fn pool_changed(&self, change: &Change<Pool>) {
        let [old, new] =
            [&change.old, &change.new].map(|pool| pool.as_ref().map(|pool| pool.named_configs()));
        if old != new {
            old.into_iter().chain(new).flatten().for_each(|name| self.wake_owner(name));
        }
    }

    fn node_changed(&self, change: &Change<Node>) {
        let Cluster { pools, configs, nodes_by_config, .. } = &*self.cluster;
        for name in change.old.iter().flat_map(|node| node.named_configs()) {
            if !nodes_by_config.contains(name) {
                self.wake_owner(name);
            }
        }
        for name in change.new.iter().flat_map(|node| node.named_configs()) {
            match configs.get(name) {
                Some(config) if config.is_marked_unused() => self.wake_owner(name),
                None if name == EMPTY_CONFIG => {
                    pools.all().iter().for_each(|pool| self.queue.add(pool.key()))
                }
                _ => {}
            }
        }
    }

    fn wake_owner(&self, config: &str) {
        if let Some(owner) = self.cluster.configs.get(config).as_ref().and_then(|config| config.owner()) {
            self.queue.add(owner.name.as_str());
        }
    }
}
