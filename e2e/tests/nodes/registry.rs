//! Mirrors and pinned images, with a real registry.

use std::fs::File;

use anyhow::ensure;
use k8s_openapi::api::core::v1::Node as NodeObject;
use serde_json::json;
use windlass_cluster::process::Run;
use windlass_cluster::{Image, Node};

use crate::harness::{Turn, cordoned, eventually};

const CTR: &str = "ctr --namespace=k8s.io images";

/// It takes requests without TLS, until the node's next boot.
async fn start_registry(turn: &Turn, node: &Node<'_>) -> String {
    let object = turn.node(&node.name).await.unwrap();
    let address = object.status.unwrap().addresses.unwrap().into_iter().find(|it| it.type_ == "InternalIP");
    let address = format!("{}:5000", address.unwrap().address);
    let config = json!({"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": address}});
    node.write("/run/registry.yaml", &config.to_string()).unwrap();
    let unit = "[Service]\nExecStart=/opt/registry serve /run/registry.yaml\n";
    node.write("/run/systemd/system/registry.service", unit).unwrap();
    let program = File::open(turn.cluster.registry().unwrap()).unwrap();
    node.command("install").unwrap().args(["/dev/stdin", "/opt/registry"]).stdin(program).read().unwrap();
    node.sh("systemctl daemon-reload; systemctl restart registry").unwrap();
    address
}

/// Returns the image's digest.
async fn push(turn: &Turn, node: &Node<'_>, name: &str) -> String {
    node.load(&Image::of_busybox(&turn.cluster.busybox().unwrap(), &[name.into()]).unwrap()).unwrap();
    eventually("the registry to take the image", async || {
        node.sh(&format!("{CTR} push --plain-http {name}"))
    })
    .await;
    record(node, name).split_whitespace().nth(2).unwrap().into()
}

/// containerd's line on an image, with its labels.
fn record(node: &Node, name: &str) -> String {
    node.sh(&format!("{CTR} list 'name==\"{name}\"' | tail -n +2")).unwrap()
}

#[tokio::test]
async fn containerd_pulls_from_a_mirror_and_keeps_an_image_pinned_ahead_of_need() {
    let turn = Turn::take().await;
    let node = turn.solo().await;
    let [_, host] = turn.workers();
    let registry = start_registry(&turn, &host).await;
    push(&turn, &host, &format!("{registry}/mirror/team/tool:1")).await;
    let digest = push(&turn, &host, &format!("{registry}/mirror/team/spare:1")).await;
    let (history, boots) = (turn.record::<NodeObject>().await, turn.boots());

    turn.roll_out("solo", &include_str!("registry.yaml").replace("REGISTRY", &registry)).await;
    let placement = json!({"spec": {"nodeName": node.name, "terminationGracePeriodSeconds": 1}});
    turn.kubectl(&format!(
        "run tool --image=source.test/team/tool:1 --image-pull-policy=Always --overrides={placement}"
    ));

    turn.kubectl("wait --for=condition=Ready pod/tool --timeout=2m");

    let image = format!("source.test/team/spare@{digest}");
    assert_eq!(record(&node, &image), "");
    let set = json!({
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "PinnedImageSet",
        "metadata": {"name": "spares", "labels": {"machineconfiguration.openshift.io/role": "solo"}},
        "spec": {"pinnedImages": [{"name": image}]},
    });
    let planned = turn.windlass("plan -f - -o json", &set.to_string()).await;
    assert_eq!(planned.disruption(), [format!("reconfigure {}", node.name)]);
    turn.apply(&set.to_string());

    let progress = "--output=jsonpath={.status.pinnedImageSets[0].currentGeneration}";
    turn.until(&format!("get machineconfignode {} {progress}", node.name), "1").await;
    assert!(record(&node, &image).contains("io.cri-containerd.pinned=pinned"), "{}", record(&node, &image));
    assert_eq!(record(&host, &image), "", "its pool does not select the set");
    let count = "--output=jsonpath={.status.poolSynchronizersStatus[0].updatedMachineCount}";
    turn.until(&format!("get machineconfigpool solo {count}"), "1").await;

    turn.kubectl("delete pinnedimageset spares");

    eventually("the pin to be lifted", async || {
        let line = record(&node, &image);
        ensure!(!line.is_empty() && !line.contains("pinned"), "{line}");
        Ok(())
    })
    .await;
    assert!(!history.ever(cordoned).await);
    assert_eq!(turn.boots(), boots);
    node.sh(&format!("{CTR} remove {image}")).unwrap();
    host.sh("systemctl stop registry; rm /opt/registry").unwrap();
}
