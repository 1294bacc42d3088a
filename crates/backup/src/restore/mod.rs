//! Decides one pass over a Restore. Pure.
//!
//! A restore changes a database, so one that has begun is never launched again.

mod controller;

use std::{sync::Arc, time::Duration};

pub(crate) use controller::start;
use windlass_api::tidb::{JobStatus, Restore};
use windlass_backup_protocol::{Mode, Outcome, Phase, Stages};
use windlass_runtime::{Object, Plan, Timestamp, Wait};

use crate::{
    Settings,
    launch::{self, Attempt, Owner, Surroundings, Task},
    status, validate,
    view::Whole,
};

pub const NAME: &str = "restore";

/// The reason of `Scheduled` and `PruneScheduled` until their Job has been seen. Without it, a Job that is not
/// there was deleted, perhaps long ago and on purpose.
const LAUNCHING: &str = "Launching";

/// One ConfigMap is waited for, for seconds, which is not worth the right to watch them all.
const LOOK_AT_GC: Duration = Duration::from_secs(2);

pub struct Observed {
    pub restore: Arc<Object<Whole<Restore>>>,
    pub around: Surroundings,
    /// TiKV's ConfigMap has a negative `gc.ratio-threshold`. Read only for a point-in-time restore yet to begin.
    pub gc_is_off: bool,
}

struct Pass<'a> {
    observed: &'a Observed,
    owner: Owner<'a>,
    around: &'a Surroundings,
    settings: &'a Settings,
    now: Timestamp,
    status: JobStatus,
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let (restore, mut plan) = (&*observed.restore, Plan::new());
    let status = restore.status.clone().unwrap_or_default();
    let outcome = status.outcome();
    if restore.metadata.deletion_timestamp.is_some() {
        return plan;
    }
    if Mode::named(&restore.spec.restore_mode) == Mode::VolumeSnapshot && !status.conditions.is_empty() {
        return status::leave_alone(outcome.is_some());
    }
    let mut pass =
        Pass { observed, owner: Owner::Restore(restore), around: &observed.around, settings, now, status };
    let work = match outcome {
        None => pass.restore(),
        Some(_) if is_to_be_pruned(restore) => pass.prune(),
        Some(_) => launch::put_back_gc(pass.owner, pass.around, settings, now),
    };
    plan.write_together(status::patch(restore, restore.status.as_ref(), &pass.status))
        .aside(status::announce(restore.status.as_ref(), &pass.status))
        .aside(work);
    plan
}

fn is_to_be_pruned(restore: &Restore) -> bool {
    let is_due = |status: &JobStatus| {
        let is_pruned =
            [Phase::PruneComplete, Phase::PruneFailed].into_iter().any(|end| status.reached(end).is_some());
        status.outcome() == Some(Outcome::Failed) && !is_pruned
    };
    restore.spec.prune == "afterFailed"
        && restore.spec.job.br.is_some()
        && restore.status.as_ref().is_some_and(is_due)
}

impl Pass<'_> {
    fn restore(&mut self) -> Plan {
        match self.around.job(self.owner, Task::Main) {
            Some(job) if job.is_busy() => {
                if status::lags_its_job(&self.status, self.owner) {
                    self.status.record(&Phase::Scheduled.report(), self.now);
                }
                self.note_launch(Phase::Scheduled);
                launch::wait_for(job)
            }
            None if !self.had_job(Phase::Scheduled, Phase::Running) => self.begin(),
            _ => {
                let mut why = self.around.ending(self.owner, Task::Main);
                // The last of several tries has said what went wrong.
                if let Some(last) =
                    self.status.reached(Phase::RetryFailed).filter(|_| self.status.is_in(Phase::RetryFailed))
                {
                    why = format!("{why}: {}", last.message);
                }
                self.status.record(&Phase::Failed.because("AlreadyFailed", why), self.now);
                Plan::new()
            }
        }
    }

    fn begin(&mut self) -> Plan {
        let (restore, cluster) = (&self.observed.restore, self.around.cluster.as_deref());
        if let Err(fault) = validate::restore(restore, cluster.map(|cluster| &cluster.view), self.settings) {
            self.status.record(&Phase::Invalid.because("InvalidSpec", fault), self.now);
            return Plan::new();
        }
        let mut attempt = self.attempt(Task::Main);
        let needs_gc_off = Mode::named(&restore.spec.restore_mode) == Mode::Pitr && !self.observed.gc_is_off;
        if let Some(cluster) = cluster.filter(|_| needs_gc_off) {
            let why = format!(
                "the TiKV ConfigMap of {} does not have gc.ratio-threshold = -1 yet; the cluster controller \
                 sets that, unless the cluster has no spec.tikv.config and the ConfigMap is your own",
                cluster.id
            );
            let wait = Wait::new("GcNotOff", why).on(&cluster.id);
            attempt.then =
                Plan { waiting: Some(wait.clone()), recheck: Some(self.now + LOOK_AT_GC), ..Plan::new() };
            attempt.trouble = Some(wait);
        }
        self.status.record(
            &attempt.report_as(Phase::Scheduled.because(LAUNCHING, &attempt.note), Phase::RetryFailed),
            self.now,
        );
        attempt.then
    }

    fn prune(&mut self) -> Plan {
        if let Some(job) = self.around.busy_job(self.owner) {
            self.note_launch(Phase::PruneScheduled);
            return launch::wait_for(job);
        }
        if self.around.job(self.owner, Task::Prune).is_some()
            || self.had_job(Phase::PruneScheduled, Phase::PruneRunning)
        {
            let ending = self.around.ending(self.owner, Task::Prune);
            self.status.record(&Phase::PruneFailed.because("JobDied", ending), self.now);
            return Plan::new();
        }
        let attempt = self.attempt(Task::Prune);
        self.status.record(
            &attempt.report_as(Phase::PruneScheduled.because(LAUNCHING, ""), Phase::PruneScheduled),
            self.now,
        );
        attempt.then
    }

    fn had_job(&self, scheduled: Phase, running: Phase) -> bool {
        self.status.reached(running).is_some()
            || self.status.reached(scheduled).is_some_and(|it| it.reason.is_empty())
    }

    fn note_launch(&mut self, scheduled: Phase) {
        if let Some(condition) = self.status.reached(scheduled).filter(|_| self.status.is_in(scheduled)) {
            self.status.record(&scheduled.because("", &condition.message), self.now);
        }
    }

    fn attempt(&self, task: Task) -> Attempt {
        launch::attempt(self.owner, task, self.around, self.settings, self.now)
    }
}
