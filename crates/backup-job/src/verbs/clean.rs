//! Deletes the data of a Backup that is being deleted: what `own_data` grants, and no other backup with it.

use jiff::Timestamp;
use windlass_api::tidb::Backup;
use windlass_backup_protocol::{CleanPolicy, Mode, Phase, Stages, Tso, own_data};

use super::{Job, ownership::remove_own};
use crate::{
    error::{Error, Reason, Result},
    pod::Pod,
    stages::Staged,
    storage::Storage,
};

pub async fn run(job: &Job<'_, Backup>) -> Result<()> {
    let backup = job.pod.unless_stopped(job.subject.read()).await?;
    // A Job can outlive its Backup, and find another of the same name.
    if backup.metadata.deletion_timestamp.is_none() {
        return Err(job.subject.unreported("it is not being deleted, so its data stays"));
    }
    if !is_to_be_discarded(&backup) {
        return Err(job.subject.unreported("its cleanPolicy now keeps its data"));
    }
    let result = remove(job.pod, &backup).await;
    let report = match &result {
        Ok(()) => Phase::Clean.report(),
        Err(Error::Failed(cause)) => cause.report(Phase::CleanFailed, job.pod),
        Err(_) => return result,
    };
    job.subject.update(|backup| backup.stages().record(&report, Timestamp::now())).await?;
    result
}

fn is_to_be_discarded(backup: &Backup) -> bool {
    let status = backup.status.as_ref().map(|status| &status.job);
    let (outcome, commit) =
        (status.and_then(Stages::outcome), status.and_then(|it| Tso::stored(&it.commit_ts)));
    CleanPolicy::named(&backup.spec.clean_policy).discards(
        Mode::named(&backup.spec.backup_mode),
        outcome,
        commit,
    )
}

async fn remove(pod: &Pod, backup: &Backup) -> Result<()> {
    let own = own_data(backup).map_err(|refusal| Reason::Untouchable(refusal.reason()).because(refusal))?;
    let Some(own) = own else { return Ok(()) };
    let storage = Storage::new(pod, &backup.spec.job.storage, &own);
    tracing::info!("deleting {own}");
    match backup.spec.job.br {
        Some(_) => remove_own(&storage, backup, &own).await,
        None => storage.remove_archive(&own, &backup.spec.clean_option.clone().unwrap_or_default()).await,
    }
}
