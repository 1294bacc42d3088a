//! The pools, their nodes and the PinnedImageSets, and which sets are whose.

use std::sync::Arc;

use k8s_openapi::{api::core::v1 as core, apimachinery::pkg::apis::meta::v1::LabelSelector};
use serde::Deserialize;
use windlass_api::machine_config::{
    MachineConfigPool, PinnedImageSet, PinnedImageSetRef, PoolCondition, PoolSynchronizerStatus,
};
use windlass_machine_config_protocol::{
    Gates, Progress,
    membership::{Claims, MASTER, WORKER},
    pins::{Pins, SetVersion},
};
use windlass_runtime::{Cache, Interner, Labels, Object, Queue, Runtime, Selector, Symbol, View};

/// As many as a pool and a MachineConfigNode can list.
pub const MOST_SETS: usize = 100;

#[derive(Clone)]
pub struct Fleet {
    pub pools: Cache<Pool>,
    pub nodes: Cache<Node>,
    pub sets: Cache<Set>,
    pub gates: Gates,
}

impl Fleet {
    pub fn start(runtime: &Runtime, gates: Gates) -> Self {
        Self {
            pools: runtime.watch().start(),
            nodes: runtime.watch().start(),
            sets: runtime.watch().start(),
            gates,
        }
    }

    /// Gives every one of `subjects` a pass when the allotment or the gates may have changed.
    pub fn wake_all<S: View>(&self, subjects: &Cache<S>, queue: &Queue) {
        self.sets.wake_all(subjects, queue);
        self.gates.wake_all(subjects, queue);
        let (subjects, queue) = (subjects.clone(), queue.clone());
        self.pools.on_change(move |change| match (&change.old, &change.new) {
            (Some(old), Some(new)) if new.selects_as(old) => {}
            _ => subjects.enqueue_all(&queue),
        });
    }

    pub fn allotment(&self) -> Allotment {
        let undecodable = self.pools.undecodable().iter().map(|pool| pool.id.key.to_string()).collect();
        Allotment::new(self.pools.all(), self.sets.all(), undecodable)
    }
}

/// Which pools select which nodes and sets.
pub struct Allotment {
    claims: Claims,
    pools: Vec<Arc<Object<Pool>>>,
    sets: Vec<Arc<Object<Set>>>,
}

impl Allotment {
    pub fn new(pools: Vec<Arc<Object<Pool>>>, sets: Vec<Arc<Object<Set>>>, undecodable: Vec<String>) -> Self {
        let claims = Claims::new(
            pools.iter().map(|pool| (pool.name(), pool.spec.node_selector.as_ref())),
            undecodable,
        );
        Self { claims, pools, sets }
    }

    pub fn place(&self, node: &Node) -> Place<'_> {
        let labels = node.labels();
        let pool = self.claims.of(&labels, &node.progress().desired_config).pool();
        let is_custom = pool.is_some_and(|pool| pool != MASTER && pool != WORKER);
        Place { pool, is_worker_too: is_custom && self.claims.selects(WORKER, &labels) }
    }

    /// By name. `None` while a selector is invalid, so that a typo unpins nothing.
    pub fn sets_of_pools(&self, names: &[&str]) -> Option<Vec<SetVersion>> {
        let pools = self.pools.iter().filter(|pool| names.contains(&pool.name()));
        let selectors =
            pools.filter_map(|pool| pool.spec.machine_config_selector.as_ref()).map(Selector::try_from);
        let selectors = selectors.collect::<Result<Vec<_>, _>>().ok()?;
        let is_selected =
            |set: &Set| selectors.iter().any(|it| !it.selects_all() && it.matches(&set.metadata.labels));
        let version = |set: &Object<Set>| SetVersion {
            name: set.name().into(),
            uid: set.id.uid.to_string(),
            generation: set.metadata.generation,
        };
        Some(self.sets.iter().filter(|set| is_selected(set)).map(|set| version(set)).collect())
    }

    pub fn sets_of(&self, place: Place) -> Option<Vec<SetVersion>> {
        let pools = Vec::from_iter(place.pool.into_iter().chain(place.is_worker_too.then_some(WORKER)));
        Some(self.sets_of_pools(&pools)?.into_iter().take(MOST_SETS).collect())
    }
}

