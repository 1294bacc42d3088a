//! The caches, and how one cluster's objects are found in them without a scan.

use std::{collections::BTreeMap, sync::Arc};

use windlass_runtime::{Cache, Index, Key, Object, Runtime, Selector, View};
use windlass_tidb_children::{Component, DiscoveryObjects, view as child};

use super::{Objects, Observed, split_ordinal};
use crate::ClusterKind;
use crate::view::{Budget, Claim, Cluster, Node, Pod, Restore, Sets, StorageClass, Volume};

/// Which cluster-scoped kinds may be read.
pub struct Permissions {
    pub nodes: bool,
    pub volumes: bool,
    pub classes: bool,
}

pub struct Caches {
    pub clusters: Cache<Cluster>,
    pub(super) sets: Sets,
    pub(super) pods: Owned<Pod>,
    pub(super) claims: Owned<Claim>,
    pub(super) services: Owned<child::Service>,
    pub(super) config_maps: Owned<child::ConfigMap>,
    pub(super) deployments: Cache<child::Deployment>,
    pub(super) accounts: Cache<child::ServiceAccount>,
    pub(super) roles: Cache<child::Role>,
    pub(super) bindings: Cache<child::RoleBinding>,
    pub(super) budgets: Cache<Budget>,
    other_budgets: Index<Budget>,
    /// With an index by the cluster that each names. DM has none.
    pub(super) restores: Option<(Cache<Restore>, Index<Restore>)>,
    pub(super) nodes: Option<Cache<Node>>,
    pub(super) volumes: Option<Cache<Volume>>,
    pub(super) classes: Option<Cache<StorageClass>>,
}

/// A cache of children, indexed by the instance label.
pub(super) struct Owned<V> {
    pub all: Cache<V>,
    index: Index<V>,
}

/// Clusters that share an instance label share this, so names have the last word.
pub(super) fn instance_term(namespace: Option<&str>, instance: &str) -> String {
    format!("{}/{instance}", namespace.unwrap_or_default())
}

impl<V: View> Owned<V> {
    fn new(all: Cache<V>, instance: fn(&V) -> &str) -> Self {
        Self { index: all.index(move |child| vec![instance_term(child.namespace(), instance(child))]), all }
    }
}

impl Caches {
    pub fn open<K: ClusterKind>(
        runtime: &Runtime,
        may_read: &Permissions,
        advanced_sets: bool,
    ) -> anyhow::Result<Self> {
        fn children<V: View>(runtime: &Runtime, labels: &Selector) -> Cache<V> {
            runtime.watch().labels(labels).start()
        }
        let ours: &Selector =
            &format!("app.kubernetes.io/managed-by=tidb-operator,app.kubernetes.io/name={}", K::NAME)
                .parse()?;
        let budgets = runtime.watch::<Budget>().start();
        let restores = K::COMPONENTS.contains(&Component::TiKv).then(|| {
            // A cache that lags would have a new leader lift the overlay that the last one has just laid.
            let all = runtime.watch::<Restore>().optional().confirmed_on_takeover().start();
            (all.clone(), all.index(|restore| restore.target.iter().map(Key::to_string).collect()))
        });
        Ok(Self {
            clusters: runtime.watch().as_kind(K::kind()).selected().start(),
            sets: Sets::open(runtime, ours, advanced_sets),
            pods: Owned::new(children(runtime, ours), |pod: &Pod| &pod.identity.instance),
            claims: Owned::new(children(runtime, ours), |claim: &Claim| &claim.identity.instance),
            services: Owned::new(children(runtime, ours), |child: &child::Service| {
                child.instance().unwrap_or_default()
            }),
            config_maps: Owned::new(children(runtime, ours), |child: &child::ConfigMap| {
                child.instance().unwrap_or_default()
            }),
            deployments: children(runtime, ours),
            accounts: children(runtime, ours),
            roles: children(runtime, ours),
            bindings: children(runtime, ours),
            other_budgets: budgets.index(|budget| {
                Vec::from_iter(budget.namespace().filter(|_| budget.cluster.is_none()).map(Into::into))
            }),
            budgets,
            restores,
            nodes: may_read.nodes.then(|| runtime.watch().start()),
            volumes: may_read.volumes.then(|| runtime.watch().start()),
            classes: may_read.classes.then(|| runtime.watch().start()),
        })
    }

