//! Prometheus metrics, under the names that controller-runtime's dashboards expect.

use std::{
    collections::HashMap,
    sync::{LazyLock, atomic::AtomicU64},
    time::Duration,
};

use http::{Method, StatusCode};
use parking_lot::{Mutex, RwLock};
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};

use crate::{Key, Wait};

pub(crate) type Labels = Vec<(&'static str, String)>;
type Seconds = Gauge<f64, AtomicU64>;
pub(crate) type Histograms = Family<Labels, Histogram, fn() -> Histogram>;

const RECONCILE_BUCKETS: [f64; 40] = [
    0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.25,
    1.5, 1.75, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 15.0, 20.0, 25.0, 30.0, 40.0,
    50.0, 60.0,
];
/// Upstream's powers of ten, and two more bounds so that a slow p99 shows.
const QUEUE_BUCKETS: [f64; 14] =
    [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.25, 0.5, 1.0, 10.0, 100.0, 1000.0];

pub(crate) fn get() -> &'static Metrics {
    static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);
    &METRICS
}

pub(crate) struct Metrics {
    registry: RwLock<Registry>,
    reconciles: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    terminal_errors: Family<Labels, Counter>,
    panics: Family<Labels, Counter>,
    timeouts: Family<Labels, Counter>,
    max_concurrent: Family<Labels, Gauge>,
    active: Family<Labels, Gauge>,
    time: Histograms,
    depth: Family<Labels, Gauge>,
    adds: Family<Labels, Counter>,
    retries: Family<Labels, Counter>,
    unfinished: Family<Labels, Seconds>,
    longest: Family<Labels, Seconds>,
    queue_duration: Histograms,
    work_duration: Histograms,
    requests: Family<Labels, Counter>,
    request_duration: Histograms,
    leading: Family<Labels, Gauge>,
    waiting: Family<Labels, Gauge>,
}

pub(crate) struct ControllerMetrics {
    name: &'static str,
    pub errors: Counter,
    pub terminal_errors: Counter,
    pub panics: Counter,
    pub timeouts: Counter,
    pub max_concurrent: Gauge,
    pub active: Gauge,
    pub time: Histogram,
    /// The reason under which each waiting subject has its series.
    reasons: Mutex<HashMap<Key, String>>,
}

pub(crate) struct QueueMetrics {
    pub depth: Gauge,
    pub adds: Counter,
    pub retries: Counter,
    pub unfinished: Seconds,
    pub longest: Seconds,
    pub queue_duration: Histogram,
    pub work_duration: Histogram,
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

fn add_histograms(registry: &mut Registry, name: &str, help: &str, make: fn() -> Histogram) -> Histograms {
    let family = Family::new_with_constructor(make);
    registry.register(name, help, family.clone());
    family
}

impl Metrics {
    fn new() -> Self {
        let mut registry = Registry::default();
        registry.register_collector(Box::new(super::process::Process));
        let r = &mut registry;
        let version: Family<Labels, Gauge> = add(r, "windlass_build_info", "The version that is running");
        version.get_or_create(&vec![("version", env!("CARGO_PKG_VERSION").into())]).set(1);
        let (pass, queue) = (|| Histogram::new(RECONCILE_BUCKETS), || Histogram::new(QUEUE_BUCKETS));
        let request = || Histogram::new(exponential_buckets(0.005, 2.0, 14));
        Self {
            reconciles: add(r, "controller_runtime_reconcile", "Passes, by result"),
            errors: add(r, "controller_runtime_reconcile_errors", "Passes that failed"),
            terminal_errors: add(
                r,
                "controller_runtime_terminal_reconcile_errors",
                "Passes over an invalid object",
            ),
            panics: add(r, "controller_runtime_reconcile_panics", "Passes that panicked"),
            timeouts: add(r, "controller_runtime_reconcile_timeouts", "Passes abandoned as too slow"),
            max_concurrent: add(r, "controller_runtime_max_concurrent_reconciles", "Passes allowed at once"),
            active: add(r, "controller_runtime_active_workers", "Passes under way"),
            time: add_histograms(r, "controller_runtime_reconcile_time_seconds", "Length of a pass", pass),
            depth: add(r, "workqueue_depth", "Keys waiting for a pass"),
            adds: add(r, "workqueue_adds", "Keys queued"),
            retries: add(r, "workqueue_retries", "Keys queued again with backoff"),
            unfinished: add(r, "workqueue_unfinished_work_seconds", "Summed age of the passes under way"),
            longest: add(
                r,
                "workqueue_longest_running_processor_seconds",
                "Age of the oldest pass under way",
            ),
            queue_duration: add_histograms(r, "workqueue_queue_duration_seconds", "Time a key waited", queue),
            work_duration: add_histograms(
                r,
                "workqueue_work_duration_seconds",
                "Time a key was worked on",
                queue,
            ),
            requests: add(r, "rest_client_requests", "API requests, by status code"),
            request_duration: add_histograms(
                r,
                "rest_client_request_duration_seconds",
                "Time to an answer",
                request,
            ),
            leading: add(r, "leader_election_master_status", "1 while this replica holds the lock"),
            waiting: add(r, "windlass_waiting_since_seconds", "When an object began to wait, in Unix time"),
            registry: RwLock::new(registry),
        }
    }

