//! Compacts the log, one span after the other.

use jiff::{SignedDuration, Timestamp};
use windlass_api::tidb::BackupScheduleStatus;
use windlass_backup_protocol::{Phase, Place, Tso, in_seconds};
use windlass_runtime::{Event, Plan, Wait};

use super::{
    Pass, children, is_ahead, later, log, positive_duration,
    view::{Compaction, Observed, checkpoint},
};
use crate::{Settings, compaction::is_over, validate};

/// How many intervals one span may cover while it catches up.
const LONGEST_SPAN: i32 = 3;

pub fn stamp(compaction: &Compaction) -> Timestamp {
    let created = compaction.metadata.creation_timestamp.as_ref().map(|time| time.0);
    children::time_in(compaction.name()).or(created).unwrap_or_default()
}

pub fn record(observed: &Observed, status: &mut BackupScheduleStatus, settings: &Settings, now: Timestamp) {
    status.last_compact_execution_ts.take_if(|time| is_ahead(time.0, now));
    let newest = observed.own_compactions().filter(|it| !is_ahead(stamp(it), now)).max_by_key(|it| stamp(it));
    status.last_compact = newest.map(|newest| newest.name().into()).unwrap_or_default();
    let started = newest.map(|newest| in_seconds(stamp(newest)));
    status.last_compact_execution_ts = status.last_compact_execution_ts.take().max(started);

    let Some(place) = observed.own_log().and_then(|log| log.place.as_ref()) else { return };
    let is_of_this_log = |it: &&Compaction| {
        Place::of(&it.spec.job.storage).is_ok_and(|read| log::folder(&read) == log::folder(place))
    };
    let reached =
        observed.own_compactions().filter(is_of_this_log).filter_map(|it| reach(it, settings)).max();
    status.last_compact_progress =
        status.last_compact_progress.take().max(reached.map(|end| in_seconds(end.time())));
}

/// A span in which nothing was written reports no end of its own.
fn reach(compaction: &Compaction, settings: &Settings) -> Option<Tso> {
    let status = compaction.status.as_ref().filter(|status| Phase::Complete.is(&status.state))?;
    let [start, end, reported] = [&compaction.spec.start_ts, &compaction.spec.end_ts, &status.end_ts]
        .map(|text| Tso::parse(text, &settings.time_zone).ok().flatten());
    let second = |tso: Option<Tso>| tso.map(|tso| tso.time().as_second());
    if second(reported) > second(start) { reported.min(end) } else { end }
}

pub(super) fn plan(pass: &mut Pass) -> Plan {
    next(pass).unwrap_or_else(|fault| {
        pass.notices.invalid(fault);
        Plan::new()
    })
}

fn next(pass: &mut Pass) -> Result<Plan, String> {
    let (observed, settings, mut plan) = (pass.observed, pass.settings, Plan::new());
    let (schedule, spec) = (&observed.family.schedule, &observed.family.schedule.spec);
    if spec.compact_backup_template.is_none() || spec.log_backup_template.is_none() {
        return Ok(plan);
    }
    let interval = spec.compact_interval.as_deref().ok_or(
        "spec.compactInterval is needed with compactBackupTemplate; until then the log is not compacted or truncated",
    )?;
    let interval = positive_duration("compactInterval", interval)?.max(SignedDuration::from_secs(1));
    let floor =
        validate::time("minCompactStartTs", spec.min_compact_start_ts.as_deref().unwrap_or(""), settings)?;
    let created = schedule.created();
    children::compaction(schedule, "log", (created, created), created, settings)?;

    let Some(log) = observed.own_log().filter(|_| !spec.pause) else { return Ok(plan) };
    let (Some(place), Some(checkpoint), Some(log_start)) =
        (&log.place, checkpoint(log), &pass.status.log_backup_start_ts)
    else {
        return Ok(plan);
    };
    let done = pass.status.last_compact_progress.as_ref().unwrap_or(log_start).0;
    let start = floor.max(log::truncated_until(log, settings)).map_or(done, |floor| done.max(floor.time()));
    let end = in_seconds(checkpoint.time().min(later(start, interval * LONGEST_SPAN))).0;
    if end <= start || end < later(log_start.0, interval) {
        return Ok(plan);
    }
    let due = pass.status.last_compact_execution_ts.as_ref().map(|last| later(last.0, interval));
    if let Some(due) = due.filter(|due| pass.now < *due) {
        plan.recheck_at(due);
    } else if let Some(running) = observed.own_compactions().find(|compaction| !is_over(compaction)) {
        let why = format!("a compaction is due, and {} has not ended", running.name());
        pass.notices.wait(Wait::new("CompactionRunning", why).on(&running.id));
    } else {
        let create = children::compaction(schedule, log::folder(place), (start, end), pass.now, settings)?;
        let created = Event::normal("CompactionCreated", format!("created {}", create.target()));
        plan.write(create).event(created);
    }
    Ok(plan)
}
