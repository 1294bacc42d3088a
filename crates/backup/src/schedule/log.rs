//! The schedule's log Backup. It is made whenever there is none, each time with a prefix of its own.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::tidb::BackupScheduleStatus;
use windlass_backup_protocol::{Phase, Place, Stages, Tso, in_seconds};
use windlass_runtime::{Event, Plan, Wait};

use super::{
    Pass, children,
    view::{Child, Observed, checkpoint},
};
use crate::{Settings, view::BackupView};

/// The segment that the schedule added to the prefix.
pub fn folder(place: &Place) -> &str {
    place.key().rsplit('/').next().unwrap_or_default()
}

/// The latest time up to which the log has been truncated, or is about to be.
pub fn truncated_until(log: &BackupView, settings: &Settings) -> Option<Tso> {
    let log = log.whole.as_ref()?;
    let done = log.status.iter().map(|status| &status.log_success_truncate_until);
    let texts = done.chain([&log.spec.log_truncate_until]);
    texts.filter_map(|text| Tso::parse(text, &settings.time_zone).ok()?).max()
}

/// What is known of one log is dropped before the next is made, so it never passes for the new one's.
pub fn record(observed: &Observed, status: &mut BackupScheduleStatus) {
    if observed.log.is_none() {
        (status.log_backup, status.log_backup_start_ts, status.last_compact_progress) = (None, None, None);
    }
    let Some(log) = observed.own_log() else { return };
    if status.log_backup.is_none() {
        status.log_backup = Some(log.name().into());
        status.log_backup_start_ts = Some(start(log));
    } else if status.log_backup_start_ts.is_none() {
        // An older upstream made it, perhaps too long ago for compaction to catch up.
        status.log_backup_start_ts = checkpoint(log).map(|checkpoint| in_seconds(checkpoint.time()));
    }
}

fn start(log: &Child) -> Time {
    in_seconds(log.place.as_ref().and_then(|place| children::time_in(place.key())).unwrap_or(log.created))
}

pub(super) fn plan(pass: &mut Pass) -> Plan {
    let (observed, mut plan) = (pass.observed, Plan::new());
    let schedule = &observed.family.schedule;
    if schedule.spec.log_backup_template.is_none() {
        return plan;
    }
    if let Err(fault) = children::log(schedule, schedule.created(), pass.settings) {
        pass.notices.invalid(fault);
    }
    let Some(log) = &observed.log else {
        if schedule.status.as_ref().is_some_and(|status| status.log_backup.is_some()) {
            let why = "the log Backup is gone; restoring to a point in a new log needs a snapshot taken after its start";
            plan.event(Event::warning("LogBackupGone", why));
        }
        if !schedule.spec.pause
            && let Ok(create) = children::log(schedule, pass.now, pass.settings)
        {
            let created = Event::normal("BackupCreated", format!("created {}", create.target()));
            plan.write(create).event(created);
        }
        return plan;
    };
    let about = |reason, state| Wait::new(reason, format!("Backup {} {state}", log.name())).on(&log.id);
    if log.terminating {
        pass.notices.wait(about("LogBackupStopping", "is being deleted, and a new one follows"));
    } else if observed.own_log().is_none() {
        pass.notices.warn(about("LogBackupInTheWay", "is not this schedule's log, and is left alone"));
    } else if has_ended(log) {
        pass.notices.warn(about("LogBackupEnded", "has ended; delete it to start a new log"));
    }
    plan
}

/// br restores from a log only on top of a snapshot that is no older than the log's start.
pub fn lack_of_base(observed: &Observed) -> Option<Wait> {
    let start = observed.own_log()?.commit?;
    let why = "no good snapshot is as new as the log's start, so no point in it can be restored before the next one";
    observed
        .family
        .good()
        .all(|snapshot| snapshot.commit < Some(start))
        .then(|| Wait::new("LogHasNoBase", why))
}

fn has_ended(log: &BackupView) -> bool {
    let status = log.whole.as_ref().and_then(|log| log.status.as_ref());
    status.is_some_and(|it| {
        [Phase::Stopped, Phase::Failed, Phase::Invalid].iter().any(|end| it.job.is_in(*end))
    })
}
