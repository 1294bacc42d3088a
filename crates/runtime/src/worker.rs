//! Runs one controller: takes keys from its queue and makes a pass over each.

use std::{
    collections::{HashMap, HashSet},
    panic::AssertUnwindSafe,
    pin::pin,
    sync::Arc,
    time::Duration,
};

use futures::FutureExt;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::{sync::Semaphore, task::JoinSet, time::Instant};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span, field::Empty};

use crate::{
    ApiError, Cache, Controller, Event, Key, Object, ObjectRef, Patch, Plan, Queue, Step, Wait, Write,
    apply::{Applier, CONCURRENCY, REMOTE_CONCURRENCY, WriteError},
    queue::{Next, Priority},
    seat,
    telemetry::metrics::ControllerMetrics,
};

const HOUSEKEEPING: Duration = Duration::from_secs(5);
const DRY_RUN_PAUSE: Duration = Duration::from_secs(60);
/// How long a standby remembers that a subject changed.
const STANDBY_MEMORY: Duration = Duration::from_secs(60);

pub(crate) struct Worker<C: Controller> {
    pub controller: C,
    pub subjects: Cache<C::Subject>,
    pub queue: Queue,
    pub applier: Arc<Applier>,
    pub metrics: ControllerMetrics,
    pub concurrency: usize,
    pub resync_period: Duration,
    /// For each subject, the objects whose last write failed, or took effect without our seeing it.
    pub doubts: Mutex<HashMap<Key, Vec<ObjectRef>>>,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Write(Box<WriteError>),
    #[error(transparent)]
    Api(#[from] ApiError),
    #[error("{0:#}")]
    Controller(anyhow::Error),
    #[error("there is no connection to {0}")]
    NoRemote(String),
    #[error("the controller panicked: {0}")]
    Panic(String),
    #[error("the pass did not finish in {0:?}")]
    Timeout(Duration),
}

impl Failure {
    fn is_stale(&self) -> bool {
        matches!(self, Self::Write(error) if error.is_stale())
    }
}

impl<C: Controller> Worker<C> {
    /// Returns once `stop` is cancelled and the passes under way have ended.
    pub async fn run(self, stop: CancellationToken) {
        let worker = Arc::new(self);
        let mut passes = JoinSet::new();
        tokio::select! {
            biased;
            () = stop.cancelled() => {}
            () = worker.dispatch(&mut passes) => {}
        }
        while passes.join_next().await.is_some() {}
    }

    async fn dispatch(self: &Arc<Self>, passes: &mut JoinSet<()>) {
        let gate = &self.applier.gate;
        let mut housekeeping = tokio::time::interval(HOUSEKEEPING);
        self.metrics.max_concurrent.set(self.concurrency as i64);
        let seats = Arc::new(Semaphore::new(self.concurrency));
        loop {
            while tokio::time::timeout(HOUSEKEEPING, gate.opened()).await.is_err() {
                self.queue.expire(STANDBY_MEMORY);
            }
            // A gate that opens again may have let another writer through in between.
            let term = gate.term();
            self.applier.reader.confirm().await;
            let mut resync = pin!(self.resync());
            let in_term = || gate.is_open() && gate.term() == term;
            while in_term() {
                tokio::select! {
                    (Ok(seat), key) = async { (seats.clone().acquire_owned().await, self.queue.take().await) } => {
                        if in_term() {
                            passes.spawn(seat::hold(seat, !C::SERIAL, self.clone().work_on(key)));
                        } else {
                            self.queue.add(&key);
                            self.queue.done(key, Next::Rest);
                        }
                    }
                    Some(_) = passes.join_next() => {}
                    () = &mut resync => {}
                    _ = housekeeping.tick() => self.queue.measure_running(),
                }
            }
        }
    }

    /// Asks for a pass over every subject, now and then periodically. It never returns.
    async fn resync(&self) {
        loop {
            for key in self.subjects.keys(C::concerns) {
                self.queue.add_with(key, Priority::Resync);
            }
            match self.resync_period {
                Duration::ZERO => std::future::pending().await,
                period => tokio::time::sleep(period).await,
            }
        }
    }

    async fn work_on(self: Arc<Self>, key: Key) {
        let span = tracing::info_span!(
            parent: None,
            "reconcile",
            controller = C::NAME,
            object = %key,
            otel.status_code = Empty,
        );
        let started = Instant::now();
        self.metrics.active.inc();
        let next = self.guarded_pass(&key).instrument(span).await;
        self.metrics.active.dec();
        self.metrics.time.observe(started.elapsed().as_secs_f64());
        self.queue.done(key, next);
    }

