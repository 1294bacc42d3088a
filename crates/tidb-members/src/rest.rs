//! Spares a settled cluster most of a pass. If none of its objects has changed since a pass that found
//! nothing to do, a poll is only a glance at its members' health. Any news, and every tenth poll, brings a whole pass.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use parking_lot::Mutex;
use windlass_runtime::{Key, Timestamp};

use crate::{observe::Observed, plan::Plan};

/// What only a whole pass notices, such as a change of PD's location labels, waits for at most this many polls.
const WHOLE_PASS_EVERY: u64 = 10;

/// For each resting cluster, a digest of the objects that it came to rest with.
#[derive(Default)]
pub struct Resting(Mutex<HashMap<Key, u64>>);

impl Resting {
    pub fn note(&self, observed: &Observed, plan: &Plan) {
        // A cordon or a request can run out with no change to any object.
        let has_deadlines = observed.components.values().any(|objects| observed.may_stop_a_member(objects));
        let mut stores =
            observed.cluster.status.iter().flat_map(|status| status.tikv.storage.stores.values());
        let is_evicting = stores.any(|store| store.leader_count_before_upgrade.is_some());
        if !is_evicting && plan.steps.is_empty() && plan.waiting.is_none() && !has_deadlines {
            self.0.lock().insert(observed.cluster.key().clone(), digest(observed));
        } else {
            self.forget(observed.cluster.key());
        }
    }

    pub fn needs_only_a_glance(&self, observed: &Observed, period: Duration, now: Timestamp) -> bool {
        let poll = crate::plan::own_clock(&observed.cluster, now) / period.as_millis().max(1) as u64;
        let rested_with = self.0.lock().get(observed.cluster.key()).copied();
        !poll.is_multiple_of(WHOLE_PASS_EVERY) && rested_with == Some(digest(observed))
    }

    pub fn forget(&self, cluster: &Key) {
        self.0.lock().remove(cluster);
    }
}

fn digest(observed: &Observed) -> u64 {
    let Observed {
        cluster,
        components,
        discovery,
        other_budgets,
        nodes,
        volumes,
        rigid_classes,
        restoring,
        secrets: _,
        servers: _,
        random: _,
    } = observed;
    let mut versions = vec![cluster.version];
    for objects in components.values() {
        versions.extend(objects.set.iter().map(|set| set.version));
        versions.extend(objects.budget.iter().map(|budget| budget.version));
        versions.extend(objects.pods.values().map(|pod| pod.version));
        versions.extend(objects.claims.values().flatten().map(|claim| claim.version));
        versions.extend(objects.services.iter().map(|service| service.version));
        versions.extend(objects.config_maps.iter().map(|config| config.version));
    }
    versions.extend(discovery.deployment.iter().map(|deployment| deployment.version));
    versions.extend(discovery.service.iter().map(|service| service.version));
    versions.extend(discovery.service_account.iter().map(|account| account.version));
    versions.extend(discovery.role.iter().map(|role| role.version));
    versions.extend(discovery.role_binding.iter().map(|binding| binding.version));
    versions.extend(other_budgets.iter().map(|budget| budget.version));
    versions.extend(volumes.values().map(|volume| volume.version));
    let mut hasher = DefaultHasher::new();
    (versions, rigid_classes, restoring).hash(&mut hasher);
    // A node's version moves with its heartbeats.
    nodes.iter().flatten().for_each(|(_, node)| node.view.hash(&mut hasher));
    hasher.finish()
}
