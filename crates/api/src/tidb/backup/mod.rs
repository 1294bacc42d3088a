//! Backup, Restore, BackupSchedule and CompactBackup.

mod compact;
mod job;
mod restore;
mod schedule;
mod spec;
mod status;
mod storage;

pub use compact::*;
pub use job::*;
pub use restore::*;
pub use schedule::*;
pub use spec::*;
pub use status::*;
pub use storage::*;

use super::kind::kind;

kind! {
    Backup: "Backup", "backups", "bk",
    "A snapshot of a TiDB cluster, a dump of its tables, or its continuous log.",
    spec: BackupSpec, status: BackupStatus,
    ("Type", "string", ".spec.backupType", None),
    ("Mode", "string", ".spec.backupMode", None),
    ("Status", "string", ".status.phase", None),
    ("BackupPath", "string", ".status.backupPath", None),
    ("BackupSize", "string", ".status.backupSizeReadable", None),
    ("IncrementalBackupSize", "string", ".status.incrementalBackupSizeReadable", Some(10)),
    ("CommitTS", "string", ".status.commitTs", None),
    ("LogTruncateUntil", "string", ".status.logSuccessTruncateUntil", None),
    ("Started", "date", ".status.timeStarted", Some(1)),
    ("Completed", "date", ".status.timeCompleted", Some(1)),
    ("TimeTaken", "string", ".status.timeTaken", None),
    ("Age", "date", ".metadata.creationTimestamp", None),
}

kind! {
    Restore: "Restore", "restores", "rt",
    "Loads a backup into a TiDB cluster, once.",
    spec: RestoreSpec, status: JobStatus,
    ("Status", "string", ".status.phase", None),
    ("Started", "date", ".status.timeStarted", Some(1)),
    ("Completed", "date", ".status.timeCompleted", Some(1)),
    ("TimeTaken", "string", ".status.timeTaken", None),
    ("CommitTS", "string", ".status.commitTs", None),
    ("Age", "date", ".metadata.creationTimestamp", None),
}

kind! {
    BackupSchedule: "BackupSchedule", "backupschedules", "bks",
    "Makes Backups on a timetable and removes old ones. It owns them, so they are deleted with it.",
    spec: BackupScheduleSpec, status: BackupScheduleStatus,
    ("Schedule", "string", ".spec.schedule", None),
    ("MaxBackups", "integer", ".spec.maxBackups", None),
    ("MaxReservedTime", "string", ".spec.maxReservedTime", None),
    ("LastBackup", "string", ".status.lastBackup", Some(1)),
    ("LastBackupTime", "date", ".status.lastBackupTime", Some(1)),
    ("Age", "date", ".metadata.creationTimestamp", None),
}

kind! {
    CompactBackup: "CompactBackup", "compactbackups", "cpbk",
    "Rewrites a span of a log backup into files that restore faster.",
    spec: CompactSpec, status: CompactStatus,
    ("Status", "string", ".status.state", None),
    ("EndTs", "string", ".status.endTs", None),
    ("Progress", "string", ".status.progress", None),
    ("Message", "string", ".status.message", None),
}
