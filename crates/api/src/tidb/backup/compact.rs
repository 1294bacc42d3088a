//! The compaction of a log backup.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::JobSettings;
use crate::tidb::wire::is_default;

/// Which span of a log backup to compact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CompactSpec {
    /// The cluster, the log's storage and the pod.
    #[serde(flatten)]
    pub job: JobSettings,
    /// Where the span starts: a TSO or a date and time.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub start_ts: String,
    /// Where it ends.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub end_ts: String,
    /// How many parts are compacted at once.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 4)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub concurrency: Option<i64>,
    /// The image that holds tikv-ctl, in place of the cluster's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tikv_image: String,
    /// How often the Job, or its creation, is retried.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 6)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_retry_times: Option<i32>,
}

/// What is known of a compaction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CompactStatus {
    /// Its stage. Complete and Failed are final.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub state: String,
    /// How far it has come, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub progress: String,
    /// Why it waits or failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The TSO up to which the log has been compacted.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub end_ts: String,
    /// One record for each time that the Job could not be created.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backoff_retry_status: Vec<CompactRetryRecord>,
}

/// A failure to create the Job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CompactRetryRecord {
    /// Its number, from 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry_num: i64,
    /// When it happened.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detect_failed_at: Option<Time>,
    /// Its cause.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub retry_reason: String,
}
