//! Deleters, a controller and a cache that each go at their own pace.

use std::collections::VecDeque;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

#[derive(Clone, Copy, Debug)]
enum Step {
    /// A webhook reads the budget.
    Read,
    /// It judges a deletion by what it read.
    Charge(usize),
    /// The oldest deletion that was allowed is carried out.
    Delete,
    /// The kubelet finishes deletions, and missing pods are replaced.
    Replace,
    /// The controller's cache of pods takes in this many changes.
    CatchUp(usize),
    Plan,
    Apply,
    /// Reservations run out. Deletions do not take that long.
    Pause,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => Just(Step::Read),
        4 => (0..REPLICAS).prop_map(Step::Charge),
        1 => Just(Step::Delete),
        1 => Just(Step::Replace),
        1 => (1..4_usize).prop_map(Step::CatchUp),
        3 => Just(Step::Plan),
        3 => Just(Step::Apply),
        1 => Just(Step::Pause),
    ]
}

struct Race {
    world: World,
    read: Vec<Held<Budget>>,
    allowed: VecDeque<String>,
    /// What the cache shows, and what it has yet to.
    cache: VecDeque<Vec<Held<Pod>>>,
    plan: Plan,
}

impl Race {
    fn take(&mut self, step: Step) {
        let world = &mut self.world;
        match step {
            Step::Read => self.read = world.views(),
            Step::Charge(number) => {
                // The cache may lag by any time, but not by the whole life of a pod.
                let pod = world.pods().remove(number);
                let is_known = self.cache[0].iter().any(|cached| cached.id == pod.id) && !pod.terminating;
                let name = pod.name().to_owned();
                if is_known
                    && !self.allowed.contains(&name)
                    && charge_to(&self.read, world, &name, Operation::Delete)
                {
                    self.allowed.push_back(name);
                }
            }
            Step::Delete => self.allowed.pop_front().iter().for_each(|pod| world.delete("Pod", pod)),
            Step::Replace => {
                world.run_kubelet();
                for _ in world.pods().len()..REPLICAS {
                    let name = format!("new-{}", world.version);
                    add_pod(world, &name);
                    world.edit("Pod", &name, json!({"metadata": {"annotations": {TIE: "web"}}}));
                    world.sync(&name);
                }
            }
            Step::CatchUp(changes) => _ = self.cache.drain(..changes.min(self.cache.len() - 1)),
            Step::Plan => self.plan = budget::plan(&observe(world, self.cache[0].clone()), world.now),
            Step::Apply => carry_out(world, &self.plan),
            Step::Pause => {
                self.allowed.drain(..).for_each(|pod| world.delete("Pod", &pod));
                world.wait(30);
            }
        }
        if self.cache.back() != Some(&world.pods()) {
            self.cache.push_back(world.pods());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_interleaving_breaks_a_budget(most_away in 1..4_usize, steps in prop::collection::vec(step(), 20..80)) {
        let world = guarded(json!({"maxUnavailable": most_away}));
        let mut race = Race { read: world.views(), allowed: VecDeque::new(), cache: [world.pods()].into(), plan: Plan::new(), world };

        for step in steps {
            race.take(step);
            prop_assert!(race.world.serving() - race.allowed.len() >= REPLICAS - most_away);
        }

        [Step::Pause, Step::Replace].into_iter().for_each(|step| race.take(step));
        race.world.settle();
        prop_assert_eq!(numbers(&race.world)[3], most_away as i64);
    }
}
