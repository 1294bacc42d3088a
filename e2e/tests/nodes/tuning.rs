//! KubeletConfig and ContainerRuntimeConfig, as the real kubelet and containerd report them.

use k8s_openapi::api::core::v1::Node as NodeObject;
use serde_json::{Value, json};
use windlass_cluster::Node;

use crate::harness::{Turn, cordoned};

fn tuning(kind: &str, mut spec: Value) -> String {
    spec["machineConfigPoolSelector"] = json!({"matchLabels": {"pool": "solo"}});
    let api_version = "machineconfiguration.openshift.io/v1";
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "test"}, "spec": spec}).to_string()
}

fn settings_in_effect(turn: &Turn, node: &Node) -> Value {
    let answer = turn.kubectl(&format!("get --raw /api/v1/nodes/{}/proxy/configz", node.name));
    answer.parse::<Value>().unwrap()["kubeletconfig"].take()
}

async fn delete(turn: &Turn, kind: &str) {
    turn.retarget("solo", || _ = turn.kubectl(&format!("delete {kind} test"))).await;
    turn.settled().await;
}

/// Also failure 11.
#[tokio::test]
async fn a_kubelet_takes_its_settings_with_no_reboot_and_gets_the_old_ones_back() {
    const AS_KUBEADM: &str = "/run/systemd/system/kubelet.service.d/10-no-config-dir.conf";
    let turn = Turn::take().await;
    let node = turn.solo().await;
    node.write(
        AS_KUBEADM,
        "[Service]\nEnvironment=KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml\n",
    )
    .unwrap();
    let (history, boot) = (turn.record::<NodeObject>().await, node.boot().unwrap());
    let capacity = format!("get node {} --output=jsonpath={{.status.capacity.pods}}", node.name);
    let before = settings_in_effect(&turn, &node);
    assert_eq!((&before["serializeImagePulls"], &before["registryPullQPS"]), (&json!(true), &json!(5)));

    let settings = json!({"maxPods": 57, "serializeImagePulls": false, "registryPullQPS": 0});
    let config = tuning(
        "KubeletConfig",
        json!({"kubeletConfig": settings, "logLevel": 3, "autoSizingReserved": true}),
    );
    let planned = turn.windlass("plan -f - -o json --fail-on reboot,restart", &config).await;
    assert_eq!((planned.code, planned.disruption()), (0, vec![format!("reconfigure {}", node.name)]));
    turn.roll_out("solo", &config).await;

    turn.until(&capacity, "57").await;
    let after = settings_in_effect(&turn, &node);
    assert_eq!((&after["serializeImagePulls"], &after["registryPullQPS"]), (&json!(false), &json!(0)));
    assert_eq!((&after["logging"]["verbosity"], &after["clusterDNS"]), (&json!(3), &before["clusterDNS"]));
    assert_eq!(after["systemReserved"]["ephemeral-storage"], "1Gi");

    delete(&turn, "kubeletconfig").await;

    turn.until(&capacity, "110").await;
    assert_eq!(settings_in_effect(&turn, &node), before);
    assert!(!history.ever(cordoned).await);
    assert_eq!(node.boot().unwrap(), boot);
    node.sh(&format!("rm {AS_KUBEADM}; systemctl daemon-reload; systemctl restart kubelet")).unwrap();
}

#[tokio::test]
async fn a_setting_that_stops_the_kubelet_is_reverted() {
    let turn = Turn::take().await;
    let node = turn.solo().await;
    let (before, boot) = (settings_in_effect(&turn, &node), node.boot().unwrap());

    turn.apply(&tuning("KubeletConfig", json!({"kubeletConfig": {"maxPods": -1}})));

    turn.degraded("solo", "was reverted").await;
    delete(&turn, "kubeletconfig").await;
    assert_eq!((settings_in_effect(&turn, &node), node.boot().unwrap()), (before, boot));
}

#[tokio::test]
async fn containerd_takes_a_log_level_and_the_kubelet_its_limits() {
    let turn = Turn::take().await;
    let node = turn.solo().await;
    let (before, boot) = (settings_in_effect(&turn, &node), node.boot().unwrap());
    let run = || node.sh("systemctl show --property=InvocationID containerd").unwrap();
    let first_run = run();
    // Not every containerd has it by default.
    node.sh(r#"cd /etc/containerd; grep -q ^imports config.toml || sed -i '1i imports = ["conf.d/*.toml"]' config.toml"#).unwrap();

    let settings = json!({"logLevel": "warn", "pidsLimit": 2048, "logSizeMax": "50Mi"});
    turn.roll_out("solo", &tuning("ContainerRuntimeConfig", json!({"containerRuntimeConfig": settings})))
        .await;

    assert!(node.sh("containerd config dump | grep -w level").unwrap().contains("warn"));
    assert_ne!(run(), first_run);
    let after = settings_in_effect(&turn, &node);
    assert_eq!((&after["podPidsLimit"], &after["containerLogMaxSize"]), (&json!(2048), &json!("52428800")));

    delete(&turn, "containerruntimeconfig").await;

    assert_eq!((settings_in_effect(&turn, &node), node.boot().unwrap()), (before, boot));
}
