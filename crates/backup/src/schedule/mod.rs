//! A BackupSchedule: snapshots on a timetable, a log and its compaction, and retention.
//!
//! The children are the record, and the status only follows them: a child is created in one pass and noted in the
//! next. So whichever write is the last, no slot is lost or used twice. The status is written first, and nothing
//! is deleted that it has yet to take account of.

mod children;
mod compaction;
mod controller;
mod log;
mod metrics;
mod notices;
mod retention;
mod snapshots;
#[cfg(test)]
mod tests;
mod view;

use std::collections::HashMap;

pub(crate) use children::named_by_labels;
pub(crate) use controller::start;
use jiff::{SignedDuration, Timestamp};
pub use view::{Family, Observed, Peer, Schedule};
use windlass_api::tidb::BackupScheduleStatus;
use windlass_backup_protocol::in_seconds;
use windlass_runtime::{Action, Event, Forecast, Object, Patch, Plan, Wait, Write, parse_duration};

use self::{
    notices::Notices,
    retention::{Policy, Verdict},
    snapshots::Timetable,
};
use crate::{Settings, status};

pub const NAME: &str = "backup-schedule";

/// How far two clocks may differ before one of them counts as wrong.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_mins(5);
/// A clock that is wrong may be put right, which brings no watch event.
const CLOCK_RECHECK: SignedDuration = SignedDuration::from_mins(1);

struct Pass<'a> {
    observed: &'a Observed,
    settings: &'a Settings,
    now: Timestamp,
    /// As it will be once this pass has written it.
    status: BackupScheduleStatus,
    notices: Notices,
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let (schedule, mut plan) = (&observed.family.schedule, Plan::new());
    if schedule.is_terminating() {
        return plan;
    }
    let status = current_status(observed, settings, now);
    let mut pass = Pass { observed, settings, now, status, notices: Notices::default() };
    let timetable = Timetable::of(&observed.family, now);
    let parts = [
        log::plan(&mut pass),
        snapshots::plan(&mut pass, &timetable),
        compaction::plan(&mut pass),
        expire(&mut pass, &timetable),
    ];
    log::lack_of_base(observed).into_iter().for_each(|wait| pass.notices.wait(wait));
    notices::without_effect(&schedule.spec).into_iter().for_each(|remark| pass.notices.remark(remark));

    plan.write_together(status::patch(schedule, schedule.status.as_ref(), &pass.status));
    for part in parts.into_iter().chain([pass.notices.into_plan(schedule.stored_wait(NAME))]) {
        plan.aside(part);
    }
    plan
}

/// What it does at `now`. What will expire later is not counted.
pub fn forecast(observed: &Observed, settings: &Settings, now: Timestamp) -> Forecast {
    let (schedule, plan) = (&observed.family.schedule, plan(observed, settings, now));
    let mut forecast = Forecast::of(&plan, &schedule.id);
    let backups: HashMap<_, _> = observed.family.labelled.iter().map(|backup| (&backup.id, backup)).collect();
    for effect in forecast.effects.iter_mut().filter(|effect| effect.action == Action::Delete) {
        match backups.get(&effect.target) {
            Some(backup) if backup.discards_data() => effect.action = Action::DeleteBackup,
            Some(_) => effect.detail = "its data stays in the storage".into(),
            None => {}
        }
    }
    for write in plan.writes() {
        if let Write::Patch(patch) = write
            && patch.body.pointer("/spec/logTruncateUntil").is_some()
        {
            forecast.add(
                Action::DeleteBackup,
                &patch.target,
                "the log before the oldest snapshot that stays",
            );
        }
    }
    forecast.waiting.take_if(|wait| wait.reason == "WithoutEffect");
    forecast.warnings.extend(notices::without_effect(&schedule.spec).map(|remark| remark.message));
    forecast
}

/// The faults of a schedule by itself, and of the Backups that it would make.
pub(crate) fn check(schedule: Object<Schedule>, settings: &Settings) -> Result<Vec<String>, String> {
    let observed = Observed::alone(schedule.into());
    let Forecast { refusal, warnings, .. } = forecast(&observed, settings, Timestamp::now());
    refusal.map_or(Ok(warnings), Err)
}

fn current_status(observed: &Observed, settings: &Settings, now: Timestamp) -> BackupScheduleStatus {
    let mut status = observed.family.schedule.status.clone().unwrap_or_default();
    Timetable::of(&observed.family, now).record(&mut status);
    log::record(observed, &mut status);
    compaction::record(observed, &mut status, settings, now);
    status
}

