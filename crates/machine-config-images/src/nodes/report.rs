//! A MachineConfigNode, as it is kept in memory.

use std::mem;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use serde::Deserialize;
use windlass_api::machine_config::{
    ConfigVersions, MachineConfigNode, MachineConfigNodeSpec, MachineConfigNodeStatus, PinnedImageSetProgress,
};
use windlass_runtime::{Symbol, Timestamp, View};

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
    conditions: SharedConditions,
    pinned_image_sets: Box<[PinnedImageSetProgress]>,
}

/// Every node has fourteen, and most nodes the same but for their times.
#[derive(Default, PartialEq, Deserialize)]
#[serde(from = "Vec<Condition>")]
struct SharedConditions {
    /// As JSON, with the times left at zero.
    words: Option<Symbol>,
    seconds: Box<[i64]>,
}

impl From<Vec<Condition>> for SharedConditions {
    fn from(mut all: Vec<Condition>) -> Self {
        let seconds =
            all.iter_mut().map(|it| mem::take(&mut it.last_transition_time.0).as_second()).collect();
        Self { words: serde_json::to_string(&all).ok().as_deref().map(Symbol::from), seconds }
    }
}

impl SharedConditions {
    fn whole(&self) -> Vec<Condition> {
        let mut all: Vec<Condition> =
            self.words.as_ref().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        for (condition, second) in all.iter_mut().zip(&self.seconds) {
            condition.last_transition_time.0 = Timestamp::from_second(*second).unwrap_or_default();
        }
        all
    }
}

impl View for Report {
    type Of = MachineConfigNode;
}

impl Report {
    pub fn status(&self) -> MachineConfigNodeStatus {
        MachineConfigNodeStatus {
            observed_generation: self.status.observed_generation,
            config_version: self.status.config_version.clone(),
            conditions: self.status.conditions.whole(),
            pinned_image_sets: self.status.pinned_image_sets.to_vec(),
        }
    }
}
