//! Pools with a MachineOSConfig.

use super::*;

const IMAGE: &str = "example.test/os@sha256:1";

fn image_with(current: &str, built_from: &str, outcome: &str) -> OsImage {
    let config = json!({
        "metadata": {"name": "layer"},
        "spec": {"machineConfigPool": {"name": "worker"}},
        "status": {"currentImagePullSpec": current},
    });
    let build = json!({
        "metadata": {"name": "build"},
        "spec": {"machineOSConfig": {"name": "layer"}, "machineConfig": {"name": built_from}},
        "status": {"digestedImagePushSpec": IMAGE, "conditions": [{"type": outcome, "status": "True"}]},
    });
    let (config, build) = (Object::from_json(&config).unwrap(), Object::from_json(&build).unwrap());
    OsImage::of(&workers(0, 1).views("worker").0.pool, &[Arc::new(config)], &[Arc::new(build)])
}

fn desired_image<'a>(cluster: &'a Cluster, node: &str) -> &'a Value {
    &cluster.nodes[node]["metadata"]["annotations"][DESIRED_IMAGE]
}

#[test]
fn no_node_starts_until_the_targets_image_is_built_and_taken_up() {
    for (current, built_from, outcome, reason) in [
        (IMAGE, OLD, "Succeeded", "ImageBuilding"),
        (IMAGE, NEW, "Building", "ImageBuilding"),
        ("example.test/os@sha256:0", NEW, "Succeeded", "ImageBuilding"),
        ("", NEW, "Failed", "ImageBuildFailed"),
    ] {
        let mut cluster = Cluster { image: image_with(current, built_from, outcome), ..workers(2, 1) };

        assert_eq!(cluster.plan("worker").waiting.unwrap().reason, reason);
        assert_eq!(cluster.pass("worker"), NOBODY);
    }
}

#[test]
fn the_image_rolls_with_the_config_and_leaves_with_its_machine_os_config() {
    let mut cluster = Cluster { image: image_with(IMAGE, NEW, "Succeeded"), ..workers(2, 1) };
    assert_eq!(cluster.pass("worker"), ["n0"]);
    assert_eq!(desired_image(&cluster, "n0"), IMAGE);
    let mut cluster = cluster.annotate("n0", json!({CURRENT_CONFIG: NEW}));
    assert_eq!(cluster.pass("worker"), NOBODY);
    let mut cluster = cluster.finish("n0");
    assert_eq!(cluster.pass("worker"), ["n1"]);

    let mut cluster = Cluster { image: OsImage::Unmanaged, ..cluster.finish("n1") };
    assert_eq!(cluster.pass("worker"), NOBODY);

    cluster.image = OsImage::Known(String::new());
    assert_eq!([cluster.pass("worker").len(), cluster.pass("worker").len()], [1, 0]);
    assert_eq!([desired_image(&cluster, "n0"), desired_image(&cluster, "n1")], [&Value::Null, &json!(IMAGE)]);
}
