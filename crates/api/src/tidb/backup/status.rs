//! What is known of a Backup.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::{JobCondition, JobStatus};
use crate::tidb::wire::{is_default, null_as_default};

/// What is known of a Backup. The controller and the Job both write it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BackupStatus {
    /// How far it has come.
    #[serde(flatten)]
    pub job: JobStatus,
    /// Where the data is, as a URL.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub backup_path: String,
    /// Its size in bytes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backup_size: i64,
    /// Its size for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub backup_size_readable: String,
    /// For volume snapshots only.
    #[serde(default, skip_serializing_if = "is_default")]
    pub incremental_backup_size: i64,
    /// For volume snapshots only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub incremental_backup_size_readable: String,
    /// One record for each time that the Job was killed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backoff_retry_status: Vec<BackoffRetryRecord>,
    /// The TSO up to which the log is complete.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log_checkpoint_ts: String,
    /// When that was read from the cluster.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_synced: Option<Time>,
    /// The last `logTruncateUntil` that was carried out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log_success_truncate_until: String,
    /// The last run of each log command.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_sub_command_statuses: BTreeMap<String, LogCommandStatus>,
}

/// A Job that ended without a report, and its retry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BackoffRetryRecord {
    /// Its number, from 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry_num: i64,
    /// When the failure was noticed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detect_failed_at: Option<Time>,
    /// When the retry is due.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected_retry_at: Option<Time>,
    /// When the retry began.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub real_retry_at: Option<Time>,
    /// What failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub retry_reason: String,
    /// Why, according to Kubernetes.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub original_reason: String,
}

/// The last run of a log command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LogCommandStatus {
    /// The command.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// The type of the condition last written.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub phase: String,
    /// The stages reached.
    #[serde(default, deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<JobCondition>,
    /// When it began.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_started: Option<Time>,
    /// When it ended.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_completed: Option<Time>,
    /// For log-truncate: the `logTruncateUntil` that it was given.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log_truncating_until: String,
}
