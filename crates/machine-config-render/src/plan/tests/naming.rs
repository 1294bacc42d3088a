use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const UPSTREAM_NAME: &str = "rendered-worker-0123456789abcdef0123456789abcdef";

/// As upstream leaves a pool: its own name, its own spelling of the same spec, and no record.
fn left_by_upstream() -> Scene {
    let mut scene = Scene::new();
    let mut spec = file("data:;base64,YQ==");
    merge_patch(
        &mut spec,
        &json!({"kernelType": "default", "osImageURL": "", "extensions": [], "fips": false}),
    );
    let owner = json!({"apiVersion": "v", "kind": "MachineConfigPool", "name": "worker", "uid": "pool-uid"});
    let metadata = json!({"name": UPSTREAM_NAME, "generation": 1, "ownerReferences": [owner]});
    scene.configs.insert(UPSTREAM_NAME.into(), json!({"metadata": metadata, "spec": spec}));
    scene.pool["spec"]["configuration"]["name"] = UPSTREAM_NAME.into();
    scene
}

#[test]
fn the_config_is_created_before_the_pool_names_it() {
    let mut scene = Scene::new();
    let first = scene.plan();

    assert_eq!(scene.converge(), ["RenderedConfigGenerated"]);

    let target = scene.target();
    assert_eq!(
        writes(&first),
        [format!("create MachineConfig {target}"), "patch MachineConfigPool worker".into()]
    );
    assert_eq!(
        scene.pool["spec"]["configuration"]["source"],
        json!([{"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig", "name": "base"}])
    );
    let metadata = &scene.configs[&target]["metadata"];
    assert_eq!(
        (&metadata["labels"], &metadata["ownerReferences"][0]["uid"]),
        (&Value::Null, &json!("pool-uid"))
    );
}

#[test]
fn nothing_is_written_while_inputs_settle() {
    let settled = Timestamp::from_second(1).unwrap();
    let observed = Observed { settling_until: Some(settled), ..Scene::new().observed() };

    let plan = plan(&observed, Some(GRACE), Timestamp::UNIX_EPOCH);

    assert_eq!((plan.steps.len(), plan.recheck), (0, Some(settled)));
}

#[test]
fn renaming_and_re_encoding_an_input_changes_only_the_list_of_sources() {
    let mut scene = Scene::rendered();
    let target = scene.target();
    scene.configs.remove("base");
    scene.set_input("renamed", file("data:;base64,YQ=="));

    assert_eq!(writes(&scene.plan()), ["patch MachineConfigPool worker"]);
    assert_eq!(scene.converge(), [""; 0]);
    assert_eq!(scene.target(), target);
}

#[test]
fn takeover_keeps_an_equal_target_untouched() {
    let mut scene = left_by_upstream();
    let before = scene.configs.clone();

    assert_eq!(scene.converge(), [""; 0]);
    assert_eq!((scene.target().as_str(), &scene.configs), (UPSTREAM_NAME, &before));
}

#[test]
fn an_adopted_name_outlasts_deletion_of_the_config_and_of_the_pools_pointer() {
    let mut scene = left_by_upstream();
    scene.converge();
    scene.configs.remove(UPSTREAM_NAME);
    scene.pool["spec"]["configuration"] = Value::Null;

    scene.converge();

    assert_eq!(scene.target(), UPSTREAM_NAME);
    assert!(scene.configs.contains_key(UPSTREAM_NAME));
}

#[test]
fn an_edited_target_is_put_back_without_what_was_added() {
    let mut scene = Scene::rendered();
    let (target, mut edit) = (scene.target(), file("data:,edited"));
    let original = scene.configs[&target]["spec"].clone();
    merge_patch(&mut edit, &json!({"fips": true, "config": {"storage": {"disks": [{}]}, "systemd": {}}}));
    scene.edit(&target, edit);

    assert_eq!(scene.converge(), ["RenderedConfigRestored"]);
    assert_eq!(scene.configs[&target]["spec"], original);
}

/// Nodes that have reached the old name would otherwise never get the change.
#[test]
fn a_target_edited_to_match_a_change_of_inputs_still_gets_a_new_name() {
    for mut scene in [Scene::rendered(), left_by_upstream()] {
        let old = scene.target();
        scene.edit(&old, file("data:,b"));
        scene.set_input("base", file("data:,b"));

        scene.converge();

        assert_ne!(scene.target(), old);
    }
}

#[test]
fn a_degraded_pool_still_gets_its_target_back_but_never_a_different_one() {
    let mut scene = Scene::rendered();
    let target = scene.target();
    scene.set_input("bad", invalid());

    let original = scene.configs.remove(&target).unwrap();
    scene.converge();
    assert_eq!(scene.configs[&target], original);

    scene.configs.remove(&target);
    scene.set_input("base", file("data:,b"));
    scene.converge();
    assert!(!scene.configs.contains_key(&target));
}

#[test]
fn a_copied_pool_gets_a_config_of_its_own() {
    let mut scene = Scene::rendered();
    let original = scene.target();
    scene.pool["metadata"]["name"] = "infra".into();

    scene.converge();

    assert_eq!(scene.target(), original.replace("worker", "infra"));
}

#[test]
fn a_recreated_pool_takes_its_config_back_from_the_garbage_collector() {
    let mut scene = Scene::rendered();
    scene.pool["metadata"]["uid"] = "new-uid".into();

    scene.converge();

    assert_eq!(scene.configs[&scene.target()]["metadata"]["ownerReferences"][0]["uid"], "new-uid");
}

#[test]
fn a_pool_being_deleted_is_left_alone() {
    let mut scene = Scene::new();
    scene.pool["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();

    assert_eq!(scene.plan(), Plan::new());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

    /// Whatever came before, and after whichever write each earlier pass was cut short.
    #[test]
    fn the_outcome_depends_only_on_the_final_inputs(history in vec((0..7, 0..4_usize), 0..12)) {
        let mut scene = Scene::rendered();
        for (action, writes_before_the_kill) in history {
            match action {
                0 => scene.set_input("extra", file("data:,b")),
                1 => scene.set_input("extra", json!({"kernelArguments": ["nosmt"]})),
                2 => scene.set_input("extra", invalid()),
                3 => _ = scene.configs.remove("extra"),
                4 => _ = scene.configs.remove(&scene.target()),
                5 if scene.configs.contains_key(&scene.target()) => scene.edit(&scene.target(), file("data:,b")),
                _ => scene.now += GRACE,
            }
            scene.plan().writes().take(writes_before_the_kill).for_each(|write| scene.apply(write));
        }
        let mut direct = Scene::new();
        let outcomes = [&mut scene, &mut direct].map(|scene| {
            scene.set_input("extra", file("data:,b"));
            scene.converge();
            scene.now += GRACE;
            scene.converge();
            let meaning = scene.observed().rendered[&scene.target()].digest();
            let names = Vec::from_iter(scene.configs.keys().cloned());
            (scene.pool["spec"].clone(), scene.condition()["status"].clone(), meaning, names)
        });
        prop_assert_eq!(&outcomes[0], &outcomes[1]);
    }
}
