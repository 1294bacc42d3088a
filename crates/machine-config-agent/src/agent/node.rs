//! What the agent keeps of its Node.

use serde::Deserialize;
use windlass_machine_config_protocol::Progress;
use windlass_machine_config_protocol::pins::Pins;
use windlass_runtime::{Labels, View};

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
    labels: Labels,
    annotations: Annotations,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
struct Annotations {
    #[serde(flatten)]
    progress: Progress,
    #[serde(flatten)]
    pins: Pins,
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
    #[serde(rename = "containerRuntimeVersion")]
    runtime: String,
}

impl View for Node {
    type Of = k8s_openapi::api::core::v1::Node;
}

impl Node {
    pub fn progress(&self) -> &Progress {
        &self.metadata.annotations.progress
    }

    pub fn pins(&self) -> &Pins {
        &self.metadata.annotations.pins
    }

    pub fn is_control_plane(&self) -> bool {
        windlass_machine_config_protocol::membership::is_control_plane(&self.metadata.labels)
    }

    /// Such as `containerd` or `cri-o`.
    pub fn container_runtime(&self) -> &str {
        self.status.node_info.runtime.split(':').next().unwrap_or_default()
    }

    pub fn desired(&self) -> &str {
        &self.progress().desired_config
    }

    pub fn is_cordoned(&self) -> bool {
        self.spec.unschedulable
    }

    /// After a quick reboot, `Ready` may still be what the kubelet said before it.
    pub fn is_ready_in_boot(&self, boot_id: &str) -> bool {
        self.status.node_info.boot_id == boot_id && self.is_ready()
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.iter().any(|condition| condition.kind == "Ready" && condition.status == "True")
    }
}
