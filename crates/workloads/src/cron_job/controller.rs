//! Ties the AdvancedCronJob planner to the caches.

use std::{convert::Infallible, sync::Arc};

use jiff::tz::TimeZone;
use windlass_runtime::{Controller, Plan, Runtime, Timestamp};

use super::{
    Observed, plan,
    view::{BroadcastChild, Child, CronJob},
};
use crate::{
    Cluster,
    cluster::{Owned, wake_owner},
    names,
    view::Held,
};

const KIND: &str = "AdvancedCronJob";

pub fn start(runtime: &Runtime, _: &Arc<Cluster>) {
    // A leader that missed what its predecessor started would start it again.
    let cron_jobs = runtime.watch::<CronJob>().selected().confirmed_on_takeover().start();
    let jobs = runtime.watch::<Child>().confirmed_on_takeover().start();
    let broadcasts = runtime.watch::<BroadcastChild>().optional().confirmed_on_takeover().start();
    runtime.run_with(&cron_jobs, |queue| {
        wake_owner(&jobs, |job| job.owner.as_ref(), KIND, &queue);
        wake_owner(&broadcasts, |job| job.0.owner.as_ref(), KIND, &queue);
        CronJobs {
            jobs: Owned::new(jobs, |job| job.owner.as_ref()),
            broadcasts: Owned::new(broadcasts, |job| job.0.owner.as_ref()),
            zone: TimeZone::try_system().unwrap_or(TimeZone::UTC),
        }
    });
}

struct CronJobs {
    jobs: Owned<Child>,
    broadcasts: Owned<BroadcastChild>,
    zone: TimeZone,
}

impl Controller for CronJobs {
    const NAME: &str = names::CRON_JOB;
    const NAME_IN_METRICS: &str = "advancedcronjob-controller";

    type Subject = CronJob;
    type Observed = Observed;
    type Call = Infallible;
    type Error = Infallible;

    async fn observe(&self, cron_job: Held<CronJob>) -> Result<Observed, Infallible> {
        let children = if cron_job.spec.template["broadcastJobTemplate"].is_null() {
            Some(self.jobs.of(&cron_job.id))
        } else {
            let children = self
                .broadcasts
                .of(&cron_job.id)
                .into_iter()
                .map(|job| Arc::new(job.with_view(job.0.clone())));
            self.broadcasts.cache.is_complete().then(|| children.collect())
        };
        Ok(Observed { cron_job, children, zone: self.zone.clone() })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, now)
    }

    async fn call(&self, call: &Infallible) -> Result<(), Infallible> {
        match *call {}
    }
}
