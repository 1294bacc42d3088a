use super::*;

#[derive(Clone, Copy, Debug)]
enum Oddity {
    None,
    ControlPlane,
    Cordoned,
    Failed,
    Updated,
}

fn cluster(budget: usize, nodes: &[(Oddity, u8)]) -> Cluster {
    nodes.iter().enumerate().fold(workers(nodes.len(), budget), |cluster, (n, (oddity, zone))| {
        let name = &format!("n{n}");
        let labelled = |labels: Value| json!({"metadata": {"labels": labels}});
        let cluster =
            cluster.change(name, labelled(json!({"topology.kubernetes.io/zone": zone.to_string()})));
        match oddity {
            Oddity::None => cluster,
            Oddity::ControlPlane => cluster.change(name, labelled(json!({CONTROL_PLANE: ""}))),
            Oddity::Cordoned => cluster.cordon(name),
            Oddity::Failed => {
                cluster.annotate(name, json!({DESIRED_CONFIG: "rendered-worker-bad", STATE: "Degraded"}))
            }
            Oddity::Updated => cluster.annotate(name, json!({CURRENT_CONFIG: NEW, DESIRED_CONFIG: NEW})),
        }
    })
}

fn node() -> impl Strategy<Value = (Oddity, u8)> {
    let odd =
        prop::sample::select(&[Oddity::ControlPlane, Oddity::Cordoned, Oddity::Failed, Oddity::Updated]);
    (prop_oneof![2 => Just(Oddity::None), 1 => odd], 0..3u8)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_rounds_of_a_forecast_are_those_of_the_passes(budget in 1..5usize, nodes in prop::collection::vec(node(), 0..12)) {
        let mut cluster = cluster(budget, &nodes);
        let (goal, claims, members) = cluster.views("worker");
        let foreseen = forecast(&goal, &claims, &members).unwrap();

        for round in &foreseen.rounds {
            let started = cluster.pass("worker");
            let mut names = Vec::from_iter(round.iter().map(|node| node.name().to_owned()));
            names.sort();
            prop_assert_eq!(&started, &names);
            cluster = started.iter().fold(cluster, |cluster, node| cluster.finish(node));
        }

        prop_assert_eq!(cluster.pass("worker"), NOBODY);
        let (goal, _, nodes) = cluster.views("worker");
        let behind = nodes.iter().filter(|node| node.name() != "spare" && goal.awaits(node));
        prop_assert_eq!(behind.count(), foreseen.held.len());
        prop_assert!(foreseen.held.is_empty() || foreseen.waiting.is_some());
    }
}
