//! Which clusters get a pass when an object changes.

use std::collections::BTreeSet;

use windlass_runtime::{Cache, Index, Key, Object, Queue, View};
use windlass_tidb_children::view as child;

use super::{Caches, caches::instance_term};
use crate::view::{Claim, Cluster, Pod, Set};

#[derive(Clone)]
struct Waker {
    queue: Queue,
    by_instance: Index<Cluster>,
}

impl Waker {
    fn wake(&self, namespace: Option<&str>, instance: &str) {
        self.wake_all(self.by_instance.get(&instance_term(namespace, instance)));
    }

    fn wake_all(&self, clusters: Vec<std::sync::Arc<Object<Cluster>>>) {
        clusters.iter().for_each(|cluster| self.queue.add(cluster.key()));
    }

    fn follow<V: View>(&self, children: &Cache<V>, instance: fn(&V) -> &str) {
        let waker = self.clone();
        children.on_change(move |change| {
            change.sides().for_each(|child| waker.wake(child.namespace(), instance(child)))
        });
    }
}

impl Caches {
    pub fn wake_on_changes(&self, queue: Queue) {
        let by_instance = self.clusters.index(|cluster| {
            let instances =
                BTreeSet::from([cluster.names().instance().into(), cluster.names().discovery_instance()]);
            instances.iter().map(|instance| instance_term(cluster.namespace(), instance)).collect()
        });
        let waker = Waker { queue, by_instance };
        self.sets.caches().for_each(|sets| waker.follow(sets, |set: &Set| &set.instance));
        waker.follow(&self.pods.all, |pod: &Pod| &pod.identity.instance);
        waker.follow(&self.claims.all, |claim: &Claim| &claim.identity.instance);
        waker.follow(&self.services.all, |child: &child::Service| child.instance().unwrap_or_default());
        waker.follow(&self.config_maps.all, |child: &child::ConfigMap| child.instance().unwrap_or_default());
        waker.follow(&self.deployments, |child: &child::Deployment| child.instance().unwrap_or_default());
        waker.follow(&self.accounts, |child: &child::ServiceAccount| child.instance().unwrap_or_default());
        waker.follow(&self.roles, |child: &child::Role| child.instance().unwrap_or_default());
        waker.follow(&self.bindings, |child: &child::RoleBinding| child.instance().unwrap_or_default());
        self.follow_budgets(waker.clone());
        self.follow_nodes(waker.clone());
        self.follow_volumes(waker.clone());
        let Some((restores, _)) = &self.restores else { return };
        restores.on_change(move |change| {
            change.sides().flat_map(|restore| &restore.target).for_each(|cluster| waker.queue.add(cluster));
        });
    }

    fn follow_budgets(&self, waker: Waker) {
        let by_namespace = self.clusters.index(|cluster| Vec::from_iter(cluster.namespace().map(Into::into)));
        self.budgets.on_change(move |change| {
            let namespace = change.key.namespace.as_deref().unwrap_or_default();
            let selectors =
                [&change.old, &change.new].map(|side| side.as_ref().map(|budget| &budget.selector));
            for budget in change.sides() {
                match &budget.cluster {
                    Some(cluster) => waker.queue.add(Key::namespaced(namespace, cluster)),
                    None if selectors[0] != selectors[1] => waker.wake_all(by_namespace.get(namespace)),
                    None => {}
                }
            }
        });
    }

    fn follow_nodes(&self, waker: Waker) {
        let Some(nodes) = &self.nodes else { return };
        let pods = self.pods.all.index(|pod| vec![pod.node.to_string()]);
        nodes.on_change(move |node| {
            pods.get(&node.key.name)
                .iter()
                .for_each(|pod| waker.wake(pod.namespace(), &pod.identity.instance));
        });
    }

    fn follow_volumes(&self, waker: Waker) {
        let Some(volumes) = &self.volumes else { return };
        let claims = self.claims.all.clone();
        volumes.on_change(move |change| {
            let bound = change.new.as_ref().map(|volume| &volume.spec.claim);
            if let Some(claim) =
                bound.and_then(|claim| claims.get(Key::namespaced(&claim.namespace, &claim.name)))
            {
                waker.wake(claim.namespace(), &claim.identity.instance);
            }
        });
    }
}