    async fn guarded_pass(&self, key: &Key) -> Next {
        let pass = tokio::time::timeout(C::TIMEOUT, AssertUnwindSafe(self.pass(key)).catch_unwind());
        let failure = match pass.await {
            Ok(Ok(Ok(None))) => return self.ended("success", Next::Rest),
            Ok(Ok(Ok(Some(recheck)))) => {
                let delay = recheck.duration_since(Timestamp::now()).try_into().unwrap_or_default();
                return self.ended("requeue_after", Next::After(delay));
            }
            Ok(Ok(Err(failure))) => failure,
            Ok(Err(panic)) => {
                self.metrics.panics.inc();
                let text =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                Failure::Panic(text.unwrap_or("no message").into())
            }
            Err(_) => {
                self.metrics.timeouts.inc();
                Failure::Timeout(C::TIMEOUT)
            }
        };
        self.report(key, failure).await
    }

    async fn report(&self, key: &Key, failure: Failure) -> Next {
        let retry = Next::Retry { max_backoff: C::MAX_BACKOFF };
        if failure.is_stale() || !self.applier.gate.is_open() {
            tracing::debug!("planning again: {failure}");
            return self.ended("requeue", retry);
        }
        Span::current().record("otel.status_code", "error");
        self.metrics.errors.inc();
        let Some(subject) = self.subjects.get(key) else {
            tracing::warn!("{failure}");
            return self.ended("error", retry);
        };
        self.applier.publish(&subject.id, &Event::warning("ReconcileFailed", failure.to_string())).await;
        // Events expire, and a panic will not mend itself.
        if let Failure::Panic(_) = failure {
            let plan =
                Plan { waiting: Some(Wait::new("ReconcileFailed", failure.to_string())), ..Plan::new() };
            _ = self.carry_out(plan, &subject, Timestamp::now()).await;
        }
        self.ended("error", retry)
    }

    fn ended(&self, result: &str, next: Next) -> Next {
        self.metrics.result(result).inc();
        next
    }

    /// Returns when to look again.
    async fn pass(&self, key: &Key) -> Result<Option<Timestamp>, Failure> {
        self.settle_doubts(key).await?;
        let subject = match self.subjects.lookup(key) {
            Some(Ok(subject)) if subject.selected => subject,
            Some(Err(bad)) if bad.bare.selected => {
                let mut plan = Plan::new();
                plan.reject("Undecodable", bad.to_string()).wait(Wait::new("Undecodable", bad.to_string()));
                return self.carry_out(plan, &bad.bare, Timestamp::now()).await;
            }
            _ => {
                self.metrics.waiting(key, None);
                self.controller.forget(key);
                return Ok(None);
            }
        };
        let observed = self.controller.observe(subject.clone()).await.map_err(controller_failure)?;
        let now = Timestamp::now();
        let plan = self.controller.plan(&observed, now);
        self.controller.planned(&observed, &plan);
        drop(observed);
        self.carry_out(plan, &subject, now).await
    }

    async fn carry_out<V>(
        &self,
        mut plan: Plan<C::Call>,
        subject: &Object<V>,
        now: Timestamp,
    ) -> Result<Option<Timestamp>, Failure> {
        let wait = plan.waiting.take().map(|wait| wait.continuing(subject.stored_wait(C::NAME), now));
        self.metrics.waiting(subject.key(), wait.as_ref());
        store_wait(&mut plan, subject, C::NAME, wait);
        if plan.rejected {
            self.metrics.terminal_errors.inc();
        }
        // Nothing will come of the steps, so looking again soon would only repeat them.
        if self.applier.dry_run && !plan.steps.is_empty() {
            plan.recheck = plan.recheck.map(|time| time.max(now + DRY_RUN_PAUSE));
        }
        let mut failures = Vec::new();
        let outcome = self.apply_all(&subject.id, plan.steps, &mut failures).await;
        failures.extend(outcome.err());
        failures.into_iter().min_by_key(Failure::is_stale).map_or(Ok(plan.recheck), Err)
    }

    /// Failures within an aside go to `failures`, and stop nothing outside it.
    async fn apply_all(
        &self,
        subject: &ObjectRef,
        steps: Vec<Step<C::Call>>,
        failures: &mut Vec<Failure>,
    ) -> Result<(), Failure> {
        for step in steps {
            match step {
                Step::Writes(writes) => self.write(subject, writes).await?,
                Step::WritesIn(cluster, writes) => self.write_in(cluster, subject, writes).await?,
                Step::Call(call) => self.call(call).await?,
                Step::Event(event) => self.applier.publish(subject, &event).await,
                Step::Aside(steps) => {
                    let outcome = Box::pin(self.apply_all(subject, steps, failures)).await;
                    failures.extend(outcome.err());
                }
            }
        }
        Ok(())
    }