/// Whether something has expired by our clock, so that the API server's is worth asking for.
fn needs_server_time(observed: &Observed, settings: &Settings, now: Timestamp) -> bool {
    let Ok(policy @ Policy::Window(_)) = Policy::of(&observed.family.schedule.spec) else { return false };
    !retention::judge(observed, policy, &current_status(observed, settings, now), settings, now).is_empty()
}

fn expire(pass: &mut Pass, timetable: &Timetable) -> Plan {
    let (observed, now, mut plan) = (pass.observed, pass.now, Plan::new());
    let policy = Policy::of(&observed.family.schedule.spec).unwrap_or_else(|fault| {
        pass.notices.invalid(format!("{fault}; nothing is deleted"));
        Policy::KeepAll
    });
    if policy == Policy::KeepAll {
        return plan;
    }
    note_exceptions(pass);
    let judge = |clock| retention::judge(observed, policy, &pass.status, pass.settings, clock);
    let mut verdict = judge(now);
    plan.recheck = verdict.next;
    // Age takes two witnesses, so that one clock that jumps ahead expires nothing.
    if matches!(policy, Policy::Window(_)) && !verdict.is_empty() {
        let server_time = match &observed.server_time {
            Some(Ok(time)) => *time,
            Some(Err(fault)) => {
                let why = format!("the API server's time cannot be read, so nothing is deleted: {fault}");
                pass.notices.warn(Wait::new("ClockUnknown", why));
                return Plan { recheck: Some(later(now, CLOCK_RECHECK)), ..plan };
            }
            None => return Plan { recheck: Some(now), ..plan },
        };
        verdict = judge(server_time.min(now));
        let delay = verdict.next.filter(|next| *next <= now).map(|next| next.duration_since(server_time));
        plan.recheck =
            plan.recheck.into_iter().chain(delay.map(|it| later(now, it.min(CLOCK_RECHECK)))).min();
        if delay.is_some() && is_ahead(now, server_time) {
            let why = "the controller's clock is ahead of the API server's, by which retention goes";
            pass.notices.warn(Wait::new("ClockAhead", why));
        }
    }

    let leaves_none =
        !verdict.backups.is_empty() && verdict.backups.len() == observed.family.snapshots().count();
    // Slots count from this time, so it must not pass one that is waiting.
    if leaves_none && !pass.status.last_backup.is_empty() && !timetable.is_due(pass.settings, now) {
        (pass.status.last_backup, pass.status.last_backup_time) = Default::default();
        pass.status.all_backup_clean_time = Some(in_seconds(now));
    }
    plan.aside(carry_out(observed, &verdict));
    plan
}

fn note_exceptions(pass: &mut Pass) {
    let family = &pass.observed.family;
    if let Some(backup) = &pass.observed.unreadable {
        let why = format!("{backup} cannot be read, so nothing is deleted");
        pass.notices.warn(Wait::new("BackupUnreadable", why).on(backup));
    }
    if let Some(stray) = family.labelled.iter().find(|backup| !family.owns(backup) && !backup.terminating) {
        let why = format!(
            "Backups such as {} have this schedule's labels but not it as owner, and never expire",
            stray.name()
        );
        pass.notices.remark(Wait::new("NotOwned", why).on(&stray.id));
    }
}

fn carry_out(observed: &Observed, verdict: &Verdict) -> Plan {
    let (mut plan, mut compactions) = (Plan::new(), Plan::new());
    compactions.write_together(verdict.compactions.iter().map(|it| Write::delete_if_unchanged(it)));
    plan.aside(compactions);
    if !verdict.backups.is_empty() {
        let names = Vec::from_iter(verdict.backups.iter().map(|backup| backup.name())).join(", ");
        plan.write_together(verdict.backups.iter().map(|backup| Write::delete_if_unchanged(backup)));
        plan.event(Event::normal("BackupsExpired", format!("deleted {names}")));
    }
    // After the deletions, so that no snapshot is left that has lost its log.
    if let Some((log, until)) = observed.own_log().zip(verdict.truncation) {
        plan.write(Patch::new(log).set(&["spec", "logTruncateUntil"], until.to_string()).if_unchanged());
    }
    plan
}

fn is_ahead(time: Timestamp, of: Timestamp) -> bool {
    time.duration_since(of) > CLOCK_TOLERANCE
}

fn later(time: Timestamp, by: SignedDuration) -> Timestamp {
    time.checked_add(by).unwrap_or(Timestamp::MAX)
}

fn positive_duration(field: &str, text: &str) -> Result<SignedDuration, String> {
    let duration = parse_duration(text.trim()).ok().and_then(|it| SignedDuration::try_from(it).ok());
    duration
        .filter(SignedDuration::is_positive)
        .ok_or_else(|| format!("spec.{field}: {text:?} is no duration above zero, such as 90m or 168h"))
}
