//! What a rollout needs to know of pools and nodes.

use k8s_openapi::{
    api::core::v1::{self as core, Taint},
    apimachinery::pkg::apis::meta::v1::{LabelSelector, Time},
};
use serde::Deserialize;
use windlass_api::machine_config::{MachineConfigPool, MachineConfigPoolStatus, PoolConfiguration};
use windlass_machine_config_protocol::{
    HostReboot, Progress,
    membership::{Claims, Membership, is_control_plane},
};
use windlass_runtime::{Labels, Object, Timestamp, View};

use crate::wishes::{self, Wishes};

const ZONE_LABEL: &str = "topology.kubernetes.io/zone";

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub metadata: PoolMetadata,
    pub spec: PoolSpec,
    pub status: MachineConfigPoolStatus,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolMetadata {
    pub generation: i64,
    pub annotations: Wishes,
    pub deletion_timestamp: Option<Time>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolSpec {
    pub node_selector: Option<LabelSelector>,
    pub paused: bool,
    /// Left as it was written, so that a bad value is reported and the pool still keeps its nodes.
    pub max_unavailable: serde_json::Value,
    pub configuration: PoolConfiguration,
}

impl View for Pool {
    type Of = MachineConfigPool;
}

impl Pool {
    pub fn target(&self) -> &str {
        &self.spec.configuration.name
    }

    pub fn wishes(&self) -> &Wishes {
        &self.metadata.annotations
    }
}

pub fn claims<'a>(pools: impl Iterator<Item = &'a Object<Pool>>, undecodable: Vec<String>) -> Claims {
    Claims::new(pools.map(|pool| (pool.name(), pool.spec.node_selector.as_ref())), undecodable)
}

/// A Node, reduced to verdicts, so that heartbeats change nothing here.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "RawNode")]
pub struct Node {
    pub labels: Labels,
    pub created: Option<Time>,
    pub zone: Option<String>,
    pub control_plane: bool,
    pub taints: Vec<Taint>,
    pub cordon: Cordon,
    /// The first condition that makes it unfit for work.
    pub fault: Option<Fault>,
    pub desired_config: String,
    pub desired_image: String,
    /// When it last got its turn to reboot on request.
    pub reboot_granted: Option<Timestamp>,
    /// The last such turn that it took.
    pub reboot_answered: Option<Timestamp>,
    pub host_reboot: HostReboot,
    pub wishes: Wishes,
    pub stage: Stage,
    /// What its agent reports, if that is an error.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cordon {
    None,
    /// For an update.
    Ours,
    /// An administrator's, or another tool's.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    DiskPressure,
    NoNetwork,
    NotReady,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    NoAgent,
    Done,
    /// On its way to the desired config, or drifted from it.
    Busy,
    /// Stopped on its way.
    Failing,
}

impl View for Node {
    type Of = core::Node;
}

impl Node {
    pub fn is_ready(&self) -> bool {
        self.cordon == Cordon::None && self.fault.is_none()
    }

    pub fn is_unavailable(&self) -> bool {
        !self.is_ready() || matches!(self.stage, Stage::NoAgent | Stage::Busy)
    }

    pub fn membership<'a>(&self, claims: &'a Claims) -> Membership<'a> {
        claims.of(&self.labels, &self.desired_config)
    }

    /// Whether it is on its way to `target` both now and `before`, and has only been cordoned, gone down or
    /// come back in between. No plan depends on that.
    pub fn is_still_updating(&self, before: &Node, target: &str) -> bool {
        let updating = self.stage == Stage::Busy && self.error.is_none() && self.desired_config == target;
        updating && *self == Node { cordon: self.cordon, fault: self.fault, ..before.clone() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawNode {
    metadata: RawMetadata,
    spec: RawSpec,
    status: RawStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawMetadata {
    labels: Labels,
    annotations: RawAnnotations,
    creation_timestamp: Option<Time>,
}

#[derive(Default, Deserialize)]
struct RawAnnotations {
    #[serde(flatten)]
    progress: Progress,
    #[serde(flatten)]
    wishes: wishes::Annotations,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawSpec {
    unschedulable: bool,
    taints: Vec<Taint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawStatus {
    conditions: Vec<RawCondition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawCondition {
    r#type: String,
    status: String,
}

impl RawCondition {
    fn fault(&self) -> Option<Fault> {
        match &*self.r#type {
            "Ready" if self.status != "True" => Some(Fault::NotReady),
            "DiskPressure" if self.status != "False" => Some(Fault::DiskPressure),
            "NetworkUnavailable" if self.status != "False" => Some(Fault::NoNetwork),
            _ => None,
        }
    }
}

impl From<RawNode> for Node {
    fn from(RawNode { metadata, spec, status }: RawNode) -> Self {
        let RawMetadata { labels, annotations: RawAnnotations { progress, wishes }, creation_timestamp } =
            metadata;
        let stage = if !progress.is_enrolled() {
            Stage::NoAgent
        } else if progress.is_done() {
            Stage::Done
        } else if progress.is_failing() {
            Stage::Failing
        } else {
            Stage::Busy
        };
        let reboot_answered = progress.current_reboot.parse().ok();
        Self {
            created: creation_timestamp,
            zone: labels.get(ZONE_LABEL).cloned(),
            control_plane: is_control_plane(&labels),
            labels,
            taints: spec.taints,
            cordon: match spec.unschedulable {
                false => Cordon::None,
                true if progress.owns_cordon() => Cordon::Ours,
                true => Cordon::Foreign,
            },
            fault: status.conditions.iter().find_map(RawCondition::fault),
            stage,
            error: (progress.state.is_error() && !progress.desired_config.is_empty())
                .then_some(progress.reason),
            desired_config: progress.desired_config,
            desired_image: progress.desired_image,
            reboot_granted: progress.desired_reboot.parse().ok().max(reboot_answered),
            reboot_answered,
            host_reboot: progress.host_reboot,
            wishes: wishes.into(),
        }
    }
}
