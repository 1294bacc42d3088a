//! All that one pass knows. Objects are read before servers are asked, so a server's answer is never
//! older than the pod it is judged with.

mod caches;
mod fresh;
mod servers;
mod wake;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub(crate) use caches::{Caches, Permissions};
pub(crate) use fresh::read_fresh;
use k8s_openapi::api::apps::v1::StatefulSet;
pub(crate) use servers::{Depth, ask_servers};
use windlass_runtime::Object;
use windlass_tidb_children::{Component, DiscoveryObjects, view as child};
use windlass_tidb_client::{DmWorker, MemberHealth, PumpNode, Replication, Store};

use crate::{
    keys,
    view::{Budget, Claim, Cluster, Node, Pod, Set, Strategy, Volume},
};

pub struct Observed {
    pub cluster: Arc<Object<Cluster>>,
    /// Each component that is in the spec or has objects.
    pub components: BTreeMap<Component, Objects>,
    pub discovery: DiscoveryObjects,
    /// The users' own budgets in the namespace.
    pub other_budgets: Vec<Arc<Object<Budget>>>,
    /// `None` without permission to read nodes. Only those that members run on.
    pub nodes: Option<BTreeMap<Box<str>, Arc<Object<Node>>>>,
    pub volumes: BTreeMap<Box<str>, Arc<Object<Volume>>>,
    /// The storage classes in use that are known not to expand volumes.
    pub rigid_classes: BTreeSet<String>,
    /// An unfinished point-in-time Restore names the cluster. `None` if Restores cannot be read.
    pub restoring: Option<bool>,
    pub secrets: Secrets,
    pub servers: Servers,
    /// Fresh random hexadecimal digits, for an ID or a password.
    pub random: String,
}

/// One component's children. Pods and claims are by ordinal.
#[derive(Default)]
pub struct Objects {
    pub set: Option<Arc<Object<Set>>>,
    /// Read afresh when the spec asks for something else than the set has.
    pub whole_set: Option<Box<StatefulSet>>,
    pub pods: BTreeMap<u32, Arc<Object<Pod>>>,
    pub claims: BTreeMap<u32, Vec<Arc<Object<Claim>>>>,
    pub services: Vec<Arc<Object<child::Service>>>,
    pub config_maps: Vec<Arc<Object<child::ConfigMap>>>,
    pub budget: Option<Arc<Object<Budget>>>,
    /// Ordinals with claims left by a scale-in, whose pod the API server has just said is gone.
    pub vacated: BTreeSet<u32>,
    /// Ordinals of unscheduled pods with a claim that the API server has just said is gone.
    pub stranded: BTreeSet<u32>,
}

#[derive(Default)]
pub struct Secrets {
    /// Why TiDB's server certificate cannot be used.
    pub server_fault: Option<String>,
    /// The Secret with root's first password exists.
    pub has_password: bool,
}

#[derive(Default)]
pub struct Servers {
    pub pd: Option<PdAnswers>,
    pub stores: Option<StoreAnswers>,
    pub services: BTreeMap<Component, ServiceAnswers>,
    /// PD did not say whether it has microservices.
    pub doubts_services: bool,
    pub pumps: Option<Vec<PumpNode>>,
    pub workers: Option<Vec<DmWorker>>,
    /// What members say of themselves. One that was not asked has no entry, and a silent one is unhealthy.
    pub members: BTreeMap<(Component, u32), Answer>,
    /// Addresses of TiDB servers that PD still lists, though they stopped renewing their entry.
    pub stale_tidbs: Vec<String>,
    /// PD is being restored from snapshots.
    pub recovering: bool,
    /// Why an answer of PD's is missing.
    pub silence: String,
}

pub struct PdAnswers {
    /// Where it answered.
    pub url: String,
    /// DM has none.
    pub cluster_id: u64,
    pub leader: Option<u64>,
    pub members: Vec<MemberHealth>,
}

impl PdAnswers {
    pub fn has_healthy_majority(&self) -> bool {
        self.members.iter().filter(|member| member.healthy).count() > self.members.len() / 2
    }
}

pub struct StoreAnswers {
    /// False until the first TiKV starts.
    pub bootstrapped: bool,
    pub all: Vec<Store>,
    /// Those that PD keeps leaders off. A new leader cannot say until its schedulers have started.
    pub evicted: Option<BTreeSet<u64>>,
    pub replication: Replication,
}

impl StoreAnswers {
    pub fn evicts(&self, store: u64) -> bool {
        self.evicted.as_ref().is_some_and(|evicted| evicted.contains(&store))
    }
}

/// A microservice's members and primary, by address.
pub struct ServiceAnswers {
    pub members: Vec<String>,
    pub primary: Option<String>,
}

#[derive(Clone, Default)]
pub struct Answer {
    pub healthy: bool,
    /// A store's leaders or a capture's tables. Asked only while they are being moved away.
    pub load: Option<u32>,
    /// TiProxy's description of itself.
    pub info: String,
    pub capture: Option<Capture>,
}

#[derive(Clone, Default)]
pub struct Capture {
    pub id: String,
    pub version: String,
    pub is_owner: bool,
}

impl Observed {
    /// A cluster that has no children yet.
    pub fn unborn(cluster: Arc<Object<Cluster>>) -> Self {
        let in_spec = |component: &Component| cluster.names().replicas(*component).is_some();
        Self {
            components: cluster
                .names()
                .family()
                .components()
                .iter()
                .copied()
                .filter(in_spec)
                .map(|component| (component, Objects::default()))
                .collect(),
            discovery: DiscoveryObjects::default(),
            other_budgets: Vec::new(),
            nodes: Some(BTreeMap::new()),
            volumes: BTreeMap::new(),
            rigid_classes: BTreeSet::new(),
            restoring: None,
            secrets: Secrets::default(),
            servers: Servers::default(),
            random: String::new(),
            cluster,
        }
    }

    pub fn node_of(&self, pod: &Pod) -> Option<&Node> {
        Some(&self.nodes.as_ref()?.get(&pod.node)?.view)
    }

    /// Whether anything could give one of a component's members a reason to stop.
    pub(crate) fn may_stop_a_member(&self, objects: &Objects) -> bool {
        let Some(set) = &objects.set else { return false };
        let has_reason = |pod: &Pod| {
            Some(&*pod.revision) != set.status.update_revision.as_deref()
                || keys::request::ALL.iter().any(|request| pod.marks.has(request))
                || self.node_of(pod).is_some_and(|node| node.cordoned)
        };
        objects.pods.values().any(|pod| has_reason(pod))
    }

    /// Whether one of them may be about to go or has just come back, so that it is worth asking each how ready it is.
    fn is_stirring(&self, objects: &Objects) -> bool {
        let is_rolling = |set: &Set| matches!(set.strategy, Strategy::Partition(at) if at < set.end());
        objects.set.as_ref().is_some_and(|set| is_rolling(set))
            || objects.pods.values().any(|pod| !pod.ready)
            || self.may_stop_a_member(objects)
    }
}

/// The number that ends the name of a pod or a claim, and what comes before its dash.
pub fn split_ordinal(name: &str) -> Option<(&str, u32)> {
    let (stem, ordinal) = name.rsplit_once('-')?;
    Some((stem, ordinal.parse().ok()?))
}
