//! What the agent keeps of its Node.

use serde::Deserialize;
use windlass_machine_config_protocol::Progress;
use windlass_runtime::View;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Node {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Metadata {
    annotations: Progress,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Condition>,
    node_info: NodeInfo,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Condition {
    #[serde(rename = "type")]
    kind: String,
    status: String,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct NodeInfo {
    #[serde(rename = "bootID")]
    boot_id: String,
}

impl View for Node {
    type Of = k8s_openapi::api::core::v1::Node;
}

impl Node {
    pub fn progress(&self) -> &Progress {
        &self.metadata.annotations
    }

    pub fn desired(&self) -> &str {
        &self.progress().desired_config
    }

    pub fn is_cordoned(&self) -> bool {
        self.spec.unschedulable
    }

    /// After a quick reboot, `Ready` may still be what the kubelet said before it.
    pub fn is_ready_in_boot(&self, boot_id: &str) -> bool {
        self.status.node_info.boot_id == boot_id
            && self
                .status
                .conditions
                .iter()
                .any(|condition| condition.kind == "Ready" && condition.status == "True")
    }
}
