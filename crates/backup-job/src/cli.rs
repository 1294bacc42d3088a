//! The verbs and their flags, which are those of upstream's backup-manager.

use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use windlass_api::tidb::{Backup, Restore};
use windlass_backup_protocol::{LogCommand, Place};

use crate::{
    error::Result,
    pod::Pod,
    subject::{Kind, Subject},
    verbs::{self, Job},
};

/// The program in the backup controller's Jobs
#[derive(Parser)]
#[command(name = "windlass-backup")]
pub struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// The resource's namespace, in place of the pod's
    #[arg(long, global = true)]
    namespace: Option<String>,
    /// Reach Kubernetes with this file, in place of KUBECONFIG or the pod's account
    #[arg(long, short, global = true)]
    pub kubeconfig: Option<PathBuf>,
    /// Has no effect: br's checkpoint tells whether it can resume a backup
    #[arg(long = "tikvVersion", global = true)]
    _tikv_version: Option<String>,
    #[command(flatten)]
    connections: Connections,
}

#[derive(Args, Clone, Copy)]
pub struct Connections {
    /// Reach PD and TiKV with the mounted client certificate
    #[arg(long, global = true, action = ArgAction::Set, default_value_t = false)]
    pub cluster_tls: bool,
    /// Reach TiDB with the mounted client certificate
    #[arg(long, global = true, action = ArgAction::Set, default_value_t = false)]
    pub client_tls: bool,
    /// Do not verify TiDB's certificate
    #[arg(long = "skipClientCA", global = true, action = ArgAction::Set, default_value_t = false)]
    pub skip_client_ca: bool,
}

#[derive(Subcommand)]
enum Verb {
    /// Takes a snapshot with br, or runs a command for a log backup
    Backup {
        #[arg(long = "backupName")]
        name: String,
        #[arg(long, value_enum, default_value = "snapshot")]
        mode: BackupMode,
        /// log-start, log-pause, log-resume, log-stop or log-truncate
        #[arg(long, default_value = "log-start")]
        subcommand: LogCommand,
        /// Where the log starts
        #[arg(long, default_value = "")]
        commit_ts: String,
        /// Where the truncation ends
        #[arg(long, default_value = "")]
        truncate_until: String,
    },
    /// Restores with br
    Restore {
        #[arg(long = "restoreName")]
        name: String,
        #[arg(long, value_enum, default_value = "snapshot")]
        mode: RestoreMode,
        /// The point in time, in place of the log's end
        #[arg(long = "pitrRestoredTs", default_value = "")]
        until: String,
        /// Remove what the failed restore left
        #[arg(long, action = ArgAction::Set, default_value_t = false)]
        abort: bool,
    },
    /// Dumps with dumpling
    Export {
        #[arg(long = "backupName")]
        name: String,
        /// Has no effect: the Backup names its bucket
        #[arg(long = "bucket")]
        _bucket: Option<String>,
        /// Has no effect: the Backup names its storage
        #[arg(long = "storageType")]
        _storage_type: Option<String>,
    },
    /// Loads a dump with lightning
    Import {
        #[arg(long = "restoreName")]
        name: String,
        /// The archive, in place of the one that the Restore names
        #[arg(long = "backupPath")]
        archive: Option<Place>,
    },
    /// Compacts a span of a log backup
    Compact {
        #[arg(long = "resourceName")]
        name: String,
    },
    /// Deletes the data of a Backup that is being deleted
    Clean {
        #[arg(long = "backupName")]
        name: String,
    },
    /// Puts back the GC lifetime that a Job saved before it was killed
    PutBackGc {
        #[arg(long = "backupName", required_unless_present = "restore", conflicts_with = "restore")]
        backup: Option<String>,
        #[arg(long = "restoreName")]
        restore: Option<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum BackupMode {
    Snapshot,
    Log,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RestoreMode {
    Snapshot,
    Pitr,
}

pub fn is_verb(word: &str) -> bool {
    Verb::has_subcommand(word)
}

impl Cli {
    pub async fn run(&self, pod: &Pod, client: &kube::Client) -> Result<()> {
        match &self.verb {
            Verb::Backup { name, mode: BackupMode::Snapshot, .. } => {
                verbs::snapshot::run(&self.job(pod, client, name)).await
            }
            Verb::Backup { name, mode: BackupMode::Log, subcommand, commit_ts, truncate_until } => {
                let time = if *subcommand == LogCommand::Truncate { truncate_until } else { commit_ts };
                verbs::log::run(&self.job(pod, client, name), *subcommand, time).await
            }
            Verb::Restore { name, mode, until, abort } => {
                let (job, until) =
                    (self.job(pod, client, name), (*mode == RestoreMode::Pitr).then_some(&**until));
                if *abort {
                    verbs::restore::prune(&job, until).await
                } else {
                    verbs::restore::run(&job, until).await
                }
            }
            Verb::Export { name, .. } => verbs::export::run(&self.job(pod, client, name)).await,
            Verb::Import { name, archive } => {
                verbs::import::run(&self.job(pod, client, name), archive.clone()).await
            }
            Verb::Compact { name } => verbs::compact::run(&self.job(pod, client, name)).await,
            Verb::Clean { name } => verbs::clean::run(&self.job(pod, client, name)).await,
            Verb::PutBackGc { backup: Some(name), .. } => {
                self.job(pod, client, name).put_back_gc(|backup: &Backup| backup.spec.from.as_deref()).await
            }
            Verb::PutBackGc { restore, .. } => {
                let job = self.job(pod, client, restore.as_deref().unwrap_or_default());
                job.put_back_gc(|restore: &Restore| restore.spec.to.as_deref()).await
            }
        }
    }

    fn job<'a, K: Kind>(&self, pod: &'a Pod, client: &kube::Client, name: &str) -> Job<'a, K> {
        let namespace = self.namespace.as_deref().unwrap_or(client.default_namespace());
        Job { pod, subject: Subject::new(client.clone(), namespace, name), connections: self.connections }
    }
}
