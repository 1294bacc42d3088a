//! SidecarSets: injection by the webhook, and updates of the pods that got it.

use kube::api::PostParams;
use serde_json::{Value, json};
use windlass_e2e::{
    Kind::{ConfigMap, Namespace, Pod, SidecarSet},
    eventually,
    workloads::{WorkloadsSandbox, objects::*},
};

const SIDECAR: &str = "example.test/log:1";
const NEXT_SIDECAR: &str = "example.test/log:2";

fn pod(name: &str) -> Value {
    merged(template("web", IMAGE), json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}}))
}

/// Creates the SidecarSet `log` for the sandbox's namespace, and then three pods that get its sidecar.
async fn injected(sandbox: &WorkloadsSandbox, more: Value) -> Vec<Value> {
    let spec = json!({
        "selector": {"matchLabels": {"app": "web"}},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": sandbox.name}},
        "containers": [{"name": "log", "image": SIDECAR}],
    });
    sandbox.create(SidecarSet, json!({"metadata": {"name": "log"}, "spec": merged(spec, more)})).await;
    let (trial, dry_run) =
        (serde_json::from_value(pod("trial")).unwrap(), PostParams { dry_run: true, ..Default::default() });
    eventually("the API server to send such pods to the webhook", async || {
        let admitted = sandbox.api(Pod).create(&dry_run, &trial).await.ok()?;
        (items(&admitted.data["spec"]["containers"]).len() > 1).then_some(())
    })
    .await;
    for name in ["web-a", "web-b", "web-c"] {
        sandbox.create(Pod, pod(name)).await;
    }
    rolled_out(sandbox).await
}

async fn set_image(sandbox: &WorkloadsSandbox, image: &str) {
    let mut containers = sandbox.get(SidecarSet, "log").await["spec"]["containers"].take();
    containers[0]["image"] = image.into();
    sandbox.edit(SidecarSet, "log", json!({"containers": containers})).await;
}

#[tokio::test]
async fn the_sidecars_that_were_planned_to_restart_do() {
    let sandbox = WorkloadsSandbox::private().await;
    let _controller = sandbox.start_with_webhooks("").await;
    injected(&sandbox, json!({"updateStrategy": {"partition": 1}})).await;
    let edit = json!({"containers": [{"name": "log", "image": NEXT_SIDECAR}]});
    let flags = format!("--controller-arg workloads=--sidecarset-namespace={}", sandbox.name);

    let manifest = sandbox.edited(SidecarSet, "log", &json!({"spec": edit})).await;
    let approximate = sandbox.windlass_reading("*", &format!("plan -f - -o json {flags}"), &manifest).await;

    let planned = sandbox.plan_and_edit(SidecarSet, "log", edit, &flags).await;
    sandbox.until(SidecarSet, "log", |set| is_current(set) && set["status"]["updatedReadyPods"] == 2).await;

    let mut restarted = sandbox.pods("web").await;
    restarted.retain(|pod| restarts(pod, "log") == 1);
    assert_eq!((restarted.len(), names(&restarted)), (2, planned.sorted("update-in-place")));
    assert_eq!(approximate.disruption(), planned.disruption());
}

#[tokio::test]
async fn a_label_that_brings_a_namespace_back_under_a_set_is_planned_to_restart_its_sidecars() {
    let sandbox = WorkloadsSandbox::private().await;
    let _controller = sandbox.start_with_webhooks("").await;
    let logged = |value: &str| json!({"metadata": {"labels": {"logged": value}}});
    sandbox.patch(Namespace, &sandbox.name, logged("yes")).await;
    let pods = injected(&sandbox, json!({"namespaceSelector": {"matchLabels": {"logged": "yes"}}})).await;
    sandbox.patch(Namespace, &sandbox.name, logged("no")).await;
    sandbox.until(SidecarSet, "log", |set| set["status"]["matchedPods"] == 0).await;
    set_image(&sandbox, NEXT_SIDECAR).await;
    sandbox.until(SidecarSet, "log", is_current).await;
    let flags = format!("--controller-arg workloads=--sidecarset-namespace={}", sandbox.name);

    let planned = sandbox.plan_and_patch(Namespace, &sandbox.name, logged("yes"), &flags).await;

    assert!(rolled_out(&sandbox).await.iter().all(|pod| restarts(pod, "log") == 1));
    assert_eq!(planned.sorted("update-in-place"), names(&pods));
}

