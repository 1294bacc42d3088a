//! Random histories of edits, deletions, outages, clock jumps and kills.

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use crate::world::{World, days};

const EDITS: [&str; 12] = [
    "karmadaSearch: {}, karmadaDescheduler: {}",
    "karmadaSearch: null, karmadaDescheduler: null",
    "karmadaAPIServer: {serviceType: NodePort}",
    "karmadaAPIServer: {serviceType: ClusterIP, certSANs: null}",
    "karmadaAPIServer: {certSANs: [api.example], replicas: 2}",
    "karmadaAPIServer: {imageTag: v1.35.3}, kubeControllerManager: {imageTag: v1.35.3}",
    "karmadaControllerManager: {imageTag: v1.18.3}, karmadaWebhook: {imageTag: v1.18.3}",
    "karmadaScheduler: {labels: {a: b}, podDisruptionBudgetConfig: {minAvailable: 1}}",
    "karmadaScheduler: {labels: null, podDisruptionBudgetConfig: null, replicas: 0}",
    "karmadaMetricsAdapter: {replicas: 0}",
    "etcd: {local: {imageTag: 3.6.7-0, replicas: 3}}",
    "etcd: {local: {serverCertSANs: [etcd.example], labels: {a: b}}}",
];
const ETCD_AS_FOUNDED: &str = "etcd: {local: {imageTag: 3.6.6-0, replicas: 1, labels: null}}";

#[derive(Clone, Debug)]
enum Act {
    Edit(&'static str),
    Suspend,
    DeleteOnHost(Index),
    DeleteInApi(Index),
    Tamper(Index),
    Fail(&'static str),
    Jump(i64),
}

fn act() -> impl Strategy<Value = Act> {
    prop_oneof![
        5 => prop::sample::select(&EDITS[..]).prop_map(Act::Edit),
        1 => Just(Act::Suspend),
        3 => any::<Index>().prop_map(Act::DeleteOnHost),
        1 => any::<Index>().prop_map(Act::DeleteInApi),
        1 => any::<Index>().prop_map(Act::Tamper),
        1 => prop::sample::select(&["etcd", "apiserver", "webhook"][..]).prop_map(Act::Fail),
        3 => (-1..400i64).prop_map(Act::Jump),
    ]
}

fn play(world: &mut World, act: &Act) {
    let pick = |index: &Index, all: Vec<String>| (!all.is_empty()).then(|| index.get(&all).clone());
    let children = |kind: &str| Vec::from_iter(world.all(kind).iter().map(|name| format!("{kind}/{name}")));
    match act {
        Act::Edit(components) => _ = world.set(components),
        Act::Suspend => _ = world.edit(&format!("suspend: {}", world.resource()["spec"]["suspend"] != true)),
        Act::DeleteOnHost(index) => {
            let mut all = ["Deployment", "Service", "Secret"].map(children).concat();
            all.retain(|child| child != "Secret/cert");
            pick(index, all).inspect(|child| _ = world.remove(child));
        }
        Act::DeleteInApi(index) => {
            let mut all = Vec::from_iter(world.api.objects.keys().cloned());
            all.retain(|id| !id.starts_with("Namespace/"));
            pick(index, all).inspect(|id| world.api.delete(id));
        }
        Act::Tamper(index) => {
            pick(index, children("Deployment"))
                .inspect(|it| _ = world.tamper(it, "spec: {template: {spec: {hostPID: true}}}"));
        }
        Act::Fail(workload) => _ = world.down.insert(workload),
        Act::Jump(count) => world.now += days(*count),
    }
}

/// Every pod has started since the last change to the PKI that it must know of.
fn assert_current(world: &World) {
    let renewal = |object: &serde_json::Value| {
        object["metadata"]["annotations"]["windlass.dev/renewed-at"].as_str().map(String::from)
    };
    for name in world.all("Deployment") {
        assert!(
            renewal(&world.workload(&name)["spec"]["template"]) >= renewal(world.child("Secret/cert")),
            "{name}"
        );
        assert!(world.pod(&name)["hostPID"].is_null(), "{name}");
    }
    assert!(
        ["admin", "apiserver", "etcd-server"]
            .iter()
            .all(|pair| world.certificate(pair).not_after() > world.now)
    );
    assert_eq!(world.file("etcd-cert", "etcd-server.crt"), world.file("cert", "etcd-server.crt"));
    let has_search = world.resource()["spec"]["components"]["karmadaSearch"].is_object();
    assert_eq!(
        [world.workload("search").is_object(), world.api.has("APIService/v1alpha1.search.karmada.io")],
        [has_search; 2]
    );
}

fn config() -> ProptestConfig {
    let quick = ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..Default::default() };
    let config = ProptestConfig { max_shrink_iters: 0, failure_persistence: None, ..quick };
    proptest::test_runner::contextualize_config(config)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_history_keeps_the_keys_and_etcd_and_ends_at_rest(
        history in prop::collection::vec((act(), prop::collection::vec((0..12usize, any::<bool>()), 0..4)), 1..9),
    ) {
        let mut world = World::running();
        let (roots, etcd) = (world.roots(), world.workload("etcd")["spec"].clone());
        for (act, passes) in &history {
            play(&mut world, act);
            for (writes, rolls) in passes {
                world.kill_after = Some(*writes);
                world.pass();
                _ = *rolls && world.roll_out();
            }
        }
        world.kill_after = None;
        world.down.clear();

        world.set(ETCD_AS_FOUNDED).edit("suspend: false").settle().assert_ready();

        assert_current(&world);
        assert_eq!((world.roots(), &world.workload("etcd")["spec"]), (roots, &etcd));
        assert!(!world.take_restarts().contains(&"etcd".into()));
    }
}

/// Lets the controller live for one write at a time, but for the keys that it needs to make that write.
fn limp(world: &mut World) {
    loop {
        world.kill_after = Some(1);
        if !(world.pass() || world.roll_out()) {
            return;
        }
        assert!(world.log.len() < 500, "it never rests: {}", world.last_plan);
    }
}

#[test]
fn a_kill_after_every_write_stops_no_install_renewal_or_teardown() {
    let mut world = World::new("{}");
    limp(&mut world);
    world.assert_ready();
    let roots = world.roots();

    world.now += days(340);
    limp(&mut world);
    assert_current(&world);
    assert_eq!((world.roots(), world.take_restarts().join(" ")), (roots, crate::renewal::RESTARTS.join(" ")));

    limp(world.delete_resource());
    assert!(world.local.objects.keys().all(|id| !id.contains("fleet")));
}
