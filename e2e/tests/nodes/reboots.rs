//! Reboots that no config asks for.

use anyhow::ensure;
use k8s_openapi::api::core::v1::Node as NodeObject;
use windlass_cluster::Node;

use crate::harness::{Turn, cordoned, eventually};

async fn rebooted(turn: &Turn, node: &Node<'_>, boot: &str) -> String {
    let next = eventually("a reboot", async || {
        let now = node.boot()?;
        ensure!(now != boot, "{} is still up", node.name);
        Ok(now)
    })
    .await;
    turn.settled().await;
    next
}

#[tokio::test]
async fn a_node_reboots_once_when_its_host_requires_it_and_once_on_request_but_not_while_held() {
    let turn = Turn::take().await;
    let node = turn.solo().await;
    let (history, mut boots) = (turn.record::<NodeObject>().await, turn.boots());
    let held = ["MachineConfigPool solo: NodeHeld", &format!("Node {}: NodeHeld", node.name)];
    turn.kubectl(&format!("annotate node {} windlass.dev/rollout=hold", node.name));
    turn.kubectl("annotate machineconfigpool solo windlass.dev/reboot-when-required=true");

    node.write("/run/reboot-required", "").unwrap();

    turn.why("mcp/solo", &held).await;
    assert_eq!(turn.boots(), boots);
    turn.kubectl(&format!("annotate node {} windlass.dev/rollout-", node.name));
    boots[1] = rebooted(&turn, &node, &boots[1]).await;
    assert!(history.ever(cordoned).await);

    turn.kubectl(&format!("annotate node {} windlass.dev/reboot=now", node.name));

    boots[1] = rebooted(&turn, &node, &boots[1]).await;
    let updated = r#"--output=jsonpath={.status.conditions[?(@.type=="RebootedNode")].status}"#;
    turn.until(&format!("get machineconfignode {} {updated}", node.name), "True").await;
    turn.until("get machineconfigpool solo --output=jsonpath={.status.readyMachineCount}", "1").await;
    assert_eq!(turn.boots(), boots);
}
