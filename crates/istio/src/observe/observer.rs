//! Gathers what a pass needs, and keeps each resource's rendering between passes.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use futures::StreamExt;
use k8s_openapi::{api::core::v1::Namespace, apimachinery::pkg::version::Info};
use parking_lot::Mutex;
use windlass_runtime::{
    ApiError, Attempt, Cache, Digest, Job, Jobs, Key, ObjectRef, Queue, Reader, Selector, SignedDuration,
    Timestamp,
};

use super::{Desired, Duty, Live, Observed, WorkloadChange, rehearsal};
use crate::{
    Problem, Settings,
    class::{Class, Id},
    keys,
    metrics::Metrics,
    plan::{self, claim, leftovers},
    render::{Order, Renderer, Rendering},
    tree,
    view::{Autoscaler, Child, Peer, Proxy, Resource},
};

/// An object that is applied this often within this time is being fought over.
const MOST_APPLIES: usize = 30;
const APPLY_WINDOW: SignedDuration = SignedDuration::from_mins(5);
const REHEARSALS_AT_ONCE: usize = 4;
/// How long a pass waits for the first list of pods.
const LIST_PATIENCE: Duration = Duration::from_secs(2);
/// The injector and the gateway charts put the first on every pod that has a proxy.
const PROXY_LABELS: [&str; 2] = ["service.istio.io/canonical-name", "app=ztunnel"];

type Outcome = Result<Arc<Rendering>, Problem>;

pub struct Observer {
    pub settings: Settings,
    reader: Reader,
    queue: Queue,
    resources: Cache<Resource>,
    peers: Cache<Peer>,
    children: Vec<(Class, Cache<Child>)>,
    renderer: Arc<Renderer>,
    renderings: Jobs<Order, Outcome>,
    metrics: Arc<Metrics>,
    memories: Mutex<HashMap<Key, Memory>>,
}

/// Nothing here is needed after a restart.
#[derive(Default)]
struct Memory {
    uid: Arc<str>,
    rendering: Option<Arc<Job<Outcome>>>,
    /// What the server's dry run has accepted, and is yet to be applied.
    rehearsed: HashMap<Id, Digest>,
    refusals: BTreeMap<Id, String>,
    applies: HashMap<Id, VecDeque<Timestamp>>,
    proxies: Option<[Cache<Proxy>; 2]>,
}

impl Observer {
    pub(crate) fn new(
        reader: Reader,
        resources: &Cache<Resource>,
        queue: Queue,
        settings: Settings,
        metrics: Arc<Metrics>,
    ) -> Self {
        // Installations are few, and any may share an object with any other.
        let wake_all = {
            let (resources, queue) = (resources.clone(), queue.clone());
            move || resources.all().iter().for_each(|resource| queue.add(resource.key()))
        };
        let children: Vec<_> = Class::all().map(|class| (class, watch_children(&reader, class))).collect();
        for (_, cache) in &children {
            let wake_all = wake_all.clone();
            cache.on_change(move |change| {
                if change
                    .sides()
                    .any(|side| !side.hooks.is_empty() || !side.label(keys::COMPONENT).is_empty())
                {
                    wake_all();
                }
            });
        }
        let peers = reader.watch::<Peer>().in_all_namespaces().confirmed_on_takeover().start();
        peers.on_change(move |_| wake_all());
        Self {
            renderer: Arc::new(Renderer::new(&settings.render)),
            renderings: Jobs::new(queue.clone()),
            resources: resources.clone(),
            memories: Mutex::default(),
            settings,
            reader,
            queue,
            peers,
            children,
            metrics,
        }
    }

    fn remember<T>(&self, subject: &Key, edit: impl FnOnce(&mut Memory) -> T) -> T {
        edit(self.memories.lock().entry(subject.clone()).or_default())
    }

    pub fn forget(&self, subject: &Key) {
        self.memories.lock().remove(subject);
    }

    /// How many objects of each class belong to some resource.
    pub fn owned(&self) -> impl Iterator<Item = (Class, usize)> {
        let is_owned = |child: &Child| {
            child.fields.is_some() && child.owner().is_some_and(|it| self.peers.get(it).is_some())
        };
        self.children
            .iter()
            .map(move |(class, cache)| (*class, cache.all().iter().filter(|it| is_owned(it)).count()))
    }

    /// `outcome` is whether it was an apply, or why it failed.
    pub fn note_write(&self, subject: &Key, id: Id, outcome: Result<bool, String>) {
        self.remember(subject, |memory| match outcome {
            Ok(is_apply) => {
                memory.refusals.remove(&id);
                memory.applies.entry(id).or_default().extend(is_apply.then(Timestamp::now));
            }
            Err(cause) => _ = memory.refusals.insert(id, cause),
        });
    }

