//! The record of a change under way, and what follows from it.
//!
//! It is written before the host is touched, and holds both configs, so whoever reads it next (the agent after a
//! crash, the watchdog after a power cut) can finish or revert the change with no API.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use kube::ResourceExt;
use serde::{Deserialize, Serialize};
use windlass_api::machine_config::MachineConfig;

use super::mounts::Mounts;
use crate::apply::Transition;
use crate::config::Config;
use crate::disruption::Disruption;
use crate::error::Result;
use crate::host::{Boot, Host};
use crate::store::{self, JOURNAL};

pub const REBOOT_ATTEMPTS: u32 = 3;

/// A change as it was decided. This part never changes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Intent {
    pub from: MachineConfig,
    pub to: MachineConfig,
    pub disruption: Disruption,
    pub forced: bool,
    /// The Node's `desired-reboot` that the change answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reboot_turn: Option<String>,
    /// The account that stands for the configs' user `core`.
    pub account: String,
    pub timeout_seconds: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Journal {
    pub stage: Stage,
    /// The boot in which the change began, and each that the watchdog has seen since.
    pub boots: Vec<Boot>,
    pub mounts: Mounts,
    pub command_line_before: String,
    /// Kept only when the change sets or locks the password.
    pub password_hash_before: Option<String>,
    pub intent: Intent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all_fields = "camelCase")]
pub enum Stage {
    /// The watchdog is being installed. Nothing of the config is written yet.
    Arming,
    Writing,
    /// The config is on disk, and the reboot or the lighter actions are due.
    Activating {
        reboots: Reboots,
    },
    /// The config is in effect, and the kubelet has yet to prove that it works.
    Confirming {
        unmet: Option<String>,
    },
    /// The change will stay. What is left is to record it and to remove the watchdog.
    Confirmed,
    Reverting {
        cause: String,
        reactivate: bool,
    },
    /// The old config is on disk again, and the reboot or the lighter actions are due again.
    Reactivating {
        failure: Failure,
        reboots: Reboots,
    },
    /// Stays until the target moves, so that the same config is not tried again.
    Reverted {
        failure: Failure,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub cause: String,
    /// Why part of the old config could not be put back.
    pub leftover: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reboots {
    /// The boot that wrote the files. Any other boot has started with them.
    pub boot: Boot,
    pub requested: u32,
    pub last_request: Option<Timestamp>,
}

/// One move from a stage. Each can be repeated after a crash.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Write,
    RunActions,
    Reboot,
    /// Moves to this stage, and changes nothing else.
    Enter(Stage),
    Finish,
    Undo,
    /// Puts back what a revert had to leave, which must then take effect too.
    UndoRest,
    /// Forgets a change that never began, or that was reverted.
    Dismiss,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Next<'a> {
    Step(Step),
    AwaitReboot { until: Timestamp },
    AwaitKubelet,
    Reverted(&'a Failure),
}

impl Intent {
    /// Then there is no earlier state for a second reboot to go back to.
    pub fn is_only_a_reboot(&self) -> bool {
        self.reboot_turn.is_some() && !self.forced && self.from.metadata.name == self.to.metadata.name
    }

    /// Takes the resolved forms of `from` and `to`.
    pub fn transition<'a>(&'a self, from: &'a Config, to: &'a Config) -> Transition<'a> {
        Transition { from, to, account: &self.account, forced: self.forced }
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds)
    }
}

/// Shows names only, as the configs hold secrets.
impl fmt::Debug for Intent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {} ({})", self.from.name_any(), self.to.name_any(), self.disruption)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write => f.write_str("write the new config"),
            Self::RunActions => f.write_str("run the policy's actions"),
            Self::Reboot => f.write_str("reboot"),
            Self::Enter(Stage::Reverting { cause, .. }) => write!(f, "revert the change, because {cause}"),
            Self::Enter(stage) => write!(f, "note in the journal: {stage:?}"),
            Self::Finish => f.write_str("record the new config and remove the watchdog"),
            Self::Undo => f.write_str("put the old config back"),
            Self::UndoRest => f.write_str("put the rest of the old config back"),
            Self::Dismiss => f.write_str("forget the change and remove the watchdog"),
        }
    }
}

impl Journal {
    pub fn load(host: &Host) -> Result<Option<Self>> {
        store::load(host, JOURNAL)
    }

    pub(super) fn save(&self, host: &Host) -> Result<()> {
        store::save(host, JOURNAL, self)
    }

    pub fn next(&self, boot: &Boot, now: Timestamp) -> Next<'_> {
        let enter = |stage| Next::Step(Step::Enter(stage));
        match &self.stage {
            // The node may have filled up again since, so the change starts over.
            Stage::Arming => Next::Step(Step::Dismiss),
            Stage::Writing => Next::Step(Step::Write),
            Stage::Activating { .. } | Stage::Reactivating { .. } if !self.intent.disruption.reboot => {
                Next::Step(Step::RunActions)
            }
            Stage::Activating { reboots } if reboots.boot != *boot => {
                enter(Stage::Confirming { unmet: None })
            }
            Stage::Activating { reboots } => self.reboot(reboots, now).unwrap_or_else(|| {
                let cause = format!("the host did not reboot after {REBOOT_ATTEMPTS} requests");
                enter(Stage::Reverting { cause, reactivate: false })
            }),
            Stage::Confirming { .. } => Next::AwaitKubelet,
            Stage::Confirmed => Next::Step(Step::Finish),
            Stage::Reverting { .. } => Next::Step(Step::Undo),
            Stage::Reactivating { failure, reboots } if reboots.boot != *boot => {
                enter(Stage::Reverted { failure: failure.clone() })
            }
            Stage::Reactivating { failure, reboots } => self.reboot(reboots, now).unwrap_or_else(|| {
                let cause = format!("{}; the host then did not reboot into the old config", failure.cause);
                enter(Stage::Reverted { failure: Failure { cause, ..failure.clone() } })
            }),
            Stage::Reverted { failure } => Next::Reverted(failure),
        }
    }

    /// `None` once the attempts are used up, which is before the watchdog's time is.
    fn reboot(&self, reboots: &Reboots, now: Timestamp) -> Option<Next<'_>> {
        let patience = self.intent.timeout() / (REBOOT_ATTEMPTS + 2);
        // A request from the future means that the clock was set back.
        let until = reboots.last_request.filter(|at| *at <= now).map(|at| at + patience);
        match until {
            Some(until) if now < until => Some(Next::AwaitReboot { until }),
            _ => (reboots.requested < REBOOT_ATTEMPTS).then_some(Next::Step(Step::Reboot)),
        }
    }
}
