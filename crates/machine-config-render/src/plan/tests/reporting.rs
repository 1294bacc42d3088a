use super::*;

fn message(scene: &Scene) -> &str {
    scene.condition()["message"].as_str().unwrap()
}

#[test]
fn an_invalid_config_degrades_the_pool_and_leaves_its_target() {
    let mut scene = Scene::rendered();
    let target = scene.target();
    scene.set_input("good", file("data:,b"));
    scene.set_input("bad", invalid());

    assert_eq!(scene.converge(), ["RenderDegraded"]);
    assert_eq!((scene.target(), &scene.condition()["status"]), (target.clone(), &json!("True")));
    assert!(
        message(&scene)
            .starts_with("Cannot render pool worker: MachineConfig bad: spec.config.ignition.version:")
    );

    scene.configs.remove("bad");
    scene.converge();
    assert_eq!(scene.condition()["status"], "False");
    assert_ne!(scene.target(), target);
}

#[test]
fn an_undecodable_config_never_drops_out_of_the_merge() {
    let bad =
        Object::<Config>::from_json(&json!({"metadata": {"name": "bad", "generation": "x"}})).err().unwrap();
    let observed = Observed { unreadable: Some(bad.into()), ..Scene::new().observed() };

    let plan = plan(&observed, None, Timestamp::UNIX_EPOCH);

    assert_eq!(writes(&plan), ["patch MachineConfigPool worker"]);
    assert!(plan.events().all(|event| event.message.contains("bad cannot be read: metadata.generation")));
    assert!(plan.rejected);
}

#[test]
fn the_transition_time_moves_only_when_the_status_flips_and_other_conditions_stay() {
    let mut scene = Scene::new();
    let other = json!({"type": "Updated", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"});
    scene.pool["status"]["conditions"] = json!([other]);
    scene.set_input("bad", invalid());
    scene.converge();

    scene.now += GRACE;
    scene.set_input("bad", json!({"kernelType": "other"}));
    scene.converge();
    assert!(message(&scene).contains("spec.kernelType"));
    assert_eq!(scene.condition()["lastTransitionTime"], "1970-01-01T00:00:00Z");

    scene.configs.remove("bad");
    scene.converge();
    assert_eq!(scene.condition()["lastTransitionTime"], "1970-01-01T00:10:00Z");
    assert_eq!(scene.pool["status"]["conditions"][0], other);
}

#[test]
fn a_selector_that_cannot_be_used_renders_nothing() {
    for (selector, event, cause) in [
        (json!({}), "SelectingAll", "is empty"),
        (
            json!({"matchExpressions": [{"key": "a", "operator": "Is"}]}),
            "RenderDegraded",
            "matchExpressions[0].operator",
        ),
        (Value::Null, "RenderDegraded", "matches no MachineConfig"),
    ] {
        let mut scene = Scene::new();
        scene.pool["spec"]["machineConfigSelector"] = selector;
        scene.configs.clear();

        assert_eq!(scene.converge(), [event]);
        assert!(message(&scene).contains(cause) && scene.configs.is_empty(), "{}", message(&scene));
    }
}

#[test]
fn a_dropped_key_is_reported_even_though_the_target_stays() {
    let mut scene = Scene::rendered();
    let mut typo = file("data:,a");
    typo["config"]["storage"]["files"][0]["mod"] = 384.into();
    scene.set_input("base", typo);

    assert_eq!(scene.converge(), ["RenderWarning"]);
    assert_eq!(scene.condition()["status"], "False");
    assert!(
        message(&scene)
            .contains(r#"MachineConfig base: spec.config.storage.files["/etc/a"].mod: is not a key"#)
    );
}

#[test]
fn an_os_image_is_announced_and_a_tag_draws_a_warning() {
    let mut scene = Scene::new();
    scene.set_input("os", json!({"osImageURL": "registry.example/os:latest"}));

    assert_eq!(scene.converge(), ["RenderedConfigGenerated", "OSImageURLOverridden", "RenderWarning"]);
    assert!(scene.observed().rendered[&scene.target()].overrides_os_image());
}

#[test]
fn fips_can_be_chosen_only_at_the_first_render() {
    let mut scene = Scene::rendered();
    scene.set_input("fips", json!({"fips": true}));
    scene.converge();
    assert!(message(&scene).contains("MachineConfig fips: spec.fips cannot be turned on"));

    let mut scene = Scene::new();
    scene.set_input("fips", json!({"fips": true}));
    assert_eq!(scene.converge(), ["RenderedConfigGenerated"]);
    scene.configs.remove("fips");
    scene.converge();
    assert!(message(&scene).ends_with("cannot be turned off"));
}

#[test]
fn fips_edited_into_the_target_does_not_block_the_next_render() {
    let mut scene = Scene::rendered();
    scene.edit(&scene.target(), json!({"fips": true}));
    scene.set_input("base", file("data:,b"));

    assert_eq!(scene.converge(), ["RenderedConfigGenerated"]);
}