    pub fn register<M: Metric + Clone + Default>(&self, name: &str, help: &str) -> M {
        add(&mut self.registry.write(), name, help)
    }

    pub fn register_histograms(&self, name: &str, help: &str, make: fn() -> Histogram) -> Histograms {
        add_histograms(&mut self.registry.write(), name, help, make)
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        if let Err(error) =
            prometheus_client::encoding::prometheus_text::encode(&mut text, &self.registry.read())
        {
            tracing::warn!(%error, "cannot encode the metrics");
        }
        text
    }

    pub fn controller(&self, name: &'static str) -> ControllerMetrics {
        let labels = &vec![("controller", name.to_owned())];
        let metrics = ControllerMetrics {
            name,
            errors: self.errors.get_or_create_owned(labels),
            terminal_errors: self.terminal_errors.get_or_create_owned(labels),
            panics: self.panics.get_or_create_owned(labels),
            timeouts: self.timeouts.get_or_create_owned(labels),
            max_concurrent: self.max_concurrent.get_or_create_owned(labels),
            active: self.active.get_or_create_owned(labels),
            time: self.time.get_or_create_owned(labels),
            reasons: Mutex::default(),
        };
        // Series that start at zero let `rate` see the first error.
        for result in ["success", "error", "requeue", "requeue_after"] {
            metrics.result(result);
        }
        metrics
    }

    pub fn queue(&self, name: &str) -> QueueMetrics {
        let labels = &vec![("controller", name.to_owned()), ("name", name.to_owned())];
        QueueMetrics {
            depth: self.depth.get_or_create_owned(labels),
            adds: self.adds.get_or_create_owned(labels),
            retries: self.retries.get_or_create_owned(labels),
            unfinished: self.unfinished.get_or_create_owned(labels),
            longest: self.longest.get_or_create_owned(labels),
            queue_duration: self.queue_duration.get_or_create_owned(labels),
            work_duration: self.work_duration.get_or_create_owned(labels),
        }
    }

    pub fn api_request(&self, method: &Method, host: &str, status: Option<StatusCode>, time: Duration) {
        let code = status.as_ref().map_or("<error>", StatusCode::as_str).to_owned();
        let host = ("host", host.to_owned());
        self.requests
            .get_or_create(&vec![("code", code), host.clone(), ("method", method.to_string())])
            .inc();
        self.request_duration
            .get_or_create(&vec![host, ("verb", method.to_string())])
            .observe(time.as_secs_f64());
    }

    pub fn leading(&self, lock: &str, leading: bool) {
        self.leading.get_or_create(&vec![("name", lock.to_owned())]).set(leading.into());
    }
}

impl ControllerMetrics {
    pub fn waiting(&self, subject: &Key, wait: Option<&Wait>) {
        let labels = |reason| {
            vec![("controller", self.name.into()), ("object", subject.to_string()), ("reason", reason)]
        };
        let mut reasons = self.reasons.lock();
        if let Some(reason) = reasons.remove(subject) {
            get().waiting.remove(&labels(reason));
        }
        if let Some(Wait { reason, since: Some(since), .. }) = wait {
            get().waiting.get_or_create(&labels(reason.clone())).set(since.as_second());
            reasons.insert(subject.clone(), reason.clone());
        }
    }

    pub fn result(&self, result: &str) -> Counter {
        get()
            .reconciles
            .get_or_create_owned(&vec![("controller", self.name.into()), ("result", result.into())])
    }
}
