//! Whatever users do, and whenever the controller dies, no act is unsafe and the cluster comes to rest.

use std::time::Duration;

use proptest::{prelude::*, test_runner::RngSeed};

use crate::world::{BROKEN, World};

#[derive(Clone, Debug)]
enum Act {
    Scale(&'static str, u32),
    Version(&'static str),
    Grow,
    Drain(u32),
    Cordon(u32),
    Uncordon(u32),
    Ask(&'static str, &'static str, u32),
    KillController(usize),
    ForgetEvictions,
    /// A node is dead for this many minutes.
    Outage(u32, u64),
}

fn act() -> impl Strategy<Value = Act> {
    let requests = vec![
        ("tikv", "evict-leader"),
        ("pd", "pd-transfer-leader"),
        ("tikv", "replace-volume"),
        ("pd", "replace-volume"),
    ];
    prop_oneof![
        3 => (proptest::sample::select(vec!["pd", "tikv", "tidb"]), 3..6u32).prop_map(|(component, to)| Act::Scale(component, to)),
        3 => proptest::sample::select(vec!["v8.1.0", "v8.5.0", BROKEN]).prop_map(Act::Version),
        1 => Just(Act::Grow),
        3 => (0..4u32).prop_map(Act::Drain),
        1 => (0..4u32).prop_map(Act::Cordon),
        3 => (0..4u32).prop_map(Act::Uncordon),
        2 => (proptest::sample::select(requests), 0..3u32).prop_map(|((component, key), ordinal)| Act::Ask(component, key, ordinal)),
        2 => (0..6usize).prop_map(Act::KillController),
        1 => Just(Act::ForgetEvictions),
        2 => (0..4u32, 1..60u64).prop_map(|(node, minutes)| Act::Outage(node, minutes)),
    ]
}

fn play(world: &mut World, act: &Act) {
    match *act {
        Act::Scale(component, to) => world.edit(&format!("{{{component}: {{replicas: {to}}}}}")),
        Act::Version(version) => world.edit(&format!("{{version: {version}}}")),
        Act::Grow => world.edit("{tikv: {requests: {storage: 2Gi}}}"),
        Act::Drain(node) => world.drain(&format!("node-{node}")),
        Act::Cordon(node) => world.cordon(&format!("node-{node}")),
        Act::Uncordon(node) => world.uncordon(&format!("node-{node}")),
        Act::Ask(component, key, ordinal) => {
            let value = if key == "replace-volume" { "'true'" } else { "delete-pod" };
            let patch = format!("{{metadata: {{annotations: {{tidb.pingcap.com/{key}: {value}}}}}}}");
            world.patch(("Pod", &format!("db-{component}-{ordinal}")), &patch);
        }
        Act::KillController(after) => world.killed_after = Some(after),
        // Once its leaders have left, a store can be on its way out before anyone could notice.
        Act::ForgetEvictions if world.servers.live_stores().all(|store| store.leader_count > 0) => {
            world.servers.evicted.clear()
        }
        Act::ForgetEvictions => {}
        Act::Outage(node, minutes) => outage(world, &format!("node-{node}"), minutes),
    }
}

/// Nobody can be blamed for what stops before PD has noticed a failure, so that time passes without acts.
fn outage(world: &mut World, node: &str, minutes: u64) {
    let pause = |world: &mut World| {
        for _ in 0..4 {
            world.killed_after = Some(0);
            world.step(Duration::from_secs(10));
        }
    };
    let draining = std::mem::take(&mut world.draining);
    pause(world);
    world.kill(node);
    pause(world);
    world.step(Duration::from_secs(1));
    world.draining = draining;
    world.pass_minutes(minutes);
    world.revive(node);
}

/// For a longer search, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`. A failure shows its own history.
fn config() -> ProptestConfig {
    let quick = ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(3), ..Default::default() };
    let config = ProptestConfig { max_shrink_iters: 0, failure_persistence: None, ..quick };
    proptest::test_runner::contextualize_config(config)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_history_is_safe_and_ends_at_rest(shifted: bool, history in proptest::collection::vec((act(), 0..14usize), 1..10)) {
        let mut world = World::new("{pd: {replicas: 3}, tikv: {replicas: 3}, tidb: {replicas: 2}}");
        world.shifts_tikv = shifted;
        world.settle();
        for (act, passes) in &history {
            play(&mut world, act);
            (0..*passes).for_each(|_| _ = world.step(Duration::from_secs(3)));
        }
        (0..4).for_each(|node| world.uncordon(&format!("node-{node}")));
        world.edit("{version: v8.5.0, pd: {replicas: 3}, tikv: {replicas: 4, recoverFailover: true}, tidb: {replicas: 2}}");
        world.settle();

        prop_assert_eq!((world.servers.members.len(), world.servers.live_stores().count()), (3, 4));
        prop_assert!(world.servers.evicted.is_empty() && !world.servers.ddl_paused && world.released().is_empty());
        prop_assert!(world.objects.all("Pod").all(|(_, pod)| pod.to_string().contains("v8.5.0")));
    }
}
