//! br's command lines. Each gets only the flags that its subcommand defines, and the user's options last, where they win.

use windlass_api::tidb::{BrConfig, JobSettings, StorageProvider, TransferSettings};
use windlass_backup_protocol::{LogCommand, Tso};

use super::location::{base_url, storage_flags};
use crate::{
    error::{Reason, Result},
    pod::TlsFiles,
    tool::Arguments,
};

pub struct Br<'a> {
    pub config: &'a BrConfig,
    storage: &'a StorageProvider,
    transfer: &'a TransferSettings,
    namespace: &'a str,
    tls: Option<TlsFiles>,
}

/// What makes a restore one to a point in time.
pub struct Replay<'a> {
    pub base: Option<&'a StorageProvider>,
    pub from: Option<Tso>,
    pub until: Option<Tso>,
}

impl<'a> Br<'a> {
    pub fn new(
        job: &'a JobSettings,
        transfer: &'a TransferSettings,
        namespace: &'a str,
        tls: Option<TlsFiles>,
    ) -> Result<Self> {
        let config = job.br.as_deref().ok_or_else(|| Reason::InvalidSpec.because("br is needed"))?;
        let namespace =
            if config.cluster_namespace.is_empty() { namespace } else { &config.cluster_namespace };
        Ok(Self { config, storage: &job.storage, transfer, namespace, tls })
    }

    pub fn backup(&self, at: Option<Tso>) -> Result<Vec<String>> {
        let flags = self.transferring(&["backup", self.extent()])?;
        Ok(self.with_options(flags.flag("timeago", [&self.config.time_ago]).flag("backupts", at)))
    }

    /// `time` is where a start begins or a truncation ends.
    pub fn log(&self, command: LogCommand, task: &str, time: Option<Tso>) -> Result<Vec<String>> {
        let flags = self.connected(&["log", command.verb()]);
        let flags = match command {
            LogCommand::Start => flags
                .words(storage_flags(self.storage)?)
                .flag("task-name", [task])
                .flag("start-ts", time)
                .flag("filter", &self.transfer.table_filter),
            LogCommand::Truncate => {
                let until = time.ok_or_else(|| Reason::InvalidSpec.because("logTruncateUntil is needed"))?;
                flags.words(storage_flags(self.storage)?).flag("until", [until]).words(["--yes"])
            }
            LogCommand::Pause | LogCommand::Resume | LogCommand::Stop => flags.flag("task-name", [task]),
        };
        Ok(flags.words(log_options(command, &self.config.options)).0)
    }

    pub fn restore(&self, replay: Option<&Replay>) -> Result<Vec<String>> {
        let flags = match replay {
            None => self.transferring(&["restore", self.extent()])?,
            Some(replay) => self
                .transferring(&["restore", "point"])?
                .flag(
                    "full-backup-storage",
                    replay.base.map(|base| base_url(base, self.storage)).transpose()?,
                )
                .flag("start-ts", replay.from.filter(|_| replay.base.is_none()))
                .flag("restored-ts", replay.until),
        };
        Ok(self.with_options(flags.flag("online", self.config.on_line)))
    }

    /// br finds the restore to undo by the same flags.
    pub fn abort(&self, replay: Option<&Replay>) -> Result<Vec<String>> {
        Ok(Arguments::default().words(["abort"]).words(self.restore(replay)?).0)
    }

    fn extent(&self) -> &str {
        if self.transfer.backup_type.is_empty() { "full" } else { &self.transfer.backup_type }
    }

    fn connected(&self, words: &[&str]) -> Arguments {
        Arguments::default()
            .words(words.iter().copied())
            .flag("pd", [format!("{}-pd.{}:2379", self.config.cluster, self.namespace)])
            .words(self.tls.iter().flat_map(TlsFiles::flags))
            .flag("log-level", [&self.config.log_level])
            .flag("status-addr", [&self.config.status_addr])
            .flag("send-credentials-to-tikv", self.config.send_cred_to_tikv)
            .flag("check-requirements", self.config.check_requirements)
    }

    fn transferring(&self, words: &[&str; 2]) -> Result<Arguments> {
        Ok(self
            .connected(words)
            .words(storage_flags(self.storage)?)
            .flag("db", ["db", "table"].contains(&words[1]).then_some(&self.config.db))
            .flag("table", (words[1] == "table").then_some(&self.config.table))
            .flag("filter", &self.transfer.table_filter)
            .flag("concurrency", self.config.concurrency)
            .flag("ratelimit", self.config.rate_limit)
            .flag("checksum", self.config.checksum))
    }

    fn with_options(&self, flags: Arguments) -> Vec<String> {
        flags.words(&self.config.options).0
    }
}

/// The user's options are for all of a task's commands. One that only a start defines must not keep it from being stopped.
fn log_options(command: LogCommand, options: &[String]) -> Vec<&String> {
    let is_undefined = |name: &str| match name {
        "--start-ts" | "--end-ts" | "--filter" | "-f" | "--case-sensitive" => command != LogCommand::Start,
        "--gc-ttl" => !matches!(command, LogCommand::Start | LogCommand::Pause),
        _ => false,
    };
    let (mut kept, mut words) = (Vec::new(), options.iter());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((name, _)) if is_undefined(name) => {}
            None if is_undefined(word) => _ = (word != "--case-sensitive").then(|| words.next()),
            _ => kept.push(word),
        }
    }
    kept
}
