use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::world::BROKEN;

/// The names of the pods whose images were written, in order.
fn restarted(world: &World) -> Vec<&str> {
    let is_restart = |write: &&windlass_runtime::Write| write.to_string().contains("spec.containers");
    world.log.iter().filter(is_restart).map(|write| &*write.target().key.name).collect()
}

fn upgradability(world: &World, pod: &str) -> String {
    let conditions = items(&world.get("Pod", pod)["status"]["conditions"]);
    let condition = conditions.iter().find(|condition| condition["type"] == "SidecarSetUpgradable").unwrap();
    ["status", "reason", "message"].map(|field| condition[field].as_str().unwrap()).join(" ")
}

fn label(world: &mut World, pod: usize, key: &str, value: &str) {
    world.edit("Pod", &format!("web-{pod}"), json!({"metadata": {"labels": {key: value}}}));
}

#[test]
fn a_new_image_reaches_the_pods_within_max_unavailable() {
    let mut world = running(5, json!({"updateStrategy": {"maxUnavailable": "30%"}}));

    set_image(&mut world, "v2");

    assert_eq!(world.roll(), (3, 5));
    assert_eq!((world.images(), counts(&world), world.waiting()), (vec!["v2"; 5], [5; 4], ""));
    assert_eq!(upgradability(&world, "web-0"), r#"True AllSidecarsetUpgradable {"log":true}"#);
}

#[test]
fn failure_01_a_new_name_for_the_same_image_rolls_out() {
    let mut world = running(3, json!({}));

    set_image(&mut world, "v1-alias");

    assert_eq!(world.roll(), (2, 3));
    assert_eq!(counts(&world), [3; 4]);
}

#[test]
fn a_pause_a_partition_and_a_selector_each_hold_pods_back() {
    for (strategy, updated, wait) in [
        (json!({"paused": true}), 0, "Paused"),
        (json!({"type": "NotUpdate"}), 0, ""),
        (json!({"maxUnavailable": 0}), 0, "MaxUnavailable"),
        (json!({"maxUnavailable": "few"}), 0, "InvalidSpec"),
        (json!({"partition": "50%"}), 2, ""),
        (json!({"selector": {"matchLabels": {"canary": "yes"}}}), 1, ""),
    ] {
        let mut world = running(4, json!({"updateStrategy": strategy}));
        label(&mut world, 2, "canary", "yes");
        set_image(&mut world, "v2");
        world.settle();
        assert_eq!((counts(&world), world.waiting()), ([4, updated, 4, updated], wait), "{strategy}");
    }
}

#[test]
fn a_star_scatters_the_pods_of_each_value() {
    let mut world =
        running(6, json!({"updateStrategy": {"scatterStrategy": [{"key": "shard", "value": "*"}]}}));
    (0..2).for_each(|pod| label(&mut world, pod, "shard", "a"));

    set_image(&mut world, "v2");
    edit(&mut world, json!({"updateStrategy": {"maxUnavailable": 6}}));
    world.settle();

    assert_eq!(restarted(&world), ["web-0", "web-2", "web-3", "web-4", "web-5", "web-1"]);
}

#[test]
fn one_bad_image_after_another_costs_one_pod_and_a_rollback_mends_it() {
    let mut world = running(4, json!({}));

    for attempt in 1..=3 {
        set_image(&mut world, &format!("{BROKEN}-{attempt}"));
        assert_eq!(world.roll(), (3, 4));
    }
    assert_eq!(
        world.plan.waiting.as_ref().unwrap().to_string(),
        "wait MaxUnavailable on Pod web-0: at most 1 updated pods may be not ready at a time"
    );

    set_image(&mut world, "v1");
    world.settle();
    assert_eq!((restarted(&world), counts(&world)), (vec!["web-0"; 4], [4; 4]));
}

#[test]
fn a_change_beyond_images_skips_the_pods_and_says_so() {
    let mut world = running(2, json!({}));

    edit(&mut world, json!({"containers": [{"name": "log", "image": "v2", "args": ["--new"]}]}));
    world.pass();

    assert_eq!(Vec::from_iter(world.plan.events().map(|event| event.reason)), ["NotUpgradablePods"]);
    assert_eq!(
        (world.images(), counts(&world), world.waiting()),
        (vec!["v1"; 2], [2, 0, 2, 0], "NotUpgradablePods")
    );
    assert_eq!(upgradability(&world, "web-1"), r#"False UpdateImmutableField {"log":false}"#);

    edit(&mut world, json!({"containers": [{"name": "log", "image": "v1"}]}));
    world.settle();
    assert_eq!(upgradability(&world, "web-1"), r#"True AllSidecarsetUpgradable {"log":true}"#);
}

#[test]
fn two_sets_that_update_a_pod_at_once_keep_each_others_stamps() {
    let mut world = world_of([set("log", json!({})), set("mesh", json!({}))]);
    world.put(admitted(&world, pod("web")));
    world.settle();

    for name in ["log", "mesh"] {
        change(&mut world, name, |spec| spec["containers"][0]["image"] = "v2".into());
    }
    world.settle();

    assert_eq!(restarted(&world), ["web", "web"]);
    assert_eq!(upgradability(&world, "web"), r#"True AllSidecarsetUpgradable {"log":true,"mesh":true}"#);
}

#[test]
fn annotations_are_merged_with_those_that_the_pod_has_when_it_is_updated() {
    let patch = |json| json!({"patchPodMetadata": [{"patchPolicy": "MergePatchJson", "annotations": {"config": json}}]});
    let mut world = running(2, patch(r#"{"a":1}"#));
    world.edit("Pod", "web-1", json!({"metadata": {"annotations": {"config": "prose"}}}));

    edit(&mut world, patch(r#"{"b":2}"#));
    set_image(&mut world, "v2");
    world.settle();

    assert_eq!(annotation(world.get("Pod", "web-0"), "config"), json!({"a": 1, "b": 2}));
    assert_eq!((world.images(), world.waiting()), (vec!["v1", "v2"], "AnnotationNotJson"));
}

#[test]
fn a_budget_is_charged_before_the_pod_and_holds_the_rest_back() {
    let mut world = running(3, json!({"updateStrategy": {"maxUnavailable": 3}}));
    world.settings.gates.budget_on_update = true;
    let status = json!({"observedGeneration": 1, "unavailableAllowed": 1, "desiredAvailable": 2});
    world.put(
        json!({"kind": "PodUnavailableBudget", "metadata": {"name": "web"}, "spec": {}, "status": status}),
    );
    for pod in world.names("Pod") {
        world.edit("Pod", &pod, json!({"metadata": {"annotations": {"kruise.io/related-pub": "web"}}}));
    }

    set_image(&mut world, "v2");
    world.pass();

    let kinds = Vec::from_iter(world.log.iter().map(|write| write.target().kind.name()));
    assert_eq!(kinds, ["ControllerRevision", KIND, "PodUnavailableBudget", "Pod"]);
    assert_eq!(world.waiting(), windlass_workloads::pods::actions::BUDGET_WAIT);
}

#[test]
fn history_is_cut_to_its_limit_but_keeps_what_pods_have_and_what_is_pinned() {
    let mut world = running(1, json!({"revisionHistoryLimit": 4, "updateStrategy": {"paused": true}}));
    edit(&mut world, json!({"injectionStrategy": {"revision": {"customVersion": "v2"}}}));

    for image in ["v2", "v3", "v4", "v5", "v6"] {
        set_image(&mut world, image);
        edit(&mut world, json!({"customVersion": image}));
        world.settle();
    }

    let revisions = world.all("ControllerRevision");
    let mut images = Vec::from_iter(
        revisions.iter().map(|it| it["data"]["spec"]["containers"][0]["image"].as_str().unwrap()),
    );
    images.sort();
    assert_eq!(images, ["v1", "v2", "v5", "v6"]);
    assert!(revisions.iter().all(|revision| revision["metadata"]["namespace"] == "kruise-system"));
}

/// A SidecarSet and three pods with hashes that we would never compute. The last pod has the legacy annotations.
fn as_upstream_left_it() -> World {
    let mut world = running(0, json!({}));
    world.edit(
        KIND,
        "log",
        json!({"metadata": {"annotations": {HASH: "whole", HASH_WITHOUT_IMAGES: "bare"}}}),
    );
    for number in 0..3 {
        let stamp = |hash| {
            match number {
            2 => json!({"log": hash}).to_string(),
            _ => json!({"log": {"updateTimestamp": null, "hash": hash, "sidecarSetName": "log", "sidecarList": null}}).to_string(),
        }
        };
        let annotations = json!({HASH: stamp("whole"), HASH_WITHOUT_IMAGES: stamp("bare"), "kruise.io/sidecarset-injected-list": "log"});
        let containers = json!([{"name": "log", "image": "v1"}, {"name": "app", "image": "app"}]);
        let more = json!({"metadata": {"annotations": annotations}, "spec": {"containers": containers}});
        world.put(merged(pod(&format!("web-{number}")), more));
    }
    world.run_kubelet();
    world
}

#[test]
fn upstreams_pods_are_left_alone_until_the_image_changes() {
    let mut world = as_upstream_left_it();

    edit(&mut world, json!({"updateStrategy": {"maxUnavailable": 2}}));
    world.settle();
    assert!(world.log.iter().all(|write| write.target().kind.name() == KIND));
    assert_eq!(counts(&world), [3; 4]);

    set_image(&mut world, "v2");
    assert_eq!(world.roll(), (1, 3));
    assert_eq!((world.images(), counts(&world)), (vec!["v2"; 3], [3; 4]));
}

#[test]
fn an_update_that_upstream_began_counts_against_max_unavailable() {
    let mut world = as_upstream_left_it();
    set_image(&mut world, "v2");
    let mut pod = world.get("Pod", "web-1").clone();
    pod["spec"]["containers"][0]["image"] = "v2".into();
    // Upstream leaves in the state the time of the pod's first update.
    let state = json!({"log": {"updateTimestamp": "2029-01-01T00:00:00Z", "lastContainerStatuses": {"log": {"imageID": "sha256:v1"}}}});
    let hash = &world.get(KIND, "log")["metadata"]["annotations"][HASH];
    let stamp = json!({"log": {"updateTimestamp": "2030-01-01T00:01:00Z", "hash": hash}});
    let annotations =
        json!({HASH: stamp.to_string(), "kruise.io/sidecarset-inplace-update-state": state.to_string()});
    world.put(merged(pod, json!({"metadata": {"annotations": annotations}})));

    world.reconcile();
    assert_eq!((restarted(&world).len(), counts(&world)), (0, [3, 1, 2, 0]));

    assert_eq!(world.roll(), (2, 3));
    assert_eq!(restarted(&world), ["web-0", "web-2"]);
}

#[derive(Clone, Debug)]
enum Move {
    Image(&'static str),
    Strategy(Value),
    /// A pass that dies after so many writes.
    Pass(usize),
    Kubelet(usize),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let by_rank = json!({"orderPriority": [{"orderedKey": "rank"}]});
    let strategies = vec![
        json!({"partition": 0}),
        json!({"partition": 3}),
        json!({"paused": true}),
        json!({"paused": false}),
        json!({"priorityStrategy": by_rank}),
        json!({"priorityStrategy": null}),
    ];
    let one = prop_oneof![
        2 => prop::sample::select(vec!["v1", "v1-alias", "v2", "v3", "broken-1", "broken-2"]).prop_map(Move::Image),
        1 => prop::sample::select(strategies).prop_map(Move::Strategy),
        4 => (1..8_usize).prop_map(Move::Pass),
        4 => (0..5_usize).prop_map(Move::Kubelet),
    ];
    prop::collection::vec(one, 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_mix_of_edits_and_crashes_breaks_max_unavailable_or_stalls(moves in moves(), most in 1..3_usize, is_hot: bool) {
        let spec = if is_hot { hot::spec("log") } else { json!({}) };
        let mut world = running(5, merged(spec, json!({"updateStrategy": {"maxUnavailable": most}})));
        (0..5).for_each(|pod| label(&mut world, pod, "rank", &pod.to_string()));
        let mut check = |_: &World, world: &World| {
            assert!(world.serving() + most >= 5, "only {} pods serve", world.serving());
            assert!(!is_hot || world.all("Pod").into_iter().all(hot::has_a_live_sidecar));
        };

        for next in moves {
            match next {
                Move::Image(image) => set_image(&mut world, image),
                Move::Strategy(patch) => edit(&mut world, json!({"updateStrategy": patch})),
                Move::Kubelet(pod) => world.sync(&format!("web-{pod}")),
                Move::Pass(writes) => {
                    world.writes_left = Some(writes);
                    world.pass_checking(&mut check);
                }
            }
        }
        world.writes_left = None;
        set_image(&mut world, "v2");
        edit(&mut world, json!({"updateStrategy": {"partition": 0, "paused": false}}));
        world.settle_checking(check);

        prop_assert_eq!((counts(&world), world.serving()), ([5; 4], 5));
    }
}
