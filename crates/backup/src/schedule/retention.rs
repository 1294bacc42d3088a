//! What has expired. Whatever the settings, it is never the last good snapshot, the log, an unfinished Backup, one
//! that is not this schedule's, or a base that the log needs.
//!
//! The verdict follows from what exists now, so a pass that is cut short loses nothing.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use windlass_api::tidb::{BackupScheduleSpec, BackupScheduleStatus};
use windlass_backup_protocol::{Mode, Outcome, Tso};

use super::{
    compaction, is_ahead, later, log, positive_duration,
    view::{Child, Compaction, Observed, checkpoint, stamp},
};
use crate::{Settings, compaction::is_over};

#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    KeepAll,
    Newest(usize),
    Window(SignedDuration),
}

impl Policy {
    pub fn of(spec: &BackupScheduleSpec) -> Result<Self, String> {
        match (&spec.max_reserved_time, spec.max_backups.map(usize::try_from)) {
            (Some(window), _) => positive_duration("maxReservedTime", window).map(Self::Window),
            (None, None | Some(Ok(0))) => Ok(Self::KeepAll),
            (None, Some(Ok(count))) => Ok(Self::Newest(count)),
            (None, Some(Err(_))) => Err("spec.maxBackups: cannot be negative".into()),
        }
    }
}

#[derive(Default)]
pub struct Verdict {
    pub backups: Vec<Child>,
    pub compactions: Vec<Compaction>,
    /// The log's new `logTruncateUntil`.
    pub truncation: Option<Tso>,
    /// When time alone may next change this.
    pub next: Option<Timestamp>,
}

impl Verdict {
    pub fn is_empty(&self) -> bool {
        self.backups.is_empty() && self.compactions.is_empty() && self.truncation.is_none()
    }

    fn has_come(&mut self, time: Timestamp, now: Timestamp) -> bool {
        if now < time {
            self.next = Some(self.next.map_or(time, |next| next.min(time)));
        }
        time <= now
    }
}

/// A good snapshot, and the bounds on the moment that it shows. They are equal if its `commitTs` can be believed.
pub struct Snapshot<'a> {
    pub backup: &'a Child,
    earliest: Tso,
    latest: Tso,
}

impl<'a> Snapshot<'a> {
    fn of(backup: &'a Child) -> Self {
        let (begun, ended) = (stamp(backup).min(backup.created), ended(backup));
        let (earliest, latest) = match backup.commit {
            Some(commit) if is_ahead(begun, commit.time()) => (commit, Tso::at(ended)),
            Some(commit) if !is_ahead(commit.time(), ended) => (commit, commit),
            _ => (Tso::at(begun), Tso::at(ended)),
        };
        Self { backup, earliest, latest }
    }
}

pub fn ended(backup: &Child) -> Timestamp {
    backup.completed.map_or(backup.created, |completed| completed.max(backup.created))
}

pub fn newest_first(observed: &Observed) -> Vec<Snapshot<'_>> {
    let mut good = Vec::from_iter(observed.family.good().map(Snapshot::of));
    good.sort_by_key(|snapshot| Reverse((snapshot.latest, snapshot.backup.name())));
    good
}

/// The position of the snapshot from which the log leads to `time`.
fn base_for(good: &[Snapshot], time: Tso) -> Option<usize> {
    good.iter().position(|snapshot| snapshot.latest <= time)
}

/// `status` has the compaction's progress.
pub fn judge(
    observed: &Observed,
    policy: Policy,
    status: &BackupScheduleStatus,
    settings: &Settings,
    now: Timestamp,
) -> Verdict {
    let mut verdict = Verdict::default();
    if observed.unreadable.is_some() || observed.family.schedule.is_terminating() {
        return verdict;
    }
    let good = newest_first(observed);
    let has_failed = |backup: &&Child| matches!(backup.outcome, Some(Outcome::Failed | Outcome::Invalid));
    let mut failed = Vec::from_iter(observed.family.snapshots().filter(has_failed).cloned());
    let mut compactions = Vec::from_iter(observed.own_compactions().filter(|it| is_over(it)).cloned());
    // Also a log that is not ours may rest on our snapshots.
    let log = observed.log.as_ref().filter(|log| log.mode == Mode::Log && !log.terminating);
    let reach = log.and_then(|log| checkpoint(log));

    let (kept, window_has_base) = match policy {
        Policy::KeepAll => return verdict,
        Policy::Newest(count) => {
            failed.sort_by_key(|backup| Reverse((ended(backup), stamp(backup))));
            let oldest_kept = good.get(count - 1).map(|snapshot| ended(snapshot.backup));
            let recent =
                failed.iter().take(count).filter(|backup| Some(ended(backup)) >= oldest_kept).count();
            failed.drain(..recent);
            compactions.sort_by_key(|compaction| Reverse(compaction::stamp(compaction)));
            compactions.drain(..count.min(compactions.len()));
            (count, false)
        }
        Policy::Window(window) => {
            failed.retain(|backup| verdict.has_come(later(ended(backup), window), now));
            compactions.retain(|it| verdict.has_come(later(compaction::stamp(it), window), now));
            // With a log, the window ends at the last moment that can be restored.
            let end = log.and(good.first().map(|newest| newest.latest).max(reach)).map(Tso::time);
            let mut is_within = |snapshot: &&Snapshot| {
                let expiry = later(snapshot.latest.time(), window);
                end.is_some_and(|end| end < expiry) || !verdict.has_come(expiry, now)
            };
            let within = good.iter().take_while(&mut is_within).count();
            let has_base = log.is_some() && within < good.len();
            (within + usize::from(has_base), has_base)
        }
    };
    // A log that has stalled ends before the snapshots that are kept anyway, and needs a base of its own.
    let last_base = reach.and_then(|reach| base_for(&good, reach));
    let stays = |position: usize| position < kept.max(1) || Some(position) == last_base;
    let (staying, expired): (Vec<_>, Vec<_>) =
        good.iter().enumerate().partition(|(position, _)| stays(*position));

    if window_has_base {
        let oldest = staying.iter().map(|(_, snapshot)| snapshot.earliest).min();
        verdict.truncation = oldest.and_then(|oldest| truncation(observed, oldest, status, settings));
    }
    verdict.backups =
        expired.iter().rev().map(|(_, snapshot)| snapshot.backup.clone()).chain(failed).collect();
    verdict.compactions = compactions;
    verdict
}

fn truncation(
    observed: &Observed,
    base: Tso,
    status: &BackupScheduleStatus,
    settings: &Settings,
) -> Option<Tso> {
    let log = observed.own_log()?;
    let until = match observed.family.schedule.spec.compact_backup_template {
        Some(_) => base.min(Tso::at(status.last_compact_progress.as_ref()?.0)),
        None => base,
    };
    let is_news = Some(until) > log::truncated_until(log, settings).max(log.commit);
    (is_news && until <= checkpoint(log)?).then_some(until)
}
