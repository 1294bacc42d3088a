//! Other clusters than the one that the program runs against.
//!
//! A [`Reader`](crate::Reader) for one comes from [`Reader::remote`](crate::Reader::remote). Such a cluster may be down
//! for long, and may come back empty, so its caches hold nothing up and list again after every broken watch.

mod access;

use std::{collections::BTreeMap, time::Duration};

pub use access::{Access, AccessError};
use parking_lot::Mutex;

/// A server that restarts is not reported as unreachable for this long.
pub(crate) const GRACE: Duration = Duration::from_secs(5);

/// What the caches of one remote cluster share.
pub(crate) struct Link {
    /// For each kind, how its last list ended.
    outcomes: Mutex<BTreeMap<String, Result<(), String>>>,
    pub wake: Box<dyn Fn() + Send + Sync>,
}

impl Link {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { outcomes: Mutex::default(), wake: Box::new(wake) }
    }

    /// Returns whether that is news.
    pub fn record(&self, kind: &str, outcome: Result<(), String>) -> bool {
        self.outcomes.lock().insert(kind.into(), outcome.clone()) != Some(outcome)
    }

    pub fn has_listed(&self, kind: &str) -> bool {
        self.outcomes.lock().get(kind).is_some_and(Result::is_ok)
    }

    pub fn state(&self) -> Result<(), String> {
        self.outcomes.lock().values().cloned().collect()
    }
}
