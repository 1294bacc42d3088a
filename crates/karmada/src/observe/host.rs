//! An instance's children on its host.

use std::{collections::BTreeMap, sync::Arc};

use windlass_runtime::{Cache, Key, Reader, Selector, View, Watch};

use super::Live;
use crate::{
    component::Component,
    names::{MANAGER, Names, label, record},
    spec::Instance,
    view::{Budget, Node, Secret, Service, StatefulSet, Workload},
};

/// Services and Secrets are here only if they have the label of upstream's manager.
#[derive(Default)]
pub struct Host {
    pub workloads: BTreeMap<Component, Live<Workload>>,
    pub budgets: BTreeMap<Component, Live<Budget>>,
    pub services: BTreeMap<String, Live<Service>>,
    pub secrets: BTreeMap<String, Live<Secret>>,
    /// In the order of their names. Empty unless the API server has a NodePort.
    pub nodes: Vec<Live<Node>>,
    pub lacks_namespace: bool,
}

impl Host {
    pub fn secret(&self, name: &str) -> Option<&Live<Secret>> {
        self.secrets.get(name)
    }

    pub fn workload(&self, component: Component) -> Option<&Workload> {
        self.workloads.get(&component).map(|live| &live.view)
    }

    pub fn has_ready(&self, component: Component) -> bool {
        self.workload(component).is_some_and(|workload| workload.ready() > 0)
    }
}

/// Whether either operator made it. Upstream lets a component's own labels replace the one that says so.
pub fn is_managed(instance: &Instance, component: Component, Workload { metadata, .. }: &Workload) -> bool {
    let users = instance.part(component).and_then(|part| part.common.labels.get(label::MANAGED_BY));
    let is_labelled = metadata
        .label(label::MANAGED_BY)
        .is_some_and(|it| it == MANAGER || users.is_some_and(|users| users == it));
    is_labelled || metadata.annotation(record::APPLIED).is_some()
}

pub(super) struct HostCaches {
    pub reader: Reader,
    deployments: Cache<Workload>,
    stateful_sets: Cache<StatefulSet>,
    budgets: Cache<Budget>,
    services: Cache<Service>,
    pub secrets: Cache<Secret>,
    pub nodes: Option<Cache<Node>>,
}

impl HostCaches {
    /// Without a namespace, for all that the program serves.
    pub fn open(reader: Reader, namespace: Option<&str>, with_nodes: bool) -> Self {
        fn open<V: View>(watch: Watch<V>, namespace: Option<&str>, selector: &Selector) -> Cache<V> {
            match namespace {
                Some(namespace) => watch.in_namespace(namespace).labels(selector).start(),
                None => watch.confirmed_on_takeover().labels(selector).start(),
            }
        }
        let selector = |text: String| text.parse::<Selector>().expect("it is made of constants");
        let managed = selector(format!("{}={MANAGER}", label::MANAGED_BY));
        let of_component =
            selector(format!("{} in ({})", label::NAME, Component::ALL.map(Component::app).join(",")));
        Self {
            deployments: open(reader.watch(), namespace, &of_component),
            stateful_sets: open(reader.watch(), namespace, &of_component),
            budgets: open(reader.watch(), namespace, &Selector::default()),
            services: open(reader.watch(), namespace, &managed),
            secrets: open(reader.watch(), namespace, &managed),
            nodes: with_nodes.then(|| reader.watch().optional().start()),
            reader,
        }
    }

    /// Calls `handler` with the key of each child that changes.
    pub fn on_change(&self, handler: impl Fn(&Key) + Clone + Send + Sync + 'static) {
        fn follow<V: View>(cache: &Cache<V>, handler: impl Fn(&Key) + Send + Sync + 'static) {
            cache.on_change(move |change| handler(&change.key));
        }
        follow(&self.deployments, handler.clone());
        follow(&self.stateful_sets, handler.clone());
        follow(&self.budgets, handler.clone());
        follow(&self.services, handler.clone());
        follow(&self.secrets, handler);
    }

    pub fn children(&self, instance: &Instance) -> Host {
        let (names, mut host) = (&instance.names, Host::default());
        for component in Component::ALL {
            let key = names.key(&names.workload(component));
            let workload = match component {
                Component::Etcd => {
                    self.stateful_sets.get(&key).map(|set| Arc::new(set.with_view(set.0.clone())))
                }
                _ => self.deployments.get(&key),
            };
            // Another program's, such as the external etcd, matters only if it is in the way.
            let workload = workload
                .filter(|it| instance.part(component).is_some() || is_managed(instance, component, it));
            host.workloads.extend(workload.map(|workload| (component, workload)));
            host.budgets.extend(self.budgets.get(&key).map(|budget| (component, budget)));
            host.services.extend(found(&self.services, names, names.services_of(component)));
        }
        host.secrets.extend(found(&self.secrets, names, names.secrets()));
        host.nodes =
            self.nodes.as_ref().filter(|_| instance.has_node_port()).map(Cache::all).unwrap_or_default();
        host
    }
}

fn found<V: View>(
    cache: &Cache<V>,
    names: &Names,
    all: impl Iterator<Item = String>,
) -> impl Iterator<Item = (String, Live<V>)> {
    all.filter_map(|name| cache.get(names.key(&name)).map(|live| (name, live)))
}
