//! The images controller, and the gates that it shares with the node controller.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind,
    objects::{self, annotation, condition},
};
use windlass_machine_config_protocol::annotation::{CURRENT_PINS, DESIRED_IMAGE, DESIRED_PINS};

use crate::own_server::OwnServer;

const IMAGES: &str = "machine-config-images";
const MACHINES: &str = "machineconfiguration.openshift.io/v1";

fn pool() -> Value {
    let mut pool = objects::pool("worker", 1);
    pool["spec"]["configuration"] = json!({"name": "old"});
    pool
}

#[tokio::test]
async fn a_set_reaches_the_nodes_of_its_pool_which_counts_them_and_then_all_is_silent() {
    let server = OwnServer::start().await;
    server.create(Kind::Pool, pool()).await;
    for (name, pool) in [("a", "worker"), ("b", "worker"), ("stray", "none")] {
        server.create(Kind::Node, objects::node(name, pool, "old")).await;
    }
    let mut controller = server.start(IMAGES, "").await;
    let images = json!([{"name": format!("registry.test/tool@sha256:{}", "a".repeat(64))}]);
    let metadata = json!({"name": "tools", "labels": {"machineconfiguration.openshift.io/role": "worker"}});

    server
        .create(Kind::PinnedImageSet, json!({"metadata": metadata, "spec": {"pinnedImages": images}}))
        .await;

    for (name, field, value) in [("a", "pinned", json!(1)), ("b", "error", json!("no room"))] {
        let node = server.until(Kind::Node, name, |node| !annotation(node, DESIRED_PINS).is_empty()).await;
        let mut report: Value = annotation(&node, DESIRED_PINS).parse().unwrap();
        report[0][field] = value;
        server.annotate(Kind::Node, name, json!({CURRENT_PINS: report.to_string()})).await;
    }
    let is_degraded = |it: &Value| condition(it, "PinnedImageSetsDegraded")["status"] == "True";
    let pool = server.until(Kind::Pool, "worker", is_degraded).await;
    assert_eq!(pool["spec"]["pinnedImageSets"], json!([{"name": "tools"}]));
    let counts = &pool["status"]["poolSynchronizersStatus"][0];
    assert_eq!((&counts["machineCount"], &counts["updatedMachineCount"]), (&json!(2), &json!(1)));
    server.until(Kind::NodeReport, "b", is_degraded).await;
    server
        .until(Kind::NodeReport, "a", |it| it["status"]["pinnedImageSets"][0]["currentGeneration"] == 1)
        .await;
    server.why("node/b", &["Node b: PinningFailed"]).await;
    assert_eq!(server.get(Kind::NodeReport, "stray").await, Value::Null);

    assert!(controller.stop().await.success());
    let second = server.start(IMAGES, "--resync-period=50ms").await;
    second.idle_after(20.0).await;
    assert_eq!(second.proxy.writes_and_events(), [""; 0]);
}

