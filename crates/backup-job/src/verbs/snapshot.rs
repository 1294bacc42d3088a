//! A snapshot with br. It is Complete once its `backupmeta` has been read and every file named there has been seen.

use jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;
use windlass_api::tidb::Backup;
use windlass_backup_protocol::{Phase, Place, Tso, keys::PREFIX_WAS_IN_USE, own_data, pod::Tool};

use super::{
    Job,
    ownership::{claim, claimed, disown, remove_own, shared},
};
use crate::{
    br::{Key, Meta, can_resume},
    error::{Error, Reason, Result},
    stages::{Staged, record_size},
    storage::Storage,
    tool::{
        Run,
        progress::{BrNews, News},
    },
};

/// By which the storage's clock may be behind ours.
const SKEW: SignedDuration = SignedDuration::from_mins(5);

pub async fn run(job: &Job<'_, Backup>, tikv_version: &str) -> Result<()> {
    let Some(backup) = job.unfinished().await? else { return Ok(()) };
    job.subject.conclude(job.pod, Phase::Failed, take(job, &backup, tikv_version).await).await
}

async fn take(job: &Job<'_, Backup>, backup: &Backup, tikv_version: &str) -> Result<()> {
    let (pod, spec) = (job.pod, &backup.spec);
    let br = job.br(&spec.job, &spec.transfer)?;
    let arguments = br.backup(pod.time("commitTs", &spec.commit_ts)?)?;
    let prefix = Place::of(&spec.job.storage)?;
    let storage = Storage::new(pod, &spec.job.storage, &prefix);
    let target = Target { job, storage, key: Key::among(&br.config.options)?, prefix };
    let database = job.database(spec.from.as_deref()).await?;

    let is_rerun = claimed(backup).as_ref() == Some(&target.prefix);
    let is_in_use = target.storage.is_in_use(&target.prefix).await;
    let is_in_use = if is_rerun { is_in_use.map_err(Error::outage_is_not_final) } else { is_in_use }?;
    let prepare = |backup: &mut Backup| claim(backup, &target.prefix, is_in_use);
    let mut stored = job.subject.advance(Phase::Prepare.report(), prepare).await?;
    if is_rerun && is_in_use && !stored.annotations().contains_key(PREFIX_WAS_IN_USE) {
        let earlier = target.take_over(&mut stored, can_resume(tikv_version, &br.config.options)).await;
        if let Some(found) = earlier.map_err(Error::outage_is_not_final)? {
            return complete(job, found, BrNews::default()).await;
        }
    }

    let work = async {
        job.subject.advance(Phase::Running.report(), |_| {}).await?;
        let run = Run { tool: Tool::Br, arguments, failed: Reason::BackupDataToRemoteFailed };
        run.follow(pod, &job.subject).await
    };
    let news: BrNews = job.with_gc_raised(database.as_ref(), &spec.transfer, work).await?;
    let found = async { target.verify(target.meta().await?).await };
    complete(job, found.await.map_err(Error::outage_is_not_final)?, news.finished()).await
}

async fn complete(job: &Job<'_, Backup>, (time, size): (Tso, u64), news: BrNews) -> Result<()> {
    let details = |backup: &mut Backup| {
        news.write(backup);
        record_size(backup, size);
        backup.stages().commit_ts = time.to_string();
    };
    job.subject.advance(Phase::Complete.report(), details).await.map(drop)
}

struct Target<'a> {
    job: &'a Job<'a, Backup>,
    storage: Storage<'a>,
    prefix: Place,
    key: Option<Key>,
}

impl Target<'_> {
    async fn meta(&self) -> Result<Meta> {
        Meta::read(&self.storage, &self.prefix, self.key.as_ref()).await
    }

    async fn verify(&self, meta: Meta) -> Result<(Tso, u64)> {
        meta.verify(&self.storage, &self.prefix, self.key.as_ref()).await
    }

    /// Returns the backup that an earlier attempt finished, or else makes the prefix ready for another.
    async fn take_over(&self, backup: &mut Backup, can_resume: bool) -> Result<Option<(Tso, u64)>> {
        let started = backup.stages().time_started.as_ref().map_or(Timestamp::now(), |time| time.0);
        let found = match self.meta().await {
            // Upstream's Job stores the path without looking what is there.
            Ok(meta) if meta.written < started - SKEW => {
                self.job.subject.update(disown).await?;
                return Err(shared(&self.prefix, &format!("an older backup, of {}", meta.written)));
            }
            Ok(meta) => self.verify(meta).await,
            Err(error) => Err(error),
        };
        match found {
            Ok(found) => return Ok(Some(found)),
            Err(error) if error.is(Reason::BackupNotFound) && can_resume => return Ok(None),
            Err(error) if error.is(Reason::BackupNotFound) || error.is(Reason::BackupDamaged) => {}
            Err(error) => return Err(error),
        }
        match own_data(backup) {
            Ok(Some(own)) => {
                tracing::info!("removing what an earlier attempt left in {own}");
                remove_own(&self.storage, backup, &own).await?;
            }
            Ok(None) => {}
            Err(refusal) => tracing::warn!("what an earlier attempt left stays: {refusal}"),
        }
        Ok(None)
    }
}
