//! The caches that the controllers and the webhooks share. Each is opened when something first asks for it.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::OnceCell;
use windlass_runtime::{ApiError, Cache, Index, Key, Object, ObjectRef, Queue, Reader, Runtime, View};

use crate::{
    Settings,
    budget::finder::Finder,
    in_place::Resize,
    names,
    pods::actions::BUDGET_WAIT,
    revisions, sidecarset,
    view::{Budget, Claim, Held, Node, Owner, Pod, Resource, Revision, Served},
};

pub struct Cluster {
    pub settings: Settings,
    pub reader: Reader,
    serves_budgets: bool,
    pods: OnceLock<Owned<Pod>>,
    revisions: OnceLock<(Cache<Revision>, Index<Revision>)>,
    claims: OnceLock<Owned<Claim>>,
    nodes: OnceLock<Cache<Node>>,
    budgets: OnceLock<Cache<Budget>>,
    sidecars: OnceLock<sidecarset::Caches>,
    finder: OnceLock<Finder>,
    resize: OnceCell<Resize>,
    failures: Mutex<std::collections::HashMap<(&'static str, Key), Failure>>,
}

/// A cache whose objects can be found by their controller.
pub struct Owned<V> {
    pub cache: Cache<V>,
    by_owner: Index<V>,
}

impl<V: View> Owned<V> {
    pub(crate) fn new(cache: Cache<V>, controller: fn(&V) -> Option<&Owner>) -> Self {
        // A UID is never a namespace's name with a slash after it.
        let by_owner = cache.index(move |object| match controller(object) {
            Some(owner) => vec![owner.uid.to_string()],
            None => vec![format!("{}/", object.namespace().unwrap_or_default())],
        });
        Self { cache, by_owner }
    }

    /// An owner reference cannot cross namespaces, but nothing stops one from naming a UID of another.
    pub fn of(&self, owner: &ObjectRef) -> Vec<Held<V>> {
        let mut objects = self.of_uid(&owner.uid);
        objects.retain(|object| object.key().namespace == owner.key.namespace);
        objects
    }

    pub fn of_uid(&self, owner: &str) -> Vec<Held<V>> {
        self.by_owner.get(owner)
    }

    pub fn orphans(&self, namespace: &str) -> Vec<Held<V>> {
        self.by_owner.get(&format!("{namespace}/"))
    }
}

/// A write that the last pass could not make.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// `create`, `patch` or `delete`.
    pub verb: String,
    pub message: String,
}

impl Failure {
    /// For an Event.
    pub fn reason(&self) -> &'static str {
        match &*self.verb {
            "create" => "FailedCreate",
            "delete" => "FailedDelete",
            _ => "FailedUpdate",
        }
    }
}

impl Cluster {
    pub fn new(runtime: &Runtime, settings: Settings) -> Arc<Self> {
        Arc::new(Self {
            settings,
            reader: runtime.reader(),
            serves_budgets: runtime.runs(names::BUDGET),
            pods: OnceLock::new(),
            revisions: OnceLock::new(),
            claims: OnceLock::new(),
            nodes: OnceLock::new(),
            budgets: OnceLock::new(),
            sidecars: OnceLock::new(),
            finder: OnceLock::new(),
            resize: OnceCell::new(),
            failures: Mutex::default(),
        })
    }

    /// New pods have random names, so a leader that missed one of its predecessor's would make a second.
    pub fn pods(&self) -> &Owned<Pod> {
        self.pods.get_or_init(|| {
            Owned::new(self.reader.watch().confirmed_on_takeover().start(), |pod| pod.owner.as_ref())
        })
    }

    pub fn claims(&self) -> &Owned<Claim> {
        self.claims.get_or_init(|| {
            Owned::new(self.reader.watch().confirmed_on_takeover().start(), Claim::controller)
        })
    }

    pub fn nodes(&self) -> &Cache<Node> {
        self.nodes.get_or_init(|| self.reader.watch().confirmed_on_takeover().start())
    }

    pub fn budgets(&self) -> &Cache<Budget> {
        self.budgets.get_or_init(|| {
            let watch = self.reader.watch();
            if self.serves_budgets { watch.start() } else { watch.optional().start() }
        })
    }

    pub fn sidecars(&self) -> &sidecarset::Caches {
        self.sidecars
            .get_or_init(|| sidecarset::Caches::open(&self.reader, self.settings.sidecarset_namespace()))
    }

    pub(crate) fn finder(&self) -> &Finder {
        self.finder.get_or_init(|| Finder::new(&self.reader))
    }

    /// Where another install serves the budgets, its webhook guards our deletions. It cannot guard an in-place
    /// update, which makes the pod unready first.
    fn consults_budgets(&self) -> bool {
        self.serves_budgets || self.settings.gates.budget_on_update
    }

