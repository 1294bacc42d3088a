//! A Backup that is being deleted: its Jobs end, its log task stops, its data is cleaned, and then it is let go.
//!
//! When in doubt the data stays, and so does the Backup, saying why.

use windlass_backup_protocol::{LogStatus, Mode, Phase, Report, Stages, keys, own_data};
use windlass_runtime::{Event, Object, ObjectRef, Patch, Plan, Wait};

use super::{LOOK_AGAIN, Pass, TaskState, later, log, unreadable, waiting};
use crate::{
    launch::{self, Task},
    view::{Job, JobState},
};

const WAY_OUT: &str = "set cleanPolicy to Retain to delete this Backup and keep the data";
pub(super) const LEFT_BEHIND: &str = "BackupDataLeftBehind";

pub(super) fn plan(mut pass: Pass) -> Plan {
    if !pass.view.is_protected() {
        return Plan::new();
    }
    let dying_namespace = pass.observed.neighbours.dying_namespace.as_ref();
    let remaining = match dying_namespace {
        Some(_) => None,
        None => next_step(&mut pass),
    };
    let Some(mut work) = remaining else { return release(&pass, dying_namespace) };
    work.recheck_at(later(pass.now, LOOK_AGAIN));
    pass.finish(work)
}

/// `None` once all is done.
fn next_step(pass: &mut Pass) -> Option<Plan> {
    let cleaning = pass.around.job(pass.owner(), Task::Clean).filter(|job| job.is_busy());
    // The user has thought better of it.
    if let Some(job) = cleaning.filter(|_| !pass.view.discards_data()) {
        return Some(launch::remove(job));
    }
    if pass.view.mode != Mode::Log && !pass.view.discards_data() {
        return None;
    }
    if let Some(job) = pass.around.busy_job(pass.owner()) {
        // One whose pod cannot start would be waited for in vain.
        return Some(if has_not_begun(pass, job) { launch::remove(job) } else { launch::wait_for(job) });
    }
    // One try, and only if nothing is in its way: this must not keep the Backup.
    let gc = launch::put_back_gc(pass.owner(), pass.around, pass.settings, pass.now);
    if gc.writes().next().is_some() && pass.around.refusal.is_none() {
        return Some(gc);
    }
    if !has_task(pass) && !has_data(pass) {
        return None;
    }
    if let Some(fault) = &pass.view.fault {
        return Some(unreadable(fault));
    }
    if pass.view.finalizers.iter().any(|finalizer| finalizer == "foregroundDeletion") {
        let why = "the garbage collector is removing its Jobs, and would remove a new one too";
        return Some(waiting(Wait::new("ForegroundDeletion", why), None));
    }
    Some(if has_task(pass) { stop(pass) } else { clean(pass) })
}

fn has_not_begun(pass: &Pass, job: &Object<Job>) -> bool {
    let task = pass.owner().tasks().into_iter().find(|task| pass.owner().job_name(*task) == job.name());
    let phase = match task {
        Some(Task::Main) => &pass.status.job.phase,
        Some(Task::Log(command)) => pass.status.command(command).map_or("", |own| &own.phase),
        _ => return false,
    };
    phase.is_empty() || Phase::Scheduled.is(phase) || Phase::RetryFailed.is(phase)
}

fn has_succeeded(pass: &Pass, task: Task) -> bool {
    pass.around.job(pass.owner(), task).is_some_and(|job| job.state == JobState::Succeeded)
}

fn has_task(pass: &Pass) -> bool {
    let has_cluster =
        pass.around.cluster.is_some() || pass.around.cluster_fault.is_some() || pass.view.fault.is_some();
    if pass.view.mode != Mode::Log
        || log::is_stopped(&pass.status)
        || !has_cluster
        || has_succeeded(pass, Task::StopLog)
    {
        return false;
    }
    match &pass.observed.task {
        TaskState::Present(task) => log::is_ours(pass, task),
        TaskState::Absent => false,
        // The path is written before br is run.
        TaskState::NotAsked | TaskState::Unknown(_) => {
            log::is_started(&pass.status) || !pass.status.backup_path.is_empty()
        }
    }
}

fn has_data(pass: &Pass) -> bool {
    let is_clean = pass.status.job.reached(Phase::Clean).is_some() || has_succeeded(pass, Task::Clean);
    pass.view.discards_data() && !pass.status.backup_path.is_empty() && !is_clean
}

