//! Carrying a change through on the host, one journalled step at a time.
//!
//! The agent and the watchdog both come here. Each step takes the lock and checks that the journal is still at the
//! stage that its caller saw, so a change is confirmed or reverted, and never both.

mod actions;
mod journal;
mod mounts;

use jiff::Timestamp;
use kube::ResourceExt;
use windlass_api::machine_config::MachineConfig;

pub use self::journal::{Failure, Intent, Journal, Next, REBOOT_ATTEMPTS, Reboots, Stage, Step};
use self::mounts::Mounts;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::host::Host;
use crate::store::{self, BALLAST, FORCE_FILE, JOURNAL};
use crate::watchdog;

/// Records a config that means the same as the one in effect.
pub fn adopt(host: &Host, config: &MachineConfig) -> Result<()> {
    let _lock = store::lock(host)?;
    if Journal::load(host)?.is_some() { Ok(()) } else { store::set_current_config(host, config) }
}

/// Records the intent and starts the watchdog. Does nothing while another change is on record.
pub fn begin(host: &Host, intent: Intent) -> Result<()> {
    let _lock = store::lock(host)?;
    if Journal::load(host)?.is_some() {
        return Ok(());
    }
    let (from, to) = configs(&intent)?;
    let transition = intent.transition(&from, &to);
    let sets_password = transition.changes_password();
    let mut journal = Journal {
        stage: Stage::Arming,
        boots: vec![host.boot()?],
        mounts: Mounts::of(host, &transition)?,
        command_line_before: host.kernel_command_line()?,
        password_hash_before: if sets_password { host.password_hash(&intent.account)? } else { None },
        intent,
    };
    journal.save(host)?;
    journal.stage = match store::set_room_aside(host).and_then(|()| watchdog::arm(host)) {
        Ok(()) => Stage::Writing,
        Err(error) => {
            host.remove(FORCE_FILE)?;
            let cause = format!("the watchdog could not be started, so nothing was written: {error}");
            Stage::Reverted { failure: Failure { cause, leftover: None } }
        }
    };
    journal.save(host)
}

/// Takes `step` if the journal is still at `seen`.
pub fn advance(host: &Host, seen: &Stage, step: &Step, now: Timestamp) -> Result<()> {
    let _lock = store::lock(host)?;
    let Some(mut journal) = Journal::load(host)?.filter(|journal| journal.stage == *seen) else {
        return Ok(());
    };
    journal.stage = match step {
        Step::Write => write(host, &journal)?,
        Step::RunActions => run_actions(host, &journal)?,
        Step::Enter(stage) => stage.clone(),
        Step::Undo => undo(host, &journal)?,
        Step::UndoRest => undo_rest(host, &journal)?,
        Step::Reboot => return reboot(host, journal, now),
        Step::Finish => {
            store::set_current_config(host, &journal.intent.to)?;
            return close(host);
        }
        Step::Dismiss => return close(host),
    };
    journal.save(host)
}

/// Adds this boot to those that the change has lived through.
pub fn count_boot(host: &Host) -> Result<()> {
    let boot = host.boot()?;
    let unseen = |journal: &Journal| {
        !journal.boots.contains(&boot) && !matches!(journal.stage, Stage::Reverted { .. })
    };
    let _lock = store::lock(host)?;
    let Some(mut journal) = Journal::load(host)?.filter(unseen) else { return Ok(()) };
    journal.boots.push(boot);
    journal.save(host)
}

fn write(host: &Host, journal: &Journal) -> Result<Stage> {
    if journal.intent.forced {
        host.remove(FORCE_FILE)?;
    }
    let (from, to) = configs(&journal.intent)?;
    let boot = host.boot()?;
    Ok(match journal.intent.transition(&from, &to).apply(host) {
        Ok(()) => Stage::Activating { reboots: Reboots { boot, requested: 0, last_request: None } },
        // Nothing has been started with these files, unless a power cut came in between.
        Err(error) => {
            Stage::Reverting { cause: error.to_string(), reactivate: journal.boots.first() != Some(&boot) }
        }
    })
}

fn run_actions(host: &Host, journal: &Journal) -> Result<Stage> {
    let (from, to) = configs(&journal.intent)?;
    let actions = &journal.intent.disruption.actions;
    let run = |action| actions::run(host, action, [&from, &to]);
    Ok(match &journal.stage {
        Stage::Reactivating { failure, .. } => {
            let mut failure = failure.clone();
            // One service that stays broken must not keep the others on the bad config.
            for error in actions.iter().filter_map(|action| run(action).err()) {
                failure.cause += &format!("; with the old config back, {error}");
            }
            Stage::Reverted { failure }
        }
        _ => match actions.iter().try_for_each(run) {
            Ok(()) => Stage::Confirming { unmet: None },
            Err(error) => Stage::Reverting { cause: error.to_string(), reactivate: true },
        },
    })
}

fn reboot(host: &Host, mut journal: Journal, now: Timestamp) -> Result<()> {
    if let Stage::Activating { reboots } | Stage::Reactivating { reboots, .. } = &mut journal.stage {
        reboots.requested += 1;
        reboots.last_request = Some(now);
    }
    journal.save(host)?;
    // The request is handed to PID 1, so it outlives us. Only a new boot shows whether it worked.
    if let Err(error) = host.run(&["systemctl", "reboot"]) {
        tracing::warn!(%error, config = journal.intent.to.name_any(), "the host may not reboot");
    }
    Ok(())
}

fn undo(host: &Host, journal: &Journal) -> Result<Stage> {
    let Stage::Reverting { cause, reactivate } = &journal.stage else { return Ok(journal.stage.clone()) };
    let leftover = put_back(host, journal).err().map(|error| error.to_string());
    let failure = Failure { cause: cause.clone(), leftover };
    let reboots = Reboots { boot: host.boot()?, requested: 0, last_request: None };
    Ok(if *reactivate { Stage::Reactivating { failure, reboots } } else { Stage::Reverted { failure } })
}

fn undo_rest(host: &Host, journal: &Journal) -> Result<Stage> {
    let Stage::Reverted { failure } = &journal.stage else { return Ok(journal.stage.clone()) };
    put_back(host, journal)?;
    let reboots = Reboots { boot: host.boot()?, requested: 0, last_request: None };
    Ok(Stage::Reactivating { failure: Failure { leftover: None, ..failure.clone() }, reboots })
}

fn put_back(host: &Host, journal: &Journal) -> Result<()> {
    // This is what the room was kept for. If it cannot be freed, the revert may still fit.
    _ = host.remove(BALLAST);
    let (mut old, mut new) = configs(&journal.intent)?;
    let missing = journal.mounts.missing(host)?;
    for config in [&mut old, &mut new] {
        missing.leave_out(host, &journal.intent.account, config);
    }
    journal.intent.transition(&old, &new).revert(host, journal.password_hash_before.as_deref())?;
    missing.first().map_or(Ok(()), |point| Err(Error::Refused(format!("{} is not mounted", point.display()))))
}

fn close(host: &Host) -> Result<()> {
    watchdog::disarm(host)?;
    host.remove(BALLAST)?;
    host.remove(JOURNAL)
}

fn configs(intent: &Intent) -> Result<(Config, Config)> {
    Ok((Config::new(&intent.from)?, Config::new(&intent.to)?))
}
