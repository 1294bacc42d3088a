//! From a resource to its Job.
//!
//! The status says `Scheduled` before the Job is created, on condition that the resource is unchanged. So a
//! finished resource is never run again, and `Scheduled` without a Job means that nothing has run yet.

mod credentials;
mod order;
mod pod;
mod staging;
mod surroundings;

use std::time::Duration;

pub use order::{Owner, Task};
pub use surroundings::{Launcher, Refusal, Supplies, Surroundings};
use windlass_backup_protocol::{Phase, Report, keys};
use windlass_runtime::{Deletion, Object, Plan, Timestamp, Wait, Write};

use crate::{
    Settings, validate,
    view::{Job, JobState, is_annotated},
};

/// Secrets and claims are not watched, so that neither needs a cache or the right to list them.
const LOOK_AGAIN: Duration = Duration::from_secs(10);

/// Why a Job cannot be made yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub wait: Wait,
    /// Its end brings a watch event.
    is_watched: bool,
}

impl Obstacle {
    fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { wait: Wait::new(reason, message), is_watched: false }
    }

    fn watched(wait: Wait) -> Self {
        Self { wait, is_watched: true }
    }
}

pub struct Attempt {
    /// What is in the way, or what the API server said to the last try.
    pub trouble: Option<Wait>,
    /// Names the fields that have no effect.
    pub note: String,
    /// To follow the status that records this attempt.
    pub then: Plan,
}

impl Attempt {
    pub fn report(&self) -> Report {
        self.report_as(Phase::Scheduled.because("", &self.note), Phase::RetryFailed)
    }

    pub fn report_as(&self, clear: Report, troubled: Phase) -> Report {
        self.trouble.as_ref().map_or(clear, |trouble| troubled.because(&trouble.reason, &trouble.message))
    }
}

pub fn attempt(
    owner: Owner,
    task: Task,
    around: &Surroundings,
    settings: &Settings,
    now: Timestamp,
) -> Attempt {
    let mut then = Plan::new();
    let trouble = match writes(owner, task, around, settings) {
        Ok(writes) => {
            let refusal = around
                .refusal
                .as_ref()
                .filter(|refusal| writes.iter().any(|write| *write.target() == refusal.target));
            writes.into_iter().for_each(|write| _ = then.write(write));
            refusal.map(|refusal| Wait::new(owner.refusal_reason(), &refusal.message))
        }
        Err(Obstacle { wait, is_watched }) => {
            then.wait(wait.clone()).recheck = (!is_watched).then(|| now + LOOK_AGAIN);
            Some(wait)
        }
    };
    Attempt { trouble, note: validate::without_effect(owner), then }
}

fn writes(
    owner: Owner,
    task: Task,
    around: &Surroundings,
    settings: &Settings,
) -> Result<Vec<Write>, Obstacle> {
    if let Some(other) = around.jobs.get(&owner.job_name(task)) {
        let why = format!("Job {} is left from an earlier run, or has another owner", other.name());
        return Err(Obstacle::new("JobInTheWay", why));
    }
    let claim = staging::claim(owner, task, &around.supplies)?;
    let job = pod::job(owner, task, around, settings)?;
    Ok(claim.iter().map(Write::create).chain([Write::create(&job)]).collect())
}

pub fn wait_for(job: &Object<Job>) -> Plan {
    let mut plan = Plan::new();
    let (reason, state) = match job.state {
        _ if job.terminating => ("JobStopping", "is being deleted"),
        JobState::Empty => {
            ("JobPending", "has no pod; if that lasts, its Events say why, such as a missing ServiceAccount")
        }
        JobState::Pending => {
            ("JobPending", "has a pod that is not running; if that lasts, the pod's Events say why")
        }
        _ => ("JobRunning", "has not ended"),
    };
    plan.wait(Wait::new(reason, format!("Job {} {state}", job.name())).on(&job.id));
    plan
}

/// Its name is free only once its pods are gone, so two runs never write side by side.
pub fn remove(job: &Object<Job>) -> Plan {
    let mut plan = wait_for(job);
    plan.write_together((!job.terminating).then(|| Write::delete_as(job, Deletion::Foreground)));
    plan
}

/// A Job that was killed could not lower TiKV's GC lifetime again, so another does.
pub fn put_back_gc(owner: Owner, around: &Surroundings, settings: &Settings, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    if !is_annotated(owner.metadata(), keys::SAVED_GC_LIFE_TIME) {
        return plan;
    }
    if let Some(job) = around.busy_job(owner) {
        return wait_for(job);
    }
    let Some(job) = around.job(owner, Task::PutBackGc) else {
        return attempt(owner, Task::PutBackGc, around, settings, now).then;
    };
    let why = format!("Job {} did not put tikv_gc_life_time back; delete it to try again", job.name());
    plan.wait(Wait::new("GcLifeTimeRaised", why).on(&job.id));
    plan
}
