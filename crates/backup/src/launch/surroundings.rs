//! What is observed of a resource's Jobs, and of the things that a new one needs.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use k8s_openapi::{
    api::{batch::v1 as batch, core::v1 as core},
    apimachinery::pkg::api::resource::Quantity,
};
use parking_lot::Mutex;
use serde::{Deserialize, de::IgnoredAny};
use windlass_runtime::{
    ApiError, Cache, Key, Kind, Labels, Object, ObjectRef, Queue, Reader, Timestamp, View,
};

use super::{Owner, Task, credentials, staging};
use crate::{
    caches::Caches,
    view::{Cluster, Job, JobPod, JobState},
};

#[derive(Default)]
pub struct Surroundings {
    /// By name: all that have the name of one of its Jobs, whoever owns them.
    pub jobs: BTreeMap<String, Arc<Object<Job>>>,
    pub cluster: Option<Arc<Object<Cluster>>>,
    /// Why the cluster, which may exist, cannot be read.
    pub cluster_fault: Option<String>,
    pub supplies: Supplies,
    pub refusal: Option<Refusal>,
    /// Why the pod of each failed Job ended, where that can still be told.
    pub deaths: BTreeMap<String, String>,
}

/// Read only when a Job may be about to be made.
#[derive(Clone, Default)]
pub struct Supplies {
    /// The keys of each Secret that exists. No value is ever decoded.
    pub secrets: BTreeMap<String, BTreeSet<String>>,
    /// The size of the staging volume's claim, if there is one.
    pub claim: Option<Quantity>,
}

/// The API server would not create a Job or its claim.
#[derive(Clone)]
pub struct Refusal {
    pub target: ObjectRef,
    pub message: String,
    pub at: Timestamp,
}

impl Surroundings {
    /// One without an owner is adopted by its name, unless an earlier resource of that name left it.
    pub fn job(&self, owner: Owner, task: Task) -> Option<&Object<Job>> {
        let metadata = owner.metadata();
        let is_its = |job: &&Object<Job>| match &job.owner {
            Some(uid) => Some(&**uid) == metadata.uid.as_deref(),
            None => metadata.creation_timestamp.as_ref().is_none_or(|created| created.0 <= job.created),
        };
        self.jobs.get(&owner.job_name(task)).map(|job| &**job).filter(is_its)
    }

    pub fn busy_job(&self, owner: Owner) -> Option<&Object<Job>> {
        owner.tasks().into_iter().filter_map(|task| self.job(owner, task)).find(|job| job.is_busy())
    }

    /// Why a Job is over although its program has not reported an end.
    pub fn ending(&self, owner: Owner, task: Task) -> String {
        let name = owner.job_name(task);
        match self.job(owner, task).map(|job| &job.state) {
            Some(JobState::Failed { reason, .. }) => {
                format!("Job {name} has failed: {}", self.deaths.get(&name).map_or(&**reason, String::as_str))
            }
            Some(_) => format!("Job {name} has ended without a report, so its result is unknown"),
            None => format!("Job {name} was deleted before it ended"),
        }
    }
}

/// One controller's means of observing.
pub struct Launcher {
    pub caches: Caches,
    pub reader: Reader,
    refusals: Mutex<HashMap<Key, Refusal>>,
}

impl Launcher {
    /// Also has `queue` woken by the Jobs of `subjects`, and by the clusters that `cluster_of` names.
    pub fn new<V: View>(
        caches: &Caches,
        reader: Reader,
        subjects: &Cache<V>,
        cluster_of: fn(&V) -> Option<Key>,
        queue: Queue,
    ) -> Self {
        let by_cluster =
            subjects.index(move |subject| Vec::from_iter(cluster_of(subject).map(|key| key.to_string())));
        let waker = queue.clone();
        caches.clusters.on_change(move |cluster| {
            by_cluster.get(&cluster.key.to_string()).iter().for_each(|subject| waker.add(subject.key()));
        });
        caches.jobs.on_change(move |change| {
            change.sides().for_each(|job| {
                queue.add(Key::namespaced(job.namespace().unwrap_or_default(), &job.subject))
            });
        });
        Self { caches: caches.clone(), reader, refusals: Mutex::default() }
    }