#[tokio::test]
async fn under_its_charts_rights_it_updates_the_boot_images_that_opted_in() {
    let server = OwnServer::start().await;
    let gcp = json!({"images": {"gcp": {"project": "rhcos-cloud", "name": "new"}}});
    let stream = json!({"architectures": {"x86_64": gcp, "aarch64": gcp}}).to_string();
    server
        .create(
            Kind::ConfigMap,
            json!({"metadata": {"name": "coreos-bootimages"}, "data": {"stream": stream}}),
        )
        .await;
    let stub = json!({"userData": r#"{"ignition": {"version": "2.2.0"}}"#});
    server.create(Kind::Secret, json!({"metadata": {"name": "user-data"}, "stringData": stub})).await;
    let [old, new] = ["old", "new"].map(|name| format!("projects/rhcos-cloud/global/images/{name}"));
    let disks = json!([{"boot": true, "image": old}]);
    let provider =
        json!({"kind": "GCPMachineProviderSpec", "disks": disks, "userDataSecret": {"name": "user-data"}});
    let named = |spec: Value| json!({"metadata": {"name": "a"}, "spec": {"template": {"spec": spec}}});
    server
        .introduce(
            "machine.openshift.io/v1beta1",
            "MachineSet",
            "Namespaced",
            named(json!({"providerSpec": {"value": provider}})),
        )
        .await;
    let providers = "infrastructure.cluster.x-k8s.io/v1beta1";
    server
        .introduce(
            providers,
            "GCPMachineTemplate",
            "Namespaced",
            named(json!({"image": old, "instanceType": "big"})),
        )
        .await;
    let mut deployment = named(
        json!({"infrastructureRef": {"apiVersion": providers, "kind": "GCPMachineTemplate", "name": "a"}}),
    );
    deployment["spec"]["clusterName"] = "fleet".into();
    server.introduce("cluster.x-k8s.io/v1beta1", "MachineDeployment", "Namespaced", deployment).await;
    server.create(Kind::MachineConfiguration, json!({"metadata": {"name": "cluster"}, "spec": {}})).await;
    let values = format!(
        "clusterApi.enabled=true,machineApi.enabled=true,machineApi.namespace={0},operatorNamespace={0}",
        server.name
    );
    let (controller, _kubeconfig) = server.deploy(IMAGES, &values).await;
    controller.idle().await;
    for kind in [Kind::MachineSet, Kind::CapiDeployment] {
        assert_eq!(server.get(kind, "a").await["metadata"]["generation"], 1);
    }

    let managers = json!([{"resource": "machinesets", "apiGroup": "machine.openshift.io", "selection": {"mode": "All"}}]);
    server
        .patch(
            Kind::MachineConfiguration,
            "cluster",
            json!({"spec": {"managedBootImages": {"machineManagers": managers}}}),
        )
        .await;
    server
        .patch(
            Kind::CapiDeployment,
            "a",
            json!({"metadata": {"labels": {"windlass.dev/managed-boot-image": "true"}}}),
        )
        .await;

    server.until(Kind::MachineSet, "a", |it| it["spec"].to_string().contains(&new)).await;
    let is_current = |it: &Value| {
        condition(it, "BootImageUpdateProgressing")["message"] == "1 of 1 MachineSets have the current image"
    };
    server.until(Kind::MachineConfiguration, "cluster", is_current).await;
    let secret = server.get(Kind::Secret, "user-data").await;
    assert_eq!(annotation(&secret, "machineconfiguration.openshift.io/stub-ignition-upgraded-to"), "3.5.0");
    assert!(server.event("a", "BootImageUpdateDegraded").await.contains("kubernetes.io/arch"));
    let architecture =
        json!({"capacity.cluster-autoscaler.kubernetes.io/labels": "kubernetes.io/arch=amd64"});
    server.annotate(Kind::CapiDeployment, "a", architecture).await;
    let moved = server.until(Kind::CapiDeployment, "a", |it| it["metadata"]["generation"] == 2).await;
    let copy = moved["spec"]["template"]["spec"]["infrastructureRef"]["name"].as_str().unwrap();
    let machine = |name| {
        server
            .kubectl(&format!("get gcpmachinetemplate {name} --output=jsonpath={{.spec.template.spec}}"), "")
    };
    assert_eq!(machine(copy).parse::<Value>().unwrap(), json!({"image": new, "instanceType": "big"}));
    assert!(machine("a").contains(&old));
}

#[tokio::test]
async fn an_os_image_rolls_out_once_it_is_built_and_the_clusters_gate_is_on() {
    const IMAGE: &str = "registry.test/os@sha256:abc";
    let server = OwnServer::start().await;
    server.create(Kind::Pool, pool()).await;
    server.create(Kind::Node, objects::node("a", "worker", "old")).await;
    let gates =
        |list: &str| json!({"featureGates": [{"version": "4.19.0", list: [{"name": "OnClusterBuild"}]}]});
    let cluster = json!({"metadata": {"name": "cluster"}, "status": gates("disabled")});
    server.introduce("config.openshift.io/v1", "FeatureGate", "Cluster", cluster).await;
    let (spec, status) =
        (json!({"machineConfigPool": {"name": "worker"}}), json!({"currentImagePullSpec": IMAGE}));
    server
        .introduce(
            MACHINES,
            "MachineOSConfig",
            "Cluster",
            json!({"metadata": {"name": "os"}, "spec": spec, "status": status}),
        )
        .await;
    let spec = json!({"machineConfig": {"name": "old"}, "machineOSConfig": {"name": "os"}});
    server
        .introduce(
            MACHINES,
            "MachineOSBuild",
            "Cluster",
            json!({"metadata": {"name": "build"}, "spec": spec}),
        )
        .await;
    let set_status = |object: &str, status| {
        server.kubectl(&format!("patch {object} --type=merge --patch={}", json!({"status": status})), "")
    };
    let _controller = server.deploy("machine-config-node", "").await;
    server.until(Kind::Pool, "worker", |pool| objects::is_rolled_out(pool, 1)).await;

    set_status("featuregate/cluster", gates("enabled"));

    server
        .until(Kind::Pool, "worker", |pool| {
            objects::wait(pool, "machine-config-node")["reason"] == "ImageBuilding"
        })
        .await;
    assert_eq!(annotation(&server.get(Kind::Node, "a").await, DESIRED_IMAGE), "");

    set_status(
        "machineosbuild/build",
        json!({"digestedImagePushSpec": IMAGE, "conditions": [{"type": "Succeeded", "status": "True"}]}),
    );

    server.until(Kind::Node, "a", |node| annotation(node, DESIRED_IMAGE) == IMAGE).await;
}

#[tokio::test]
async fn a_gate_in_the_flags_wins_over_the_clusters_and_the_others_follow_the_cluster() {
    let server = OwnServer::start().await;
    server.create(Kind::Pool, pool()).await;
    server.create(Kind::Node, objects::node("a", "worker", "old")).await;
    let metadata = json!({"name": "tools", "labels": {"machineconfiguration.openshift.io/role": "worker"}});
    let images = json!([{"name": format!("registry.test/tool@sha256:{}", "a".repeat(64))}]);
    server
        .create(Kind::PinnedImageSet, json!({"metadata": metadata, "spec": {"pinnedImages": images}}))
        .await;
    let disabled = json!([{"name": "PinnedImages"}, {"name": "MachineConfigNodes"}]);
    let status = json!({"featureGates": [{"version": "4.19.0", "disabled": disabled}]});
    let cluster = json!({"metadata": {"name": "cluster"}, "status": status});
    server.introduce("config.openshift.io/v1", "FeatureGate", "Cluster", cluster).await;

    let controller = server.start(IMAGES, "--feature-gates=PinnedImages=true").await;

    server.until(Kind::Node, "a", |node| !annotation(node, DESIRED_PINS).is_empty()).await;
    controller.idle().await;
    assert_eq!(server.get(Kind::NodeReport, "a").await, Value::Null);
}
