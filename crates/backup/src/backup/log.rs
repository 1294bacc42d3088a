//! A log backup: a task in the cluster, steered by one short Job at a time.
//!
//! PD is the authority on the task. The status is first brought in line with it, and only a pass that has
//! nothing to correct runs a command.

use windlass_api::tidb::{Backup, BackupStatus};
use windlass_backup_protocol::{
    LogCommand, LogStatus, Phase, Place, Stages, Tso, Untouchable, in_seconds, own_data,
};
use windlass_runtime::{Event, Plan, Wait};
use windlass_tidb_client::{LogPause, LogTask};

use super::{Pass, TaskState, later, waiting};
use crate::{
    launch::{self, Task},
    validate,
};

const MIRRORED: &str = "LogBackupKernelSync";

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Run,
    Pause,
    Stop,
}

fn goal(backup: &Backup) -> Goal {
    match &*backup.spec.log_subcommand {
        "log-stop" => Goal::Stop,
        "log-pause" => Goal::Pause,
        "" if backup.spec.log_stop => Goal::Stop,
        _ => Goal::Run,
    }
}

pub(super) fn is_started(status: &BackupStatus) -> bool {
    !status.job.commit_ts.is_empty()
}

pub(super) fn is_stopped(status: &BackupStatus) -> bool {
    status.job.reached(Phase::Stopped).is_some()
}

/// A start that reported its failure is final, as for a snapshot.
fn never_starts(status: &BackupStatus) -> bool {
    !is_started(status) && status.job.outcome().is_some()
}

/// Whether PD is worth asking. The path is written before br is run, which may have made the task and failed later.
pub(super) fn may_have_task(backup: &Backup) -> bool {
    let is_over =
        |status: &BackupStatus| is_stopped(status) || (never_starts(status) && status.backup_path.is_empty());
    !backup.status.as_ref().is_some_and(is_over)
}

/// The command that the spec asks for next, by the status alone.
pub(super) fn next_command(backup: &Backup, status: &BackupStatus) -> Option<LogCommand> {
    let is_paused = status.job.is_in(Phase::Paused);
    let truncation = truncation(backup, status);
    match goal(backup) {
        _ if is_stopped(status) => truncation.filter(|_| is_started(status)),
        _ if never_starts(status) => None,
        Goal::Stop => Some(LogCommand::Stop),
        Goal::Run if !is_started(status) => Some(LogCommand::Start),
        _ if !is_started(status) => None,
        _ if status.job.is_in(Phase::Failed) => truncation,
        Goal::Pause if !is_paused => Some(LogCommand::Pause),
        Goal::Run if is_paused => Some(LogCommand::Resume),
        _ => truncation,
    }
}

pub(super) fn truncation(backup: &Backup, status: &BackupStatus) -> Option<LogCommand> {
    let until = &backup.spec.log_truncate_until;
    (!until.is_empty() && *until != status.log_success_truncate_until).then_some(LogCommand::Truncate)
}

/// A task of this name that writes somewhere else belongs to another Backup, perhaps one that is gone.
pub(super) fn is_ours(pass: &Pass, task: &LogTask) -> bool {
    let place = task.storage.as_deref().and_then(|url| url.parse::<Place>().ok());
    (place.is_some() && place == pass.view.place) || pass.view.commit == Some(Tso(task.start_ts))
}

pub(super) fn plan(pass: &mut Pass) -> Plan {
    let mut plan = steer(pass);
    if may_have_task(pass.backup) {
        plan.recheck_at(later(pass.now, pass.settings.log_poll_period));
    }
    if let TaskState::Unknown(why) = &pass.observed.task {
        plan.waiting
            .get_or_insert(Wait::new("LogTaskUnknown", format!("the task's state cannot be read: {why}")));
    }
    plan
}

