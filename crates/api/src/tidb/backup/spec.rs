//! What a Backup asks for.

use serde::{Deserialize, Serialize};

use super::{JobSettings, TidbAccess, TransferSettings};
use crate::tidb::wire::is_default;

/// What to back up, how and where to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BackupSpec {
    /// The cluster, the storage and the pod.
    #[serde(flatten)]
    pub job: JobSettings,
    /// The tables, and the volume for a dump.
    #[serde(flatten)]
    pub transfer: TransferSettings,
    /// snapshot, or log for a continuous backup. Windlass does not take volume-snapshot backups.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "snapshot")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub backup_mode: String,
    /// The SQL connection: dumpling's source, and the way to raise TiKV's GC lifetime.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Box<TidbAccess>>,
    /// The time to back up, or where the log starts: a TSO or a date and time. Now if left out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub commit_ts: String,
    /// Dumpling's flags.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dumpling: Option<Box<DumplingConfig>>,
    /// The state that the log task should be in. log-stop is final.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["log-start", "log-stop", "log-pause"])))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log_subcommand: String,
    /// The older way to say `logSubcommand: log-stop`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_stop: bool,
    /// Deletes the log before this TSO or date and time.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log_truncate_until: String,
    /// What happens to the data when this object is deleted. OnFailure deletes it only if the backup failed.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "Retain", "enum" = ["Retain", "OnFailure", "Delete"])))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub clean_policy: String,
    /// How the data is deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clean_option: Option<Box<CleanOption>>,
    /// How a Job that was killed is retried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backoff_retry_policy: Option<Box<BackoffRetryPolicy>>,
    /// For volume snapshots only.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "all")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub calc_size_level: String,
    /// For volume snapshots only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub federal_volume_backup_phase: String,
    /// For volume snapshots only.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resume_gc_schedule: bool,
    /// For volume snapshots only.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 600)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_backup_init_job_max_active_seconds: Option<i64>,
}

/// Dumpling's flags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DumplingConfig {
    /// Arguments in place of the default ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Patterns of the tables to dump, unless the Backup has its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub table_filter: Vec<String>,
}

/// How a backup's data is deleted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CleanOption {
    /// The most objects that are listed before they are deleted. 10000 if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page_size: Option<i64>,
    /// How often the deletion is tried.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 5)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_count: Option<i64>,
    /// Waits longer and longer between tries.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backoff_enabled: bool,
    /// Deletes objects one by one, for a server that cannot delete many in one request.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disable_batch_concurrency: bool,
    /// Requests for many objects that are under way at once. 10 if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_concurrency: Option<i32>,
    /// Requests for one object that are under way at once. 100 if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub routine_concurrency: Option<i32>,
    /// For volume snapshots only.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 1)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshots_delete_ratio: Option<f64>,
}

/// How a Job that was killed is retried.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BackoffRetryPolicy {
    /// The wait before the first retry. It doubles with each.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "300s")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub min_retry_duration: String,
    /// The most retries.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 2)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_retry_times: Option<i64>,
    /// How long after the first failure a retry may still begin.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "30m")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub retry_timeout: String,
}