async fn rolled_out(sandbox: &WorkloadsSandbox) -> Vec<Value> {
    sandbox.until(SidecarSet, "log", |set| is_current(set) && set["status"]["updatedReadyPods"] == 3).await;
    sandbox.pods("web").await
}

#[tokio::test]
async fn a_new_image_restarts_only_the_sidecars_one_pod_at_a_time() {
    let sandbox = WorkloadsSandbox::private().await;
    let _controller = sandbox.start_with_webhooks("").await;
    let whitelist = json!({"rules": [{"allowedAnnotationKeyExprs": ["^log-config$"]}]}).to_string();
    let data = json!({"SidecarSet_PatchPodMetadata_WhiteList": whitelist});
    sandbox.create(ConfigMap, json!({"metadata": {"name": "kruise-configuration"}, "data": data})).await;
    let merge = |json| json!({"patchPodMetadata": [{"patchPolicy": "MergePatchJson", "annotations": {"log-config": json}}]});
    let before = injected(&sandbox, merge(r#"{"a":1}"#)).await;
    let history = sandbox.history("web").await;

    sandbox.edit(SidecarSet, "log", merge(r#"{"b":2}"#)).await;
    set_image(&sandbox, NEXT_SIDECAR).await;
    let after = rolled_out(&sandbox).await;

    assert_eq!(uids(&after), uids(&before));
    for pod in &after {
        assert_eq!((image(pod, "log"), restarts(pod, "log"), restarts(pod, "main")), (NEXT_SIDECAR, 1, 0));
        assert_eq!(pod["metadata"]["annotations"]["log-config"], r#"{"a":1,"b":2}"#);
    }
    let record = history.record().await;
    assert!(record.fewest_serving >= 2, "{record:?}");
}

#[tokio::test]
async fn a_hot_sidecar_moves_to_its_other_container() {
    const EMPTY: &str = "example.test/empty:1";
    let sandbox = WorkloadsSandbox::private().await;
    let _controller = sandbox.start_with_webhooks("").await;
    let hot = json!({"upgradeType": "HotUpgrade", "hotUpgradeEmptyImage": EMPTY});
    injected(&sandbox, json!({"containers": [{"name": "log", "image": SIDECAR, "upgradeStrategy": hot}]}))
        .await;

    set_image(&sandbox, NEXT_SIDECAR).await;

    for pod in rolled_out(&sandbox).await {
        assert_eq!((image(&pod, "log-1"), image(&pod, "log-2")), (EMPTY, NEXT_SIDECAR));
        assert_eq!(["log-1", "log-2", "main"].map(|container| restarts(&pod, container)), [1, 1, 0]);
    }
}

#[tokio::test]
async fn a_pinned_version_reaches_new_pods_and_a_deeper_change_reaches_no_running_one() {
    let sandbox = WorkloadsSandbox::private().await;
    let _controller = sandbox.start_with_webhooks("").await;
    injected(&sandbox, json!({"customVersion": "stable"})).await;

    let next = json!({
        "customVersion": "next",
        "containers": [{"name": "log", "image": NEXT_SIDECAR, "args": ["--verbose"]}],
        "injectionStrategy": {"revision": {"customVersion": "stable"}},
    });
    sandbox.edit(SidecarSet, "log", next).await;

    let is_skipped = |pod: &Value| {
        items(&pod["status"]["conditions"])
            .iter()
            .any(|it| it["type"] == "SidecarSetUpgradable" && it["status"] == "False")
    };
    sandbox.pods_until("web", "the pods to be skipped", |pods| pods.iter().all(is_skipped)).await;
    sandbox.create(Pod, pod("web-d")).await;
    assert!(sandbox.pods("web").await.iter().all(|pod| image(pod, "log") == SIDECAR));
}
