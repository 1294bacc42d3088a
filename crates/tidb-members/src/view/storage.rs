//! Claims, their volumes, and the classes of those.

use k8s_openapi::{
    api::{core::v1 as core, storage::v1 as storage},
    apimachinery::pkg::api::resource::Quantity,
};
use serde::Deserialize;
use windlass_runtime::{Timestamp, View, quantity::bytes_of};

use super::{ClaimShape, Identity, Marks, Metadata};

/// The API server has already refused any quantity that does not parse.
pub(super) fn bytes(quantity: &str) -> u64 {
    bytes_of(&Quantity(quantity.into())).unwrap_or_default()
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "RawClaim")]
pub struct Claim {
    pub identity: Identity,
    pub pod_name: Box<str>,
    pub marks: Marks,
    pub created: Timestamp,
    pub terminating: bool,
    /// Its `name` is empty.
    pub shape: ClaimShape,
    /// Empty until it is bound.
    pub volume: Box<str>,
    pub capacity: Box<str>,
}

impl View for Claim {
    type Of = core::PersistentVolumeClaim;
}

impl Claim {
    pub fn is_bound(&self) -> bool {
        !self.capacity.is_empty()
    }

    pub fn capacity_bytes(&self) -> u64 {
        bytes(&self.capacity)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawClaim {
    metadata: Metadata<RawLabels>,
    spec: core::PersistentVolumeClaimSpec,
    status: RawClaimStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawLabels {
    #[serde(flatten)]
    identity: Identity,
    #[serde(rename = "tidb.pingcap.com/pod-name")]
    pod_name: Box<str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawClaimStatus {
    capacity: RawCapacity,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawCapacity {
    storage: Box<str>,
}

impl From<RawClaim> for Claim {
    fn from(RawClaim { metadata, mut spec, status }: RawClaim) -> Self {
        Self {
            identity: metadata.labels.identity,
            pod_name: metadata.labels.pod_name,
            marks: metadata.annotations,
            created: metadata.creation_timestamp,
            terminating: metadata.deletion_timestamp.is_some(),
            volume: spec.volume_name.take().unwrap_or_default().into(),
            shape: core::PersistentVolumeClaim { spec: Some(spec), ..Default::default() }.into(),
            capacity: status.capacity.storage,
        }
    }
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Volume {
    pub metadata: VolumeMetadata,
    pub spec: VolumeSpec,
}

impl View for Volume {
    type Of = core::PersistentVolume;
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct VolumeMetadata {
    pub labels: Identity,
    pub annotations: Marks,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct VolumeSpec {
    #[serde(rename = "persistentVolumeReclaimPolicy")]
    pub reclaim_policy: Box<str>,
    #[serde(rename = "claimRef")]
    pub claim: ClaimRef,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ClaimRef {
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageClass {
    pub allow_volume_expansion: bool,
}

impl View for StorageClass {
    type Of = storage::StorageClass;
}
