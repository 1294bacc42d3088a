//! Waiting on conditions, in a way that Ctrl-C can cut short.
//!
//! An interrupt is an ordinary error, so clean-up happens in `Drop` as it does after any failure.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// How often a condition is looked at.
pub const TICK: Duration = Duration::from_millis(100);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes every wait in this process fail, now and later. For a signal handler to call.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Polls `probe` until it has a value. An error from `probe` ends the wait.
pub fn until<T>(what: &str, limit: Duration, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    loop {
        ensure!(!interrupted(), "interrupted");
        if let Some(value) = probe()? {
            return Ok(value);
        }
        ensure!(start.elapsed() < limit, "waited {} s for {what}", limit.as_secs());
        thread::sleep(TICK);
    }
}

/// Repeats `attempt` until it succeeds. Past the limit, its last error is the cause.
pub fn retry<T>(what: &str, limit: Duration, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let mut last = None;
    until(what, limit, || Ok(attempt().map_err(|error| last = Some(error)).ok())).map_err(
        |gave_up| match last {
            Some(error) if !interrupted() => error.context(gave_up),
            _ => gave_up,
        },
    )
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn giving_up_names_what_was_awaited_and_the_last_error() {
        let error = retry::<()>("the door", Duration::ZERO, || Err(anyhow!("locked"))).unwrap_err();

        assert_eq!(format!("{error:#}"), "waited 0 s for the door: locked");
    }
}
