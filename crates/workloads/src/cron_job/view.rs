//! What is kept of an AdvancedCronJob and of its children.

use k8s_openapi::{api::batch::v1::Job, apimachinery::pkg::apis::meta::v1::Time};
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::Value;
use windlass_api::kruise_apps::v1beta1::{AdvancedCronJob, AdvancedCronJobStatus, BroadcastJob};
use windlass_runtime::{Timestamp, View};

use super::SCHEDULED_AT;
use crate::view::{Owner, Pairs};

#[derive(Debug, PartialEq, Deserialize)]
pub struct CronJob {
    pub metadata: Lifetime,
    pub spec: Spec,
    #[serde(default)]
    pub status: AdvancedCronJobStatus,
}

impl View for CronJob {
    type Of = AdvancedCronJob;
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lifetime {
    pub creation_timestamp: Timestamp,
    pub deletion_timestamp: Option<Timestamp>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub schedule: String,
    pub time_zone: Option<String>,
    pub starting_deadline_seconds: Option<i64>,
    pub concurrency_policy: String,
    pub paused: bool,
    pub successful_jobs_history_limit: Option<i32>,
    pub failed_jobs_history_limit: Option<i32>,
    /// As JSON, so that fields which our types do not know reach the children.
    pub template: Value,
}

/// A Job or a BroadcastJob.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Child {
    pub owner: Option<Owner>,
    pub terminating: bool,
    pub scheduled_at: Option<Timestamp>,
    pub started: Option<Timestamp>,
    /// `None` while it is at work.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Succeeded,
    Failed,
}

impl View for Child {
    type Of = Job;
}

#[derive(PartialEq, Deserialize)]
pub struct BroadcastChild(pub Child);

impl View for BroadcastChild {
    type Of = BroadcastJob;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    owner_references: Vec<Owner>,
    deletion_timestamp: Option<IgnoredAny>,
    #[serde(deserialize_with = "only_scheduled_at")]
    annotations: Pairs,
}

fn only_scheduled_at<'de, D: Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    Pairs::read(from, |key| key == SCHEDULED_AT)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    start_time: Option<Time>,
    conditions: Vec<Condition>,
}

#[derive(Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

impl From<Wire> for Child {
    fn from(Wire { metadata, status }: Wire) -> Self {
        let outcome =
            status.conditions.iter().find_map(|condition| match (&*condition.r#type, &*condition.status) {
                ("Complete", "True") => Some(Outcome::Succeeded),
                ("Failed", "True") => Some(Outcome::Failed),
                _ => None,
            });
        Self {
            owner: Owner::controller_among(metadata.owner_references),
            terminating: metadata.deletion_timestamp.is_some(),
            scheduled_at: metadata.annotations.get(SCHEDULED_AT).and_then(|time| time.parse().ok()),
            started: status.start_time.map(|time| time.0),
            outcome,
        }
    }
}