    /// From the caches alone.
    pub fn gather(&self, owner: Owner) -> Surroundings {
        let key = |name: &str| Key::namespaced(owner.namespace(), name);
        let names = owner.tasks().into_iter().map(|task| owner.job_name(task));
        let jobs: BTreeMap<_, _> =
            names.filter_map(|name| Some((name.clone(), self.caches.jobs.get(key(&name))?))).collect();
        let cluster = owner.cluster().and_then(|key| self.caches.clusters.get(key));
        let cluster_fault =
            owner.cluster().filter(|_| cluster.is_none()).and_then(|key| self.doubt_about(&key));
        let mut refusals = self.refusals.lock();
        if refusals
            .get(&key(owner.name()))
            .is_some_and(|refusal| jobs.contains_key(&*refusal.target.key.name))
        {
            refusals.remove(&key(owner.name()));
        }
        let refusal = refusals.get(&key(owner.name())).cloned();
        Surroundings { jobs, cluster, cluster_fault, refusal, ..Default::default() }
    }

    /// Why a cluster that is not in the cache may exist all the same.
    fn doubt_about(&self, cluster: &Key) -> Option<String> {
        if !self.caches.clusters.is_complete() {
            return Some("TidbClusters may not be read".into());
        }
        self.caches
            .clusters
            .undecodable()
            .iter()
            .find(|bad| bad.id.key == *cluster)
            .map(|bad| bad.to_string())
    }

    /// Adds what is read from the API server itself, unless a Job is at work and nothing can be due.
    pub async fn complete(&self, owner: Owner<'_>, around: &mut Surroundings) -> Result<(), ApiError> {
        if around.busy_job(owner).is_some() {
            return Ok(());
        }
        let key = |name: &str| Key::namespaced(owner.namespace(), name);
        for name in credentials::secret_names(owner, around.cluster.as_deref().map(|cluster| &cluster.view)) {
            let secret = self.reader.get::<SecretKeys>(key(&name)).await?;
            around
                .supplies
                .secrets
                .extend(secret.map(|secret| (name, secret.view.data.into_keys().collect())));
        }
        if let Some(name) = staging::claim_name(owner) {
            let claim = self.reader.get::<Claim>(key(&name)).await?;
            around.supplies.claim =
                claim.and_then(|claim| claim.view.spec.resources?.requests?.remove("storage"));
        }
        for job in around.jobs.values() {
            let cause = self.cause_of_death(job).await?;
            around.deaths.extend(cause.map(|cause| (job.name().into(), cause)));
        }
        Ok(())
    }

    /// Any reason but this one speaks for itself.
    async fn cause_of_death(&self, job: &Object<Job>) -> Result<Option<String>, ApiError> {
        if !matches!(&job.state, JobState::Failed { reason, .. } if **reason == *"BackoffLimitExceeded") {
            return Ok(None);
        }
        let its = Labels::from([("controller-uid".into(), job.id.uid.to_string())]).into();
        let pods = self
            .reader
            .watch::<JobPod>()
            .in_namespace(job.namespace().unwrap_or_default())
            .labels(&its)
            .list()
            .await?;
        let cause = pods.iter().find_map(|pod| pod.cause_of_death());
        Ok(cause.or_else(|| pods.is_empty().then(|| "its pod was deleted, as by a drain".into())))
    }

    pub fn write_failed(&self, subject: &Key, target: &ObjectRef, cause: &ApiError) {
        let is_launch =
            [Kind::of::<batch::Job>(), Kind::of::<core::PersistentVolumeClaim>()].contains(&target.kind);
        if is_launch && matches!(cause, ApiError::Status { .. }) {
            let (at, mut refusals) = (Timestamp::now(), self.refusals.lock());
            // An answer that differs each time would be written each time, and each write brings the next try.
            let is_known =
                |known: &Refusal| known.target == *target && at.duration_since(known.at).as_secs() < 5;
            if !refusals.get(subject).is_some_and(is_known) {
                let refusal = Refusal {
                    target: target.clone(),
                    message: format!("cannot create {target}: {cause}"),
                    at,
                };
                refusals.insert(subject.clone(), refusal);
            }
        }
    }

    pub fn forget(&self, subject: &Key) {
        self.refusals.lock().remove(subject);
    }
}

#[derive(PartialEq, Deserialize)]
struct SecretKeys {
    #[serde(default)]
    data: BTreeMap<String, IgnoredAny>,
}

impl View for SecretKeys {
    type Of = core::Secret;
}

#[derive(PartialEq, Deserialize)]
struct Claim {
    spec: core::PersistentVolumeClaimSpec,
}

impl View for Claim {
    type Of = core::PersistentVolumeClaim;
}
