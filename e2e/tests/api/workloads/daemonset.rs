//! Advanced DaemonSets: following the nodes, and rolling out on timers.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind::{AdvancedDaemonSet, Node},
    workloads::{WorkloadsSandbox, objects::*},
};

use super::NONE;

/// Creates the DaemonSet `agent` on the sandbox's own nodes, and returns its pods once they are available.
async fn agent(sandbox: &WorkloadsSandbox, more: Value) -> Vec<Value> {
    let labels = sandbox.selector();
    let (key, value) = labels.split_once('=').expect("one label");
    let own_nodes = json!({"template": {"spec": {"nodeSelector": {key: value}}}});
    sandbox.create(AdvancedDaemonSet, workload("agent", merged(own_nodes, more))).await;
    rolled_out(sandbox, 3).await
}

async fn rolled_out(sandbox: &WorkloadsSandbox, nodes: usize) -> Vec<Value> {
    let counts = ["desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable"];
    let is_done = |set: &Value| is_current(set) && counts.iter().all(|count| set["status"][count] == nodes);
    sandbox.until(AdvancedDaemonSet, "agent", is_done).await;
    sandbox.serving("agent", nodes).await
}

#[tokio::test]
async fn pods_follow_the_nodes_and_a_failed_one_is_replaced() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=daemonset").await;
    agent(&sandbox, json!({})).await;

    let node = sandbox.add_node("d").await;
    rolled_out(&sandbox, 4).await;
    sandbox
        .patch(Node, &node, json!({"spec": {"taints": [{"key": "retired", "effect": "NoExecute"}]}}))
        .await;
    let pods = rolled_out(&sandbox, 3).await;
    assert!(pods.iter().all(|pod| pod["spec"]["nodeName"] != node));

    sandbox.site.finish(name(&pods[0]), 1).await;
    let successors = sandbox.serving("agent", 3).await;
    assert!(successors.iter().all(|pod| name(pod) != name(&pods[0])));
}

/// <https://github.com/openkruise/kruise/issues/1012>
#[tokio::test]
async fn failure_13_a_surge_ends_with_no_event_to_prompt_it() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("").await;
    let surge = json!({"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 0}});
    agent(&sandbox, json!({"minReadySeconds": 2, "updateStrategy": surge})).await;
    let history = sandbox.history("agent").await;

    sandbox.set_image(AdvancedDaemonSet, "agent", NEXT_IMAGE).await;

    assert!(rolled_out(&sandbox, 3).await.iter().all(|pod| image(pod, "main") == NEXT_IMAGE));
    let record = history.record().await;
    assert_eq!((record.created.len(), record.fewest_serving), (3, 3), "{record:?}");
}

#[tokio::test]
async fn a_new_image_rolls_out_in_place_and_a_new_controller_then_writes_nothing() {
    let sandbox = WorkloadsSandbox::new().await;
    let mut first = sandbox.start("").await;
    let in_place = json!({"rollingUpdate": {"rollingUpdateType": "InPlaceIfPossible"}});
    let before = agent(&sandbox, json!({"updateStrategy": in_place})).await;
    let history = sandbox.history("agent").await;

    sandbox.set_image(AdvancedDaemonSet, "agent", NEXT_IMAGE).await;
    let after = rolled_out(&sandbox, 3).await;

    assert_eq!((uids(&after), history.record().await.fewest_serving), (uids(&before), 2));
    assert!(after.iter().all(|pod| (image(pod, "main"), restarts(pod, "main")) == (NEXT_IMAGE, 1)));

    first.idle().await;
    first.stop().await;
    let second = sandbox.start("--resync-period=200ms").await;
    second.idle().await;
    second.idle_after(second.passes().await).await;
    assert_eq!(second.proxy.writes_and_events(), NONE);
}
