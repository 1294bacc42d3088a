//! Random histories of edits, evictions, slow kubelets and kills.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::world::{BROKEN, claim_template};

#[derive(Clone, Debug)]
enum Happening {
    Image(&'static str),
    Argument(u8),
    Replicas(usize),
    Strategy {
        kind: &'static str,
        unavailable: usize,
        surge: usize,
        partition: usize,
        paused: bool,
        grace: i32,
    },
    Mark(usize),
    Evict(usize),
    Kubelet(usize),
    Kubelets,
    Pass {
        kill_after: Option<usize>,
    },
    Seconds(i64),
}

fn happening() -> impl Strategy<Value = Happening> {
    let kind = prop::sample::select(vec!["ReCreate", "InPlaceIfPossible", "InPlaceIfPossible", "OnDelete"]);
    let strategy = (kind, 0..3_usize, 0..3_usize, 0..3_usize, prop::bool::weighted(0.15), 0..2);
    prop_oneof![
        3 => prop::sample::select(vec!["v1", "v1-alias", "v2", "v3", BROKEN]).prop_map(Happening::Image),
        1 => (0..2_u8).prop_map(Happening::Argument),
        1 => (1..7_usize).prop_map(Happening::Replicas),
        2 => strategy.prop_map(|(kind, unavailable, surge, partition, paused, grace)| {
            Happening::Strategy { kind, unavailable: unavailable.max(usize::from(surge == 0)), surge, partition, paused, grace }
        }),
        1 => (0..9_usize).prop_map(Happening::Mark),
        1 => (0..9_usize).prop_map(Happening::Evict),
        3 => (0..9_usize).prop_map(Happening::Kubelet),
        4 => Just(Happening::Kubelets),
        12 => prop::option::weighted(0.3, 1..5_usize).prop_map(|kill_after| Happening::Pass { kill_after }),
        1 => (1..4_i64).prop_map(Happening::Seconds),
    ]
}

fn play(world: &mut World, happening: Happening) {
    let pods = world.names("Pod");
    let some_pod = |number: usize| pods.get(number % pods.len().max(1));
    match happening {
        Happening::Image(image) => set_image(world, image),
        Happening::Argument(number) => edit_container(world, json!({"args": [number.to_string()]})),
        Happening::Replicas(replicas) => edit(world, json!({"replicas": replicas})),
        Happening::Strategy { kind, unavailable, surge, partition, paused, grace } => {
            let strategy = json!({
                "type": kind, "maxUnavailable": unavailable, "maxSurge": surge, "partition": partition, "paused": paused,
                "inPlaceUpdateStrategy": {"gracePeriodSeconds": grace},
            });
            edit(world, json!({"updateStrategy": strategy}));
        }
        Happening::Mark(number) => {
            some_pod(number)
                .into_iter()
                .for_each(|pod| label(world, pod, json!({"apps.kruise.io/specified-delete": "true"})));
        }
        Happening::Evict(number) => some_pod(number).into_iter().for_each(|pod| world.delete("Pod", pod)),
        Happening::Kubelet(number) => some_pod(number).into_iter().for_each(|pod| world.sync(pod)),
        Happening::Kubelets => world.run_kubelet(),
        Happening::Pass { kill_after } => {
            world.writes_left = kill_after;
            world.pass_checking(&mut keeps_its_promises);
            world.writes_left = None;
        }
        Happening::Seconds(seconds) => world.wait(seconds),
    }
}

/// Ready, and not known to be new or in an update.
fn in_service(world: &World) -> usize {
    let counts = |pod: &&Value| crate::world::is_ready(pod) && pod["metadata"]["labels"][STATE] == "Normal";
    world.all("Pod").into_iter().filter(counts).count()
}

fn keeps_its_promises(before: &World, after: &World) {
    let spec = &after.get("CloneSet", "web")["spec"];
    let [replicas, unavailable, surge] =
        [&spec["replicas"], &spec["updateStrategy"]["maxUnavailable"], &spec["updateStrategy"]["maxSurge"]]
            .map(|number| number.as_u64().unwrap_or(0) as usize);
    let write = after.log.last().unwrap();
    assert!(
        in_service(after) >= in_service(before).min(replicas.saturating_sub(unavailable)),
        "too few after {write}"
    );
    assert!(after.images().len() <= before.images().len().max(replicas + surge), "too many after {write}");
    for claim in
        after.all(CLAIM).into_iter().filter(|claim| !claim["metadata"]["deletionTimestamp"].is_null())
    {
        let pod = after.get("Pod", &claim["metadata"]["name"].as_str().unwrap()["data-".len()..]);
        assert!(
            pod.is_null() || !pod["metadata"]["deletionTimestamp"].is_null(),
            "a live pod lost its claim by {write}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_mix_of_edits_breaks_a_budget_and_every_one_converges(history in prop::collection::vec(happening(), 20..80)) {
        let mut world = running(4, in_place(json!({"volumeClaimTemplates": [claim_template("data")]})));
        history.into_iter().for_each(|happening| play(&mut world, happening));

        play(&mut world, Happening::Strategy {
            kind: "InPlaceIfPossible", unavailable: 1, surge: 0, partition: 0, paused: false, grace: 0,
        });
        edit(&mut world, json!({"replicas": 4}));
        set_image(&mut world, "last");
        world.wait(10);
        world.settle_checking(keeps_its_promises);

        prop_assert_eq!((world.images(), in_service(&world)), (vec!["last"; 4], 4));
    }
}
