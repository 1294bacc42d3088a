//! A MachineConfigNode, as it is kept in memory.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use serde::Deserialize;
use windlass_api::machine_config::{
    ConfigVersions, MachineConfigNode, MachineConfigNodeSpec, MachineConfigNodeStatus, PinnedImageSetProgress,
};
use windlass_runtime::{Symbol, View};

use crate::fleet::Metadata;

#[derive(PartialEq, Deserialize)]
pub struct Report {
    pub metadata: Metadata,
    pub spec: MachineConfigNodeSpec,
    #[serde(default)]
    status: Status,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    observed_generation: Option<i64>,
    config_version: Option<ConfigVersions>,
    conditions: Box<[SharedCondition]>,
    pinned_image_sets: Vec<PinnedImageSetProgress>,
}

/// Every node has fourteen, in much the same words.
#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SharedCondition {
    r#type: Symbol,
    status: Symbol,
    reason: Symbol,
    message: Symbol,
    last_transition_time: Time,
}

impl View for Report {
    type Of = MachineConfigNode;
}

impl Report {
    pub fn status(&self) -> MachineConfigNodeStatus {
        let condition = |it: &SharedCondition| Condition {
            type_: it.r#type.to_string(),
            status: it.status.to_string(),
            reason: it.reason.to_string(),
            message: it.message.to_string(),
            last_transition_time: it.last_transition_time.clone(),
            observed_generation: None,
        };
        MachineConfigNodeStatus {
            observed_generation: self.status.observed_generation,
            config_version: self.status.config_version.clone(),
            conditions: self.status.conditions.iter().map(condition).collect(),
            pinned_image_sets: self.status.pinned_image_sets.clone(),
        }
    }
}
