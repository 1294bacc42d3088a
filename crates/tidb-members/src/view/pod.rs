//! A member's pod.

use k8s_openapi::api::core::v1 as core;
use serde::Deserialize;
use windlass_runtime::{Timestamp, View};

use super::{Condition, Identity, Marks, Metadata, PodSpec, is_main};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Raw")]
pub struct Pod {
    pub identity: Identity,
    pub marks: Marks,
    pub revision: Box<str>,
    /// It is outside its budget, so anyone may evict it at any moment.
    pub released: bool,
    /// It belongs to PingCAP's own kind of StatefulSet.
    pub advanced: bool,
    pub created: Timestamp,
    pub terminating: bool,
    /// Empty until it is scheduled.
    pub node: Box<str>,
    pub image: Box<str>,
    pub config_maps: Box<[Box<str>]>,
    /// How many of its volumes come from claim templates.
    pub claims: usize,
    pub ready: bool,
    /// When it last became ready or unready.
    pub ready_changed: Timestamp,
    /// When its main container started, if that is running.
    pub started: Option<Timestamp>,
}

impl View for Pod {
    type Of = core::Pod;
}

impl Pod {
    pub fn is_scheduled(&self) -> bool {
        !self.node.is_empty()
    }

    pub fn is_running(&self) -> bool {
        self.started.is_some()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Raw {
    metadata: Metadata<RawLabels>,
    spec: PodSpec,
    status: RawStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawLabels {
    #[serde(flatten)]
    identity: Identity,
    #[serde(rename = "controller-revision-hash")]
    revision: Box<str>,
    #[serde(rename = "windlass.dev/may-evict")]
    may_evict: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawStatus {
    conditions: Vec<Condition>,
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContainerStatus {
    name: String,
    state: ContainerState,
}

#[derive(Default, Deserialize)]
struct ContainerState {
    running: Option<Running>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Running {
    started_at: Option<Timestamp>,
}

impl From<Raw> for Pod {
    fn from(Raw { metadata, spec, status }: Raw) -> Self {
        let (component, created) = (metadata.labels.identity.component, metadata.creation_timestamp);
        let ready = status.conditions.iter().find(|condition| condition.kind == "Ready");
        let main = status.container_statuses.iter().find(|container| is_main(&container.name, component));
        Self {
            advanced: metadata
                .controller()
                .is_some_and(|owner| owner.api_version.starts_with("apps.pingcap.com/")),
            identity: metadata.labels.identity,
            marks: metadata.annotations,
            revision: metadata.labels.revision,
            released: metadata.labels.may_evict.is_some(),
            created,
            terminating: metadata.deletion_timestamp.is_some(),
            node: spec.node_name.clone(),
            image: spec.image(component),
            claims: spec.claims_from_templates(&metadata.name),
            config_maps: spec.config_maps(),
            ready: ready.is_some_and(|ready| ready.status == "True"),
            ready_changed: ready.and_then(|ready| ready.last_transition_time).unwrap_or(created),
            started: main.and_then(|main| Some(main.state.running.as_ref()?.started_at.unwrap_or(created))),
        }
    }
}
