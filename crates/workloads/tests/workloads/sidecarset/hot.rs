use super::*;
use crate::world::BROKEN;

pub fn spec(name: &str) -> Value {
    let strategy = json!({"upgradeType": "HotUpgrade", "hotUpgradeEmptyImage": "empty"});
    json!({"containers": [{"name": name, "image": "v1", "upgradeStrategy": strategy}]})
}

/// One of the pair runs a real image, is ready, and has not been told to stop.
pub fn has_a_live_sidecar(pod: &Value) -> bool {
    let pair = items(&pod["spec"]["containers"]).iter().zip(items(&pod["status"]["containerStatuses"]));
    pair.take(2).any(|(spec, status)| {
        spec["image"] != "empty" && spec["image"] == status["askedFor"] && status["ready"] == true
    })
}

/// The image, the version and the partner's version of each container, with a star on the working one.
fn state(world: &World) -> [String; 2] {
    let pod = world.get("Pod", "web-0");
    let working = annotation(pod, "kruise.io/sidecarset-working-hotupgrade-container");
    ["log-1", "log-2"].map(|name| {
        let read = |key| {
            pod["metadata"]["annotations"][format!("{key}.sidecarset.kruise.io/{name}")].as_str().unwrap()
        };
        let star = if working["log"] == name { "*" } else { "" };
        format!(
            "{star}{} {} {}",
            container(pod, name)["image"].as_str().unwrap(),
            read("version"),
            read("versionalt")
        )
    })
}

/// Returns the SidecarSet's resourceVersion, which becomes the new container's version.
fn begin(world: &mut World, image: &str) -> u64 {
    set_image(world, image);
    let version = world.version;
    world.reconcile();
    version
}

#[test]
fn a_hot_sidecar_is_injected_as_a_pair_that_reads_its_versions() {
    let world = running(1, spec("log"));

    assert_eq!(state(&world), ["*v1 1 0", "empty 0 1"]);
    let env = &container(world.get("Pod", "web-0"), "log-2")["env"];
    assert_eq!(names(env), ["IS_INJECTED", "SIDECARSET_VERSION", "SIDECARSET_VERSION_ALT"]);
    assert_eq!(
        env[2]["valueFrom"]["fieldRef"]["fieldPath"],
        "metadata.annotations['versionalt.sidecarset.kruise.io/log-2']"
    );
}

#[test]
fn the_old_container_is_emptied_only_once_the_new_one_is_ready() {
    let mut world = running(1, spec("log"));

    let version = begin(&mut world, "v2");
    assert_eq!(state(&world), [format!("v1 1 {version}"), format!("*v2 {version} 1")]);

    world.run_kubelet();
    world.pass();
    assert_eq!(state(&world), [format!("empty 0 {version}"), format!("*v2 {version} 0")]);
    assert_eq!(Vec::from_iter(world.plan.events().map(|event| event.reason)), ["ResetContainerSucceed"]);
    world.reconcile();
    assert_eq!(counts(&world), [1, 1, 0, 0]);

    world.settle();
    assert_eq!(counts(&world), [1; 4]);
}

#[test]
fn a_pause_holds_the_second_step_too() {
    let mut world = running(1, spec("log"));
    begin(&mut world, "v2");

    edit(&mut world, json!({"updateStrategy": {"paused": true}}));
    world.settle();

    assert_eq!((world.images(), counts(&world), world.waiting()), (vec!["v1"], [1, 1, 0, 0], "Paused"));
}

#[test]
fn an_upgrade_resumes_after_a_crash_at_any_write() {
    let mut start = running(2, spec("log"));
    set_image(&mut start, "v2");
    let mut undisturbed = start.clone();
    undisturbed.settle();

    for last in 0..undisturbed.log.len() {
        let mut world = start.clone();
        while world.log.len() < last {
            world.writes_left = Some(last - world.log.len());
            world.pass();
            world.run_kubelet();
        }
        world.writes_left = None;
        world.settle_checking(|_, world| assert!(world.all("Pod").into_iter().all(has_a_live_sidecar)));
        assert_eq!((world.images(), counts(&world)), (vec!["empty"; 2], [2; 4]), "after write {last}");
    }
}

#[test]
fn a_failed_image_is_replaced_while_the_old_one_goes_on_working() {
    let mut world = running(1, spec("log"));
    begin(&mut world, BROKEN);
    world.settle();

    let version = begin(&mut world, "v3");

    assert_eq!(state(&world), [format!("v1 1 {version}"), format!("*v3 {version} 1")]);
}

#[test]
fn a_rollback_from_a_failed_image_gives_the_work_back_without_a_restart() {
    let mut world = running(1, spec("log"));
    begin(&mut world, BROKEN);
    world.settle();

    set_image(&mut world, "v1");
    world.settle();

    assert_eq!((state(&world), counts(&world)), (["*v1 1 0".into(), "empty 0 1".into()], [1; 4]));
    assert_eq!(world.get("Pod", "web-0")["status"]["containerStatuses"][0]["restartCount"], 0);
}

#[test]
fn another_empty_image_restarts_nothing() {
    let mut world = running(1, spec("log"));

    change(&mut world, "log", |spec| {
        spec["containers"][0]["upgradeStrategy"]["hotUpgradeEmptyImage"] = "pause".into()
    });
    world.settle();

    assert_eq!((state(&world), counts(&world)), (["*v1 1 0".into(), "empty 0 1".into()], [1, 0, 1, 0]));
}
