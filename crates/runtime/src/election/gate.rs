//! The write path's fence: open only while every lock is known to be ours.
//!
//! It closes by the clock, so a stalled renewal needs no help from anyone to stop the writes.

use std::sync::Arc;

use tokio::{sync::watch, time::Instant};

#[derive(Clone)]
pub(crate) struct Gate(Arc<watch::Sender<State>>);

struct State {
    /// For each lock, until when it is ours.
    deadlines: Vec<Option<Instant>>,
    term: u64,
}

impl State {
    fn is_open(&self) -> bool {
        let now = Instant::now();
        self.deadlines.iter().all(|deadline| deadline.is_some_and(|deadline| now < deadline))
    }
}

impl Gate {
    /// With no locks it is always open.
    pub fn new(locks: usize) -> Self {
        Self(Arc::new(watch::Sender::new(State { deadlines: vec![None; locks], term: 0 })))
    }

    pub fn is_open(&self) -> bool {
        self.0.borrow().is_open()
    }

    /// How many times it has opened.
    pub fn term(&self) -> u64 {
        self.0.borrow().term
    }

    pub async fn opened(&self) {
        // The sender is `self`, so this cannot fail.
        let _ = self.0.subscribe().wait_for(State::is_open).await;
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
        let (gate, now) = (Gate::new(2), Instant::now());
        gate.hold(0, Some(now + Duration::from_secs(10)));
        assert!(!gate.is_open());

        gate.hold(1, Some(now + Duration::from_secs(100)));
        assert!(gate.is_open());

        tokio::time::advance(Duration::from_secs(10)).await;
        assert!(!gate.is_open());

        gate.hold(0, Some(now + Duration::from_secs(20)));
        assert_eq!((gate.is_open(), gate.term()), (true, 2));
    }
}
