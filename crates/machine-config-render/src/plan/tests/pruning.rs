use super::*;

/// A pool that has just moved on from the returned config.
fn moved_on() -> (Scene, String) {
    let mut scene = Scene::rendered();
    let old = scene.target();
    scene.set_input("base", file("data:,b"));
    scene.converge();
    (scene, old)
}

#[test]
fn an_unnamed_config_is_deleted_after_the_grace_period_if_unchanged() {
    let (mut scene, old) = moved_on();
    assert_eq!(scene.plan().recheck, Some(scene.now + GRACE));

    scene.now += GRACE;

    assert!(matches!(Vec::from_iter(scene.plan().writes())[..], [Write::Delete { version: Some(_), .. }]));
    assert_eq!(scene.converge(), ["RenderedConfigPruned"]);
    assert!(!scene.configs.contains_key(&old));
}

#[test]
fn being_named_by_a_node_or_the_pools_status_restarts_the_grace_period() {
    for by_node in [true, false] {
        let (mut scene, old) = moved_on();
        scene.now += GRACE;
        if by_node {
            scene.named_by_nodes.push(old.clone());
        } else {
            scene.pool["status"]["configuration"]["name"] = old.clone().into();
        }
        scene.converge();

        scene.named_by_nodes.clear();
        scene.pool["status"]["configuration"] = Value::Null;
        scene.converge();

        assert!(scene.configs.contains_key(&old));
        assert_eq!(scene.plan().recheck, Some(scene.now + GRACE));
    }
}

#[test]
fn going_back_removes_the_mark_before_the_pool_names_the_config() {
    let (mut scene, old) = moved_on();
    scene.now += GRACE;
    scene.set_input("base", file("data:,a"));

    assert_eq!(
        writes(&scene.plan()),
        [format!("patch MachineConfig {old}"), "patch MachineConfigPool worker".into()]
    );
    scene.converge();
    assert!(!scene.observed().rendered[&old].is_marked_unused());
}

#[test]
fn nothing_is_deleted_on_the_word_of_a_cache_or_with_pruning_off() {
    let (mut scene, _) = moved_on();
    scene.now += GRACE;
    let unconfirmed = Observed { use_confirmed: false, ..scene.observed() };

    assert_eq!(plan(&unconfirmed, Some(GRACE), scene.now).steps, []);
    assert_eq!(plan(&scene.observed(), None, scene.now), Plan::new());
}

#[test]
fn a_config_that_the_pool_does_not_own_is_kept() {
    let (mut scene, old) = moved_on();
    scene.configs.get_mut(&old).unwrap()["metadata"]["ownerReferences"] = json!([]);
    scene.now += GRACE;

    assert_eq!(scene.plan(), Plan::new());
}
