//! All that one pass knows.

mod observer;
mod rehearsal;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub use observer::Observer;
pub use rehearsal::WorkloadChange;
use semver::Version;
use windlass_runtime::{Key, Object, Timestamp};

use crate::{
    Problem,
    class::{Class, Id},
    keys,
    render::Rendering,
    view::{Child, Peer, Proxy, Resource},
};

pub type Live<V> = Arc<Object<V>>;

pub struct Observed {
    pub resource: Live<Resource>,
    pub duty: Duty,
    /// The objects of every installation in the cluster, and all webhook configurations.
    pub children: BTreeMap<Id, Live<Child>>,
    /// Every other resource.
    pub peers: Vec<Live<Peer>>,
    /// Those of them that this controller serves, and that have yet to say what they share.
    pub silent_peers: Vec<Key>,
    pub desired: Desired,
    /// The Deployments whose replicas an autoscaler has taken over.
    pub autoscaled: BTreeSet<Id>,
    pub lacks_namespace: bool,
    /// What the server's dry run had against a change.
    pub objections: BTreeMap<Id, Objection>,
    /// Why the last write of an object failed.
    pub refusals: BTreeMap<Id, String>,
    /// Objects that someone keeps changing back, and until when they are left alone.
    pub contested: BTreeMap<Id, Timestamp>,
    /// Read only while a revision is to be removed. An error is why they are unknown.
    pub proxies: Result<Vec<Live<Proxy>>, String>,
}

/// Whether the resource is this controller's to act on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duty {
    Serve,
    Ignore,
    /// Upstream ignored these, so one may be lying about that was never meant to take effect.
    AmbientWithoutConsent,
}

pub enum Desired {
    /// Not asked for, since the resource is ignored or being deleted.
    Nothing,
    Rendering(Version),
    Rendered(Arc<Rendering>),
    Impossible(Problem),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
    Refused(String),
    /// Adopting the workload would change these fields of its pods.
    Restarts(Vec<String>),
}

impl Duty {
    /// `revision` is the one that the controller is confined to, if any.
    pub fn of(resource: &Resource, revision: &str) -> Self {
        // Once it is installed, it must stay served and be possible to delete.
        let has_consent =
            resource.annotation(keys::VERSION).is_some() || resource.status.get("version").is_some();
        if resource.is_ignored() || !["", resource.revision()].contains(&revision) {
            Self::Ignore
        } else if resource.spec["profile"] == "ambient" && !has_consent {
            Self::AmbientWithoutConsent
        } else {
            Self::Serve
        }
    }
}

impl Observed {
    pub fn is_own(&self, child: &Child) -> bool {
        child.owner().as_ref() == Some(self.resource.key())
    }

    /// The other resource that an object belongs to, if that still exists.
    pub fn holder(&self, child: &Child) -> Option<&Key> {
        let owner = child.owner()?;
        self.peers.iter().map(|peer| peer.key()).find(|key| **key == owner)
    }

    /// The other resource that is waiting to have an object.
    pub fn heir(&self, id: &Id) -> Option<&Key> {
        let name = id.to_string();
        self.peers.iter().find(|peer| !peer.is_deleted && peer.shared.contains(&name)).map(|peer| peer.key())
    }

    /// What carries this resource's labels. Kubernetes copies a Service's to its endpoints, which are not ours.
    pub fn own(&self) -> impl Iterator<Item = (&Id, &Live<Child>)> {
        self.children.iter().filter(|(id, child)| {
            let is_copy =
                matches!(id.class, Class::Endpoints | Class::EndpointSlice) && child.fields.is_none();
            !is_copy && !child.has_owner_reference && self.is_own(child)
        })
    }

    /// Istio's mutating webhook configurations, those of tags included.
    pub fn injectors(&self) -> impl Iterator<Item = (&Id, &Live<Child>)> {
        self.children.iter().filter(|(id, child)| id.class == Class::Injector && !child.hooks.is_empty())
    }
}