    pub async fn observe(&self, resource: Live<Resource>) -> Result<Observed, ApiError> {
        let mut observed = self.read_caches(resource);
        let subject = observed.resource.key().clone();
        if observed.duty != Duty::Serve {
            self.forget(&subject);
            return Ok(observed);
        }
        if !observed.resource.is_deleted() {
            observed.desired = self.desired(&observed).await?;
        }
        if let Desired::Rendered(rendering) = &observed.desired {
            let rendering = rendering.clone();
            observed.autoscaled = self.autoscaled(&rendering, &observed).await?;
            self.try_changes(rendering, &mut observed).await?;
        }
        match leftovers::needs_proxies(&observed) {
            true => observed.proxies = self.proxies(&subject).await,
            false => self.remember(&subject, |memory| memory.proxies = None),
        }
        Ok(observed)
    }

    /// For a forecast: how each existing workload that is to be applied would change.
    pub async fn workload_changes(
        &self,
        observed: &Observed,
    ) -> Result<BTreeMap<Id, WorkloadChange>, ApiError> {
        let mut changes = BTreeMap::new();
        let Desired::Rendered(rendering) = &observed.desired else { return Ok(changes) };
        let claims = claim::all(observed, rendering);
        let due =
            claims.each().filter(|it| it.need != claim::Need::Nothing && observed.objections.is_empty());
        for manifest in Vec::from_iter(due.map(|claim| claim.manifest).filter(|it| it.id.class.is_workload()))
        {
            let change = rehearsal::workload_change(&self.reader, observed, manifest).await?;
            changes.extend(change.map(|change| (manifest.id.clone(), change)));
        }
        Ok(changes)
    }

    fn read_caches(&self, resource: Live<Resource>) -> Observed {
        let duty = |resource: &Resource| Duty::of(resource, &self.settings.revision);
        let peers: Vec<_> =
            self.peers.all().into_iter().filter(|peer| peer.key() != resource.key()).collect();
        let is_served = |key: &Key| self.resources.get(key).is_some_and(|it| duty(&it) == Duty::Serve);
        let silent =
            peers.iter().filter(|peer| !peer.has_reported && !peer.is_deleted && is_served(peer.key()));
        let children = self.children.iter().flat_map(|(class, cache)| {
            cache.all().into_iter().map(|child| (Id { class: *class, key: child.key().clone() }, child))
        });
        let (refusals, contested) = self.remember(resource.key(), |memory| {
            if memory.uid != resource.id.uid {
                *memory = Memory { uid: resource.id.uid.clone(), ..Memory::default() };
            }
            (memory.refusals.clone(), memory.contested(Timestamp::now()))
        });
        Observed {
            duty: duty(&resource),
            children: children.collect(),
            silent_peers: silent.map(|peer| peer.key().clone()).collect(),
            desired: Desired::Nothing,
            autoscaled: BTreeSet::new(),
            lacks_namespace: false,
            objections: BTreeMap::new(),
            proxies: Ok(Vec::new()),
            resource,
            peers,
            refusals,
            contested,
        }
    }

    async fn desired(&self, observed: &Observed) -> Result<Desired, ApiError> {
        let (subject, spec) = (observed.resource.key(), &observed.resource.spec);
        let default = || self.renderer.library.default_version(tree::text(&spec["installPackagePath"]));
        let version = match plan::version::choose(observed, default) {
            Ok(version) => version,
            Err(problem) => return Ok(Desired::Impossible(problem)),
        };
        let kubernetes = self.reader.get_path::<Info>("/version").await?.unwrap_or_default().git_version;
        let order =
            Order { owner: subject.clone(), spec: spec.clone(), version: version.clone(), kubernetes };
        if self.reader.is_preview() {
            let outcome = self.renderer.render(&order).await;
            return Ok(
                outcome.map_or_else(Desired::Impossible, |rendering| Desired::Rendered(rendering.into()))
            );
        }
        let (renderer, metrics) = (self.renderer.clone(), self.metrics.clone());
        let job = self.renderings.get(order, move |order| attempt(renderer.clone(), metrics.clone(), order));
        let replaced = self.remember(subject, |memory| memory.rendering.replace(job.clone()));
        if replaced.is_some_and(|before| !Arc::ptr_eq(&before, &job)) {
            self.metrics.cache_flushes.inc();
            self.remember(subject, |memory| memory.refusals.clear());
        }
        Ok(match job.answer_for(subject) {
            None => Desired::Rendering(version),
            Some(Ok(rendering)) => Desired::Rendered(rendering),
            Some(Err(problem)) => Desired::Impossible(problem),
        })
    }