fn steer(pass: &mut Pass) -> Plan {
    if let TaskState::Present(task) = &pass.observed.task {
        note_checkpoint(pass, task);
    }
    if let Some(job) = pass.around.busy_job(pass.owner()) {
        return launch::wait_for(job);
    }
    let before = pass.status.clone();
    LogCommand::ALL.into_iter().for_each(|command| note_death(pass, command));
    let mut plan = mirror(pass);
    if pass.status != before || plan.waiting.is_some() {
        return plan;
    }
    match next_command(pass.backup, &pass.status) {
        Some(command) => plan.aside(run(pass, command)),
        None if is_started(&pass.status) || never_starts(&pass.status) || is_stopped(&pass.status) => {
            &mut plan
        }
        None => plan.wait(Wait::new("LogNotStarted", "only a task that has been started can be paused")),
    };
    plan
}

/// Writing it brings another pass, in which it has moved again, so it is written once a period.
fn note_checkpoint(pass: &mut Pass, task: &LogTask) {
    let synced = pass.status.time_synced.as_ref().map(|time| time.0);
    let period = pass.settings.log_poll_period;
    let is_due = synced.is_none_or(|synced| {
        synced > pass.now || later(synced, period.max(std::time::Duration::from_secs(1))) <= pass.now
    });
    let moved =
        task.checkpoint.map(Tso).filter(|new| Some(*new) != Tso::stored(&pass.status.log_checkpoint_ts));
    if let Some(checkpoint) = moved.filter(|_| is_due && is_started(&pass.status) && is_ours(pass, task)) {
        pass.status.log_checkpoint_ts = checkpoint.to_string();
        pass.status.time_synced = Some(in_seconds(pass.now));
    }
}

fn note_death(pass: &mut Pass, command: LogCommand) {
    let phase = pass.status.command(command).map_or("", |own| &own.phase);
    let has_run = Phase::Prepare.is(phase) || Phase::Running.is(phase);
    // While it is `Scheduled`, the old Job has been removed, so one that has ended is this run's.
    let has_ended = Phase::Scheduled.is(phase) && pass.around.job(pass.owner(), Task::Log(command)).is_some();
    if has_run || has_ended {
        let report =
            Phase::RetryFailed.because("JobDied", pass.around.ending(pass.owner(), Task::Log(command)));
        pass.status.record_command(command, &report, pass.now);
    }
}

fn mirror(pass: &mut Pass) -> Plan {
    let (goal, mut plan) = (goal(pass.backup), Plan::new());
    let task = match &pass.observed.task {
        _ if !may_have_task(pass.backup) => return plan,
        TaskState::Present(task) if is_ours(pass, task) => Some(task),
        _ if never_starts(&pass.status) => return plan,
        // Asked for by name, so that no task is ever out of reach.
        TaskState::Present(_) if goal == Goal::Stop && !is_started(&pass.status) => return plan,
        TaskState::Present(task) if !is_started(&pass.status) => {
            let elsewhere = task.storage.as_deref().unwrap_or("another storage");
            let why = format!(
                "a task of this name already writes to {elsewhere}; name that storage, or set logSubcommand to log-stop"
            );
            pass.status.record_task(&Phase::RetryFailed.because("LogTaskInTheWay", &why), pass.now);
            return waiting(Wait::new("LogTaskInTheWay", why), None);
        }
        TaskState::Present(_) | TaskState::Absent => None,
        TaskState::NotAsked | TaskState::Unknown(_) => return plan,
    };
    if let Some(task) = task.filter(|_| !is_started(&pass.status)) {
        adopt(pass, task);
    }
    let report = match task.map(|task| &task.pause) {
        None if goal == Goal::Stop => Phase::Stopped.because(MIRRORED, "the cluster has no such task"),
        None if !is_started(&pass.status) => return plan,
        None => Phase::Failed.because(
            "LogBackupTaskNotFound",
            "the cluster no longer has this task, so the log ends at its checkpoint",
        ),
        Some(Some(LogPause::Error(error))) if goal == Goal::Run && !pass.status.job.is_in(Phase::Paused) => {
            plan.event(Event::warning("LogBackupErrorPaused", error));
            let how = "once that is mended, set logSubcommand to log-pause and then to log-start";
            Phase::RetryFailed
                .because("LogBackupErrorPaused", format!("the cluster paused the task: {error}; {how}"))
        }
        Some(Some(_)) => Phase::Paused.because(MIRRORED, "the task is paused"),
        Some(None) => Phase::Running.because(MIRRORED, "the task is running"),
    };
    if !pass.status.job.is_in(report.phase) {
        pass.status.record_task(&report, pass.now);
    }
    plan
}