    /// All that the caches hold on a cluster.
    pub fn gather(&self, cluster: Arc<Object<Cluster>>) -> Observed {
        let namespace = cluster.namespace().unwrap_or_default();
        let components = self.components(&cluster);
        let pods = || components.values().flat_map(|objects| objects.pods.values());
        let claims = || components.values().flat_map(|objects| objects.claims.values().flatten());
        let is_rigid = |class: &&String| {
            let known = self.classes.as_ref().and_then(|classes| classes.get(class.as_str()));
            known.is_some_and(|class| !class.allow_volume_expansion)
        };
        let discovery = Key::namespaced(namespace, &cluster.names().discovery());
        Observed {
            discovery: DiscoveryObjects {
                deployment: self.deployments.get(&discovery),
                service: self.services.all.get(&discovery),
                service_account: self.accounts.get(&discovery),
                role: self.roles.get(&discovery),
                role_binding: self.bindings.get(&discovery),
            },
            other_budgets: self.other_budgets.get(namespace),
            nodes: self.nodes.as_ref().map(|nodes| named(nodes, pods().map(|pod| &pod.node))),
            volumes: self
                .volumes
                .as_ref()
                .map(|all| named(all, claims().map(|claim| &claim.volume)))
                .unwrap_or_default(),
            rigid_classes: claims()
                .filter_map(|claim| claim.shape.class.as_ref())
                .filter(is_rigid)
                .cloned()
                .collect(),
            restoring: self.is_restoring(cluster.key()),
            components,
            ..Observed::unborn(cluster.clone())
        }
    }

    fn is_restoring(&self, cluster: &Key) -> Option<bool> {
        let (all, by_target) = self.restores.as_ref()?;
        let sees_all = all.is_complete() && all.undecodable().is_empty();
        let is_named = by_target.contains(&cluster.to_string());
        (is_named || sees_all).then_some(is_named)
    }

    fn components(&self, cluster: &Object<Cluster>) -> BTreeMap<Component, Objects> {
        let (names, namespace) = (cluster.names(), cluster.namespace());
        let term = instance_term(namespace, names.instance());
        let (pods, claims) = (self.pods.index.get(&term), self.claims.index.get(&term));
        let (services, config_maps) = (self.services.index.get(&term), self.config_maps.index.get(&term));
        let objects_of = |component: Component| {
            let name = names.set(component);
            let key = Key::namespaced(namespace.unwrap_or_default(), &name);
            let (set, budget) = (self.sets.get(&key), self.budgets.get(&key));
            if set.is_none() && budget.is_none() && cluster.names().replicas(component).is_none() {
                return None;
            }
            let mut objects = Objects { set, budget, pods: by_ordinal(&pods, &name), ..Objects::default() };
            for claim in claims.iter().filter(|claim| claim.identity.component == Some(component)) {
                let Some((stem, ordinal)) = split_ordinal(claim.name()) else { continue };
                let template = stem.strip_suffix(&name).and_then(|start| start.strip_suffix('-'));
                // `tikv-x-a-tikv-0` may be of cluster `x-a`, or of `a` with a storage volume `x`.
                let is_others =
                    !claim.pod_name.is_empty() && *claim.pod_name != names.pod(component, ordinal);
                if template.is_some() && !is_others {
                    objects.claims.entry(ordinal).or_default().push(claim.clone());
                }
            }
            objects.services =
                services.iter().filter(|child| child.name().starts_with(&name)).cloned().collect();
            let is_its_config = |child: &&Arc<Object<child::ConfigMap>>| child.name().starts_with(&name);
            objects.config_maps = config_maps.iter().filter(is_its_config).cloned().collect();
            Some((component, objects))
        };
        names.family().components().iter().copied().filter_map(objects_of).collect()
    }
}

/// Those of `pods` that belong to a StatefulSet.
pub(super) fn by_ordinal(pods: &[Arc<Object<Pod>>], set: &str) -> BTreeMap<u32, Arc<Object<Pod>>> {
    let ordinal = |pod: &Object<Pod>| Some(split_ordinal(pod.name()).filter(|(stem, _)| *stem == set)?.1);
    pods.iter().filter_map(|pod| Some((ordinal(pod)?, pod.clone()))).collect()
}

fn named<'a, V: View>(
    cache: &Cache<V>,
    names: impl Iterator<Item = &'a Box<str>>,
) -> BTreeMap<Box<str>, Arc<Object<V>>> {
    names.filter_map(|name| Some((name.clone(), cache.get(&**name)?))).collect()
}