    /// An autoscaler's mark on a Deployment outlives it, so it must also be found. It may be the user's own.
    async fn autoscaled(&self, rendering: &Rendering, observed: &Observed) -> Result<BTreeSet<Id>, ApiError> {
        let marked = rendering
            .manifests()
            .map(|it| &it.id)
            .filter(|id| observed.children.get(id).is_some_and(|it| it.was_autoscaled));
        let mut found = BTreeSet::new();
        for id in marked {
            let in_namespace = self
                .reader
                .watch::<Autoscaler>()
                .in_namespace(id.key.namespace.as_deref().unwrap_or_default());
            if observed.children.contains_key(&Id { class: Class::Autoscaler, key: id.key.clone() })
                || in_namespace.list().await?.iter().any(|it| it.spec.scale_target_ref.name == *id.key.name)
            {
                found.insert(id.clone());
            }
        }
        Ok(found)
    }

    async fn try_changes(&self, rendering: Arc<Rendering>, observed: &mut Observed) -> Result<(), ApiError> {
        let subject = observed.resource.key().clone();
        let claims = claim::all(observed, &rendering);
        let changes: Vec<_> =
            claims.each().filter(|claim| claim.need.is_change()).map(|claim| claim.manifest).collect();
        let rehearsed = self.remember(&subject, |memory| std::mem::take(&mut memory.rehearsed));
        // No spec changes a CRD, and a custom kind may need the very istiod that is waiting to be applied.
        let untried = changes.iter().filter(|it| it.id.class != Class::Crd && !it.id.class.is_custom());
        let untried = untried.filter(|it| rehearsed.get(&it.id) != Some(&it.digest));
        let tries: Vec<_> = untried
            .map(|manifest| async {
                Some((manifest.id.clone(), rehearsal::objection(&self.reader, observed, manifest).await?))
            })
            .collect();
        let objections = futures::stream::iter(tries).buffer_unordered(REHEARSALS_AT_ONCE);
        let objections: BTreeMap<_, _> = objections.filter_map(std::future::ready).collect().await;
        let accepted =
            changes.iter().filter(|it| !objections.contains_key(&it.id)).map(|it| (it.id.clone(), it.digest));
        self.remember(&subject, |memory| memory.rehearsed = accepted.collect());

        let is_inside = |id: &Id| id.key.namespace.as_deref() == Some(&rendering.namespace);
        if changes.iter().any(|it| is_inside(&it.id) && !observed.children.contains_key(&it.id)) {
            let namespace = ObjectRef::named::<Namespace>(rendering.namespace.as_str().into());
            observed.lacks_namespace = self.reader.get_whole(&namespace).await?.is_none();
        }
        observed.objections = objections;
        Ok(())
    }

    async fn proxies(&self, subject: &Key) -> Result<Vec<Live<Proxy>>, String> {
        let open = |labels| {
            let pods = self.reader.watch::<Proxy>().in_all_namespaces().labels(&having(labels));
            let pods = pods.field("status.phase", "Running").optional().start();
            let (queue, subject) = (self.queue.clone(), subject.clone());
            pods.on_change(move |_| queue.add(&subject));
            pods
        };
        let caches = self
            .remember(subject, |memory| memory.proxies.get_or_insert_with(|| PROXY_LABELS.map(open)).clone());
        match tokio::time::timeout(LIST_PATIENCE, futures::future::join_all(caches.iter().map(Cache::synced)))
            .await
        {
            Ok(_) if caches.iter().all(Cache::is_complete) => {
                Ok(caches.iter().flat_map(Cache::all).collect())
            }
            Ok(_) => Err("pods cannot be listed".into()),
            Err(_) => Err("pods are still being listed".into()),
        }
    }
}

impl Memory {
    fn contested(&mut self, now: Timestamp) -> BTreeMap<Id, Timestamp> {
        self.applies.retain(|_, times| {
            times.retain(|time| *time + APPLY_WINDOW > now);
            !times.is_empty()
        });
        let busy = self.applies.iter().filter(|(_, times)| times.len() >= MOST_APPLIES);
        busy.map(|(id, times)| (id.clone(), times[0] + APPLY_WINDOW)).collect()
    }
}

fn having(labels: &str) -> Selector {
    labels.parse().expect("the selector is fixed")
}

/// `istioctl tag` leaves the component's label off its webhooks, so all of those are read.
fn watch_children(reader: &Reader, class: Class) -> Cache<Child> {
    let watch = reader.watch::<Child>().of_kind(class.kind()).confirmed_on_takeover();
    let watch = if class.is_webhook() { watch } else { watch.labels(&having(keys::COMPONENT)) };
    if class.is_custom() { watch.optional().start() } else { watch.start() }
}

async fn attempt(renderer: Arc<Renderer>, metrics: Arc<Metrics>, order: Order) -> Attempt<Outcome> {
    let outcome = renderer.render(&order).await;
    metrics.count_rendering(&outcome);
    match outcome {
        Err(problem) if problem.stage.may_pass() => Attempt::Provisional(Err(problem)),
        outcome => Attempt::Final(outcome.map(Arc::new)),
    }
}
