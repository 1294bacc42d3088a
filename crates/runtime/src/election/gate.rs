//! The write path's fence: open only while every lock is known to be ours.
//!
//! It closes by the clock, so a stalled renewal needs no help from anyone to stop the writes.

use std::sync::Arc;

use tokio::{sync::watch, time::Instant};

/// Which locks a replica holds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Standing {
    Standby,
    /// The program's own Lease, but not all of upstream's locks.
    Elected,
    Leader,
}

#[derive(Clone)]
pub(crate) struct Gate(Arc<watch::Sender<State>>);

struct State {
    /// For each lock, until when it is ours.
    deadlines: Vec<Option<Instant>>,
    /// How many of those, from the first, are the program's own.
    own: usize,
    /// The program wants upstream's locks.
    consent: bool,
    term: u64,
}

impl State {
    fn standing(&self) -> Standing {
        let now = Instant::now();
        match self.deadlines.iter().position(|deadline| deadline.is_none_or(|deadline| deadline <= now)) {
            None => Standing::Leader,
            Some(missing) if missing < self.own => Standing::Standby,
            Some(_) => Standing::Elected,
        }
    }

    fn is_open(&self) -> bool {
        self.standing() == Standing::Leader
    }
}

impl Gate {
    /// With no locks it is always open.
    pub fn new(own: usize, upstream: usize) -> Self {
        let state = State { deadlines: vec![None; own + upstream], own, consent: true, term: 0 };
        Self(Arc::new(watch::Sender::new(state)))
    }

    pub fn standing(&self) -> Standing {
        self.0.borrow().standing()
    }

    pub fn is_open(&self) -> bool {
        self.0.borrow().is_open()
    }

    /// How many times it has opened.
    pub fn term(&self) -> u64 {
        self.0.borrow().term
    }

    pub async fn opened(&self) {
        self.until(&State::is_open).await;
    }

    pub async fn standing_changed(&self, known: Standing) {
        self.until(&|state| state.standing() != known).await;
    }

    pub fn consent(&self, consent: bool) {
        self.0.send_if_modified(|state| std::mem::replace(&mut state.consent, consent) != consent);
    }

    pub(super) async fn consent_is(&self, consent: bool) {
        self.until(&|state| state.consent == consent).await;
    }

    async fn until(&self, reached: &(dyn Fn(&State) -> bool + Sync)) {
        // The sender is `self`, so this cannot fail.
        let _ = self.0.subscribe().wait_for(reached).await;
    }

    pub(super) fn hold(&self, lock: usize, until: Option<Instant>) {
        self.0.send_modify(|state| {
            let was_open = state.is_open();
            state.deadlines[lock] = until;
            state.term += u64::from(!was_open && state.is_open());
        });
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn it_needs_every_lock_and_closes_by_itself_at_the_first_deadline() {
        let (gate, now) = (Gate::new(1, 1), Instant::now());
        assert_eq!(gate.standing(), Standing::Standby);
        gate.hold(0, Some(now + Duration::from_secs(10)));
        assert_eq!((gate.is_open(), gate.standing()), (false, Standing::Elected));

        gate.hold(1, Some(now + Duration::from_secs(100)));
        assert!(gate.is_open());

        tokio::time::advance(Duration::from_secs(10)).await;
        assert!(!gate.is_open());

        gate.hold(0, Some(now + Duration::from_secs(20)));
        assert_eq!((gate.is_open(), gate.term()), (true, 2));
    }
}
