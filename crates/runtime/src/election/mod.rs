//! Leader election: a Lease of our own, then the locks of the operator that we replace.
//!
//! The leaders of all Windlass programs hold an upstream lock together, under one identity, which
//! keeps a restarted upstream idle. While anyone else holds it, the [`Gate`] stays shut.

mod fence;
mod gate;
mod record;

use std::{sync::Arc, time::Duration};

pub(crate) use gate::Gate;
pub use gate::Standing;
use k8s_openapi::api::coordination::v1::Lease;
use kube_leader_election::{LeaseLock, LeaseLockResult};
pub use record::{Lock, LockKind, Timings};
use serde::Deserialize;
use tokio::{
    sync::Notify,
    time::{Instant, timeout, timeout_at},
};

use crate::{Cache, Reader, View, client::Client, queue::backoff, telemetry::metrics};

const SHARED_IDENTITY: &str = "windlass";

pub(crate) struct Election {
    own: Option<Candidate>,
    upstream: Vec<Candidate>,
    gate: Gate,
}

impl Election {
    pub fn new(client: &Client, identity: &str, own: Option<Lock>, upstream: Vec<Lock>) -> Self {
        let gate = Gate::new(own.iter().len(), upstream.len());
        // A reader of their own, so that no controller waits for the locks' watches.
        let reader = Reader::new(client.clone(), &[], Default::default());
        let mut slots = 0..;
        let mut candidate = |lock: Lock, identity: &str| {
            let wake = Arc::new(Notify::new());
            Candidate {
                fenced: fence::fenced(client, &lock, identity),
                _watch: (lock.kind == LockKind::Lease).then(|| watch_holder(&reader, &lock, wake.clone())),
                wake,
                gate: gate.clone(),
                slot: slots.next().unwrap_or_default(),
                lock,
            }
        };
        let own = own.map(|lock| candidate(lock, identity));
        let upstream = upstream.into_iter().map(|lock| candidate(lock, SHARED_IDENTITY)).collect();
        Self { own, upstream, gate }
    }

    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    /// Campaigns, then holds the locks. Returns only when our own Lease has been lost.
    pub async fn run(&self) {
        let hold_upstream = async {
            let each = self.upstream.iter().map(|candidate| async {
                loop {
                    self.gate.consent_is(true).await;
                    tokio::select! {
                        biased;
                        () = self.gate.consent_is(false) => candidate.mark(None),
                        () = async { candidate.hold(candidate.acquire().await).await } => {}
                    }
                }
            });
            futures::future::join_all(each).await;
            std::future::pending().await
        };
        let Some(own) = &self.own else { return hold_upstream.await };
        let deadline = own.acquire().await;
        tokio::select! {
            () = own.hold(deadline) => {}
            () = hold_upstream => {}
        }
    }

    /// Hands our own Lease on at once. Call it only after the last write. Upstream's locks are left to
    /// expire, as other Windlass programs may be holding them too.
    pub async fn release(&self) {
        let Some(own) = &self.own else { return };
        self.gate.hold(own.slot, None);
        // A renewal that was under way when we stopped can make the first try conflict.
        for _ in 0..2 {
            match timeout(own.request_timeout(), own.fenced.step_down()).await {
                Ok(Ok(())) => return tracing::info!(lock = %own.lock.key(), "released the lock"),
                Ok(Err(kube_leader_election::Error::ReleaseLease(_))) => {}
                _ => return,
            }
        }
    }
}

struct Candidate {
    lock: Lock,
    fenced: LeaseLock,
    gate: Gate,
    slot: usize,
    wake: Arc<Notify>,
    _watch: Option<Cache<Holder>>,
}

/// A lock has one of these outcomes, or the attempt failed.
enum Attempt {
    Ours { until: Instant },
    HeldBy(String),
}

impl Candidate {
    fn request_timeout(&self) -> Duration {
        (self.lock.timings.renew_deadline / 2).max(Duration::from_secs(1))
    }

    /// Tries until the server gives a verdict.
    async fn attempt(&self) -> Attempt {
        let mut failures = 0;
        loop {
            // Others count the lease from some moment after this one.
            let until = Instant::now() + self.lock.timings.renew_deadline;
            let error = match timeout(self.request_timeout(), self.fenced.try_acquire_or_renew()).await {
                Ok(Ok(LeaseLockResult::Acquired(_))) => return Attempt::Ours { until },
                Ok(Ok(LeaseLockResult::NotAcquired(lease))) => {
                    return Attempt::HeldBy(
                        lease.spec.and_then(|spec| spec.holder_identity).unwrap_or_default(),
                    );
                }
                Ok(Err(error)) => error.to_string(),
                Err(_) => "timed out".into(),
            };
            // Losing a race for the record once or twice is routine.
            if failures >= 2 {
                tracing::warn!(lock = %self.lock.key(), kind = ?self.lock.kind, error, "cannot update the lock");
            }
            tokio::time::sleep(backoff(Duration::from_millis(20), failures, self.lock.timings.retry)).await;
            failures += 1;
        }
    }

    async fn pause(&self) {
        _ = timeout(self.lock.timings.retry, self.wake.notified()).await;
    }

    fn mark(&self, until: Option<Instant>) {
        self.gate.hold(self.slot, until);
        metrics::get().leading(&self.lock.name, until.is_some());
    }

    async fn acquire(&self) -> Instant {
        self.mark(None);
        let mut reported = None;
        loop {
            match self.attempt().await {
                Attempt::Ours { until } => {
                    tracing::info!(lock = %self.lock.key(), kind = ?self.lock.kind, "acquired the lock");
                    return until;
                }
                Attempt::HeldBy(holder) if reported.as_ref() != Some(&holder) => {
                    tracing::info!(lock = %self.lock.key(), kind = ?self.lock.kind, holder, "writing nothing while another holds the lock");
                    reported = Some(holder);
                }
                Attempt::HeldBy(_) => {}
            }
            self.pause().await;
        }
    }

    /// Renews until the lock is taken or the deadline passes.
    async fn hold(&self, mut deadline: Instant) {
        loop {
            self.mark(Some(deadline));
            let renewal = async {
                self.pause().await;
                self.attempt().await
            };
            match timeout_at(deadline, renewal).await {
                Ok(Attempt::Ours { until }) => deadline = until,
                _ => break,
            }
        }
        self.mark(None);
        tracing::warn!(lock = %self.lock.key(), kind = ?self.lock.kind, "lost the lock");
    }
}

/// Changes when a Lease changes hands, and not when it is renewed.
#[derive(PartialEq, Deserialize)]
struct Holder {
    spec: Option<HolderSpec>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct HolderSpec {
    holder_identity: Option<String>,
}

impl View for Holder {
    type Of = Lease;
}

fn watch_holder(reader: &Reader, lock: &Lock, wake: Arc<Notify>) -> Cache<Holder> {
    let cache = reader.watch::<Holder>().in_namespace(&lock.namespace).named(&lock.name).start();
    cache.on_change(move |_| wake.notify_one());
    cache
}
