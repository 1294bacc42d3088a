//! The work queue: each key at most once, changes ahead of resyncs, and backoff for each key.
//!
//! Adding never blocks. A key added while it is being worked on runs again afterwards.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use crate::{Key, telemetry::metrics::QueueMetrics};

const FIRST_RETRY: Duration = Duration::from_millis(5);
/// One turn in this many goes to a resync, so that a stream of changes cannot starve the rest.
const RESYNC_SHARE: u32 = 5;

pub(crate) fn backoff(first: Duration, failures: u32, max: Duration) -> Duration {
    first.saturating_mul(2u32.saturating_pow(failures)).min(max)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    Resync,
    Change,
}

/// How a pass ended, for the queue.
pub(crate) enum Next {
    Rest,
    After(Duration),
    Retry { max_backoff: Duration },
}

/// Asks a controller for passes.
#[derive(Clone)]
pub struct Queue(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    wake: Notify,
}

struct State {
    slots: HashMap<Key, Slot>,
    /// By priority. A key that moved up leaves a stale copy behind, which is skipped.
    lines: [VecDeque<Key>; 2],
    timers: BTreeSet<(Instant, Key)>,
    turns: u32,
    metrics: QueueMetrics,
}

#[derive(Default)]
struct Slot {
    wanted: Option<(Priority, Instant)>,
    running_since: Option<Instant>,
    timer: Option<Instant>,
    failures: u32,
}

impl Queue {
    pub(crate) fn new(metrics: QueueMetrics) -> Self {
        let state = State {
            slots: HashMap::new(),
            lines: Default::default(),
            timers: BTreeSet::new(),
            turns: 0,
            metrics,
        };
        Self(Arc::new(Shared { state: Mutex::new(state), wake: Notify::new() }))
    }

    /// Asks for a pass over a subject, because something it depends on has changed.
    pub fn add(&self, key: impl Into<Key>) {
        self.add_with(key.into(), Priority::Change);
    }

    pub(crate) fn add_with(&self, key: Key, priority: Priority) {
        self.0.state.lock().add(key, priority);
        self.0.wake.notify_one();
    }

    /// Waits for a key to work on. There is one caller at a time, and cancelling loses nothing.
    pub(crate) async fn take(&self) -> Key {
        loop {
            let timer = {
                let mut state = self.0.state.lock();
                if let Some(key) = state.take() {
                    return key;
                }
                state.timers.first().map(|(due, _)| *due)
            };
            match timer {
                Some(due) => _ = tokio::time::timeout_at(due, self.0.wake.notified()).await,
                None => self.0.wake.notified().await,
            }
        }
    }

    pub(crate) fn done(&self, key: Key, next: Next) {
        self.0.state.lock().done(key, next);
        self.0.wake.notify_one();
    }

    /// The keys that have been asked for, in key order.
    pub(crate) fn waiting(&self) -> Vec<Key> {
        let state = self.0.state.lock();
        let wanted = state.slots.iter().filter(|(_, slot)| slot.wanted.is_some());
        BTreeSet::from_iter(wanted.map(|(key, _)| key.clone())).into_iter().collect()
    }

    /// Drops requests older than `age`. A standby does, so that only recent changes go first at takeover.
    pub(crate) fn expire(&self, age: Duration) {
        let State { slots, lines, metrics, .. } = &mut *self.0.state.lock();
        slots.retain(|_, slot| {
            let busy = slot.running_since.is_some() || slot.timer.is_some();
            busy || slot.wanted.is_some_and(|(_, since)| since.elapsed() < age)
        });
        lines.iter_mut().for_each(|line| line.retain(|key| slots.contains_key(key)));
        metrics.depth.set(slots.values().filter(|slot| slot.wanted.is_some()).count() as i64);
    }

    /// Updates the gauges that grow with time alone.
    pub(crate) fn measure_running(&self) {
        let state = self.0.state.lock();
        let ages = state.slots.values().filter_map(|slot| Some(slot.running_since?.elapsed().as_secs_f64()));
        let (total, longest) = ages.fold((0.0, 0.0), |(total, longest), age| (total + age, age.max(longest)));
        state.metrics.unfinished.set(total);
        state.metrics.longest.set(longest);
    }
}

impl State {
    fn add(&mut self, key: Key, priority: Priority) {
        let slot = self.slots.entry(key.clone()).or_default();
        match &mut slot.wanted {
            Some((wanted, _)) if *wanted >= priority => return,
            Some((wanted, _)) => *wanted = priority,
            None => {
                slot.wanted = Some((priority, Instant::now()));
                self.metrics.adds.inc();
                self.metrics.depth.inc();
            }
        }
        if slot.running_since.is_none() {
            self.lines[priority as usize].push_back(key);
        }
    }

    fn take(&mut self) -> Option<Key> {
        let now = Instant::now();
        while self.timers.first().is_some_and(|(due, _)| *due <= now) {
            let (_, key) = self.timers.pop_first()?;
            self.add(key, Priority::Change);
        }
        let (first, second) = match (self.turns + 1).is_multiple_of(RESYNC_SHARE) {
            true => (Priority::Resync, Priority::Change),
            false => (Priority::Change, Priority::Resync),
        };
        let key = self.take_from(first, now).or_else(|| self.take_from(second, now))?;
        self.turns = (self.turns + 1) % RESYNC_SHARE;
        Some(key)
    }

