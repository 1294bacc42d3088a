//! What a Restore asks for.

use serde::{Deserialize, Serialize};

use super::{JobSettings, StorageProvider, TidbAccess, TransferSettings};
use crate::tidb::wire::is_default;

/// What to restore, from where and into which cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RestoreSpec {
    /// The cluster, the storage and the pod. For a point-in-time restore, the storage is the log's.
    #[serde(flatten)]
    pub job: JobSettings,
    /// The tables, and the volume for a dump.
    #[serde(flatten)]
    pub transfer: TransferSettings,
    /// snapshot, or pitr for a point in time. Windlass does not restore volume snapshots.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "snapshot")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub restore_mode: String,
    /// The SQL connection: lightning's target, and the way to raise TiKV's GC lifetime.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Box<TidbAccess>>,
    /// The point in time: a TSO or a date and time. The end of the log if left out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pitr_restored_ts: String,
    /// The snapshot on which the log is replayed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pitr_full_backup_storage_provider: StorageProvider,
    /// Where in the log to start, for a cluster that has the snapshot already.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log_restore_start_ts: String,
    /// How often br is run again after a failure.
    #[cfg_attr(feature = "schema", schemars(extend("default" = 0)))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backoff_limit: Option<i32>,
    /// With afterFailed, br removes what a failed restore left.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["afterFailed"])))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prune: String,
    /// For volume snapshots only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub federal_volume_restore_phase: String,
    /// For volume snapshots only.
    #[serde(rename = "volumeAZ", default, skip_serializing_if = "String::is_empty")]
    pub volume_az: String,
    /// For volume snapshots only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub warmup: String,
    /// For volume snapshots only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub warmup_image: String,
    /// For volume snapshots only.
    #[cfg_attr(feature = "schema", schemars(extend("default" = "hybrid")))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub warmup_strategy: String,
    /// For volume snapshots only.
    #[cfg_attr(feature = "schema", schemars(extend("default" = false)))]
    #[serde(rename = "tolerateSingleTiKVOutage", default, skip_serializing_if = "Option::is_none")]
    pub tolerate_single_tikv_outage: Option<bool>,
}
