//! Labels, annotations and the finalizer.

pub const FINALIZER: &str = "tidb.pingcap.com/backup-protection";

pub mod label {
    pub const NAME: &str = "app.kubernetes.io/name";
    pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
    pub const COMPONENT: &str = "app.kubernetes.io/component";
    pub const INSTANCE: &str = "app.kubernetes.io/instance";
    pub const BACKUP: &str = "tidb.pingcap.com/backup";
    pub const RESTORE: &str = "tidb.pingcap.com/restore";
    pub const SCHEDULE: &str = "tidb.pingcap.com/backup-schedule";
    pub const SCHEDULE_GROUP: &str = "tidb.pingcap.com/backup-schedule-group";
}

/// On a Backup, written with `backupPath`: the prefix already held objects, so nothing under it is ever deleted.
pub const PREFIX_WAS_IN_USE: &str = "windlass.dev/prefix-was-in-use";

/// On a Backup or Restore: `tikv_gc_life_time` as it was, written before it is raised and removed once it is put back.
pub const SAVED_GC_LIFE_TIME: &str = "windlass.dev/saved-gc-life-time";
