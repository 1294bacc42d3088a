//! Random histories of a cluster's start, with everything going wrong that can.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{caller, cluster, member};
use crate::discovery::cluster::Cluster;
use crate::discovery::founding::{Answer, Founding, Sighting};

const MEMBERS: u32 = 3;

#[derive(Clone, Debug)]
enum Event {
    /// A member with an empty disk asks. PD may be out of reach, and the answer may be lost.
    Ask {
        ordinal: u32,
        reaches_pd: bool,
        heard: bool,
    },
    /// A request is handled after its sender has given up, and has perhaps started since.
    LateRequest(u32),
    LoseDisk(u32),
    RecordClusterId,
    RestartService,
    Pass(u64),
}

fn event() -> impl Strategy<Value = Event> {
    let ask = (0..MEMBERS, any::<bool>(), any::<bool>())
        .prop_map(|(ordinal, reaches_pd, heard)| Event::Ask { ordinal, reaches_pd, heard });
    prop_oneof![
        30 => ask,
        4 => (0..MEMBERS).prop_map(Event::LateRequest),
        3 => (0..MEMBERS).prop_map(Event::LoseDisk),
        1 => Just(Event::RecordClusterId),
        2 => Just(Event::RestartService),
        2 => (0..60_u64).prop_map(Event::Pass),
    ]
}

struct World {
    service: Founding,
    cluster: Cluster,
    with_data: BTreeSet<u32>,
    now: Instant,
}

impl World {
    fn new() -> Self {
        Self {
            service: Founding::default(),
            cluster: cluster("spec: {pd: {replicas: 3}}"),
            with_data: BTreeSet::new(),
            now: Instant::now(),
        }
    }

    fn ask(&mut self, ordinal: u32, reaches_pd: bool) -> Option<Answer> {
        let sighting = match reaches_pd && !self.with_data.is_empty() {
            true => Sighting::Members(self.with_data.iter().copied().map(member).collect()),
            false => Sighting::Nothing,
        };
        self.service.decide(&caller(ordinal), &self.cluster, sighting, self.now).ok()
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Ask { ordinal, .. } if self.with_data.contains(&ordinal) => {}
            Event::Ask { ordinal, reaches_pd, heard } => {
                let Some(answer) = self.ask(ordinal, reaches_pd).filter(|_| heard) else { return };
                if matches!(answer, Answer::Found { .. }) {
                    assert!(self.with_data.is_empty(), "founded beside {:?}", self.with_data);
                    assert!(
                        self.cluster.status.cluster_id.is_empty(),
                        "founded though a cluster is on record"
                    );
                }
                self.with_data.insert(ordinal);
            }
            Event::LateRequest(ordinal) => drop(self.ask(ordinal, false)),
            Event::LoseDisk(ordinal) => _ = self.with_data.remove(&ordinal),
            Event::RecordClusterId if self.with_data.is_empty() => {}
            Event::RecordClusterId => self.cluster.status.cluster_id = "7".into(),
            Event::RestartService => self.service = Founding::default(),
            Event::Pass(seconds) => self.now += Duration::from_secs(seconds),
        }
    }
}

/// A request ends with the process that it was sent to, so none is late across a restart.
fn play(events: Vec<Event>) -> World {
    let (mut world, mut has_asked) = (World::new(), BTreeSet::new());
    for event in events {
        match event {
            Event::Ask { ordinal, .. } if !world.with_data.contains(&ordinal) => {
                _ = has_asked.insert(ordinal)
            }
            Event::LateRequest(ordinal) if !has_asked.contains(&ordinal) => continue,
            Event::RestartService => has_asked.clear(),
            _ => {}
        }
        world.apply(event);
    }
    world
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_history_founds_a_second_cluster(events in prop::collection::vec(event(), 0..120)) {
        play(events);
    }

    #[test]
    fn every_member_starts_once_calls_get_through(mut events in prop::collection::vec(event(), 0..60)) {
        events.retain(|event| !matches!(event, Event::LoseDisk(_)));
        let mut world = play(events);

        for ordinal in (0..MEMBERS).cycle().take(60) {
            world.apply(Event::Pass(1));
            world.apply(Event::Ask { ordinal, reaches_pd: true, heard: true });
        }

        prop_assert_eq!(world.with_data.len(), MEMBERS as usize);
    }
}
