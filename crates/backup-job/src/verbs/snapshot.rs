//! A snapshot with br. It is Complete once its `backupmeta` has been read and every file named there has been seen.

use jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;
use windlass_api::tidb::Backup;
use windlass_backup_protocol::{Phase, Place, keys::PREFIX_WAS_IN_USE, own_data, pod::Tool};

use super::{
    Job,
    ownership::{claim, claimed, disown, remove_own, shared},
};
use crate::{
    br::{Key, Meta, Whole},
    error::{Error, Reason, Result},
    stages::{Staged, record_size},
    storage::Storage,
    tool::{
        Run,
        progress::{BrNews, News},
    },
};

/// br resumes if it finds one. The second is that of older versions. An incremental backup keeps none.
const CHECKPOINTS: [&str; 2] = ["checkpoints/backup/checkpoint.meta", "checkpoint.meta"];
/// By which the storage's clock may be behind ours.
const SKEW: SignedDuration = SignedDuration::from_mins(5);

pub async fn run(job: &Job<'_, Backup>) -> Result<()> {
    let Some(backup) = job.unfinished().await? else { return Ok(()) };
    job.subject.conclude(job.pod, Phase::Failed, take(job, &backup).await).await
}

async fn take(job: &Job<'_, Backup>, backup: &Backup) -> Result<()> {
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
    let stored = job.subject.advance(Phase::Prepare.report(), prepare).await?;
    if is_rerun && is_in_use && !stored.annotations().contains_key(PREFIX_WAS_IN_USE) {
        let earlier = target.take_over(&stored).await;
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

async fn complete(job: &Job<'_, Backup>, Whole { time, size, .. }: Whole, news: BrNews) -> Result<()> {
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

    async fn verify(&self, meta: Meta) -> Result<Whole> {
        meta.verify(&self.storage, &self.prefix, self.key.as_ref()).await
    }

    async fn has_checkpoint(&self) -> Result<bool> {
        let mut has_one = false;
        self.storage.each_under(&self.prefix, |name, _| has_one |= CHECKPOINTS.contains(&name)).await?;
        Ok(has_one)
    }

    /// Returns the backup that an earlier attempt finished, or else makes the prefix ready for another.
    async fn take_over(&self, backup: &Backup) -> Result<Option<Whole>> {
        let created = backup.creation_timestamp().map_or(Timestamp::now(), |time| time.0);
        let found = match self.meta().await {
            // Upstream's Job stores the path without looking what is there.
            Ok(meta) if meta.written < created - SKEW => {
                self.job.subject.update(disown).await?;
                return Err(shared(&self.prefix, &format!("an older backup, of {}", meta.written)));
            }
            Ok(meta) => self.verify(meta).await,
            Err(error) => Err(error),
        };
        match found {
            Ok(found) if found.checksums_agree => return Ok(Some(found)),
            // br compares them after it has written `backupmeta`, and may have been killed in between.
            Ok(_) => {
                let message = format!("the files in {} do not add up to the tables' checksums", self.prefix);
                return Err(Reason::BackupDamaged.because(message));
            }
            Err(error) if error.is(Reason::BackupNotFound) && self.has_checkpoint().await? => {
                return Ok(None);
            }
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