    /// No plan is made until we know what became of the last one's writes.
    async fn settle_doubts(&self, key: &Key) -> Result<(), ApiError> {
        let subjects =
            if C::SERIAL { self.doubts.lock().keys().cloned().collect() } else { vec![key.clone()] };
        for subject in subjects {
            let targets = self.doubts.lock().get(&subject).cloned().unwrap_or_default();
            for target in &targets {
                self.applier.reader.refresh(target).await?;
            }
            self.doubts.lock().remove(&subject);
        }
        Ok(())
    }

    async fn write(&self, subject: &ObjectRef, writes: Vec<Write>) -> Result<(), Failure> {
        // Recorded first, as a pass that times out never learns which of them failed.
        let mut doubts = self.doubts.lock().get(&subject.key).cloned().unwrap_or_default();
        let sent: Vec<_> = writes.iter().map(|write| (write.verb(), write.target().clone())).collect();
        let targets = sent.iter().map(|(_, target)| target.clone());
        self.doubts.lock().insert(subject.key.clone(), doubts.iter().cloned().chain(targets).collect());
        let failures = self.applier.write_all(&self.applier.reader, subject, writes, CONCURRENCY).await;
        let failed: HashSet<_> = failures.iter().map(|failure| &failure.target).collect();
        for (verb, target) in
            sent.iter().filter(|(_, target)| !self.applier.dry_run && !failed.contains(target))
        {
            self.controller.wrote(&subject.key, verb, target);
        }
        doubts.extend(failures.iter().map(|failure| failure.target.clone()));
        match doubts.is_empty() {
            true => self.doubts.lock().remove(&subject.key),
            false => self.doubts.lock().insert(subject.key.clone(), doubts),
        };
        self.conclude(subject, failures)
    }

    /// What failed is read again once, and leaves no doubt behind: a cluster that is gone would never settle it.
    async fn write_in(&self, name: &str, subject: &ObjectRef, writes: Vec<Write>) -> Result<(), Failure> {
        let cluster =
            self.controller.remote(&subject.key, name).ok_or_else(|| Failure::NoRemote(name.into()))?;
        let exchange = async {
            let failures = self.applier.write_all(&cluster, subject, writes, REMOTE_CONCURRENCY).await;
            futures::future::join_all(failures.iter().map(|failure| cluster.refresh(&failure.target))).await;
            failures
        };
        let span = tracing::info_span!("remote", cluster = name);
        self.conclude(subject, seat::outside(exchange).instrument(span).await)
    }

    fn conclude(&self, subject: &ObjectRef, failures: Vec<WriteError>) -> Result<(), Failure> {
        for failure in failures.iter().filter(|failure| !failure.is_stale()) {
            self.controller.write_failed(&subject.key, failure.verb, &failure.target, &failure.cause);
        }
        let gravest = failures.into_iter().min_by_key(WriteError::is_stale);
        gravest.map_or(Ok(()), |failure| Err(Failure::Write(failure.into())))
    }

    async fn call(&self, call: C::Call) -> Result<(), Failure> {
        if self.applier.dry_run {
            tracing::info!("dry run: would {call}");
            return Ok(());
        }
        if !self.applier.gate.is_open() {
            return Err(ApiError::Fenced.into());
        }
        let span = tracing::info_span!("call", otel.name = %call);
        tracing::debug!("{call}");
        self.controller.call(&call).instrument(span).await.map_err(controller_failure)
    }
}

fn controller_failure(error: impl std::error::Error + Send + Sync + 'static) -> Failure {
    Failure::Controller(error.into())
}

/// Adds the write that brings the subject's stored wait up to date, if one is needed.
fn store_wait<C, V>(plan: &mut Plan<C>, subject: &Object<V>, controller: &str, wait: Option<Wait>) {
    if wait.as_ref() == subject.stored_wait(controller) {
        return;
    }
    let key = format!("{}{controller}", Wait::ANNOTATION_PREFIX);
    let value = wait.map(|wait| serde_json::json!(wait).to_string());
    let annotate = |patch: Patch| patch.set(&["metadata", "annotations", &key], &value);
    // It rides on the plan's last write where that is a patch of the subject.
    if let Some(Step::Writes(writes)) = plan.steps.iter_mut().rfind(|step| !matches!(step, Step::Event(_)))
        && let [Write::Patch(patch)] = &mut writes[..]
        && patch.target == subject.id
        && patch.subresource.is_none()
    {
        *patch = annotate(patch.clone());
    } else {
        plan.write(annotate(Patch::new(subject)));
    }
}
