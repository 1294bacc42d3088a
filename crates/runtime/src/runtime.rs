//! What a program wires its controllers to, and how they are run and stopped.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use anyhow::{Context, bail};
use futures::{
    FutureExt,
    future::{BoxFuture, TryJoinAll},
};
use parking_lot::Mutex;
use prometheus_client::registry::Metric;
use tokio::{
    signal::unix::{Signal, SignalKind, signal},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;

use crate::{
    Cache, Controller, Program, Queue, Reader, Readiness, View, Watch, Writer,
    apply::Applier,
    election::Election,
    flags::Flags,
    preview::{Forecaster, Idle},
    telemetry::{health::CACHES_FILLING, metrics},
    worker::Worker,
};

/// How long passes under way get to finish. It fits within a pod's default grace period.
const STOP_GRACE: Duration = Duration::from_secs(25);

pub struct Runtime {
    pub(crate) applier: Arc<Applier>,
    pub(crate) controllers: Vec<&'static str>,
    pub(crate) gates: BTreeMap<&'static str, bool>,
    pub(crate) given_gates: Vec<String>,
    pub(crate) concurrency: usize,
    pub(crate) resync_period: Duration,
    pub(crate) stop: CancellationToken,
    pub(crate) workers: Mutex<Vec<BoxFuture<'static, ()>>>,
    pub(crate) tasks: Mutex<Vec<BoxFuture<'static, ()>>>,
    pub(crate) readiness: Readiness,
    /// In a preview, the controllers go here and make no pass.
    pub(crate) forecasters: Option<Mutex<Vec<Box<dyn Forecaster>>>>,
}

impl Runtime {
    pub(crate) fn new<P: Program>(
        applier: Applier,
        flags: &Flags,
        readiness: Readiness,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            applier: Arc::new(applier),
            controllers: flags.chosen_controllers(P::CONTROLLERS)?,
            gates: flags.gates(P::FEATURE_GATES),
            given_gates: flags.given_gates(),
            concurrency: flags.workers.get(),
            resync_period: flags.resync_period,
            stop: Default::default(),
            workers: Default::default(),
            tasks: Default::default(),
            forecasters: None,
            readiness,
        })
    }

    /// Starts describing a cache. No controller runs until all caches are full.
    pub fn watch<V: View>(&self) -> Watch<V> {
        self.applier.reader.watch()
    }

    /// For a controller that reads directly, or opens caches as it goes.
    pub fn reader(&self) -> Reader {
        self.applier.reader.clone()
    }

    pub fn writer(&self) -> Writer {
        Writer(self.applier.clone())
    }

    /// For a program that needs more than full caches to be ready.
    pub fn readiness(&self) -> Readiness {
        self.readiness.clone()
    }

    /// Runs `task` on every replica, without waiting for the caches. If it panics, the program ends.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.lock().push(task.boxed());
    }

    /// Those that `--controllers` chose.
    pub fn controllers(&self) -> &[&'static str] {
        &self.controllers
    }

    /// Whether `--controllers` includes this one, so that a program can skip its caches too.
    pub fn runs(&self, controller: &str) -> bool {
        self.controllers.contains(&controller)
    }

    pub fn feature_enabled(&self, gate: &str) -> bool {
        self.gates.get(gate) == Some(&true)
    }

    /// Whether `--feature-gates` decides this one, for a program that has another source too.
    pub fn feature_is_given(&self, gate: &str) -> bool {
        self.given_gates.iter().any(|given| given == gate)
    }

    /// Exports a new metric. A counter's name gets `_total` added.
    pub fn metric<M: Metric + Clone + Default>(&self, name: &str, help: &str) -> M {
        metrics::get().register(name, help)
    }

    /// Gives `controller` a pass over each of `subjects` that `--selector` matches: at start, whenever its
    /// view changes, and whenever it is added to the returned queue.
    pub fn run<C: Controller>(&self, subjects: &Cache<C::Subject>, controller: C) -> Queue {
        self.run_with(subjects, |_| controller)
    }

    /// As [`run`](Self::run), for a controller that holds its own queue.
    pub fn run_with<C: Controller>(
        &self,
        subjects: &Cache<C::Subject>,
        controller: impl FnOnce(Queue) -> C,
    ) -> Queue {
        let queue = Queue::new(metrics::get().queue(C::NAME_IN_METRICS));
        if !self.runs(C::NAME) {
            return queue;
        }
        let changed = queue.clone();
        subjects.on_change(move |change| match (&change.old, &change.new) {
            _ if change.sides().count() > 0 && !change.sides().any(|side| C::concerns(side)) => {}
            (Some(old), Some(new))
                if old.id == new.id && old.selected == new.selected && !C::is_relevant(old, new) => {}
            _ => changed.add(&change.key),
        });
        let (controller, subjects) = (controller(queue.clone()), subjects.clone());
        if let Some(forecasters) = &self.forecasters {
            forecasters.lock().push(Box::new(Idle { controller, subjects, queue: queue.clone() }));
            return queue;
        }
        let worker = Worker {
            controller,
            subjects,
            queue: queue.clone(),
            applier: self.applier.clone(),
            metrics: metrics::get().controller(C::NAME_IN_METRICS),
            concurrency: if C::SERIAL { 1 } else { self.concurrency },
            resync_period: self.resync_period,
            doubts: Mutex::default(),
        };
        self.workers.lock().push(worker.run(self.stop.clone()).boxed());
        queue
    }

    pub(crate) async fn serve(self, election: Election, signals: Signals) -> anyhow::Result<()> {
        let tasks = std::mem::take(&mut *self.tasks.lock());
        tokio::select! {
            Err(error) = spawn_all(tasks) => Err(error).context("a background task stopped"),
            served = self.run_controllers(election, signals) => served,
        }
    }

    /// Runs until a signal or the loss of the Lease. The Lease is released only if every pass has ended:
    /// otherwise a successor could overlap with a write of ours.
    async fn run_controllers(self, election: Election, mut signals: Signals) -> anyhow::Result<()> {
        // A replica that cannot see the cluster should not keep another from leading.
        tokio::select! {
            () = self.applier.reader.all_synced() => self.readiness.lift(CACHES_FILLING),
            () = self.readiness.lifted(CACHES_FILLING) => {}
            () = signals.next() => return Ok(()),
        }
        let mut workers = spawn_all(self.workers.into_inner());
        let work = async {
            tokio::select! {
                ended = &mut workers => return ended.map(drop).context("a controller stopped"),
                () = signals.next() => tracing::info!("stopping"),
            }
            self.stop.cancel();
            tokio::select! {
                ended = workers => ended.map(drop).context("a controller stopped"),
                () = signals.next() => bail!("stopped at once by a second signal"),
                () = tokio::time::sleep(STOP_GRACE) => bail!("passes were still running after {STOP_GRACE:?}"),
            }
        };
        tokio::select! {
            worked = work => worked?,
            () = election.run() => bail!("this replica is no longer the leader"),
        }
        election.release().await;
        Ok(())
    }
}

fn spawn_all(tasks: Vec<BoxFuture<'static, ()>>) -> TryJoinAll<JoinHandle<()>> {
    futures::future::try_join_all(tasks.into_iter().map(tokio::spawn))
}

pub(crate) struct Signals {
    terminate: Signal,
    interrupt: Signal,
}

impl Signals {
    pub fn listen() -> std::io::Result<Self> {
        Ok(Self { terminate: signal(SignalKind::terminate())?, interrupt: signal(SignalKind::interrupt())? })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}
