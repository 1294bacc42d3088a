//! Carries out writes and Events, behind the fence and `--dry-run`.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use futures::StreamExt;
use http::StatusCode;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::{sync::Semaphore, time::Instant};

use crate::{ApiError, Event, ObjectRef, Program, Reader, Standing, Write, client::Client, election::Gate};

/// Writes in flight for one step.
pub(crate) const CONCURRENCY: usize = 16;
/// Each takes a connection, and there may be a remote cluster for every subject.
pub(crate) const REMOTE_CONCURRENCY: usize = 4;
const EVENT_SILENCE: Duration = Duration::from_secs(600);

#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} {target}: {cause}")]
pub(crate) struct WriteError {
    pub verb: &'static str,
    pub target: ObjectRef,
    pub cause: ApiError,
    /// The name is taken by an object that no cache follows, so planning again would not help.
    taken: bool,
}

impl WriteError {
    /// The plan was made from an old view, which is routine and mends itself.
    pub fn is_stale(&self) -> bool {
        (self.cause.is(StatusCode::CONFLICT) && !self.taken)
            || (self.verb == "patch" && self.cause.is(StatusCode::NOT_FOUND))
    }
}

pub(crate) struct Applier {
    pub program: &'static str,
    pub instance: String,
    pub client: Client,
    pub reader: Reader,
    pub gate: Gate,
    pub dry_run: bool,
    /// One for each write of a plan that may be in flight.
    pub write_slots: Semaphore,
    pub recent_events: Mutex<RecentEvents>,
}

impl Applier {
    pub fn new<P: Program>(
        instance: String,
        reader: Reader,
        client: Client,
        gate: Gate,
        dry_run: bool,
    ) -> Self {
        let (write_slots, recent_events) = (Semaphore::new(P::MAX_WRITES), Mutex::default());
        Self { program: P::NAME, instance, client, reader, gate, dry_run, write_slots, recent_events }
    }

    /// Tries every write, and returns the failures.
    pub async fn write_all(
        &self,
        cluster: &Reader,
        subject: &ObjectRef,
        writes: Vec<Write>,
        concurrency: usize,
    ) -> Vec<WriteError> {
        let attempts = futures::stream::iter(writes).map(|write| async move {
            let _slot = self.write_slots.acquire().await;
            let cause = self.write(cluster, subject, &write, Standing::Leader).await.err()?;
            let exists = write.verb() == "create" && cause.is(StatusCode::CONFLICT);
            let taken = exists && cluster.is_hidden(write.target()).await;
            Some(WriteError { verb: write.verb(), target: write.target().clone(), cause, taken })
        });
        attempts.buffer_unordered(concurrency).filter_map(std::future::ready).collect().await
    }

    pub async fn write(
        &self,
        cluster: &Reader,
        subject: &ObjectRef,
        write: &Write,
        needs: Standing,
    ) -> Result<(), ApiError> {
        if self.dry_run {
            tracing::info!("dry run: would {write}");
            return Ok(());
        }
        tracing::debug!("{write}");
        let (request, allowed) = (write.to_request()?, || self.gate.standing() >= needs);
        let is_gone = |error: &ApiError| error.is(StatusCode::NOT_FOUND);
        match write {
            Write::Create { .. } | Write::CreateRaw { .. } | Write::Patch(_) | Write::Apply { .. } => {
                let reply = cluster.client.send_patiently(request, allowed).await?;
                cluster.learn(&write.target().kind, str::from_utf8(&reply)?)
            }
            Write::Delete { target, .. } => match cluster.client.send_patiently(request, allowed).await {
                Ok(reply) if is_terminating(&reply) => cluster.learn(&target.kind, str::from_utf8(&reply)?),
                Err(error) if !is_gone(&error) => Err(error),
                _ => Ok(()),
            },
            // Here 429 is a budget's answer. 403 comes from a terminating namespace or from a webhook.
            Write::Evict { target } => match cluster.client.send_if(request, allowed).await {
                Err(ApiError::Status { code: 403 | 429, message, .. }) => {
                    let refused = Event::warning("EvictionRefused", format!("{target}: {message}"));
                    self.publish_as(needs, subject, &refused).await;
                    Ok(())
                }
                Err(error) if !is_gone(&error) => Err(error),
                _ => Ok(()),
            },
        }
    }

    pub async fn publish(&self, subject: &ObjectRef, event: &Event) {
        self.publish_as(Standing::Leader, subject, event).await;
    }

    pub async fn publish_as(&self, needs: Standing, subject: &ObjectRef, event: &Event) {
        let about = event.about.as_ref().unwrap_or(subject);
        let Some(digest) = self.recent_events.lock().admit(about, event) else { return };
        if self.dry_run {
            return tracing::info!("dry run: would publish {event}");
        }
        match event.warning {
            true => tracing::warn!(reason = event.reason, "{}", event.message),
            false => tracing::info!(reason = event.reason, "{}", event.message),
        }
        let write = event.to_write(about, self.program, &self.instance, Timestamp::now());
        let send = async { self.client.send_if(write.to_request()?, || self.gate.standing() >= needs).await };
        if let Err(error) = send.await {
            tracing::warn!(%error, "cannot publish the Event");
            if !error.is(StatusCode::FORBIDDEN) {
                self.recent_events.lock().published.remove(&digest);
            }
        }
    }
}

/// A deletion is answered with the object if that lingers, as a pod does while it stops.
fn is_terminating(reply: &[u8]) -> bool {
    let object = serde_json::from_slice::<kube::core::PartialObjectMeta<()>>(reply);
    object.is_ok_and(|object| object.metadata.deletion_timestamp.is_some())
}

/// Lets a plan state a lasting fact on every pass without flooding the API.
#[derive(Default)]
pub(crate) struct RecentEvents {
    hasher: RandomState,
    published: HashMap<u64, Instant>,
}

impl RecentEvents {
    /// Returns the Event's digest if it is due.
    fn admit(&mut self, about: &ObjectRef, event: &Event) -> Option<u64> {
        // Sweeping only when full keeps the cost for each Event constant.
        if self.published.len() == self.published.capacity() {
            self.published.retain(|_, at| at.elapsed() < EVENT_SILENCE);
            self.published.reserve(self.published.len());
        }
        let digest = self.hasher.hash_one((&about.uid, event.reason, &event.message));
        let fresh = self.published.get(&digest).is_none_or(|at| at.elapsed() >= EVENT_SILENCE);
        if fresh {
            self.published.insert(digest, Instant::now());
        }
        fresh.then_some(digest)
    }
}
