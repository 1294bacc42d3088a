//! Backups on a timetable.

use k8s_openapi::{api::core::v1::LocalObjectReference, apimachinery::pkg::apis::meta::v1::Time};
use serde::{Deserialize, Serialize};

use super::{BackupSpec, BrConfig, CompactSpec, StagingVolume, StorageProvider};
use crate::tidb::wire::is_default;

/// When to back up, and how long to keep the backups.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BackupScheduleSpec {
    /// A cron expression with five fields.
    pub schedule: String,
    /// Starts no backups. Old ones still expire.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pause: bool,
    /// How many good snapshots to keep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_backups: Option<i32>,
    /// How long to keep snapshots, such as 168h. It overrides `maxBackups`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_reserved_time: Option<String>,
    /// Each snapshot.
    pub backup_template: Box<BackupSpec>,
    /// A log backup that runs between the snapshots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log_backup_template: Option<Box<BackupSpec>>,
    /// Each compaction of that log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compact_backup_template: Option<Box<CompactSpec>>,
    /// The time between two compactions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compact_interval: Option<String>,
    /// Nothing before this TSO or date and time is compacted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_compact_start_ts: Option<String>,
    /// Credentials for the image registry, in place of the templates'.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// The volume for dumps, where the template names none.
    #[serde(flatten)]
    pub staging: StagingVolume,
    /// Kept without effect. Each template has its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub br: Option<Box<BrConfig>>,
    /// Kept without effect. Each template has its own.
    #[serde(flatten)]
    pub storage: StorageProvider,
}

/// What a schedule has done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BackupScheduleStatus {
    /// The newest snapshot's name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub last_backup: String,
    /// When it was created. The next slot is counted from here.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_backup_time: Option<Time>,
    /// When retention removed the last Backup that was left.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub all_backup_clean_time: Option<Time>,
    /// The log Backup's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log_backup: Option<String>,
    /// When it was created.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log_backup_start_ts: Option<Time>,
    /// The newest CompactBackup's name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub last_compact: String,
    /// When it was created.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_compact_execution_ts: Option<Time>,
    /// The time up to which the log has been compacted.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_compact_progress: Option<Time>,
}
