//! A snapshot or a dump: one Job, which is run again if it dies without a report.

use std::time::Duration;

use windlass_api::tidb::BackoffRetryRecord;
use windlass_backup_protocol::{Phase, Stages, in_seconds};
use windlass_runtime::{Event, Plan, Wait, parse_duration};

use super::{Pass, later, waiting};
use crate::{
    launch::{self, Task},
    status, validate,
};

pub(super) fn plan(pass: &mut Pass) -> Plan {
    if pass.view.outcome.is_some() {
        return launch::put_back_gc(pass.owner(), pass.around, pass.settings, pass.now);
    }
    if pass.status.backoff_retry_status.last().is_some_and(|record| record.real_retry_at.is_none()) {
        return retry(pass);
    }
    let has_run = [Phase::Prepare, Phase::Running].into_iter().any(|phase| pass.status.job.is_in(phase));
    match pass.around.job(pass.owner(), Task::Main) {
        Some(job) if job.is_busy() => {
            if status::lags_its_job(&pass.status.job, pass.owner()) {
                pass.status.job.record(&Phase::Scheduled.report(), pass.now);
            }
            launch::wait_for(job)
        }
        None if !has_run => begin(pass),
        _ => note_death(pass),
    }
}

fn begin(pass: &mut Pass) -> Plan {
    if let Err(fault) = validate::backup(pass.backup, pass.cluster(), pass.settings) {
        return pass.invalid(&fault);
    }
    let attempt = pass.attempt(Task::Main);
    pass.status.job.record(&attempt.report(), pass.now);
    attempt.then
}

fn note_death(pass: &mut Pass) -> Plan {
    let earlier = pass.status.backoff_retry_status.len() as u32;
    let delay = pass.retry_delay().saturating_mul(2u32.saturating_pow(earlier));
    let mut ending = pass.around.ending(pass.owner(), Task::Main);
    // A Job that meets an outage says so here, and leaves the verdict to us.
    let last_word = pass.status.job.reached(Phase::Running).filter(|_| pass.status.job.is_in(Phase::Running));
    ending
        .extend(last_word.filter(|word| !word.message.is_empty()).map(|word| format!(": {}", word.message)));
    pass.status.backoff_retry_status.push(BackoffRetryRecord {
        retry_num: i64::from(earlier) + 1,
        detect_failed_at: Some(in_seconds(pass.now)),
        expected_retry_at: Some(in_seconds(later(pass.now, delay))),
        real_retry_at: None,
        retry_reason: format!("Job {} has failed", pass.owner().job_name(Task::Main)),
        original_reason: ending.clone(),
    });
    let mut plan = Plan::new();
    plan.event(Event::warning("JobDied", ending));
    plan
}

/// The last record is open until the old Job is gone.
fn retry(pass: &mut Pass) -> Plan {
    let last = pass.status.backoff_retry_status.last().cloned().unwrap_or_default();
    let due = last.expected_retry_at.as_ref().map_or(pass.now, |due| due.0);
    if !pass.status.job.is_in(Phase::RetryFailed) {
        if let Some(why) = exhaustion(pass, &last) {
            let report = Phase::Failed.because("AlreadyFailed", format!("{}; {why}", last.original_reason));
            pass.status.job.record(&report, pass.now);
            return Plan::new();
        }
        if pass.now < due {
            return waiting(
                Wait::new("RetryBackoff", format!("{}; it is retried at {due}", last.original_reason)),
                Some(due),
            );
        }
        pass.status
            .job
            .record(&Phase::RetryFailed.because("RetryFailedBackup", last.original_reason), pass.now);
    }
    if let Some(job) = pass.around.job(pass.owner(), Task::Main) {
        return launch::remove(job);
    }
    pass.status
        .backoff_retry_status
        .last_mut()
        .into_iter()
        .for_each(|last| last.real_retry_at = Some(in_seconds(pass.now)));
    pass.status.job.record(&Phase::Restart.report(), pass.now);
    begin(pass)
}

fn exhaustion(pass: &Pass, last: &BackoffRetryRecord) -> Option<String> {
    let policy = pass.backup.spec.backoff_retry_policy.clone().unwrap_or_default();
    let most = policy.max_retry_times.unwrap_or(2);
    if last.retry_num > most {
        return Some(format!("maxRetryTimes is {most}"));
    }
    let timeout = parse_duration(&policy.retry_timeout).unwrap_or(Duration::from_secs(1800));
    let first = pass.status.backoff_retry_status.first()?.detect_failed_at.as_ref()?.0;
    let start = last.expected_retry_at.as_ref()?.0.max(in_seconds(pass.now).0);
    (start > later(first, timeout))
        .then(|| format!("a retry would begin past retryTimeout, {timeout:?} after the first failure"))
}
