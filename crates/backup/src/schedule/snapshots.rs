//! When the next snapshot starts: its slot, the one before it, and its group.

use jiff::{SignedDuration, Timestamp};
use windlass_api::tidb::BackupScheduleStatus;
use windlass_backup_protocol::{Mode, in_seconds};
use windlass_runtime::{Event, Plan, Wait, Write, cron::Cron};

use super::{
    Pass, children, is_ahead,
    view::{Child, Family, Peer, stamp},
};
use crate::Settings;

/// A Backup that starts this soon after its slot is named for the slot. A create whose reply was lost is then
/// sent again under the same name, and `@every` does not drift.
const ON_TIME: SignedDuration = SignedDuration::from_secs(60);

/// Where a schedule stands in its timetable.
pub struct Timetable<'a> {
    family: &'a Family,
    /// The newest snapshot, if the status does not tell of it yet.
    unrecorded: Option<&'a Child>,
    /// Slots are counted from here. `None` if every time on record is ahead of the clock.
    base: Option<Timestamp>,
}

enum Next {
    /// A slot has passed, and its Backup is named for this time.
    Due(Timestamp),
    At(Timestamp),
}

impl<'a> Timetable<'a> {
    pub fn of(family: &'a Family, now: Timestamp) -> Self {
        let status = family.schedule.status.as_ref();
        let stored = status.and_then(|it| it.last_backup_time.as_ref().or(it.all_backup_clean_time.as_ref()));
        // What a wrong clock once wrote must not put off backups until that time comes.
        let stored = stored.map(|time| time.0).filter(|time| !is_ahead(*time, now));
        let own =
            family.labelled.iter().filter(|backup| family.owns(backup) && backup.mode == Mode::Snapshot);
        let stamped = own.map(|backup| (stamp(backup), backup)).filter(|(time, _)| !is_ahead(*time, now));
        let newest = stamped.max_by_key(|(time, _)| *time).filter(|(time, _)| Some(*time) > stored);
        let created = Some(family.schedule.created()).filter(|time| !is_ahead(*time, now));
        let (time, unrecorded) = newest.unzip();
        Self { family, unrecorded, base: time.or(stored).or(created) }
    }

    pub fn record(&self, status: &mut BackupScheduleStatus) {
        if let Some(newest) = self.unrecorded {
            status.last_backup = newest.name().into();
            status.last_backup_time = Some(in_seconds(stamp(newest)));
            status.all_backup_clean_time = None;
        }
    }

    pub fn last(&self) -> Option<&'a Child> {
        let name = self.family.schedule.status.as_ref().map(|status| &*status.last_backup);
        self.unrecorded.or_else(|| self.family.labelled.iter().find(|backup| Some(backup.name()) == name))
    }

    /// Not only the last: after a jump of the clock, the newest name need not be the newest Backup.
    fn running(&self) -> Option<&'a Child> {
        self.family.snapshots().find(|backup| backup.outcome.is_none())
    }

    /// Missed slots collapse, so only the first two after the base are ever looked for.
    fn next(&self, settings: &Settings, now: Timestamp) -> Result<Next, String> {
        let (text, zone) = (&self.family.schedule.spec.schedule, &settings.time_zone);
        let cron: Cron = text.parse().map_err(|fault| format!("spec.schedule: {fault}"))?;
        let after =
            |time| cron.next(time, zone).ok_or_else(|| format!("spec.schedule: {text:?} never comes"));
        // Every child is checked as of one time, so that a fault's text stays the same.
        children::snapshot(&self.family.schedule, self.family.schedule.created(), settings)?;
        let slot = after(self.base.unwrap_or(now))?;
        Ok(match self.base {
            None => Next::Due(now),
            Some(_) if now < slot => Next::At(slot),
            Some(_) if now.duration_since(slot) < ON_TIME && now < after(slot)? => Next::Due(slot),
            Some(_) => Next::Due(now),
        })
    }

    pub fn is_due(&self, settings: &Settings, now: Timestamp) -> bool {
        let schedule = &self.family.schedule;
        !schedule.spec.pause
            && !schedule.is_terminating()
            && matches!(self.next(settings, now), Ok(Next::Due(_)))
    }

    /// In a group, whoever has gone longest without a snapshot is first.
    fn rank(&self) -> (Option<Timestamp>, &str) {
        (self.base, self.family.schedule.name())
    }
}

pub(super) fn plan(pass: &mut Pass, timetable: &Timetable) -> Plan {
    let (observed, mut plan) = (pass.observed, Plan::new());
    let schedule = &observed.family.schedule;
    match timetable.next(pass.settings, pass.now) {
        Err(fault) => pass.notices.invalid(fault),
        Ok(_) if schedule.spec.pause => pass.notices.wait(Wait::new("Paused", "spec.pause is set")),
        Ok(Next::At(slot)) => _ = plan.recheck_at(slot),
        Ok(Next::Due(time)) => {
            // The slot came after the group would have been looked at.
            let Some(peers) = &observed.peers else { return Plan { recheck: Some(pass.now), ..plan } };
            if let Some(wait) = obstacle(pass, timetable, peers) {
                pass.notices.wait(wait);
            } else if let Ok(create) = children::snapshot(schedule, time, pass.settings) {
                // Its pod would keep the staging volume of a dump.
                let is_of_last = |owner| timetable.last().is_some_and(|last| Some(&*last.id.uid) == owner);
                let job = observed
                    .last_job
                    .iter()
                    .filter(|job| is_of_last(job.owner.as_deref()) && !job.terminating);
                let created = Event::normal("BackupCreated", format!("created {}", create.target()));
                plan.write_together(job.map(|job| Write::delete(job))).write(create).event(created);
            }
        }
    }
    plan
}

fn obstacle(pass: &Pass, own: &Timetable, peers: &[Peer]) -> Option<Wait> {
    let unended = |reason, backup: &Child| {
        Wait::new(reason, format!("a slot is due, and Backup {} has not ended", backup.name())).on(&backup.id)
    };
    if let Some(backup) = own.running() {
        return Some(unended("BackupRunning", backup));
    }
    let peers =
        Vec::from_iter(peers.iter().map(|peer| (Timetable::of(&peer.family, pass.now), peer.is_stuck)));
    if let Some(backup) = peers.iter().find_map(|(peer, _)| peer.running()) {
        return Some(unended("GroupBusy", backup));
    }
    let (first, _) = peers.iter().find(|(peer, is_stuck)| {
        !is_stuck && peer.rank() < own.rank() && peer.is_due(pass.settings, pass.now)
    })?;
    let first = &first.family.schedule;
    Some(
        Wait::new("GroupTurn", format!("a slot is due, and {} has waited longer", first.name()))
            .on(&first.id),
    )
}
