//! Random histories of edits, failures, slow kubelets and kills.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::world::is_ready;

#[derive(Clone, Debug)]
enum Happening {
    Image(&'static str),
    Edit(Value),
    Evict(usize),
    Fail(usize),
    Kubelet(usize),
    Kubelets,
    Pass { kill_after: Option<usize> },
}

fn happening() -> impl Strategy<Value = Happening> {
    let limits = vec![
        ("Standard", 1, 0),
        ("Standard", 0, 1),
        ("Standard", 0, 2),
        ("InPlaceIfPossible", 1, 0),
        ("InPlaceIfPossible", 2, 0),
    ];
    let strategy = prop::sample::select(limits).prop_map(|(kind, unavailable, surge)| {
        rolling(json!({"rollingUpdateType": kind, "maxUnavailable": unavailable, "maxSurge": surge}))
    });
    prop_oneof![
        3 => prop::sample::select(vec!["v1", "v2", "v3", BROKEN]).prop_map(Happening::Image),
        2 => strategy.prop_map(Happening::Edit),
        1 => (0..9_usize).prop_map(Happening::Evict),
        1 => (0..9_usize).prop_map(Happening::Fail),
        3 => (0..9_usize).prop_map(Happening::Kubelet),
        5 => Just(Happening::Kubelets),
        12 => prop::option::weighted(0.3, 1..5_usize).prop_map(|kill_after| Happening::Pass { kill_after }),
    ]
}

fn play(world: &mut World, happening: Happening) {
    let pods = world.names("Pod");
    let some_pod = |number: usize| pods.get(number % pods.len().max(1)).into_iter();
    match happening {
        Happening::Image(image) => set_image(world, image),
        Happening::Edit(spec) => edit(world, spec),
        Happening::Evict(number) => some_pod(number).for_each(|pod| world.delete("Pod", pod)),
        Happening::Fail(number) => {
            some_pod(number).for_each(|pod| {
                world.edit("Pod", pod, json!({"status": {"phase": "Failed", "conditions": null}}))
            });
        }
        Happening::Kubelet(number) => some_pod(number).for_each(|pod| world.sync(pod)),
        Happening::Kubelets => world.run_kubelet(),
        Happening::Pass { kill_after } => {
            world.writes_left = kill_after;
            world.pass_checking(&mut keeps_its_promises);
            world.writes_left = None;
        }
    }
    world.wait(1);
}

fn served_nodes(world: &World) -> usize {
    let pods = world.all("Pod");
    NODES
        .iter()
        .filter(|node| pods.iter().any(|pod| pod["spec"]["nodeName"] == **node && is_ready(pod)))
        .count()
}

fn keeps_its_promises(before: &World, after: &World) {
    let limits = &after.get("DaemonSet", "agent")["spec"]["updateStrategy"]["rollingUpdate"];
    let [unavailable, surge] =
        ["maxUnavailable", "maxSurge"].map(|field| limits[field].as_u64().unwrap() as usize);
    let write = after.log.last().unwrap();
    assert!(
        served_nodes(after) >= served_nodes(before).min(NODES.len() - unavailable),
        "too few after {write}"
    );

    if write.verb() == "create" && write.target().kind.name() == "Pod" {
        let pods = after.pods();
        let node = pods.iter().find(|pod| *pod.key() == write.target().key).unwrap().home();
        let active = pods.iter().filter(|pod| pod.home() == node && pod.is_active()).count();
        assert!(active <= 1 + surge.min(1), "too many after {write}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_mix_of_edits_breaks_the_budget_or_crowds_a_node(history in prop::collection::vec(happening(), 20..80)) {
        let spec = rolling(json!({"rollingUpdateType": "InPlaceIfPossible", "maxUnavailable": 1, "maxSurge": 0}));
        let mut world = running(NODES.len(), spec);
        history.into_iter().for_each(|happening| play(&mut world, happening));

        set_image(&mut world, "last");
        world.settle_checking(keeps_its_promises);

        prop_assert_eq!(layout(&mut world), "a:last b:last c:last d:last e:last");
    }
}
