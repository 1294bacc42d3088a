//! A CompactBackup: one Job, whose creation is retried a limited number of times.

use std::{convert::Infallible, sync::Arc, time::Duration};

use windlass_api::tidb::{CompactBackup, CompactRetryRecord, CompactStatus};
use windlass_backup_protocol::{Phase, in_seconds};
use windlass_runtime::{ApiError, Controller, Event, Key, Object, ObjectRef, Plan, Runtime, Timestamp, Wait};

use crate::{
    Settings,
    caches::Caches,
    launch::{self, Launcher, Owner, Surroundings, Task},
    status, validate,
    view::Whole,
};

pub const NAME: &str = "compact-backup";

const FIRST_DELAY: Duration = Duration::from_secs(10);
const LONGEST_DELAY: Duration = Duration::from_secs(360);

pub struct Observed {
    pub compaction: Arc<Object<Whole<CompactBackup>>>,
    pub around: Surroundings,
}

pub fn is_over(compaction: &CompactBackup) -> bool {
    compaction
        .status
        .as_ref()
        .is_some_and(|status| Phase::Complete.is(&status.state) || Phase::Failed.is(&status.state))
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let (compaction, mut plan) = (&*observed.compaction, Plan::new());
    if is_over(compaction) || compaction.metadata.deletion_timestamp.is_some() {
        return plan;
    }
    let (owner, mut status) = (Owner::Compaction(compaction), compaction.status.clone().unwrap_or_default());
    let work = match observed.around.job(owner, Task::Main) {
        Some(job) if job.is_busy() => launch::wait_for(job),
        Some(_) => {
            let last_try = Some(&status.message).filter(|_| Phase::RetryFailed.is(&status.state));
            let why = observed.around.ending(owner, Task::Main)
                + &last_try.map(|why| format!(": {why}")).unwrap_or_default();
            fail(&mut status, why)
        }
        // Compacting a span twice does no harm, so a Job that was deleted is simply made again.
        None => begin(observed, &mut status, settings, now),
    };
    plan.write_together(status::patch(compaction, compaction.status.as_ref(), &status)).aside(work);
    plan
}

fn fail(status: &mut CompactStatus, why: String) -> Plan {
    let mut plan = Plan::new();
    plan.event(Event::warning("Failed", &why));
    (status.state, status.message) = (Phase::Failed.to_string(), why);
    plan
}

fn begin(observed: &Observed, status: &mut CompactStatus, settings: &Settings, now: Timestamp) -> Plan {
    let (compaction, around) = (&observed.compaction, &observed.around);
    if let Err(fault) = validate::compaction(compaction, settings) {
        return fail(status, fault);
    }
    if let Some(pause) = backoff(status, now) {
        return pause;
    }
    let attempt = launch::attempt(Owner::Compaction(compaction), Task::Main, around, settings, now);
    let last_noted = status.backoff_retry_status.last().and_then(|last| last.detect_failed_at.as_ref());
    let is_noted = around
        .refusal
        .as_ref()
        .zip(last_noted)
        .is_some_and(|(refusal, noted)| in_seconds(refusal.at) <= *noted);
    let can_try = attempt.then.writes().next().is_some();
    let Some(trouble) = attempt.trouble.filter(|_| !(can_try && is_noted)) else {
        (status.state, status.message) = (Phase::Scheduled.to_string(), attempt.note);
        return attempt.then;
    };
    let retry_num = status.backoff_retry_status.len() as i64 + 1;
    let record = CompactRetryRecord {
        retry_num,
        detect_failed_at: Some(in_seconds(now)),
        retry_reason: trouble.message.clone(),
    };
    status.backoff_retry_status.push(record);
    let most = compaction.spec.max_retry_times.unwrap_or(6);
    if retry_num > most.into() {
        return fail(status, format!("{}; maxRetryTimes is {most}", trouble.message));
    }
    (status.state, status.message) = (Phase::RetryFailed.to_string(), trouble.message);
    backoff(status, now).unwrap_or_default()
}

fn backoff(status: &CompactStatus, now: Timestamp) -> Option<Plan> {
    let last = status.backoff_retry_status.last()?;
    let doublings = status.backoff_retry_status.len() as u32 - 1;
    let due = last.detect_failed_at.as_ref()?.0
        + FIRST_DELAY.saturating_mul(2u32.saturating_pow(doublings)).min(LONGEST_DELAY);
    let wait = Wait::new("RetryBackoff", format!("{}; it is retried at {due}", last.retry_reason));
    (now < due).then(|| Plan { waiting: Some(wait), recheck: Some(due), ..Plan::new() })
}

pub(crate) fn start(runtime: &Runtime, caches: &Caches, settings: &Settings) {
    let cluster_of = |compaction: &Whole<CompactBackup>| {
        Owner::Compaction(compaction).cluster().filter(|_| !is_over(compaction))
    };
    runtime.run_with(&caches.compactions, |queue| Compactions {
        launcher: Launcher::new(caches, runtime.reader(), &caches.compactions, cluster_of, queue),
        settings: settings.clone(),
    });
}

struct Compactions {
    launcher: Launcher,
    settings: Settings,
}

impl Controller for Compactions {
    const NAME: &str = NAME;

    type Subject = Whole<CompactBackup>;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, compaction: Arc<Object<Self::Subject>>) -> Result<Observed, ApiError> {
        let owner = Owner::Compaction(&compaction);
        let mut around = self.launcher.gather(owner);
        if !is_over(&compaction) {
            self.launcher.complete(owner, &mut around).await?;
        }
        Ok(Observed { compaction, around })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, &self.settings, now)
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn write_failed(&self, subject: &Key, _verb: &str, target: &ObjectRef, cause: &ApiError) {
        self.launcher.write_failed(subject, target, cause);
    }

    fn forget(&self, subject: &Key) {
        self.launcher.forget(subject);
    }
}
