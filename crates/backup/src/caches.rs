//! The caches that the four controllers share.

use windlass_api::tidb::{CompactBackup, Restore};
use windlass_runtime::{Cache, Runtime};

use crate::view::{BackupView, Cluster, Job, Whole};

#[derive(Clone)]
pub struct Caches {
    /// Also those that `--selector` leaves out, whose data must not be cleaned away.
    pub backups: Cache<BackupView>,
    pub restores: Cache<Whole<Restore>>,
    pub compactions: Cache<Whole<CompactBackup>>,
    /// Only leaders create these, so one that is not here does not exist.
    pub jobs: Cache<Job>,
    /// Their CRD comes with the cluster controller, which may be installed later.
    pub clusters: Cache<Cluster>,
}

impl Caches {
    pub fn open(runtime: &Runtime) -> anyhow::Result<Self> {
        let ours = "app.kubernetes.io/managed-by in (backup-operator,restore-operator)".parse()?;
        Ok(Self {
            backups: runtime.watch().confirmed_on_takeover().start(),
            restores: runtime.watch().confirmed_on_takeover().start(),
            compactions: runtime.watch().confirmed_on_takeover().start(),
            jobs: runtime.watch().labels(&ours).confirmed_on_takeover().start(),
            clusters: runtime.watch().optional().start(),
        })
    }
}
