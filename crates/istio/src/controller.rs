//! Ties observing and planning to the runtime.

use std::{convert::Infallible, sync::Arc, time::Duration};

use parking_lot::Mutex;
use windlass_runtime::{
    ApiError, Controller, Forecast, Key, Object, ObjectRef, Plan, Runtime, Sketch, Timestamp,
};

use crate::{
    Settings,
    class::Id,
    metrics::{Metrics, of_kind},
    observe::{Observed, Observer},
    plan,
    view::Resource,
};

pub fn start(runtime: &Runtime, settings: Settings) {
    let resources = runtime.watch::<Resource>().selected().start();
    let metrics = Arc::new(Metrics::register(runtime));
    let counting = metrics.clone();
    resources.on_change(move |change| counting.count_change(change));
    runtime.run_with(&resources, |queue| Installations {
        observer: Observer::new(runtime.reader(), &resources, queue, settings, metrics.clone()),
        metrics,
        pass: Mutex::default(),
    });
}

struct Installations {
    observer: Observer,
    metrics: Arc<Metrics>,
    pass: Mutex<Pass>,
}

/// What tells apart, for the metrics, the writes of the pass under way.
#[derive(Default)]
struct Pass {
    absent: Vec<Id>,
    is_deletion: bool,
}

impl Controller for Installations {
    const NAME: &str = crate::NAME;
    const NAME_IN_METRICS: &str = "istiocontrolplane-controller";
    const MAX_BACKOFF: Duration = Duration::from_secs(15);
    /// Two resources may want the same object. No pass waits for helm or for a rollout.
    const SERIAL: bool = true;

    type Subject = Resource;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, resource: Arc<Object<Resource>>) -> Result<Observed, ApiError> {
        self.observer.observe(resource).await
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan::plan(observed, &self.observer.settings, now)
    }

    async fn forecast(&self, resource: Arc<Object<Resource>>, _: &Sketch) -> anyhow::Result<Forecast> {
        let observed = self.observer.observe(resource).await?;
        let workloads = self.observer.workload_changes(&observed).await?;
        Ok(plan::forecast(&observed, &workloads, &self.observer.settings))
    }

    fn planned(&self, observed: &Observed, plan: &Plan) {
        self.metrics.set_owned(self.observer.owned());
        let targets = plan.writes().filter_map(|write| Id::of(write.target()));
        let absent = targets.filter(|id| !observed.children.contains_key(id)).collect();
        *self.pass.lock() = Pass { absent, is_deletion: observed.resource.is_deleted() };
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    /// A pass for each status that we write could go round for ever on a message that varies.
    fn is_relevant(old: &Resource, new: &Resource) -> bool {
        old.metadata != new.metadata
    }

    fn wrote(&self, subject: &Key, verb: &str, target: &ObjectRef) {
        let Some(id) = Id::of(target) else { return };
        let (metrics, pass) = (&self.metrics, self.pass.lock());
        let counters = match verb {
            "delete" if pass.is_deletion => &[&metrics.deletions][..],
            "delete" => &[&metrics.deletions, &metrics.prunes],
            _ if pass.absent.contains(&id) => &[&metrics.creations],
            _ => &[&metrics.updates],
        };
        counters.iter().for_each(|family| _ = family.get_or_create(&of_kind(id.class)).inc());
        self.observer.note_write(subject, id, Ok(verb == "apply"));
    }

    fn write_failed(&self, subject: &Key, _verb: &str, target: &ObjectRef, cause: &ApiError) {
        if let Some(id) = Id::of(target).filter(|_| !matches!(cause, ApiError::Fenced)) {
            self.observer.note_write(subject, id, Err(cause.to_string()));
        }
    }

    fn forget(&self, subject: &Key) {
        self.observer.forget(subject);
        self.metrics.set_owned(self.observer.owned());
    }
}