fn stop(pass: &mut Pass) -> Plan {
    after_failure(pass, Task::StopLog).unwrap_or_else(|| pass.attempt(Task::StopLog).then)
}

fn clean(pass: &mut Pass) -> Plan {
    if let Some(wait) = refusal_by_job(pass) {
        return waiting(wait, None);
    }
    if let Some(wait) = objection(pass) {
        pass.status.job.record(&Phase::CleanFailed.because(&wait.reason, &wait.message), pass.now);
        let mut plan = Plan::new();
        plan.event(Event::warning("CleanRefused", &wait.message)).wait(wait);
        return plan;
    }
    if let Some(wait) = pass.wait_for_reader() {
        return wait;
    }
    if let Some(pause) = after_failure(pass, Task::Clean) {
        if !pass.status.job.is_in(Phase::CleanFailed) && pass.around.job(pass.owner(), Task::Clean).is_some()
        {
            let ending = pass.around.ending(pass.owner(), Task::Clean);
            pass.status.job.record(&Phase::CleanFailed.because("JobDied", ending), pass.now);
        }
        return pause;
    }
    let attempt = pass.attempt(Task::Clean);
    let under_way = Report { holds: false, ..Phase::Clean.report() };
    pass.status.job.record(&attempt.report_as(under_way, Phase::CleanFailed), pass.now);
    attempt.then
}

fn objection(pass: &Pass) -> Option<Wait> {
    let place = match own_data(pass.backup) {
        Ok(place) => place?,
        Err(why) => return Some(Wait::new(why.reason(), format!("{why}; {WAY_OUT}"))),
    };
    let sharer = pass.observed.neighbours.sharer.as_ref()?;
    Some(Wait::new("SharedPrefix", format!("{sharer} also has data in {place}; {WAY_OUT}")).on(sharer))
}

/// What it found in the storage does not go away by waiting.
fn refusal_by_job(pass: &Pass) -> Option<Wait> {
    let job = pass
        .around
        .job(pass.owner(), Task::Clean)
        .filter(|job| matches!(job.state, JobState::Failed { .. }))?;
    let failure =
        pass.status.job.reached(Phase::CleanFailed).filter(|_| pass.status.job.is_in(Phase::CleanFailed))?;
    let why = format!("{}; delete Job {} to try again, or {WAY_OUT}", failure.message, job.name());
    ["SharedPrefix", "SymbolicLink"]
        .contains(&&*failure.reason)
        .then(|| Wait::new(&failure.reason, why).on(&job.id))
}

/// A Job that failed stays for a while, to be looked at, and then makes way for another.
fn after_failure(pass: &Pass, task: Task) -> Option<Plan> {
    let job = pass.around.job(pass.owner(), task)?;
    let JobState::Failed { at, .. } = job.state else { return None };
    let due = later(at, pass.retry_delay());
    let why = format!("{}; it is retried at {due}", pass.around.ending(pass.owner(), task));
    Some(if pass.now < due {
        waiting(Wait::new("RetryBackoff", why).on(&job.id), Some(due))
    } else {
        launch::remove(job)
    })
}

/// No Job can be made in a namespace that is being deleted, and no Event either. So what is left is reported
/// on the Namespace.
fn release(pass: &Pass, dying_namespace: Option<&ObjectRef>) -> Plan {
    let mut plan = Plan::new();
    if let Some(namespace) = dying_namespace {
        let task = has_task(pass).then(|| format!("its log task {} still running", pass.view.name()));
        let data = has_data(pass).then(|| format!("its data in {}", pass.status.backup_path));
        for left in task.into_iter().chain(data) {
            plan.event(
                Event::warning(
                    LEFT_BEHIND,
                    format!("{} goes with its namespace, and leaves {left}", pass.view.id),
                )
                .about(namespace),
            );
        }
    }
    if pass.view.mode == Mode::Log
        && pass.around.cluster.is_none()
        && log::is_started(&pass.status)
        && !log::is_stopped(&pass.status)
    {
        let why =
            "its TidbCluster is not there, so its log task was not stopped, and returns if PD's volumes do";
        plan.event(Event::warning("LogTaskNotStopped", why));
    }
    let others: Vec<_> =
        pass.view.finalizers.iter().filter(|finalizer| *finalizer != keys::FINALIZER).collect();
    plan.write(Patch::new(pass.view).set(&["metadata", "finalizers"], others).if_unchanged());
    plan
}
