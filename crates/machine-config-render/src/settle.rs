//! Holds a pool back while its inputs are changing, so that one `kubectl apply` of many files is one rollout.
//!
//! This lives in memory only. A restart can at worst split one batch of changes in two.

use std::collections::HashMap;

use parking_lot::Mutex;
use windlass_runtime::{Key, SignedDuration, Timestamp};

pub struct Settling {
    window: SignedDuration,
    limit: SignedDuration,
    bursts: Mutex<HashMap<Key, Burst>>,
}

struct Burst {
    first: Timestamp,
    last: Timestamp,
}

impl Settling {
    pub fn new(window: SignedDuration, limit: SignedDuration) -> Self {
        Self { window, limit, bursts: Mutex::default() }
    }

    pub fn changed(&self, pool: &Key, now: Timestamp) {
        self.bursts.lock().entry(pool.clone()).or_insert(Burst { first: now, last: now }).last = now;
    }

    /// When the pool may be rendered, if not now.
    ///
    /// Only a `None` from here ends a burst, so a change that lands just after the limit cannot extend it.
    pub fn until(&self, pool: &Key, now: Timestamp) -> Option<Timestamp> {
        let mut bursts = self.bursts.lock();
        let burst = bursts.get(pool)?;
        let due = after(burst.last, self.window).min(after(burst.first, self.limit));
        if due > now {
            return Some(due);
        }
        bursts.remove(pool);
        None
    }

    pub fn forget(&self, pool: &Key) {
        self.bursts.lock().remove(pool);
    }
}

pub fn after(time: Timestamp, delay: SignedDuration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn settling() -> Settling {
        Settling::new(SignedDuration::from_secs(2), SignedDuration::from_secs(10))
    }

    #[test]
    fn each_change_restarts_the_window_of_its_own_pool() {
        let (settling, worker) = (settling(), Key::from("worker"));
        settling.changed(&worker, at(0));
        settling.changed(&worker, at(1));

        assert_eq!(settling.until(&"master".into(), at(2)), None);
        assert_eq!(settling.until(&worker, at(2)), Some(at(3)));
        assert_eq!(settling.until(&worker, at(3)), None);
    }

    #[test]
    fn constant_churn_cannot_starve_a_pool() {
        let (settling, worker) = (settling(), Key::from("worker"));

        let rendered = (0..25).filter(|&second| {
            settling.changed(&worker, at(second));
            settling.until(&worker, at(second)).is_none()
        });

        assert_eq!(Vec::from_iter(rendered), [10, 21]);
    }
}