    fn take_from(&mut self, priority: Priority, now: Instant) -> Option<Key> {
        loop {
            let key = self.lines[priority as usize].pop_front()?;
            let Some(slot) = self.slots.get_mut(&key).filter(|slot| slot.running_since.is_none()) else {
                continue;
            };
            let Some((_, since)) = slot.wanted.take_if(|(wanted, _)| *wanted == priority) else { continue };
            if let Some(due) = slot.timer.take() {
                self.timers.remove(&(due, key.clone()));
            }
            slot.running_since = Some(now);
            self.metrics.depth.dec();
            self.metrics.queue_duration.observe((now - since).as_secs_f64());
            return Some(key);
        }
    }

    fn done(&mut self, key: Key, next: Next) {
        let Some(slot) = self.slots.get_mut(&key) else { return };
        if let Some(since) = slot.running_since.take() {
            self.metrics.work_duration.observe(since.elapsed().as_secs_f64());
        }
        let failures = std::mem::take(&mut slot.failures);
        let delay = match next {
            Next::Rest => None,
            Next::After(delay) => Some(delay),
            Next::Retry { max_backoff } => {
                slot.failures = failures.saturating_add(1);
                self.metrics.retries.inc();
                Some(backoff(FIRST_RETRY, failures, max_backoff))
            }
        };
        if let Some((priority, _)) = slot.wanted {
            self.lines[priority as usize].push_back(key);
        } else if let Some(due) = delay.and_then(|delay| Instant::now().checked_add(delay)) {
            slot.timer = Some(due);
            self.timers.insert((due, key));
        } else {
            self.slots.remove(&key);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    const RETRY: Next = Next::Retry { max_backoff: Duration::from_millis(30) };

    fn queue() -> Queue {
        Queue::new(crate::telemetry::metrics::get().queue("test"))
    }

    fn ready(queue: &Queue) -> Vec<String> {
        std::iter::from_fn(|| queue.take().now_or_never()).map(|key| key.to_string()).collect()
    }

    #[tokio::test]
    async fn a_key_never_runs_twice_at_once_and_no_change_is_lost() {
        let queue = queue();
        queue.add("a");
        queue.add("a");
        assert_eq!(ready(&queue), ["a"]);

        queue.add("a");
        assert_eq!(ready(&queue), [""; 0]);

        queue.done("a".into(), Next::Rest);
        assert_eq!(ready(&queue), ["a"]);
    }

    #[tokio::test]
    async fn changes_go_ahead_of_resyncs_without_starving_them() {
        let queue = queue();
        for key in ["r1", "r2", "c1"] {
            queue.add_with(key.into(), Priority::Resync);
        }
        ["c1", "c2", "c3", "c4", "c5"].into_iter().for_each(|key| queue.add(key));

        assert_eq!(ready(&queue), ["c1", "c2", "c3", "c4", "r1", "c5", "r2"]);
    }

    #[tokio::test]
    async fn enqueueing_does_not_block_however_much_is_waiting() {
        let queue = queue();
        (0..50_000).for_each(|n| queue.add_with(n.to_string().as_str().into(), Priority::Resync));
        queue.add("new");

        assert_eq!(queue.take().await, "new".into());
    }

    #[tokio::test(start_paused = true)]
    async fn backoff_doubles_for_each_key_alone_and_a_success_resets_it() {
        let queue = queue();
        let fail = async |key: Key| {
            let failed = Instant::now();
            queue.done(key, RETRY);
            queue.take().await;
            failed.elapsed().as_millis()
        };
        queue.add("a");
        let a = queue.take().await;
        for expected in [5, 10, 20, 30, 30] {
            assert_eq!(fail(a.clone()).await, expected);
        }

        queue.add("b");
        assert_eq!(fail(queue.take().await).await, 5);

        queue.done(a, Next::After(Duration::from_secs(1)));
        assert_eq!(fail(queue.take().await).await, 5);
    }

    #[tokio::test(start_paused = true)]
    async fn a_change_cuts_a_wait_short_and_replaces_its_deadline() {
        let queue = queue();
        queue.add("a");
        queue.done(queue.take().await, Next::After(Duration::from_secs(60)));
        queue.add("a");
        assert_eq!(ready(&queue), ["a"]);
        queue.done("a".into(), Next::Rest);

        assert!(tokio::time::timeout(Duration::from_secs(120), queue.take()).await.is_err());
        assert!(queue.0.state.lock().slots.is_empty());
    }

    #[tokio::test(start_paused = true)]
    async fn a_standby_remembers_only_recent_changes() {
        let queue = queue();
        queue.add("old");
        tokio::time::advance(Duration::from_secs(61)).await;
        queue.add("recent");
        queue.expire(Duration::from_secs(60));

        assert_eq!(ready(&queue), ["recent"]);
    }
}
