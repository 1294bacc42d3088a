//! A PersistentVolumeClaim.

use k8s_openapi::api::core::v1::{
    PersistentVolumeClaim, PersistentVolumeClaimSpec, PersistentVolumeClaimStatus,
};
use serde::Deserialize;
use windlass_runtime::{Symbol, View, quantity};

use super::{Owner, Pairs};
use crate::names;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Claim {
    pub instance_id: Option<Symbol>,
    /// Only those of `apps.kruise.io` and `windlass.dev`.
    pub annotations: Pairs,
    pub owners: Box<[Owner]>,
    pub terminating: bool,
    pub storage_class: Option<Symbol>,
    pub access_modes: Box<[Symbol]>,
    /// In bytes.
    pub requested: u64,
    pub capacity: u64,
    /// The volume has grown, and its file system will once a pod mounts it.
    pub awaits_mount: bool,
}

impl View for Claim {
    type Of = PersistentVolumeClaim;
}

impl Claim {
    pub fn controller(&self) -> Option<&Owner> {
        self.owners.iter().find(|owner| owner.controller)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: PersistentVolumeClaimSpec,
    status: PersistentVolumeClaimStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Pairs,
    #[serde(deserialize_with = "our_annotations")]
    annotations: Pairs,
    owner_references: Box<[Owner]>,
    deletion_timestamp: Option<String>,
}

fn our_annotations<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    Pairs::read(from, |key| key.starts_with("apps.kruise.io/") || key.starts_with("windlass.dev/"))
}

impl From<Wire> for Claim {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        let requests = spec.resources.and_then(|resources| resources.requests);
        let [requested, capacity] = [requests, status.capacity]
            .map(|list| list.and_then(|list| quantity::bytes_of(list.get("storage")?)).unwrap_or(0));
        let mut conditions = status.conditions.iter().flatten();
        Self {
            instance_id: metadata.labels.get(names::INSTANCE_ID).map(Symbol::from),
            annotations: metadata.annotations,
            owners: metadata.owner_references,
            terminating: metadata.deletion_timestamp.is_some(),
            storage_class: spec.storage_class_name.as_deref().map(Symbol::from),
            access_modes: spec.access_modes.iter().flatten().map(|mode| mode.as_str().into()).collect(),
            requested,
            capacity,
            awaits_mount: conditions.any(|it| it.type_ == "FileSystemResizePending" && it.status == "True"),
        }
    }
}
