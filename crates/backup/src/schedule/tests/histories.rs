//! Random histories, judged by an oracle that keeps its own books in true time and shares no code with the planner.

use std::collections::BTreeMap;

use jiff::Timestamp;
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use super::{
    COMPACT, LOG,
    world::{World, minutes, tso},
};

#[derive(Clone, Copy, Debug)]
enum Policy {
    Count(usize),
    Minutes(i64),
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Time passes, the schedule settles, and what is running ends.
    Round {
        minutes: i64,
        ending: Ending,
    },
    /// Time passes, and one pass is killed after so many writes.
    Kill {
        minutes: i64,
        writes: usize,
    },
    Skew(i64),
    Pause(bool),
    Stall(bool),
    Retain(Policy),
    Delete(usize),
    Disown(usize),
    EndCompaction(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Good,
    GoodWithCommit(&'static str),
    Failed,
    NotYet,
}

fn policy() -> impl Strategy<Value = Policy> {
    prop_oneof![1 => (1..4usize).prop_map(Policy::Count), 2 => (30..400i64).prop_map(Policy::Minutes)]
}

fn step() -> impl Strategy<Value = Step> {
    let ending = prop_oneof![
        7 => Just(Ending::Good),
        1 => prop::sample::select(vec!["", "1", "9000000000000000000"]).prop_map(Ending::GoodWithCommit),
        3 => Just(Ending::Failed),
        1 => Just(Ending::NotYet),
    ];
    let gap = || prop_oneof![9 => 20..100i64, 1 => 100..3000i64];
    prop_oneof![
        16 => (gap(), ending).prop_map(|(minutes, ending)| Step::Round { minutes, ending }),
        5 => (gap(), 0..4usize).prop_map(|(minutes, writes)| Step::Kill { minutes, writes }),
        2 => prop::sample::select(vec![0, 0, 0, 3, -3, 500, -500, 999_983, -999_983]).prop_map(Step::Skew),
        1 => prop::bool::weighted(0.3).prop_map(Step::Pause),
        2 => any::<bool>().prop_map(Step::Stall),
        1 => policy().prop_map(Step::Retain),
        1 => (0..9usize).prop_map(Step::Delete),
        1 => (0..9usize).prop_map(Step::Disown),
        3 => any::<bool>().prop_map(Step::EndCompaction),
    ]
}

struct Oracle {
    world: World,
    policy: Policy,
    /// The schedule's finished snapshots that nobody has deleted, and when each ended.
    good: BTreeMap<String, Timestamp>,
    failed: BTreeMap<String, Timestamp>,
    checkpoint: Option<Timestamp>,
    /// `None` without compaction.
    compacted: Option<Timestamp>,
    has_log: bool,
    is_stalled: bool,
    is_paused: bool,
    was_skewed: bool,
    last_created: Timestamp,
}

impl Oracle {
    fn take(&mut self, step: Step) {
        match step {
            Step::Round { minutes: count, ending } => {
                self.advance(count);
                self.settle();
                self.end(ending);
            }
            Step::Kill { minutes: count, writes } => {
                self.advance(count);
                self.checked_pass(writes);
            }
            Step::Skew(count) => {
                (self.world.skew, self.was_skewed) = (minutes(count), self.was_skewed || count != 0)
            }
            Step::Stall(is_stalled) => self.is_stalled = is_stalled,
            Step::Pause(pause) => {
                self.is_paused = pause;
                self.world.schedules.patch("s", json!({"spec": {"pause": pause}}));
            }
            Step::Retain(policy) => {
                self.policy = policy;
                let spec = match policy {
                    Policy::Count(count) => json!({"maxBackups": count, "maxReservedTime": null}),
                    Policy::Minutes(count) => {
                        json!({"maxBackups": null, "maxReservedTime": format!("{count}m")})
                    }
                };
                self.world.schedules.patch("s", json!({"spec": spec}));
            }
            Step::Delete(position) => self.lose(position, json!({"deletionTimestamp": self.world.now})),
            Step::Disown(position) => {
                // One that leaves before it is recorded is made again, which is right but no use to the count of slots.
                self.settle();
                self.lose(position, json!({"ownerReferences": null}));
            }
            Step::EndCompaction(succeeds) => {
                for compaction in self.world.compactions.all().iter().filter(|it| it.status.is_none()) {
                    let state = if succeeds { "Complete" } else { "Failed" };
                    self.world.compactions.patch(compaction.name(), json!({"status": {"state": state}}));
                    self.compacted =
                        self.compacted.max(compaction.spec.end_ts.parse().ok().filter(|_| succeeds));
                }
            }
        }
    }

    fn advance(&mut self, count: i64) {
        self.world.now += minutes(count) + jiff::SignedDuration::from_secs(1);
        if self.has_log && (!self.is_stalled || self.checkpoint.is_none()) {
            self.checkpoint = Some(self.world.checkpoint().now);
        }
    }

    fn end(&mut self, ending: Ending) {
        for name in self.world.running().into_iter().filter(|_| ending != Ending::NotYet) {
            let is_good = ending != Ending::Failed;
            self.world.report(&name, if is_good { "Complete" } else { "Failed" });
            if let Ending::GoodWithCommit(commit) = ending {
                self.world.backups.patch(&name, json!({"status": {"commitTs": commit}}));
            }
            if is_good { &mut self.good } else { &mut self.failed }.insert(name, self.world.now);
        }
    }

    fn lose(&mut self, position: usize, metadata: serde_json::Value) {
        if let Some(name) = self.good.keys().nth(position).cloned() {
            self.good.remove(&name);
            self.world.backups.patch(&name, json!({"metadata": metadata}));
        }
    }

    /// The good snapshot from which `time` would be restored.
    fn base(&self, time: Timestamp) -> Option<Timestamp> {
        self.good.values().copied().filter(|taken| *taken <= time).max()
    }

    /// The earliest moment that is promised.
    fn edge(&self, window: i64) -> Timestamp {
        let end = self.good.values().copied().max().max(self.checkpoint).filter(|_| self.has_log);
        end.unwrap_or(self.world.now) - minutes(window)
    }

    fn is_promised(&self, taken: Timestamp) -> bool {
        let newer = self.good.values().filter(|other| **other > taken).count();
        let by_policy = match self.policy {
            Policy::Count(count) => newer < count,
            Policy::Minutes(window) => {
                taken > self.edge(window) || (self.has_log && self.base(self.edge(window)) == Some(taken))
            }
        };
        by_policy || newer == 0 || self.checkpoint.and_then(|end| self.base(end)) == Some(taken)
    }

    fn checked_pass(&mut self, limit: usize) -> usize {
        let truncation = |oracle: &Self| oracle.has_log.then(|| oracle.world.truncated_until()).flatten();
        let (before, truncated) = (self.world.backups.names(), truncation(self));
        let writes = self.world.pass("s", limit);
        let (after, now) = (self.world.backups.names(), self.world.now);

        for name in before.iter().filter(|name| !after.contains(name)) {
            match (self.good.get(name), self.failed.remove(name), self.policy) {
                (Some(taken), ..) => assert!(!self.is_promised(*taken), "{name} was promised"),
                (_, Some(ended), Policy::Minutes(window)) => {
                    assert!(ended + minutes(window) <= now, "{name} went early")
                }
                (_, Some(_), Policy::Count(_)) => {}
                (None, None, _) => panic!("{name} was unfinished, the log, or not the schedule's"),
            }
        }
        self.good.retain(|name, _| after.contains(name));
        if after.iter().any(|name| !before.contains(name)) {
            assert!(!self.is_paused && self.world.running().len() == 1, "one was started out of turn");
            assert!(self.was_skewed || hour(now) > hour(self.last_created), "a slot was used twice");
            self.last_created = now;
        }
        if let Some(until) = truncation(self).filter(|until| Some(*until) != truncated) {
            assert!(Some(until) > truncated && Some(until) <= self.checkpoint, "truncated to {}", tso(until));
            assert!(
                self.good.values().all(|taken| until <= *taken),
                "a snapshot that is kept has lost its log"
            );
            assert!(self.compacted.is_none_or(|done| until <= done), "truncated past the compaction");
            assert!(
                matches!(self.policy, Policy::Minutes(window) if until <= self.edge(window)),
                "truncated the window"
            );
        }
        writes
    }

    /// Once settled under a true clock, nothing is kept without a promise, and no slot is left waiting.
    fn settle(&mut self) {
        assert!((0..10).any(|_| self.checked_pass(usize::MAX) == 0), "it does not stop writing");
        if !self.world.skew.is_zero() {
            return;
        }
        assert!(self.good.values().all(|taken| self.is_promised(*taken)), "an expired snapshot is left");
        match self.policy {
            Policy::Count(count) => assert!(self.failed.len() <= count),
            Policy::Minutes(window) => {
                assert!(self.failed.values().all(|ended| *ended + minutes(window) > self.world.now))
            }
        }
        let emptied = self.world.status().all_backup_clean_time.map(|time| time.0);
        let is_served = hour(self.last_created.max(emptied.unwrap_or_default())) == hour(self.world.now);
        assert!(
            is_served || self.was_skewed || self.is_paused || !self.world.running().is_empty(),
            "a slot was lost"
        );
    }
}

fn hour(time: Timestamp) -> i64 {
    time.as_second() / 3600
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn retention_and_the_timetable_keep_their_promises_through_any_history(
        templates in 0..3usize,
        policy in policy(),
        steps in prop::collection::vec(step(), 1..50),
    ) {
        let world = World::with(&[LOG, COMPACT][..templates]);
        let mut oracle = Oracle {
            policy,
            good: BTreeMap::new(),
            failed: BTreeMap::new(),
            checkpoint: None,
            compacted: (templates == 2).then_some(world.now),
            has_log: templates > 0,
            is_stalled: false,
            is_paused: false,
            was_skewed: false,
            last_created: world.now,
            world,
        };

        [Step::Retain(policy)].into_iter().chain(steps).for_each(|step| oracle.take(step));
    }
}
