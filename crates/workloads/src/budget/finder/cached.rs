//! The common workload kinds, each in a cache that keeps only replicas and owner.

use std::{marker::PhantomData, sync::Arc};

use futures::{FutureExt, future::BoxFuture};
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use windlass_runtime::{ApiError, Cache, Index, Key, Reader, Symbol, View, Watch};

use super::{Reference, Workload};
use crate::view::Owner;

type Handler = Arc<dyn Fn(&str, &Owner) + Send + Sync>;

/// The workloads of one kind.
pub trait Source: Send + Sync {
    fn holds(&self, reference: Reference) -> bool;
    fn get(&self, key: &Key) -> Option<Workload>;
    /// Asks the API server.
    fn read<'a>(&self, reader: &'a Reader, key: Key) -> BoxFuture<'a, Result<Option<Workload>, ApiError>>;
    /// The UIDs of those that the owner with this UID controls.
    fn children(&self, owner: &str) -> Vec<Symbol>;
    fn on_change(&self, handler: Handler);
}

pub trait Replicated: kube::Resource<DynamicType = (), Scope: 'static> + PartialEq + 'static {}

impl<K: kube::Resource<DynamicType = (), Scope: 'static> + PartialEq + 'static> Replicated for K {}

pub fn source<K: Replicated>(watch: Watch<Scaled<K>>) -> Box<dyn Source> {
    let cache = watch.start();
    let by_owner =
        cache.index(|workload| workload.0.owner.iter().map(|owner| owner.uid.to_string()).collect());
    Box::new(Cached { cache, by_owner })
}

struct Cached<K> {
    cache: Cache<Scaled<K>>,
    by_owner: Index<Scaled<K>>,
}

impl<K: Replicated> Source for Cached<K> {
    fn holds(&self, reference: Reference) -> bool {
        reference.is_a(&K::group(&()), &K::kind(&()))
    }

    fn get(&self, key: &Key) -> Option<Workload> {
        self.cache.get(key).map(|workload| workload.0.clone())
    }

    fn read<'a>(&self, reader: &'a Reader, key: Key) -> BoxFuture<'a, Result<Option<Workload>, ApiError>> {
        async { Ok(reader.get::<Scaled<K>>(key).await?.map(|workload| workload.view.0)) }.boxed()
    }

    fn children(&self, owner: &str) -> Vec<Symbol> {
        self.by_owner.get(owner).iter().map(|workload| workload.0.uid.clone()).collect()
    }

    fn on_change(&self, handler: Handler) {
        self.cache.on_change(move |change| {
            for side in change.sides() {
                let (api_version, kind) = (side.id.kind.api_version().into(), side.id.kind.name().into());
                let itself = Owner {
                    api_version,
                    kind,
                    name: side.name().into(),
                    uid: side.0.uid.clone(),
                    controller: true,
                };
                // One that has gone is no longer in the cache to lead to its owner.
                for changed in [Some(&itself), side.0.owner.as_ref()].into_iter().flatten() {
                    handler(side.namespace().unwrap_or_default(), changed);
                }
            }
        });
    }
}

#[derive(PartialEq)]
pub struct Scaled<K>(Workload, PhantomData<fn() -> K>);

impl<K: Replicated> View for Scaled<K> {
    type Of = K;
}

#[derive(Deserialize)]
struct Wire {
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    uid: Symbol,
    deletion_timestamp: Option<IgnoredAny>,
    #[serde(default)]
    owner_references: Vec<Owner>,
}

#[derive(Default, Deserialize)]
struct Spec {
    replicas: Option<i32>,
}

impl<'de, K> Deserialize<'de> for Scaled<K> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Wire { metadata, spec } = Wire::deserialize(from)?;
        let workload = Workload {
            uid: metadata.uid,
            replicas: spec.replicas.unwrap_or(1),
            terminating: metadata.deletion_timestamp.is_some(),
            owner: Owner::controller_among(metadata.owner_references),
            selector: None,
        };
        Ok(Self(workload, PhantomData))
    }
}
