//! The watchdog: a process on the host that reverts a change which the agent does not confirm in time.
//!
//! It needs only the journal and systemd. Its time runs from its own start in each boot, on the monotonic clock, so
//! neither slow firmware nor a config that moves the wall clock counts against a change.

mod unit;

use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;

pub use self::unit::{PROGRAM_FOLDER, SUBCOMMAND, UNIT, arm, disarm};
use crate::change::{self, Journal, Next, Stage, Step};
use crate::error::{IoContext, Result};
use crate::host::{Boot, Host};

/// A host that keeps crashing may never stay up for the whole timeout.
const MAX_BOOTS: usize = 5;
/// How far into a boot a revert waits for file systems. systemd gives a device 90 s.
const MOUNT_PATIENCE: Duration = Duration::from_secs(120);
const TICK: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Wait,
    Take(Step),
    Leave,
}

/// Decides what to do, `waited` after the watchdog started.
pub fn decide(journal: &Journal, boot: &Boot, waited: Duration, now: Timestamp) -> Verdict {
    let last_seen = match &journal.stage {
        Stage::Arming | Stage::Confirmed | Stage::Reverted { .. } => return Verdict::Leave,
        Stage::Reverting { .. } | Stage::Reactivating { .. } => {
            return if let Next::Step(step) = journal.next(boot, now) {
                Verdict::Take(step)
            } else {
                Verdict::Wait
            };
        }
        Stage::Writing => "the agent did not finish writing it",
        Stage::Activating { reboots } if reboots.boot != *boot => {
            "the agent did not come back after the reboot"
        }
        Stage::Activating { .. } => "the agent did not finish putting it into effect",
        Stage::Confirming { unmet } => unmet.as_deref().unwrap_or("the agent stopped reporting"),
    };
    let cause = if journal.boots.len() > MAX_BOOTS {
        format!("the watchdog saw {MAX_BOOTS} boots and no confirmation ({last_seen})")
    } else if waited >= journal.intent.timeout() {
        format!("the watchdog saw no confirmation in {} s ({last_seen})", journal.intent.timeout_seconds)
    } else {
        return Verdict::Wait;
    };
    Verdict::Take(Step::Enter(Stage::Reverting { cause, reactivate: !journal.intent.is_only_a_reboot() }))
}

/// Looks at the journal once, and acts on it.
pub fn tick(host: &Host, waited: Duration, now: Timestamp) -> Result<Verdict> {
    let Some(journal) = Journal::load(host)? else { return Ok(Verdict::Leave) };
    let verdict = decide(&journal, &host.boot()?, waited, now);
    if verdict == Verdict::Take(Step::Undo)
        && waited < MOUNT_PATIENCE
        && journal.mounts.missing(host)?.first().is_some()
    {
        return Ok(Verdict::Wait);
    }
    if let Verdict::Take(step) = &verdict {
        tracing::warn!(change = ?journal.intent, "{step}");
        change::advance(host, &journal.stage, step, now)?;
    }
    Ok(verdict)
}

/// Runs until the change is confirmed or reverted.
pub fn run(host: &Host) -> Result<()> {
    let started = Instant::now();
    // The agent writes nothing until it hears that we run and can read its journal. It holds the lock meanwhile.
    Journal::load(host)?;
    if let Some(socket) = std::env::var_os("NOTIFY_SOCKET") {
        let sent = UnixDatagram::unbound().and_then(|sender| sender.send_to(b"READY=1", &socket));
        sent.doing("notify systemd at", Path::new(&socket))?;
    }
    // Exiting on an error would start the clock again.
    let mut counted = false;
    loop {
        counted = counted || change::count_boot(host).inspect_err(|error| tracing::error!(%error)).is_ok();
        match tick(host, started.elapsed(), Timestamp::now()) {
            Ok(Verdict::Leave) => return Ok(()),
            Ok(Verdict::Take(_)) => continue,
            Ok(Verdict::Wait) => {}
            Err(error) => tracing::error!(%error),
        }
        std::thread::sleep(TICK);
    }
}
