//! Ties observing and planning to the runtime, and generates keys.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};
use tokio::{sync::Semaphore, task::spawn_blocking};
use windlass_runtime::{
    ApiError, Controller, Forecast, Key, Object, ObjectRef, Plan, Reader, Runtime, Sketch, Timestamp,
    certificates::{self, PrivateKey},
    outside,
};

use crate::{
    Settings,
    metrics::Metrics,
    observe::{Observed, Observer},
    pki::Pair,
    plan::{self, GenerateKeys, is_same_object},
    view::Resource,
};

/// Keys generated at once, over all instances. Each instance queues for no more than that, so they take turns.
const KEY_THREADS: usize = 2;

pub fn start(runtime: &Runtime, settings: Settings) {
    // Not only those of `--selector`: another shard's resource may have the same children.
    let resources = runtime.watch::<Resource>().confirmed_on_takeover().start();
    runtime.run_with(&resources, |queue| ControlPlanes {
        observer: Observer::new(runtime.reader(), &resources, queue, settings),
        metrics: Metrics::register(runtime),
        key_threads: Semaphore::new(KEY_THREADS),
    });
}

struct ControlPlanes {
    observer: Observer,
    metrics: Metrics,
    key_threads: Semaphore,
}

impl Controller for ControlPlanes {
    const NAME: &str = crate::NAME;
    const NAME_IN_METRICS: &str = "karmada-operator-controller";

    type Subject = Resource;
    type Observed = Observed;
    type Call = GenerateKeys;
    type Error = certificates::Error;

    async fn observe(&self, resource: Arc<Object<Resource>>) -> Result<Observed, Self::Error> {
        Ok(self.observer.observe(resource).await)
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan<GenerateKeys> {
        plan::plan(observed, now)
    }

    async fn forecast(&self, resource: Arc<Object<Resource>>, _: &Sketch) -> anyhow::Result<Forecast> {
        Ok(plan::forecast(&self.observer.observe(resource).await, Timestamp::now()))
    }

    fn planned(&self, observed: &Observed, plan: &Plan<GenerateKeys>) {
        self.metrics.record(observed);
        self.observer.remember(observed.resource.key(), |memory| {
            memory
                .refusals
                .retain(|(refused, _)| plan.writes().any(|write| is_same_object(write.target(), refused)));
            // They are kept until they are stored, since a write that keeps failing should not keep a core busy.
            if plan.calls().next().is_none()
                && plan.writes().all(|write| write.target().kind.name() != "Secret")
            {
                memory.keys.clear();
            }
        });
    }

    async fn call(&self, GenerateKeys { subject, pairs }: &GenerateKeys) -> Result<(), Self::Error> {
        let keys = futures::stream::iter(pairs.clone())
            .map(|pair| self.generate(pair))
            .buffer_unordered(KEY_THREADS);
        let keys: Vec<_> = outside(keys.try_collect()).await?;
        self.observer.remember(subject, |memory| memory.keys.extend(keys));
        self.observer.queue.add(subject);
        Ok(())
    }

    fn remote(&self, subject: &Key, cluster: &str) -> Option<Reader> {
        self.observer.remote(subject, cluster)
    }

    fn write_failed(&self, subject: &Key, _verb: &str, target: &ObjectRef, cause: &ApiError) {
        // The others say nothing about the write, and pass.
        if let ApiError::Status { code: 400..=428 | 500, message, .. } = cause {
            self.observer.remember(subject, |memory| {
                memory.refusals.retain(|(refused, _)| !is_same_object(refused, target));
                memory.refusals.push((target.clone(), message.clone()));
            });
        }
    }

    fn forget(&self, subject: &Key) {
        self.observer.forget(subject);
        self.metrics.forget(subject);
    }
}

impl ControlPlanes {
    async fn generate(&self, pair: Pair) -> Result<(Pair, PrivateKey), certificates::Error> {
        let (_thread, algorithm) = (self.key_threads.acquire().await, self.observer.settings.key_algorithm);
        let key = spawn_blocking(move || PrivateKey::generate(algorithm)).await;
        Ok((pair, key.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))?))
    }
}
