//! The drain controller. No kubelet or controller manager runs here, so tests set pods' and budgets' status.

use serde_json::{Value, json};
use windlass_e2e::{
    Controller, Fault, Kind, Sandbox, eventually,
    objects::{self, annotation, wait},
};
use windlass_machine_config_protocol::annotation::{
    DESIRED_DRAIN, DRAIN_STARTED, KEEP_CORDON, LAST_APPLIED_DRAIN,
};

const DRAIN: &str = "machine-config-drain";

async fn start(sandbox: &Sandbox) -> Controller {
    sandbox.start(DRAIN, "--leader-elect=false").await
}

async fn node(sandbox: &Sandbox, suffix: &str) -> String {
    let name = sandbox.named(suffix);
    sandbox.create(Kind::Node, objects::node(&name, &sandbox.name, "a")).await;
    name
}

/// A running pod that its own name labels. With no grace period it is gone once it is evicted.
async fn pod_with(sandbox: &Sandbox, name: &str, node: &str, mut metadata: Value, grace: u32) {
    (metadata["name"], metadata["labels"]) = (json!(name), json!({"app": name}));
    let spec =
        json!({"terminationGracePeriodSeconds": grace, "containers": [{"name": "app", "image": "app"}]});
    sandbox.create(Kind::Pod, json!({"metadata": metadata, "spec": spec})).await;
    let binding = json!({"metadata": {"name": name}, "target": {"name": node}});
    sandbox
        .api(Kind::Pod)
        .create_subresource::<_, Value>("binding", name, &Default::default(), &binding)
        .await
        .unwrap();
    let ready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    sandbox.patch_status(Kind::Pod, name, ready).await;
}

async fn pod(sandbox: &Sandbox, name: &str, node: &str) {
    pod_with(sandbox, name, node, json!({}), 0).await;
}

async fn protect(sandbox: &Sandbox, app: &str) {
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": app}}});
    sandbox.create(Kind::Budget, json!({"metadata": {"name": "keep-one"}, "spec": spec})).await;
    let status =
        json!({"observedGeneration": 1, "currentHealthy": 1, "desiredHealthy": 1, "disruptionsAllowed": 0});
    sandbox.patch_status(Kind::Budget, "keep-one", status).await;
}

async fn request(sandbox: &Sandbox, node: &str, request: &str) {
    sandbox.annotate(Kind::Node, node, json!({DESIRED_DRAIN: request})).await;
}

async fn acknowledged(sandbox: &Sandbox, node: &str, request: &str) -> Value {
    sandbox.until(Kind::Node, node, |node| annotation(node, LAST_APPLIED_DRAIN) == request).await
}

async fn pods(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .list(Kind::Pod, "")
        .await
        .iter()
        .map(|pod| pod["metadata"]["name"].as_str().unwrap().into())
        .collect()
}

fn is_cordoned(node: &Value) -> bool {
    node["spec"]["unschedulable"] == true
}

#[tokio::test]
async fn a_node_is_emptied_of_all_but_its_own_pods_and_given_back() {
    let sandbox = Sandbox::new().await;
    let (name, other) = (node(&sandbox, "a").await, node(&sandbox, "b").await);
    let template =
        json!({"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": "c"}]}});
    let spec = json!({"selector": {"matchLabels": {"a": "b"}}, "template": template});
    sandbox.create(Kind::DaemonSet, json!({"metadata": {"name": "logs"}, "spec": spec})).await;
    let owned_by = |name| {
        let owner = json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "name": name, "uid": "u", "controller": true});
        json!({"ownerReferences": [owner]})
    };
    pod_with(&sandbox, "daemon", &name, owned_by("logs"), 0).await;
    pod_with(&sandbox, "orphan", &name, owned_by("deleted"), 0).await;
    pod_with(&sandbox, "slow", &name, json!({}), 600).await;
    pod(&sandbox, "elsewhere", &other).await;
    let controller = start(&sandbox).await;

    request(&sandbox, &name, "drain-b").await;
    sandbox.until(Kind::Pod, "slow", |pod| pod["metadata"]["deletionTimestamp"].is_string()).await;
    let waiting = sandbox.until(Kind::Node, &name, |node| wait(node, DRAIN)["on"]["name"] == "slow").await;
    assert_eq!(annotation(&waiting, LAST_APPLIED_DRAIN), "");
    sandbox.delete(Kind::Pod, "slow").await;
    let drained = acknowledged(&sandbox, &name, "drain-b").await;
    assert!(is_cordoned(&drained) && wait(&drained, DRAIN).is_null());
    assert_eq!(pods(&sandbox).await, ["daemon", "elsewhere"]);

    request(&sandbox, &name, "uncordon-b").await;
    assert!(!is_cordoned(&acknowledged(&sandbox, &name, "uncordon-b").await));
    assert!(controller.proxy.writes().iter().all(|write| !write.starts_with("DELETE")));
}

