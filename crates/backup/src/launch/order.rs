//! The Jobs there are: their names, labels, arguments and tools.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::{Resource, core::ObjectMeta};
use windlass_api::tidb::{
    Backup, CompactBackup, JobSettings, Restore, StagingVolume, StorageProvider, TidbAccess,
};
use windlass_backup_protocol::{LogCommand, Mode, Place, keys::label, pod::Tool};
use windlass_runtime::Labels;

use crate::view;

/// Kubernetes' own default.
const PATIENT_TRIES: i32 = 6;

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Backup(&'a Backup),
    Restore(&'a Restore),
    Compaction(&'a CompactBackup),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    /// The snapshot, dump, restore or compaction itself.
    Main,
    Log(LogCommand),
    /// For a Backup that is being deleted.
    StopLog,
    Clean,
    Prune,
    PutBackGc,
}

impl<'a> Owner<'a> {
    pub fn metadata(self) -> &'a ObjectMeta {
        match self {
            Self::Backup(backup) => &backup.metadata,
            Self::Restore(restore) => &restore.metadata,
            Self::Compaction(compaction) => &compaction.metadata,
        }
    }

    pub fn name(self) -> &'a str {
        self.metadata().name.as_deref().unwrap_or_default()
    }

    pub fn namespace(self) -> &'a str {
        self.metadata().namespace.as_deref().unwrap_or_default()
    }

    pub fn settings(self) -> &'a JobSettings {
        match self {
            Self::Backup(backup) => &backup.spec.job,
            Self::Restore(restore) => &restore.spec.job,
            Self::Compaction(compaction) => &compaction.spec.job,
        }
    }

    pub fn sql(self) -> Option<&'a TidbAccess> {
        match self {
            Self::Backup(backup) => backup.spec.from.as_deref(),
            Self::Restore(restore) => restore.spec.to.as_deref(),
            Self::Compaction(_) => None,
        }
    }

    /// Set for dumpling and lightning.
    pub fn staging(self) -> Option<&'a StagingVolume> {
        match self {
            _ if self.settings().br.is_some() => None,
            Self::Backup(backup) => Some(&backup.spec.transfer.staging),
            Self::Restore(restore) => Some(&restore.spec.transfer.staging),
            Self::Compaction(_) => None,
        }
    }

    /// A point-in-time restore reads two.
    pub fn storages(self) -> impl Iterator<Item = &'a StorageProvider> {
        let base = match self {
            Self::Restore(restore) if Mode::named(&restore.spec.restore_mode) == Mode::Pitr => {
                Some(&restore.spec.pitr_full_backup_storage_provider)
            }
            _ => None,
        };
        [&self.settings().storage].into_iter().chain(base)
    }

    pub fn cluster(self) -> Option<windlass_runtime::Key> {
        Some(view::cluster_key(self.settings().br.as_ref()?, Some(self.namespace())))
    }

    pub(super) fn reference(self) -> Option<OwnerReference> {
        let reference = match self {
            Self::Backup(backup) => backup.controller_owner_ref(&()),
            Self::Restore(restore) => restore.controller_owner_ref(&()),
            Self::Compaction(compaction) => compaction.controller_owner_ref(&()),
        };
        Some(OwnerReference { block_owner_deletion: Some(true), ..reference? })
    }

    /// The word in the names of its Jobs, labels and claims.
    pub(super) fn word(self) -> &'static str {
        if let Self::Restore(_) = self { "restore" } else { "backup" }
    }

    pub fn refusal_reason(self) -> &'static str {
        if let Self::Restore(_) = self { "CreateRestoreJobFailed" } else { "CreateBackupJobFailed" }
    }

    pub fn tasks(self) -> Vec<Task> {
        match self {
            Self::Backup(_) => {
                let others = [Task::Main, Task::StopLog, Task::Clean, Task::PutBackGc];
                LogCommand::ALL.into_iter().map(Task::Log).chain(others).collect()
            }
            Self::Restore(_) => vec![Task::Main, Task::Prune, Task::PutBackGc],
            Self::Compaction(_) => vec![Task::Main],
        }
    }

    pub fn job_name(self, task: Task) -> String {
        let (name, word) = (self.name(), self.word());
        match task {
            Task::Main if matches!(self, Self::Compaction(_)) => name.into(),
            Task::Main => format!("{word}-{name}"),
            Task::Log(command) => format!("backup-{name}-{command}"),
            Task::StopLog => format!("stop-{name}"),
            Task::Clean => format!("clean-{name}"),
            Task::Prune => format!("restore-{name}-prune"),
            // No longer than the main Job's, whose name is known to fit.
            Task::PutBackGc => format!("gc-{}-{name}", &word[..1]),
        }
    }

    /// Those of its claim. A Job has more.
    pub(super) fn labels(self) -> Labels {
        let instance = match self {
            Self::Compaction(_) => "Compact-Backup",
            _ => view::label(self.metadata(), label::INSTANCE).unwrap_or(self.name()),
        };
        let manager = format!("{}-operator", self.word());
        let labels = [(label::NAME, self.word()), (label::MANAGED_BY, &manager), (label::INSTANCE, instance)];
        labels.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
    }

    pub(super) fn job_labels(self, task: Task) -> Labels {
        let component = if task == Task::Clean { "clean" } else { self.word() };
        let own = if let Self::Restore(_) = self { label::RESTORE } else { label::BACKUP };
        let mut labels = self.metadata().labels.clone().unwrap_or_default();
        labels.extend(self.labels());
        labels.extend([(label::COMPONENT.into(), component.into()), (own.into(), self.name().into())]);
        labels
    }

    pub(super) fn tools(self, task: Task) -> &'static [Tool] {
        match self {
            _ if matches!(task, Task::Clean | Task::PutBackGc) => &[],
            Self::Compaction(_) => &[Tool::Br, Tool::TikvCtl],
            _ if self.settings().br.is_some() => &[Tool::Br],
            Self::Backup(_) => &[Tool::Dumpling],
            Self::Restore(_) => &[Tool::Lightning],
        }
    }

    pub(super) fn backoff_limit(self, task: Task) -> i32 {
        match self {
            _ if matches!(task, Task::Clean | Task::PutBackGc) => PATIENT_TRIES,
            Self::Compaction(compaction) => compaction.spec.max_retry_times.unwrap_or(PATIENT_TRIES),
            Self::Restore(restore) if restore.spec.job.br.is_some() => {
                restore.spec.backoff_limit.unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// The verb and its flags, but for those about TLS and TiKV's version.
    pub(super) fn arguments(self, task: Task) -> Vec<String> {
        let is_br = self.settings().br.is_some();
        let (verb, flags): (_, Vec<(&str, String)>) = match (self, task) {
            (_, Task::Clean) => ("clean", vec![]),
            (_, Task::PutBackGc) => ("put-back-gc", vec![]),
            (Self::Compaction(_), _) => ("compact", vec![]),
            (Self::Backup(backup), Task::Log(command)) => ("backup", log_flags(backup, command)),
            (Self::Backup(backup), Task::StopLog) => ("backup", log_flags(backup, LogCommand::Stop)),
            (Self::Backup(_), _) if is_br => ("backup", vec![("mode", "snapshot".into())]),
            (Self::Backup(_), _) => ("export", vec![]),
            (Self::Restore(restore), _) if is_br => {
                let is_pitr = Mode::named(&restore.spec.restore_mode) == Mode::Pitr;
                let mut flags = vec![("mode", if is_pitr { "pitr" } else { "snapshot" }.into())];
                flags.extend(is_pitr.then(|| ("pitrRestoredTs", restore.spec.pitr_restored_ts.clone())));
                flags.extend((task == Task::Prune).then(|| ("abort", "true".into())));
                ("restore", flags)
            }
            (Self::Restore(restore), _) => {
                let archive = Place::archive_in(&restore.spec.job.storage);
                ("import", Vec::from_iter(archive.map(|archive| ("backupPath", archive.to_string()))))
            }
        };
        let naming = match self {
            Self::Backup(_) => "backupName",
            Self::Restore(_) => "restoreName",
            Self::Compaction(_) => "resourceName",
        };
        let flags =
            [("namespace", self.namespace().into()), (naming, self.name().into())].into_iter().chain(flags);
        let given =
            flags.filter(|(_, value)| !value.is_empty()).map(|(flag, value)| format!("--{flag}={value}"));
        [verb.into()].into_iter().chain(given).collect()
    }
}

fn log_flags(backup: &Backup, command: LogCommand) -> Vec<(&'static str, String)> {
    let time = match command {
        LogCommand::Start => Some(("commit-ts", backup.spec.commit_ts.clone())),
        LogCommand::Truncate => Some(("truncate-until", backup.spec.log_truncate_until.clone())),
        _ => None,
    };
    [("mode", "log".into()), ("subcommand", command.to_string())].into_iter().chain(time).collect()
}
