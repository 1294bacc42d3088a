//! Where a lock's record lives: in a Lease, or in an annotation as older Go programs keep it.

use std::time::Duration;

use anyhow::ensure;
use k8s_openapi::{
    api::{
        coordination::v1::{Lease, LeaseSpec},
        core::v1::{ConfigMap, Endpoints},
    },
    apimachinery::pkg::apis::meta::v1::{MicroTime, Time},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Key, Kind};

const LEGACY_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";

#[derive(Clone, Debug, PartialEq)]
pub struct Lock {
    pub kind: LockKind,
    pub namespace: String,
    pub name: String,
    pub timings: Timings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockKind {
    Lease,
    ConfigMap,
    Endpoints,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timings {
    /// How long a record must stand still before another candidate may take it.
    pub lease: Duration,
    /// How long after its last renewal a holder may go on writing.
    pub renew_deadline: Duration,
    pub retry: Duration,
}

impl Timings {
    pub const fn from_secs(lease: u64, renew_deadline: u64, retry: u64) -> Self {
        Self {
            lease: Duration::from_secs(lease),
            renew_deadline: Duration::from_secs(renew_deadline),
            retry: Duration::from_secs(retry),
        }
    }

    pub(crate) fn check(&self) -> anyhow::Result<()> {
        // The record holds whole seconds, and others go by the record.
        let lease = Duration::from_secs(self.lease.as_secs());
        ensure!(lease <= Duration::from_secs(86_400), "the lease duration must be at most 24h");
        ensure!(
            lease > self.renew_deadline,
            "the lease duration, in whole seconds, must exceed the renew deadline"
        );
        ensure!(!self.retry.is_zero(), "the retry period must not be zero");
        ensure!(
            self.renew_deadline > self.retry.mul_f64(1.2),
            "the renew deadline must exceed 1.2 retry periods"
        );
        Ok(())
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LegacyRecord {
    holder_identity: String,
    lease_duration_seconds: i32,
    acquire_time: Option<Time>,
    renew_time: Option<Time>,
    leader_transitions: i32,
}

impl Lock {
    pub(crate) fn key(&self) -> Key {
        Key::namespaced(&self.namespace, &self.name)
    }

    pub(super) fn object_kind(&self) -> Kind {
        match self.kind {
            LockKind::Lease => Kind::of::<Lease>(),
            LockKind::ConfigMap => Kind::of::<ConfigMap>(),
            LockKind::Endpoints => Kind::of::<Endpoints>(),
        }
    }

    pub(super) fn read(&self, object: &Value) -> serde_json::Result<LeaseSpec> {
        if self.kind == LockKind::Lease {
            return Ok(Option::deserialize(&object["spec"])?.unwrap_or_default());
        }
        let text = object["metadata"]["annotations"][LEGACY_ANNOTATION].as_str().unwrap_or("{}");
        let record: LegacyRecord = serde_json::from_str(text)?;
        Ok(LeaseSpec {
            holder_identity: Some(record.holder_identity),
            lease_duration_seconds: Some(record.lease_duration_seconds),
            acquire_time: record.acquire_time.map(|time| MicroTime(time.0)),
            renew_time: record.renew_time.map(|time| MicroTime(time.0)),
            lease_transitions: Some(record.leader_transitions),
            ..LeaseSpec::default()
        })
    }

    /// An object holding `record`, fit to be created or sent as a merge patch.
    pub(super) fn object(&self, record: LeaseSpec) -> Value {
        let kind = self.object_kind();
        let mut object =
            json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": self.name}});
        if self.kind == LockKind::Lease {
            object["spec"] = json!(record);
            return object;
        }
        let record = LegacyRecord {
            holder_identity: record.holder_identity.unwrap_or_default(),
            lease_duration_seconds: record.lease_duration_seconds.unwrap_or_default(),
            acquire_time: record.acquire_time.map(|time| Time(time.0)),
            renew_time: record.renew_time.map(|time| Time(time.0)),
            leader_transitions: record.lease_transitions.unwrap_or_default(),
        };
        object["metadata"]["annotations"][LEGACY_ANNOTATION] = json!(record).to_string().into();
        object
    }
}
