//! A MachineConfigNode, as it is kept in memory.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use serde::Deserialize;
use windlass_api::machine_config::{
    ConfigVersions, MachineConfigNode, MachineConfigNodeSpec, MachineConfigNodeStatus, PinnedImageSetProgress,
};
use windlass_runtime::{Interner, Timestamp, View};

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
    words: Arc<[Words]>,
    seconds: Box<[i64]>,
}

#[derive(PartialEq, Eq, Hash)]
struct Words {
    type_: String,
    status: String,
    reason: String,
    message: String,
    observed_generation: Option<i64>,
}

impl From<Vec<Condition>> for SharedConditions {
    fn from(all: Vec<Condition>) -> Self {
        static KNOWN: Interner<[Words]> = Interner::new();
        let seconds = all.iter().map(|it| it.last_transition_time.0.as_second()).collect();
        let words = all.into_iter().map(
            |Condition { type_, status, reason, message, observed_generation, .. }| Words {
                type_,
                status,
                reason,
                message,
                observed_generation,
            },
        );
        Self { words: KNOWN.intern(Vec::from_iter(words)), seconds }
    }
}

impl SharedConditions {
    fn whole(&self) -> Vec<Condition> {
        let condition = |(words, second): (&Words, &i64)| Condition {
            type_: words.type_.clone(),
            status: words.status.clone(),
            reason: words.reason.clone(),
            message: words.message.clone(),
            observed_generation: words.observed_generation,
            last_transition_time: Time(Timestamp::from_second(*second).unwrap_or_default()),
        };
        self.words.iter().zip(&self.seconds).map(condition).collect()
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
