//! All that a pass knows, and how it is gathered from the three clusters.

mod api;
mod host;
mod observer;

use std::{collections::BTreeMap, sync::Arc};

pub use api::Api;
pub use host::{Host, is_managed};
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

/// The children say who made an installation. Until they can be seen, the status does.
pub fn origin(resource: &Object<Resource>, host: Option<&Host>) -> Origin {
    let pki = host.and_then(|host| host.secret(&Names::of(resource.key()).pki()));
    let workloads = host.iter().flat_map(|host| host.workloads.values()).map(|workload| &workload.metadata);
    let is_marked =
        workloads.chain(pki.map(|pki| &pki.metadata)).any(|it| it.annotation(record::INSTALLED).is_some());
    let is_adopted =
        !is_marked && (pki.is_some() || resource.is("Adopted").unwrap_or(resource.has_been_ready()));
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
