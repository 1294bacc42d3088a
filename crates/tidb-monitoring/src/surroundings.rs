//! The caches and reads that all three controllers share.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use k8s_openapi::{ByteString, api::core::v1 as core};
use windlass_api::tidb::{DmCluster, TidbCluster};
use windlass_runtime::{
    ApiError, Cache, Key, Kind, Object, ObjectRef, Queue, Reader, Runtime, Secret, Selector, View, Wait,
};
use windlass_tidb_children::view as rendered;
use windlass_tidb_members::{
    ADVANCED_SETS,
    view::{Claim, Pod, Sets, Volume, whole_set},
};

use crate::{source::Source, workload::Workload};

const CHILDREN: &str = "app.kubernetes.io/managed-by=tidb-operator,app.kubernetes.io/component in (monitor,ng-monitoring,tidb-dashboard)";

/// What a Secret of ours holds.
pub type Files = BTreeMap<String, ByteString>;

/// What a spec names and cannot be had is waited for.
pub type Found<T> = Result<Result<T, Wait>, ApiError>;

#[derive(Clone)]
pub struct Surroundings {
    pub reader: Reader,
    pub children: Selector,
    pub services: Cache<rendered::Service>,
    pub poll_period: Duration,
    pub advanced_sets: bool,
    sets: Sets,
    clusters: Cache<Source>,
    dm_clusters: Cache<Source>,
    may_touch_volumes: bool,
}

impl Surroundings {
    pub fn open(runtime: &Runtime, poll_period: Duration, may_touch_volumes: bool) -> anyhow::Result<Self> {
        let (children, advanced_sets) = (CHILDREN.parse()?, runtime.feature_enabled(ADVANCED_SETS));
        Ok(Self {
            reader: runtime.reader(),
            services: runtime.watch().labels(&children).start(),
            sets: Sets::open(runtime, &children, advanced_sets),
            clusters: runtime.watch().optional().start(),
            dm_clusters: runtime.watch().as_kind(Kind::of::<DmCluster>()).optional().start(),
            children,
            poll_period,
            advanced_sets,
            may_touch_volumes,
        })
    }

    pub fn wake<S: View>(&self, subjects: &Cache<S>, queue: &Queue) {
        self.clusters.wake_all(subjects, queue);
        self.dm_clusters.wake_all(subjects, queue);
        wake_beside(&self.services, subjects, queue);
        self.sets.caches().for_each(|sets| wake_beside(sets, subjects, queue));
    }

    pub fn cluster(&self, key: Key) -> Result<Source, Wait> {
        find(&self.clusters, ObjectRef::named::<TidbCluster>(key))
    }

    pub fn dm_cluster(&self, key: Key) -> Result<Source, Wait> {
        find(&self.dm_clusters, ObjectRef::named::<DmCluster>(key))
    }

    /// A client certificate, its key and its authority, under keys that begin with `prefix`.
    pub async fn certificate(&self, key: Key, prefix: &str) -> Found<Files> {
        let id = ObjectRef::named::<core::Secret>(key.clone());
        let Some(secret) = self.reader.get::<Secret>(key).await? else {
            return Ok(Err(missing("SecretMissing", &id)));
        };
        let file = |name: &str| Some((format!("{prefix}{name}"), ByteString(secret.get(name)?.into())));
        Ok(Ok(["ca.crt", "tls.crt", "tls.key"].into_iter().filter_map(file).collect()))
    }

    /// `is_current` says whether the set's fingerprint is the wanted one, so that its template need not be read.
    pub async fn workload(
        &self,
        key: &Key,
        is_current: impl FnOnce(&Workload) -> bool,
    ) -> Result<Workload, ApiError> {
        let mut workload = Workload { set: self.sets.get(key), ..Workload::default() };
        let Some(set) = workload.set.clone() else {
            let first = Key { name: format!("{}-0", key.name).into(), ..key.clone() };
            workload.is_unseen =
                !self.advanced_sets && self.reader.get::<Pod>(first).await?.is_some_and(|pod| pod.advanced);
            return Ok(workload);
        };
        if !is_current(&workload) {
            workload.whole = whole_set(&self.reader, &set).await?;
        }
        let claims = set.claims.iter().filter(|_| self.may_touch_volumes && !self.reader.is_preview());
        for (template, ordinal) in claims
            .flat_map(|template| (0..set.replicas).map(move |ordinal| (template, ordinal)))
            .collect::<Vec<_>>()
        {
            let name = format!("{}-{}-{ordinal}", template.name, set.name());
            let claim =
                self.reader.get::<Claim>(Key::namespaced(set.namespace().unwrap_or_default(), &name)).await?;
            if let Some(claim) = claim.filter(|claim| !claim.volume.is_empty()) {
                let volume = self.reader.get::<Volume>(&*claim.volume).await?;
                workload.volumes.extend(volume.filter(|volume| *volume.spec.claim.uid == *claim.id.uid));
            }
        }
        Ok(workload)
    }
}

pub fn missing(reason: &str, id: &ObjectRef) -> Wait {
    Wait::new(reason, format!("{id} does not exist")).on(id)
}

fn find(cache: &Cache<Source>, id: ObjectRef) -> Result<Source, Wait> {
    match cache.get(&id.key).map(|it: Arc<Object<Source>>| it.view.clone()) {
        None => Err(missing("ClusterMissing", &id)),
        Some(source) if source.is_garbled => {
            Err(Wait::new("ClusterInvalid", format!("the spec of {id} cannot be read")).on(&id))
        }
        Some(source) => Ok(source),
    }
}

/// A namespace has few subjects, so a child wakes all of them.
pub fn wake_beside<V: View, S: View>(children: &Cache<V>, subjects: &Cache<S>, queue: &Queue) {
    let (subjects, queue) = (subjects.clone(), queue.clone());
    children.on_change(move |change| match &change.key.namespace {
        Some(namespace) => {
            subjects.in_namespace(namespace).iter().for_each(|subject| queue.add(subject.key()))
        }
        None => subjects.enqueue_all(&queue),
    });
}