    /// Those that a workload's planner charges.
    pub fn budgets_in(&self, namespace: &str) -> Vec<Held<Budget>> {
        if self.consults_budgets() { self.budgets().in_namespace(namespace) } else { Vec::new() }
    }

    fn revision_caches(&self) -> &(Cache<Revision>, Index<Revision>) {
        self.revisions.get_or_init(|| {
            let cache = self.reader.watch::<Revision>().start();
            let by_stem = cache.index(|revision| {
                let stem = revision.name().trim_end_matches(|c| c != '-');
                vec![format!("{}/{stem}", revision.namespace().unwrap_or_default())]
            });
            (cache, by_stem)
        })
    }

    /// The revisions that are named as a workload's own would be, whoever owns them.
    pub fn revisions_near(&self, owner: &Key) -> Vec<Held<Revision>> {
        let namespace = owner.namespace.as_deref().unwrap_or_default();
        self.revision_caches().1.get(&format!("{namespace}/{}", revisions::stem(&owner.name)))
    }

    pub async fn resize(&self) -> Result<Resize, ApiError> {
        #[derive(Deserialize)]
        struct Discovery {
            resources: Vec<Named>,
        }
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }
        if !self.settings.gates.resize_workloads {
            return Ok(Resize::default());
        }
        let discover = async || {
            let found = self.reader.get_path::<Discovery>("/api/v1").await?;
            let is_served =
                found.is_some_and(|found| found.resources.iter().any(|it| it.name == "pods/resize"));
            Ok(if is_served { Resize::Subresource } else { Resize::Spec })
        };
        self.resize.get_or_try_init(discover).await.copied()
    }

    /// Whether the owner is still there, and not being deleted. Ask before adopting: when an owner is deleted and
    /// its dependants kept, they may be seen to lose it before it is seen to go, and adopted they would go with it.
    pub async fn may_adopt<K: Served>(&self, owner: &Object<Resource<K>>) -> Result<bool, ApiError> {
        let live = self.reader.get::<Resource<K>>(owner.key()).await?;
        Ok(live.is_some_and(|live| live.id == owner.id && !live.terminating))
    }

    /// Gives a workload of this kind a pass when a pod that it controls changes.
    pub fn wake_for_pods(&self, kind: &'static str, queue: &Queue) {
        wake_owner(&self.pods().cache, |pod| pod.owner.as_ref(), kind, queue);
    }

    pub fn wake_for_claims(&self, kind: &'static str, queue: &Queue) {
        wake_owner(&self.claims().cache, Claim::controller, kind, queue);
    }

    pub fn wake_for_revisions(&self, kind: &'static str, queue: &Queue) {
        wake_owner(&self.revision_caches().0, |revision| revision.owner.as_ref(), kind, queue);
    }

    /// Gives the workloads that wait for a budget a pass when one in their namespace changes.
    pub fn wake_for_budgets<V: View>(&self, controller: &'static str, workloads: &Cache<V>, queue: &Queue) {
        if !self.consults_budgets() {
            return;
        }
        let (workloads, queue) = (workloads.clone(), queue.clone());
        self.budgets().on_change(move |change| {
            for workload in workloads.in_namespace(change.key.namespace.as_deref().unwrap_or_default()) {
                if workload.stored_wait(controller).is_some_and(|wait| wait.reason == BUDGET_WAIT) {
                    queue.add(workload.key());
                }
            }
        });
    }

    /// Keeps a failed write of a pod or claim for the next pass to report.
    pub fn note_failure(
        &self,
        controller: &'static str,
        subject: &Key,
        verb: &str,
        target: &ObjectRef,
        cause: &ApiError,
    ) {
        let kind = target.kind.name();
        if matches!(kind, "Pod" | "PersistentVolumeClaim") && matches!(cause, ApiError::Status { .. }) {
            // Each try has a new random name, which would make each report a new write.
            let name = &*target.key.name;
            let cause = match verb {
                "create" => {
                    cause.to_string().replace(name, &format!("{}*", name.trim_end_matches(|c| c != '-')))
                }
                _ => cause.to_string(),
            };
            let failure = Failure { verb: verb.into(), message: format!("cannot {verb} a {kind}: {cause}") };
            self.failures.lock().entry((controller, subject.clone())).or_insert(failure);
        }
    }

    pub fn take_failure(&self, controller: &'static str, subject: &Key) -> Option<Failure> {
        self.failures.lock().remove(&(controller, subject.clone()))
    }
}

pub(crate) fn wake_owner<V: View>(
    cache: &Cache<V>,
    controller: fn(&V) -> Option<&Owner>,
    kind: &'static str,
    queue: &Queue,
) {
    let queue = queue.clone();
    cache.on_change(move |change| {
        for owner in change.sides().filter_map(|side| controller(side)).filter(|owner| owner.is(kind)) {
            queue.add(Key { namespace: change.key.namespace.clone(), name: owner.name.clone().into() });
        }
    });
}
