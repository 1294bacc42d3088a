//! One command for a log backup's task.

use jiff::Timestamp;
use windlass_api::tidb::Backup;
use windlass_backup_protocol::{LogCommand, LogStatus, Phase, Place, Report, Stages, pod::Tool};

use super::{Job, ownership::claim};
use crate::{
    br::Meta,
    error::{Error, Reason, Result},
    stages::Staged,
    storage::Storage,
    tool::{
        Run,
        progress::{BrNews, News},
    },
};

/// `time` is where a start begins or a truncation ends, as the user wrote it.
pub async fn run(job: &Job<'_, Backup>, command: LogCommand, time: &str) -> Result<()> {
    let mut backup = job.pod.unless_stopped(job.subject.read()).await?;
    let is_needless = match command {
        LogCommand::Truncate => false,
        LogCommand::Stop => backup.stages().reached(Phase::Stopped).is_some(),
        _ => {
            backup.stages().reached(Phase::Stopped).is_some() || backup.metadata.deletion_timestamp.is_some()
        }
    };
    if is_needless {
        tracing::info!("there is nothing to do: the task has been stopped, or its Backup is being deleted");
        return Ok(());
    }
    let result = carry_out(job, &backup, command, time).await;
    let report = match &result {
        Err(Error::Failed(cause)) => cause.report(Phase::Failed, job.pod),
        Err(Error::Unfinished(cause)) => cause.report(Phase::Running, job.pod),
        _ => return result,
    };
    record(job, command, report, |_| {}).await?;
    result
}

async fn carry_out(job: &Job<'_, Backup>, backup: &Backup, command: LogCommand, time: &str) -> Result<()> {
    let (pod, spec) = (job.pod, &backup.spec);
    let field = if command == LogCommand::Truncate { "logTruncateUntil" } else { "commitTs" };
    let arguments =
        job.br(&spec.job, &spec.transfer)?.log(command, &job.subject.name, pod.time(field, time)?)?;
    let prefix = Place::of(&spec.job.storage)?;
    let storage = Storage::new(pod, &spec.job.storage, &prefix);
    // The others reach PD alone, and must work while the storage is down.
    let needs_storage = matches!(command, LogCommand::Start | LogCommand::Truncate);
    let is_in_use = needs_storage && storage.is_in_use(&prefix).await?;
    let begin = |backup: &mut Backup| {
        if command == LogCommand::Start {
            claim(backup, &prefix, is_in_use);
        }
    };
    record(job, command, Phase::Running.report(), begin).await?;

    let run = Run { tool: Tool::Br, arguments, failed: Reason::LogCommandFailed };
    let news: BrNews = run.follow(pod, &job.subject).await?;
    let start = match command {
        LogCommand::Start => {
            let meta = Meta::read(&storage, &prefix, None).await.map_err(Error::outage_is_not_final)?;
            let silent =
                || Reason::BackupDamaged.because(format!("the backupmeta in {prefix} tells no start"));
            Some(meta.start.ok_or_else(silent)?)
        }
        _ => None,
    };
    let news = news.finished();
    let end = |backup: &mut Backup| {
        news.write(backup);
        let status = backup.status.get_or_insert_default();
        if let Some(start) = start {
            status.job.commit_ts = start.to_string();
        } else if command == LogCommand::Truncate {
            status.log_success_truncate_until = time.into();
        }
    };
    record(job, command, Phase::Complete.report(), end).await
}

async fn record(
    job: &Job<'_, Backup>,
    command: LogCommand,
    report: Report,
    details: impl Fn(&mut Backup),
) -> Result<()> {
    let change = |backup: &mut Backup| {
        details(backup);
        backup.status.get_or_insert_default().record_command(command, &report, Timestamp::now());
    };
    job.subject.update(change).await.map(drop)
}
