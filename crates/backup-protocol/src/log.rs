//! The status of a log Backup. Each command has stages of its own, and the Backup's phase is the task's state.

use std::{fmt, str::FromStr};

use jiff::Timestamp;
use windlass_api::tidb::{BackupStatus, LogCommandStatus};

use crate::{
    Phase, Report,
    stage::{finish, in_seconds},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogCommand {
    Start,
    Pause,
    Resume,
    Stop,
    Truncate,
}

impl LogCommand {
    pub const ALL: [Self; 5] = [Self::Start, Self::Pause, Self::Resume, Self::Stop, Self::Truncate];

    /// The word after `br log`.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Stop => "stop",
            Self::Truncate => "truncate",
        }
    }

    /// The state that it leaves the task in.
    fn result(self) -> Option<Phase> {
        match self {
            Self::Start | Self::Resume => Some(Phase::Running),
            Self::Pause => Some(Phase::Paused),
            Self::Stop => Some(Phase::Stopped),
            Self::Truncate => None,
        }
    }
}

impl fmt::Display for LogCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "log-{}", self.verb())
    }
}

impl FromStr for LogCommand {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|command| text.strip_prefix("log-") == Some(command.verb()));
        known.ok_or_else(|| format!("{text:?} is not a log command"))
    }
}

pub trait LogStatus {
    fn command(&self, command: LogCommand) -> Option<&LogCommandStatus>;
    fn command_mut(&mut self, command: LogCommand) -> &mut LogCommandStatus;
    /// Records a command's stage, and what follows from it for the Backup.
    fn record_command(&mut self, command: LogCommand, report: &Report, now: Timestamp);
    /// Records the task's state alone.
    fn record_task(&mut self, report: &Report, now: Timestamp);
}

impl LogStatus for BackupStatus {
    fn command(&self, command: LogCommand) -> Option<&LogCommandStatus> {
        self.log_sub_command_statuses.get(&command.to_string())
    }

    fn command_mut(&mut self, command: LogCommand) -> &mut LogCommandStatus {
        let unused = || LogCommandStatus { command: command.to_string(), ..Default::default() };
        self.log_sub_command_statuses.entry(command.to_string()).or_insert_with(unused)
    }

    fn record_command(&mut self, command: LogCommand, report: &Report, now: Timestamp) {
        let own = self.command_mut(command);
        match report.phase {
            phase if phase.is(&own.phase) => {}
            Phase::Scheduled => (own.time_started, own.time_completed) = (None, None),
            Phase::Prepare | Phase::Running => _ = own.time_started.get_or_insert(in_seconds(now)),
            Phase::Complete | Phase::Failed => own.time_completed = Some(in_seconds(now)),
            _ => {}
        }
        report.write(&mut own.phase, &mut own.conditions, now);

        if report.phase == Phase::Complete {
            command
                .result()
                .into_iter()
                .for_each(|phase| self.record_task(&Report { phase, ..report.clone() }, now));
        } else if command == LogCommand::Start {
            self.record_task(report, now);
        }
    }

    fn record_task(&mut self, report: &Report, now: Timestamp) {
        // Upstream, if it is put back, runs a command again only once it is marked so.
        let undone = match report.phase {
            Phase::Running => Some(LogCommand::Pause),
            Phase::Paused => Some(LogCommand::Resume),
            _ => None,
        };
        let undone = undone.and_then(|command| self.log_sub_command_statuses.get_mut(&command.to_string()));
        if let Some(undone) = undone.filter(|undone| Phase::Complete.is(&undone.phase)) {
            undone.phase = Phase::Repeatable.to_string();
        }
        match report.phase {
            Phase::Running => _ = self.job.time_started.get_or_insert(in_seconds(now)),
            Phase::Stopped if !Phase::Stopped.is(&self.job.phase) => finish(&mut self.job, now),
            _ => {}
        }
        report.write(&mut self.job.phase, &mut self.job.conditions, now);
    }
}

#[cfg(test)]
mod tests {
    use super::{LogCommand::*, *};

    #[test]
    fn the_backups_phase_follows_the_task_and_not_the_commands() {
        let mut status = BackupStatus::default();
        let steps = [
            (Start, Phase::Scheduled, "Scheduled"),
            (Start, Phase::Complete, "Running"),
            (Truncate, Phase::Complete, "Running"),
            (Pause, Phase::Failed, "Running"),
            (Pause, Phase::Complete, "Paused"),
            (Resume, Phase::Running, "Paused"),
            (Resume, Phase::Complete, "Running"),
            (Stop, Phase::Complete, "Stopped"),
        ];

        for (command, phase, overall) in steps {
            status.record_command(command, &phase.report(), Timestamp::UNIX_EPOCH);
            assert_eq!(status.job.phase, overall, "after {command} is {phase}");
        }
        assert_eq!(status.command(Pause).unwrap().phase, "Repeatable");
    }
}
