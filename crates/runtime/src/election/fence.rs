//! The client that makes `kube-leader-election` safe.
//!
//! Alone, that crate patches unconditionally and judges expiry by comparing two machines' wall clocks,
//! so two candidates can both win. It talks to this fence instead of the API server. The fence makes
//! each patch conditional on the version last read, and shows the record as expired only once it has
//! been released or has stood still for a lease on our monotonic clock.

use std::{sync::Arc, time::Duration};

use http::{Method, Request, Response, StatusCode};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::{
    DeepMerge,
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{
    api::{GetParams, Patch, PatchParams, PostParams},
    client::Body,
    core::Status,
};
use kube_leader_election::{LeaseLock, LeaseLockParams};
use serde_json::Value;
use tokio::{sync::Mutex, time::Instant};
use tower::BoxError;

use super::Lock;
use crate::{ApiError, client::Client};

/// A `LeaseLock` on `lock`. Use it for one call at a time.
pub(super) fn fenced(client: &Client, lock: &Lock, identity: &str) -> LeaseLock {
    let fence = Fence {
        client: client.clone(),
        lock: lock.clone(),
        identity: identity.into(),
        last: None,
        alone: false,
    };
    let fence = Arc::new(Mutex::new(fence));
    let service = tower::service_fn(move |request| {
        let fence = fence.clone();
        async move { fence.lock().await.serve(request).await }
    });
    let params = LeaseLockParams {
        lease_name: lock.name.clone(),
        holder_id: identity.into(),
        lease_ttl: lock.timings.lease,
    };
    LeaseLock::new(kube::Client::new(service, &lock.namespace), &lock.namespace, params)
}

struct Fence {
    client: Client,
    lock: Lock,
    identity: String,
    last: Option<Reading>,
    /// Nobody wrote between our last two writes. The record is then not read before a renewal, which
    /// is conditional anyway.
    alone: bool,
}

struct Reading {
    record: LeaseSpec,
    version: Value,
    /// When we first saw the record as it is.
    since: Instant,
}

impl Reading {
    fn holder(&self) -> &str {
        self.record.holder_identity.as_deref().unwrap_or_default()
    }

    fn is_free(&self, default_lease: Duration) -> bool {
        let stated = self.record.lease_duration_seconds.filter(|seconds| *seconds > 0);
        let lease =
            stated.map_or(default_lease, |seconds| Duration::from_secs(seconds.unsigned_abs().into()));
        self.holder().is_empty() || self.since.elapsed() >= lease
    }

    /// Has every field that the crate insists on, and a renewal time that forces our verdict.
    fn shown(&self, default_lease: Duration) -> Lease {
        let renewed = match self.is_free(default_lease) {
            true => Timestamp::UNIX_EPOCH,
            false => Timestamp::now() + SignedDuration::from_hours(24 * 365),
        };
        let spec = LeaseSpec {
            holder_identity: Some(self.holder().into()),
            lease_duration_seconds: Some(1),
            lease_transitions: self.record.lease_transitions.or(Some(0)),
            renew_time: Some(MicroTime(renewed)),
            ..LeaseSpec::default()
        };
        Lease { spec: Some(spec), ..Lease::default() }
    }
}

impl Fence {
    async fn serve(&mut self, request: Request<Body>) -> Result<Response<Body>, BoxError> {
        let found = match request.method().clone() {
            Method::GET
                if self.alone && self.last.as_ref().is_some_and(|last| last.holder() == self.identity) =>
            {
                true
            }
            Method::GET => self.read().await?,
            method => {
                let sent: Lease = serde_json::from_slice(&request.into_body().collect_bytes().await?)?;
                // A write that fails or is abandoned leaves it unset.
                let alone = std::mem::take(&mut self.alone);
                self.write(method, sent.spec.unwrap_or_default()).await?;
                self.alone = alone;
                true
            }
        };
        let (status, body) = match self.last.as_ref().filter(|_| found) {
            Some(reading) => (StatusCode::OK, serde_json::to_vec(&reading.shown(self.lock.timings.lease))?),
            None => {
                (StatusCode::NOT_FOUND, serde_json::to_vec(&Status::failure("", "NotFound").with_code(404))?)
            }
        };
        Ok(Response::builder().status(status).body(body.into())?)
    }

    fn collection(&self) -> kube::core::Request {
        self.lock.object_kind().collection(Some(&self.lock.namespace))
    }

    async fn read(&mut self) -> Result<bool, ApiError> {
        self.alone = false;
        match self.client.send(self.collection().get(&self.lock.name, &GetParams::default())?).await {
            Ok(body) => {
                let known = self.last.as_ref().map(|last| last.version.clone());
                self.remember(&body)?;
                self.alone = self.last.as_ref().is_some_and(|last| Some(&last.version) == known.as_ref());
                Ok(true)
            }
            // Deleting the record does not tell its holder to stop, so that holder's lease runs on.
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(self.last.as_mut().is_some_and(|last| {
                if !last.version.take().is_null() {
                    last.since = Instant::now();
                }
                last.holder() != self.identity && !last.is_free(self.lock.timings.lease)
            })),
            Err(error) => Err(error),
        }
    }

    async fn write(&mut self, method: Method, change: LeaseSpec) -> Result<(), ApiError> {
        let request = match (method, &self.last) {
            (Method::PATCH, Some(last)) if !last.version.is_null() => {
                let mut record = last.record.clone();
                record.merge_from(change);
                let mut object = self.lock.object(record);
                object["metadata"]["resourceVersion"] = last.version.clone();
                self.collection().patch(&self.lock.name, &PatchParams::default(), &Patch::Merge(object))?
            }
            (Method::POST, _) => self
                .collection()
                .create(&PostParams::default(), serde_json::to_vec(&self.lock.object(change))?)?,
            _ => return Err(ApiError::Fenced),
        };
        let reply = self.client.send(request).await?;
        self.remember(&reply)
    }

    fn remember(&mut self, body: &[u8]) -> Result<(), ApiError> {
        let object: Value = serde_json::from_slice(body)?;
        let record = self.lock.read(&object)?;
        let unchanged = self.last.as_ref().filter(|last| last.record == record);
        let since = unchanged.map_or_else(Instant::now, |last| last.since);
        self.last = Some(Reading { record, version: object["metadata"]["resourceVersion"].clone(), since });
        Ok(())
    }
}
