//! What is fixed when an etcd is founded, and where it keeps its data.

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Volume};
use kube::api::ObjectMeta;
use serde::{Deserialize, Serialize};
use windlass_api::karmada::VolumeData;

use crate::{
    component::Component,
    names::option,
    spec::{Instance, Origin},
    view::Workload,
};

pub const DATA_VOLUME: &str = "etcd-data";

/// The members know each other's URLs from their data, so neither of these can be changed by a flag.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Founding {
    pub members: i32,
    pub has_peer_tls: bool,
}

impl Founding {
    /// For an etcd that does not exist yet.
    pub fn asked(instance: &Instance) -> Self {
        Self {
            members: instance.local_etcd().and_then(|etcd| etcd.common.replicas).unwrap_or(1),
            has_peer_tls: instance.origin == Origin::Windlass
                && instance.option(option::ETCD_PEER_TLS) != Some("false"),
        }
    }

    pub fn of(set: &Workload) -> Option<Self> {
        let peers = set.flag("initial-cluster")?;
        Some(Self { members: peers.split(',').count() as i32, has_peer_tls: peers.contains("=https://") })
    }

    pub fn pods(self, instance: &Instance) -> impl Iterator<Item = String> {
        let set = instance.names.workload(Component::Etcd);
        (0..self.members).map(move |ordinal| format!("{set}-{ordinal}"))
    }

    pub(super) fn peer_scheme(self) -> &'static str {
        if self.has_peer_tls { "https" } else { "http" }
    }
}

/// `pod` may be a wildcard or a variable.
pub fn member_host(instance: &Instance, pod: &str) -> String {
    format!("{pod}.{}", instance.address_of(&instance.names.workload(Component::Etcd)))
}

fn data(instance: &Instance) -> Option<&VolumeData> {
    instance.local_etcd()?.volume_data.as_ref()
}

/// A claim of the same name takes its place in the pods.
pub(super) fn volume(instance: &Instance) -> Option<Volume> {
    let VolumeData { host_path, empty_dir, .. } = data(instance)?.clone();
    let volume = Volume { name: DATA_VOLUME.into(), host_path, empty_dir, ..Volume::default() };
    (volume.host_path.is_some() || volume.empty_dir.is_some()).then_some(volume)
}

pub(super) fn claim(instance: &Instance) -> Option<PersistentVolumeClaim> {
    let template = data(instance)?.volume_claim.clone()?;
    let ObjectMeta { labels, annotations, .. } = template.metadata.unwrap_or_default();
    let metadata =
        ObjectMeta { name: Some(DATA_VOLUME.into()), labels, annotations, ..ObjectMeta::default() };
    Some(PersistentVolumeClaim { metadata, spec: Some(template.spec), status: None })
}
