//! A restore with br, and the pruning of one that failed.

use jiff::Timestamp;
use windlass_api::tidb::{Restore, StorageProvider};
use windlass_backup_protocol::{Phase, Place, Report, Stages, Tso, pod::Tool};

use super::Job;
use crate::{
    br::{Key, Meta, Replay, base_storage},
    error::{Error, Reason, Result},
    pod::Pod,
    stages::Staged,
    storage::Storage,
    tool::{
        Run,
        progress::{BrNews, News},
    },
};

/// `until` is given for a point-in-time restore, and is empty for the end of the log.
pub async fn run(job: &Job<'_, Restore>, until: Option<&str>) -> Result<()> {
    let Some(restore) = job.unfinished().await? else { return Ok(()) };
    let is_retried = restore.spec.backoff_limit.is_some_and(|limit| limit > 0);
    let failed = if is_retried { Phase::RetryFailed } else { Phase::Failed };
    job.subject.conclude(job.pod, failed, load(job, &restore, until).await).await
}

async fn load(job: &Job<'_, Restore>, restore: &Restore, until: Option<&str>) -> Result<()> {
    let (pod, spec) = (job.pod, &restore.spec);
    let (br, replay) = (job.br(&spec.job, &spec.transfer)?, replay(pod, restore, until)?);
    let (arguments, key) = (br.restore(replay.as_ref())?, Key::among(&br.config.options)?);
    let time = match &replay {
        None => look_at(pod, &spec.job.storage, key.as_ref()).await?,
        Some(replay) => {
            look_at(pod, &spec.job.storage, None).await?;
            if let Some(base) = replay.base {
                look_at(pod, &base_storage(base, &spec.job.storage), key.as_ref()).await?;
            }
            replay.until
        }
    };

    let database = job.database(spec.to.as_deref()).await?;
    let work = async {
        job.subject.advance(Phase::Running.report(), |_| {}).await?;
        let run = Run { tool: Tool::Br, arguments, failed: Reason::RestoreDataFromRemoteFailed };
        run.follow(pod, &job.subject).await
    };
    let news = job.with_gc_raised::<BrNews>(database.as_ref(), &spec.transfer, work).await?.finished();
    let details = |restore: &mut Restore| {
        news.write(restore);
        restore.stages().commit_ts =
            time.or(news.restored_to).map(|time| time.to_string()).unwrap_or_default();
    };
    job.subject.advance(Phase::Complete.report(), details).await.map(drop)
}

/// Checks that there is a backup, and returns the time of its data. Whether it can be restored is left to br.
async fn look_at(pod: &Pod, spec: &StorageProvider, key: Option<&Key>) -> Result<Option<Tso>> {
    let prefix = Place::of(spec)?;
    let storage = Storage::new(pod, spec, &prefix);
    storage.is_in_use(&prefix).await?;
    match Meta::read(&storage, &prefix, key).await {
        Err(error) if error.is(Reason::BackupDamaged) => {
            tracing::warn!("{error}");
            Ok(None)
        }
        read => read.map(|meta| meta.end),
    }
}

fn replay<'a>(pod: &Pod, restore: &'a Restore, until: Option<&str>) -> Result<Option<Replay<'a>>> {
    let Some(until) = until else { return Ok(None) };
    let base = &restore.spec.pitr_full_backup_storage_provider;
    pod.secrets.add_signature_of(base);
    Ok(Some(Replay {
        base: Some(base).filter(|base| **base != StorageProvider::default()),
        from: pod.time("logRestoreStartTs", &restore.spec.log_restore_start_ts)?,
        until: pod.time("pitrRestoredTs", until)?,
    }))
}

pub async fn prune(job: &Job<'_, Restore>, until: Option<&str>) -> Result<()> {
    let mut restore = job.pod.unless_stopped(job.subject.read()).await?;
    let ends = [Phase::Complete, Phase::PruneComplete, Phase::PruneFailed];
    if ends.into_iter().any(|end| restore.stages().reached(end).is_some()) {
        tracing::info!("there is nothing to do: the restore succeeded, or has been pruned");
        return Ok(());
    }
    let record = async |report: Report, news: BrNews| {
        let change = |restore: &mut Restore| {
            news.write(restore);
            restore.stages().record(&report, Timestamp::now());
        };
        job.subject.update(change).await.map(drop)
    };
    record(Phase::PruneRunning.report(), BrNews::default()).await?;
    let abort = async {
        let spec = &restore.spec;
        job.pod.secrets.add_signature_of(&spec.job.storage);
        let arguments =
            job.br(&spec.job, &spec.transfer)?.abort(replay(job.pod, &restore, until)?.as_ref())?;
        Run { tool: Tool::Br, arguments, failed: Reason::PruneFailed }.follow(job.pod, &job.subject).await
    };
    match abort.await {
        Ok(news) => record(Phase::PruneComplete.report(), news).await,
        Err(Error::Failed(cause)) => {
            record(cause.report(Phase::PruneFailed, job.pod), BrNews::default()).await?;
            Err(Error::Failed(cause))
        }
        Err(error) => Err(error),
    }
}
