//! All that a pass knows, and how it is gathered from the three clusters.

mod api;
mod host;
mod observer;

use std::{collections::BTreeMap, sync::Arc};

pub use api::Api;
pub use host::Host;
pub(crate) use observer::Observer;
use windlass_runtime::{Object, ObjectRef, certificates::PrivateKey};

use crate::{
    names::{Names, record},
    pki::Pair,
    spec::{Instance, Origin},
    tarball::{Source, Tarball},
    view::{Resource, Secret},
};

pub type Live<V> = Arc<Object<V>>;
/// A Secret that the spec names, or why it cannot be had.
pub type Named = Result<Live<Secret>, String>;

pub struct Observed {
    pub resource: Live<Resource>,
    pub instance: Instance,
    /// Another resource with a better claim to some of the same names.
    pub rival: Option<ObjectRef>,
    pub host: Result<Host, String>,
    /// The resource's namespace is being deleted. Only looked at when its host cannot be reached.
    pub is_namespace_deleted: bool,
    /// For a remote host, the local copy of the administrator's kubeconfig.
    pub local_copy: Option<Live<Secret>>,
    pub custom_authority: Option<Named>,
    pub external_etcd: Option<Named>,
    pub api: Result<Api, String>,
    pub source: Source,
    pub tarball: Tarball,
    /// Keys that an earlier plan asked for.
    pub keys: BTreeMap<Pair, PrivateKey>,
    /// For serial numbers.
    pub seed: u64,
    /// Writes of earlier plans that a server refused, and what it said.
    pub refusals: Vec<(ObjectRef, String)>,
}

/// The PKI says who made an installation. Until that can be seen, the status does.
pub fn origin(resource: &Resource, pki: Option<&Secret>) -> Origin {
    let is_adopted = match pki {
        Some(pki) => pki.metadata.annotation(record::INSTALLED).is_none(),
        None => resource.is("Adopted").unwrap_or(resource.has_been_ready()),
    };
    if is_adopted { Origin::Upstream } else { Origin::Windlass }
}

/// Names can collide in many ways, as `a` and `a-karmada` do, or `karmada` and `karmada-kube`. The resource that was
/// accepted first keeps them.
pub fn rival(resource: &Object<Resource>, neighbours: &[Live<Resource>]) -> Option<ObjectRef> {
    let rank =
        |it: &Object<Resource>| (!it.has_finalizer(), it.metadata.creation_timestamp, it.id.key.name.clone());
    let ours = Names::of(resource.key());
    let earlier = neighbours.iter().filter(|other| other.has_finalizer() && rank(other) < rank(resource));
    earlier.filter(|other| Names::of(other.key()).overlaps(&ours)).map(|other| other.id.clone()).next()
}