/// It was started by an earlier Backup of this name, or by a Job that died before it could say so.
fn adopt(pass: &mut Pass, task: &LogTask) {
    pass.status.job.commit_ts = task.start_ts.to_string();
    pass.status.backup_path = pass.view.place.as_ref().map(Place::to_string).unwrap_or_default();
    pass.status.record_command(
        LogCommand::Start,
        &Phase::Complete.because("Adopted", "the task was there already"),
        pass.now,
    );
}

fn run(pass: &mut Pass, command: LogCommand) -> Plan {
    match command {
        LogCommand::Start => {
            if let Err(fault) = validate::backup(pass.backup, pass.cluster(), pass.settings) {
                pass.status.record_command(command, &Phase::Invalid.because("InvalidSpec", fault), pass.now);
                return Plan::new();
            }
        }
        LogCommand::Truncate => {
            if let Some(instead) = skip_truncation(pass).or_else(|| hold_truncation(pass)) {
                return instead;
            }
        }
        _ => {}
    }
    let old = pass.around.job(pass.owner(), Task::Log(command));
    if let Some(pause) = old.and_then(|_| backoff(pass, command)) {
        return pause;
    }
    if let Some(old) = old {
        return launch::remove(old);
    }
    let attempt = pass.attempt(Task::Log(command));
    pass.status.record_command(command, &attempt.report(), pass.now);
    if command == LogCommand::Truncate {
        pass.status
            .command_mut(command)
            .log_truncating_until
            .clone_from(&pass.backup.spec.log_truncate_until);
    }
    attempt.then
}

/// `None` if there is something to delete.
fn skip_truncation(pass: &mut Pass) -> Option<Plan> {
    let text = &pass.backup.spec.log_truncate_until;
    let until = match validate::time("logTruncateUntil", text, pass.settings) {
        Ok(until) => until,
        Err(fault) => return Some(super::unreadable(&fault)),
    };
    let last =
        Tso::parse(&pass.status.log_success_truncate_until, &pass.settings.time_zone).unwrap_or_default();
    if until > last.max(pass.view.commit) {
        return None;
    }
    // A time before the last truncation must not claim that the log still reaches back to it.
    if until >= last {
        pass.status.log_success_truncate_until.clone_from(text);
    }
    pass.status.record_command(LogCommand::Truncate, &Phase::Complete.report(), pass.now);
    pass.status.command_mut(LogCommand::Truncate).log_truncating_until.clone_from(text);
    Some(Plan::new())
}

fn hold_truncation(pass: &Pass) -> Option<Plan> {
    match own_data(pass.backup) {
        Err(why @ (Untouchable::Moved { .. } | Untouchable::Unknown(_))) => {
            Some(waiting(Wait::new(why.reason(), format!("the log is not truncated, as {why}")), None))
        }
        _ => pass.wait_for_reader(),
    }
}

/// A command that failed is tried for as long as the spec asks for it.
fn backoff(pass: &Pass, command: LogCommand) -> Option<Plan> {
    let own = pass.status.command(command)?;
    let has_failed = Phase::Failed.is(&own.phase) || Phase::RetryFailed.is(&own.phase);
    let failure = own.conditions.iter().find(|condition| has_failed && condition.type_ == own.phase)?;
    let due = later(failure.last_transition_time.as_ref()?.0, pass.retry_delay());
    let why = format!("{command} failed, and is retried at {due}: {}", failure.message);
    (pass.now < due).then(|| waiting(Wait::new("RetryBackoff", why), Some(due)))
}
