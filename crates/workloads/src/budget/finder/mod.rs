//! Finds the workload behind a reference: how many pods it should have, and which are its own.

mod cached;
mod scale;

use std::{collections::HashSet, fmt, iter, sync::Arc};

use k8s_openapi::api::{apps::v1 as apps, core::v1::ReplicationController};
use windlass_api::{
    kruise_apps::{v1alpha1, v1beta1},
    kruise_policy::TargetReference,
};
use windlass_runtime::{Key, Reader, Selector, Symbol};

use self::{cached::Source, scale::Scales};
use crate::view::Owner;

/// Most workloads between a pod and its topmost owner. Owner references can form a circle.
const DEEPEST: usize = 4;

/// A workload in a known namespace.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
}

impl<'a> Reference<'a> {
    fn group(self) -> &'a str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    fn is_a(self, group: &str, kind: &str) -> bool {
        self.group() == group && self.kind == kind
    }

    /// The version does not matter.
    pub fn is<'b>(self, other: impl Into<Reference<'b>>) -> bool {
        let other = other.into();
        self.name == other.name && self.is_a(other.group(), other.kind)
    }
}

impl<'a> From<&'a Owner> for Reference<'a> {
    fn from(owner: &'a Owner) -> Self {
        Self { api_version: &owner.api_version, kind: &owner.kind, name: &owner.name }
    }
}

impl<'a> From<&'a TargetReference> for Reference<'a> {
    fn from(target: &'a TargetReference) -> Self {
        Self { api_version: &target.api_version, kind: &target.kind, name: &target.name }
    }
}

impl fmt::Display for Reference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub uid: Symbol,
    pub replicas: i32,
    pub terminating: bool,
    pub owner: Option<Owner>,
    /// Only for a kind that is read through `scale`.
    pub selector: Option<Selector>,
}

pub struct Finder {
    reader: Reader,
    sources: Vec<Box<dyn Source>>,
    scales: Scales,
}

impl Finder {
    pub fn new(reader: &Reader) -> Self {
        let sources = vec![
            cached::source::<ReplicationController>(reader.watch()),
            cached::source::<apps::ReplicaSet>(reader.watch()),
            cached::source::<apps::Deployment>(reader.watch()),
            cached::source::<apps::StatefulSet>(reader.watch()),
            cached::source::<v1alpha1::CloneSet>(reader.watch().optional()),
            cached::source::<v1beta1::StatefulSet>(reader.watch().optional()),
        ];
        Self { reader: reader.clone(), sources, scales: Scales::default() }
    }

    fn source(&self, reference: Reference) -> Option<&dyn Source> {
        self.sources.iter().map(Box::as_ref).find(|source| source.holds(reference))
    }

    /// Whether a change to it is reported.
    pub fn watches(&self, reference: Reference) -> bool {
        self.source(reference).is_some()
    }

    /// `handler` is given the namespace, and the workload that changed.
    pub fn on_change(&self, handler: impl Fn(&str, &Owner) + Send + Sync + 'static) {
        let handler = Arc::new(handler);
        self.sources.iter().for_each(|source| source.on_change(handler.clone()));
    }

    /// `None` if it is gone, is being deleted, or has another `uid`. The error says why it cannot be told.
    pub async fn find(
        &self,
        namespace: &str,
        wanted: Reference<'_>,
        uid: Option<&str>,
    ) -> Result<Option<Workload>, String> {
        let is_wanted = |workload: &Workload| uid.is_none_or(|uid| workload.uid == uid);
        let key = Key::namespaced(namespace, wanted.name);
        let found = match self.source(wanted) {
            Some(source) => match source.get(&key).filter(is_wanted) {
                Some(workload) => Ok(Some(workload)),
                // Pods may be seen before their owner, and a total that is too low protects too little.
                None => source.read(&self.reader, key).await.map_err(|error| error.to_string()),
            },
            None => self.scales.read(&self.reader, namespace, wanted).await,
        };
        let found = found.map_err(|cause| format!("cannot find the replicas of {wanted}: {cause}"))?;
        Ok(found.filter(|workload| is_wanted(workload) && !workload.terminating))
    }

    /// The workload whose replicas a pod of `owner` is one of: for a ReplicaSet, its Deployment if it has one.
    pub async fn find_for_pod(&self, namespace: &str, owner: &Owner) -> Result<Option<Workload>, String> {
        let found = self.find(namespace, owner.into(), Some(&owner.uid)).await?;
        let parent = found.as_ref().and_then(|workload| workload.owner.as_ref());
        match parent.filter(|parent| Reference::from(*parent).is_a("apps", "Deployment")) {
            Some(deployment) => self.find(namespace, deployment.into(), Some(&deployment.uid)).await,
            None => Ok(found),
        }
    }

    /// `owner`, its controller, and so on, as far as the caches know.
    pub fn ancestry(&self, namespace: &str, owner: Option<&Owner>) -> Vec<Owner> {
        let parent =
            |owner: &Owner| self.source(owner.into())?.get(&Key::namespaced(namespace, &owner.name))?.owner;
        iter::successors(owner.cloned(), parent).take(DEEPEST).collect()
    }

    /// The UIDs of a workload and of those below it.
    pub fn family(&self, root: &Symbol) -> HashSet<Symbol> {
        let children = |parents: &Vec<Symbol>| {
            let of = |parent: &Symbol| {
                Vec::from_iter(self.sources.iter().flat_map(|source| source.children(parent)))
            };
            Some(parents.iter().flat_map(of).collect())
        };
        iter::successors(Some(vec![root.clone()]), children).take(DEEPEST).flatten().collect()
    }
}
