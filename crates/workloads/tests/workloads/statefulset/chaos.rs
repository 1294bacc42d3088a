//! Random histories of edits, evictions, slow kubelets and kills.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::world::is_ready;

#[derive(Clone, Debug)]
enum Happening {
    Image(&'static str),
    Edit(Value),
    Mark(usize),
    Evict(usize),
    Kubelet(usize),
    Kubelets,
    Pass { kill_after: Option<usize> },
}

fn happening() -> impl Strategy<Value = Happening> {
    let policy = prop::sample::select(vec!["ReCreate", "InPlaceIfPossible"]);
    let strategy = (policy, 1..3, 0..3, prop::option::of(Just(json!({})))).prop_map(|(policy, most, partition, unordered)| {
        rolling(json!({"podUpdatePolicy": policy, "maxUnavailable": most, "partition": partition, "unorderedUpdate": unordered}))
    });
    prop_oneof![
        3 => prop::sample::select(vec!["v1", "v2", "v3", "v4", BROKEN]).prop_map(Happening::Image),
        2 => (1..6).prop_map(|replicas| Happening::Edit(json!({"replicas": replicas}))),
        1 => prop::collection::vec(0..5, 0..3).prop_map(|reserved| Happening::Edit(json!({"reserveOrdinals": reserved}))),
        2 => strategy.prop_map(Happening::Edit),
        1 => (0..9_usize).prop_map(Happening::Mark),
        1 => (0..9_usize).prop_map(Happening::Evict),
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
        Happening::Mark(number) => {
            some_pod(number)
                .for_each(|pod| label(world, pod, json!({"apps.kruise.io/specified-delete": "true"})));
        }
        Happening::Evict(number) => some_pod(number).for_each(|pod| world.delete("Pod", pod)),
        Happening::Kubelet(number) => some_pod(number).for_each(|pod| world.sync(pod)),
        Happening::Kubelets => world.run_kubelet(),
        Happening::Pass { kill_after } => {
            world.writes_left = kill_after;
            world.pass_checking(&mut keeps_its_promises);
            world.writes_left = None;
        }
    }
}

fn wanted(world: &World) -> Vec<String> {
    let spec = &world.get("StatefulSet", "db")["spec"];
    let free = (0..).filter(|ordinal| !items(&spec["reserveOrdinals"]).contains(&json!(ordinal)));
    free.take(spec["replicas"].as_u64().unwrap() as usize).map(|ordinal| format!("db-{ordinal}")).collect()
}

fn in_service(world: &World) -> usize {
    let counts = |pod: &&Value| {
        is_ready(pod) && pod["metadata"]["labels"]["lifecycle.apps.kruise.io/state"] == "Normal"
    };
    wanted(world).iter().map(|name| world.get("Pod", name)).filter(counts).count()
}

fn keeps_its_promises(before: &World, after: &World) {
    let (write, wanted) = (after.log.last().unwrap(), wanted(after));
    let most =
        after.get("StatefulSet", "db")["spec"]["updateStrategy"]["rollingUpdate"]["maxUnavailable"].as_u64();
    let floor = wanted.len().saturating_sub(most.unwrap_or(1) as usize);
    assert!(in_service(after) >= in_service(before).min(floor), "too few after {write}");

    // The garbage collector deletes a claim when the pod that owns it has gone.
    let goes_with_pod = |world: &World, pod: &str| owners(world, CLAIM, &format!("data-{pod}")) == [pod];
    for pod in &wanted {
        assert!(goes_with_pod(before, pod) || !goes_with_pod(after, pod), "{write} doomed a wanted claim");
    }
    if write.verb() == "delete" && write.target().kind.name() == "Pod" {
        let pod = write.target().key.name.to_string();
        assert_eq!(goes_with_pod(after, &pod), !wanted.contains(&pod), "{write} loses or leaks a claim");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_mix_of_edits_breaks_the_budget_or_dooms_a_wanted_claim(
        policy in prop::sample::select(vec!["OrderedReady", "Parallel"]),
        history in prop::collection::vec(happening(), 20..80),
    ) {
        let specs = [json!({"podManagementPolicy": policy}), in_place("InPlaceIfPossible"), retention("Delete", "Delete")];
        let mut world = running(4, &specs);
        history.into_iter().for_each(|happening| play(&mut world, happening));

        edit(&mut world, rolling(json!({"partition": 0})));
        set_image(&mut world, "last");
        // As with `apps/v1`, a broken pod may have to be deleted by hand.
        let broken = world.pods().into_iter().filter(|pod| pod.containers[0].image == *BROKEN);
        broken.for_each(|pod| world.delete("Pod", pod.name()));
        world.settle_checking(keeps_its_promises);

        prop_assert_eq!(world.names("Pod"), wanted(&world));
        prop_assert_eq!(images(&world), vec!["last"; in_service(&world)]);
    }
}
