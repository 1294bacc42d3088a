//! Ties the BroadcastJob planner to the caches.

use std::{convert::Infallible, sync::Arc};

use windlass_runtime::{ApiError, Controller, Forecast, Key, ObjectRef, Plan, Runtime, Sketch, Timestamp};

use super::{KIND, Observed, plan, status::has_ended};
use crate::{
    Cluster, names,
    view::{BroadcastJob, Held},
};

pub fn start(runtime: &Runtime, cluster: &Arc<Cluster>) {
    // A leader that missed the end of a job would start its pods again.
    let jobs = runtime.watch::<BroadcastJob>().selected().confirmed_on_takeover().start();
    let queue = runtime.run(&jobs, BroadcastJobs(cluster.clone()));
    cluster.wake_for_pods(KIND, &queue);
    cluster.wake_for_budgets(names::BROADCAST_JOB, &jobs, &queue);
    cluster.nodes().on_change(move |_| {
        jobs.all().iter().filter(|job| !has_ended(job)).for_each(|job| queue.add(job.key()));
    });
}

struct BroadcastJobs(Arc<Cluster>);

impl Controller for BroadcastJobs {
    const NAME: &str = names::BROADCAST_JOB;
    const NAME_IN_METRICS: &str = "broadcastjob-controller";

    type Subject = BroadcastJob;
    type Observed = Observed;
    type Call = Infallible;
    type Error = Infallible;

    async fn observe(&self, job: Held<BroadcastJob>) -> Result<Observed, Infallible> {
        let cluster = &self.0;
        Ok(Observed {
            pods: cluster.pods().of(&job.id),
            nodes: if has_ended(&job) { Vec::new() } else { cluster.nodes().all() },
            budgets: cluster.budgets_in(job.namespace().unwrap_or_default()),
            failure: cluster.take_failure(Self::NAME, job.key()),
            seed: fastrand::u64(..),
            job,
        })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, &self.0.settings, now)
    }

    async fn forecast(&self, job: Held<BroadcastJob>, sketch: &Sketch) -> anyhow::Result<Forecast> {
        crate::forecast::play(self, job, sketch).await
    }

    async fn call(&self, call: &Infallible) -> Result<(), Infallible> {
        match *call {}
    }

    fn write_failed(&self, job: &Key, verb: &str, target: &ObjectRef, cause: &ApiError) {
        self.0.note_failure(Self::NAME, job, verb, target, cause);
    }

    fn forget(&self, job: &Key) {
        self.0.take_failure(Self::NAME, job);
    }
}
