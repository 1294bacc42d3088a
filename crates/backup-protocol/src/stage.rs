//! The stages of a Backup or Restore: conditions that stay true once written, and a phase that names the last.

use std::fmt;

use jiff::{Timestamp, Unit};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::tidb::{JobCondition, JobStatus};

/// `backupMode` or `restoreMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Snapshot,
    Log,
    Pitr,
    VolumeSnapshot,
    Unknown,
}

impl Mode {
    pub fn named(name: &str) -> Self {
        match name {
            "" | "snapshot" => Self::Snapshot,
            "log" => Self::Log,
            "pitr" => Self::Pitr,
            "volume-snapshot" => Self::VolumeSnapshot,
            _ => Self::Unknown,
        }
    }
}

/// Each is spelled as it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Scheduled,
    Prepare,
    Running,
    Complete,
    Failed,
    RetryFailed,
    Invalid,
    /// A condition only.
    Restart,
    Paused,
    Stopped,
    /// A log command that has been undone by its opposite.
    Repeatable,
    Clean,
    CleanFailed,
    PruneScheduled,
    PruneRunning,
    PruneComplete,
    PruneFailed,
}

impl Phase {
    pub fn is(self, stored: &str) -> bool {
        stored == self.to_string()
    }

    pub fn report(self) -> Report {
        self.because("", "")
    }

    pub fn because(self, reason: &str, message: impl Into<String>) -> Report {
        Report { phase: self, holds: true, reason: reason.into(), message: message.into() }
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A condition to write.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub phase: Phase,
    /// False only for `Clean`, while it is under way.
    pub holds: bool,
    pub reason: String,
    pub message: String,
}

impl Report {
    /// Changes nothing if it has been written already.
    pub(crate) fn write(&self, phase: &mut String, conditions: &mut Vec<JobCondition>, now: Timestamp) {
        let (type_, status) = (self.phase.to_string(), if self.holds { "True" } else { "False" });
        let position = conditions.iter().position(|condition| condition.type_ == type_);
        let lasts =
            position.map(|at| &conditions[at]).filter(|stored| stored.status == status && *phase == type_);
        let since = lasts.map_or(Some(in_seconds(now)), |stored| stored.last_transition_time.clone());
        if self.phase != Phase::Restart {
            phase.clone_from(&type_);
        }
        let condition = JobCondition {
            type_,
            status: status.into(),
            reason: self.reason.clone(),
            message: self.message.clone(),
            last_transition_time: since,
            command: String::new(),
        };
        match position {
            Some(at) => conditions[at] = condition,
            None => conditions.push(condition),
        }
    }
}

/// The API keeps no fractions, and a status must read back as it was written.
pub fn in_seconds(time: Timestamp) -> Time {
    Time(Timestamp::from_second(time.as_second()).unwrap_or(time))
}

/// How a snapshot, a dump or a restore ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Complete,
    Failed,
    Invalid,
}

pub trait Stages {
    /// The condition of this type, if it is true.
    fn reached(&self, phase: Phase) -> Option<&JobCondition>;
    fn is_in(&self, phase: Phase) -> bool;
    /// `None` until it has ended. It means nothing for a log backup.
    fn outcome(&self) -> Option<Outcome>;
    /// Also keeps the times of the start and the end.
    fn record(&mut self, report: &Report, now: Timestamp);
}

impl Stages for JobStatus {
    fn reached(&self, phase: Phase) -> Option<&JobCondition> {
        let name = phase.to_string();
        self.conditions.iter().find(|condition| condition.type_ == name && condition.status == "True")
    }

    fn is_in(&self, phase: Phase) -> bool {
        phase.is(&self.phase)
    }

    fn outcome(&self) -> Option<Outcome> {
        // Upstream's Jobs run again after they have reported, so a status can hold both. The later one counts.
        let ends = [(Phase::Failed, Outcome::Failed), (Phase::Complete, Outcome::Complete)];
        let reached = ends.into_iter().filter_map(|(phase, outcome)| Some((self.reached(phase)?, outcome)));
        let last = reached
            .max_by_key(|(condition, _)| (&condition.last_transition_time, condition.type_ == self.phase));
        last.map(|(_, outcome)| outcome).or_else(|| self.reached(Phase::Invalid).map(|_| Outcome::Invalid))
    }

    fn record(&mut self, report: &Report, now: Timestamp) {
        match report.phase {
            Phase::Prepare | Phase::Running => _ = self.time_started.get_or_insert(in_seconds(now)),
            Phase::Complete | Phase::Failed if !self.is_in(report.phase) => finish(self, now),
            _ => {}
        }
        report.write(&mut self.phase, &mut self.conditions, now);
    }
}

pub(crate) fn finish(status: &mut JobStatus, now: Timestamp) {
    let ended = status.time_completed.insert(in_seconds(now)).0;
    let taken = status.time_started.as_ref().and_then(|started| ended.since((Unit::Hour, started.0)).ok());
    let taken = taken.filter(|taken| !taken.is_negative());
    status.time_taken = match taken.map(|taken| (taken.get_hours(), taken.get_minutes(), taken.get_seconds()))
    {
        None => String::new(),
        Some((0, 0, seconds)) => format!("{seconds}s"),
        Some((0, minutes, seconds)) => format!("{minutes}m{seconds}s"),
        Some((hours, minutes, seconds)) => format!("{hours}h{minutes}m{seconds}s"),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(steps: &[(Phase, i64)]) -> JobStatus {
        let mut status = JobStatus::default();
        for (phase, second) in steps {
            status.record(&phase.report(), Timestamp::new(*second, 5).unwrap());
        }
        status
    }

    #[test]
    fn earlier_conditions_stay_and_the_time_taken_is_in_gos_form() {
        let status = after(&[
            (Phase::Scheduled, 0),
            (Phase::Running, 10),
            (Phase::Restart, 20),
            (Phase::Complete, 3615),
        ]);

        assert_eq!((&*status.phase, &*status.time_taken), ("Complete", "1h0m5s"));
        assert!(status.reached(Phase::Scheduled).is_some() && status.reached(Phase::Failed).is_none());
    }

    #[test]
    fn a_report_that_is_repeated_changes_nothing() {
        for phase in [Phase::Running, Phase::Failed] {
            assert_eq!(after(&[(phase, 1), (phase, 9)]), after(&[(phase, 1)]));
        }
    }

    #[test]
    fn the_later_of_two_endings_counts_and_cleaning_hides_neither() {
        let outcome = |steps: &[_]| after(steps).outcome();

        assert_eq!(outcome(&[(Phase::Running, 1), (Phase::RetryFailed, 2)]), None);
        assert_eq!(
            outcome(&[(Phase::Failed, 1), (Phase::Complete, 2), (Phase::Clean, 3)]),
            Some(Outcome::Complete)
        );
        assert_eq!(outcome(&[(Phase::Complete, 1), (Phase::Failed, 1)]), Some(Outcome::Failed));
        assert_eq!(outcome(&[(Phase::Complete, 1), (Phase::Invalid, 2)]), Some(Outcome::Complete));
    }
}