/// Whose sets a node has.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub pool: Option<&'a str>,
    /// A custom pool's node that `worker` selects too has the sets of both.
    pub is_worker_too: bool,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub generation: i32,
    pub labels: Labels,
}

#[derive(PartialEq, Deserialize)]
pub struct Set {
    metadata: Metadata,
}

impl View for Set {
    type Of = PinnedImageSet;

    const METADATA_ONLY: bool = true;
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub metadata: Metadata,
    pub spec: PoolSpec,
    pub status: PoolStatus,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolSpec {
    node_selector: Option<LabelSelector>,
    machine_config_selector: Option<LabelSelector>,
    pub pinned_image_sets: Vec<PinnedImageSetRef>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolStatus {
    pub conditions: Vec<PoolCondition>,
    pub pool_synchronizers_status: Vec<PoolSynchronizerStatus>,
}

impl View for Pool {
    type Of = MachineConfigPool;
}

impl Pool {
    fn selects_as(&self, other: &Self) -> bool {
        self.spec.node_selector == other.spec.node_selector
            && self.spec.machine_config_selector == other.spec.machine_config_selector
    }
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Node {
    metadata: NodeMetadata,
    spec: NodeSpec,
    status: Readiness,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct NodeMetadata {
    labels: SharedLabels,
    annotations: SharedAnnotations,
}

/// Nodes at the same step of an update have the same.
#[derive(Default, PartialEq, Deserialize)]
#[serde(from = "Box<Annotations>")]
struct SharedAnnotations(Arc<Annotations>);

impl From<Box<Annotations>> for SharedAnnotations {
    fn from(annotations: Box<Annotations>) -> Self {
        static KNOWN: Interner<Annotations> = Interner::new();
        Self(KNOWN.intern(annotations))
    }
}

/// Nodes have most of them in common.
#[derive(Default, PartialEq, Deserialize)]
#[serde(from = "Labels")]
struct SharedLabels(Box<[[Symbol; 2]]>);

impl From<Labels> for SharedLabels {
    fn from(labels: Labels) -> Self {
        Self(labels.iter().map(|(key, value)| [key.as_str().into(), value.as_str().into()]).collect())
    }
}

#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
struct Annotations {
    #[serde(flatten)]
    progress: Progress,
    #[serde(flatten)]
    pins: Pins,
    /// The runtime decodes it. Here it makes each new wait of the agent's a change.
    #[serde(rename = "windlass.dev/waiting-machine-config-agent")]
    _wait: Option<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct NodeSpec {
    unschedulable: bool,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(from = "NodeStatus")]
struct Readiness {
    is_down: bool,
}

#[derive(Deserialize)]
struct NodeStatus {
    #[serde(default)]
    conditions: Vec<PoolCondition>,
}

impl From<NodeStatus> for Readiness {
    fn from(status: NodeStatus) -> Self {
        Self { is_down: status.conditions.iter().any(|it| it.type_ == "Ready" && it.status != "True") }
    }
}

impl View for Node {
    type Of = core::Node;
}

impl Node {
    fn labels(&self) -> Labels {
        self.metadata.labels.0.iter().map(|[key, value]| (key.to_string(), value.to_string())).collect()
    }

    pub fn progress(&self) -> &Progress {
        &self.metadata.annotations.0.progress
    }

    pub fn pins(&self) -> &Pins {
        &self.metadata.annotations.0.pins
    }

    pub fn is_cordoned(&self) -> bool {
        self.spec.unschedulable
    }

    pub fn is_available(&self) -> bool {
        !self.is_cordoned() && !self.status.is_down
    }

    /// Whether a pool would count it as it did `other`.
    pub fn counts_as(&self, other: &Self) -> bool {
        (&self.metadata.labels, self.pins(), self.is_available())
            == (&other.metadata.labels, other.pins(), other.is_available())
    }
}