#[tokio::test]
async fn a_blocked_drain_is_honoured_and_explained_and_holds_up_no_other_node() {
    let sandbox = Sandbox::new().await;
    let (blocked, free) = (node(&sandbox, "a").await, node(&sandbox, "b").await);
    pod(&sandbox, "database", &blocked).await;
    pod(&sandbox, "web", &free).await;
    protect(&sandbox, "database").await;
    let controller = sandbox.start(DRAIN, "--workers=1").await;

    request(&sandbox, &blocked, "drain-b").await;
    let namespace = &sandbox.name;
    let expected = format!("Pod {namespace}/database is held by PodDisruptionBudget {namespace}/keep-one");
    assert!(sandbox.event(&blocked, "DrainBlocked").await.starts_with(&expected));
    assert!(sandbox.event(&blocked, "EvictionRefused").await.contains("keep-one"));
    sandbox.until(Kind::Node, &blocked, |node| wait(node, DRAIN)["on"]["name"] == "keep-one").await;
    request(&sandbox, &free, "drain-b").await;
    acknowledged(&sandbox, &free, "drain-b").await;
    assert_eq!(pods(&sandbox).await, ["database"]);

    sandbox.annotate(Kind::Node, &blocked, json!({DRAIN_STARTED: "2020-01-01T00:00:00Z"})).await;
    assert!(sandbox.event(&blocked, "DrainFailed").await.contains(&expected));
    assert_eq!(controller.metric(&format!(r#"mcc_drain_err{{node="{blocked}"}}"#)).await, 1.0);

    sandbox
        .patch_status(Kind::Budget, "keep-one", json!({"currentHealthy": 2, "disruptionsAllowed": 1}))
        .await;
    acknowledged(&sandbox, &blocked, "drain-b").await;
    eventually("the alarm to clear", async || {
        (controller.metric("mcc_drain_err{").await == 0.0).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_uncordon_at_the_last_moment_is_undone_and_the_node_checked_again() {
    let sandbox = Sandbox::new().await;
    let name = node(&sandbox, "a").await;
    let controller = start(&sandbox).await;
    // The first write cordons, and the second would acknowledge.
    controller.proxy.inject(|seen| if seen.write == Some(2) { Fault::Hold } else { Fault::None });
    request(&sandbox, &name, "drain-b").await;
    controller.proxy.held(1).await;

    controller.proxy.freeze_watches("nodes");
    sandbox.patch(Kind::Node, &name, json!({"spec": {"unschedulable": null}})).await;
    pod(&sandbox, "slipped-in", &name).await;
    controller.proxy.release();

    assert!(is_cordoned(&acknowledged(&sandbox, &name, "drain-b").await));
    assert_eq!(pods(&sandbox).await, [""; 0]);
}

#[tokio::test]
async fn a_cordon_is_lifted_only_if_it_was_made_for_the_update() {
    for (manager, stays) in [("kubectl", true), ("machine-config-controller", false)] {
        let sandbox = Sandbox::new().await;
        let name = node(&sandbox, "a").await;
        let params = kube::api::PatchParams { field_manager: Some(manager.into()), ..Default::default() };
        let cordon = kube::api::Patch::Merge(json!({"spec": {"unschedulable": true}}));
        sandbox.api(Kind::Node).patch(&name, &params, &cordon).await.unwrap();
        let _controller = start(&sandbox).await;

        request(&sandbox, &name, "drain-b").await;
        acknowledged(&sandbox, &name, "drain-b").await;
        request(&sandbox, &name, "uncordon-b").await;

        let node = acknowledged(&sandbox, &name, "uncordon-b").await;
        assert_eq!((is_cordoned(&node), annotation(&node, KEEP_CORDON)), (stays, ""), "{manager}");
    }
}

/// Drains a node of two pods and gives it back, with `fault` set before the controller starts. A controller
/// that is cut off is killed and replaced. Returns how many writes the first one made.
async fn drain_and_return(fault: impl FnOnce(&windlass_e2e::Proxy)) -> usize {
    let sandbox = Sandbox::new().await;
    let name = node(&sandbox, "a").await;
    pod(&sandbox, "one", &name).await;
    pod(&sandbox, "two", &name).await;
    let before = sandbox.get(Kind::Node, &name).await;
    let story = async {
        request(&sandbox, &name, "drain-b").await;
        assert!(is_cordoned(&acknowledged(&sandbox, &name, "drain-b").await));
        assert_eq!(pods(&sandbox).await, [""; 0]);
        request(&sandbox, &name, "uncordon-b").await;
        acknowledged(&sandbox, &name, "uncordon-b").await
    };

    let (mut after, writes) = sandbox.survive(DRAIN, fault, story).await;

    let annotations = after["metadata"]["annotations"].as_object_mut().unwrap();
    annotations.retain(|key, _| key != DESIRED_DRAIN && key != LAST_APPLIED_DRAIN);
    assert_eq!(
        (&after["spec"], &after["metadata"]["annotations"]),
        (&before["spec"], &before["metadata"]["annotations"])
    );
    writes
}

#[tokio::test]
async fn killed_after_any_write_it_ends_the_same() {
    let writes = drain_and_return(|_| {}).await;
    assert!(writes >= 5);
    for last in 1..=writes {
        drain_and_return(|proxy| proxy.cut_after_write(last)).await;
    }
}

#[tokio::test]
async fn with_every_reply_lost_it_ends_the_same() {
    drain_and_return(|proxy| {
        proxy.inject(|seen| if seen.write.is_some() { Fault::LoseReply } else { Fault::None })
    })
    .await;
}
