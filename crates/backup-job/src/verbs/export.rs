//! A dump with dumpling. It is Complete once its archive has been read back.

use jiff::Timestamp;
use windlass_api::tidb::Backup;
use windlass_backup_protocol::{Phase, Place, Tso, own_data, pod::Tool};

use super::{Job, ownership::claim};
use crate::{
    dump::{
        Workspace,
        archive::{self, EXTENSION, METADATA},
        command,
    },
    error::{Error, Reason, Result, on_volume},
    stages::{Staged, record_size},
    storage::Storage,
    tool::Run,
};

pub async fn run(job: &Job<'_, Backup>) -> Result<()> {
    let Some(backup) = job.unfinished().await? else { return Ok(()) };
    job.subject.conclude(job.pod, Phase::Failed, export(job, &backup).await).await
}

async fn export(job: &Job<'_, Backup>, backup: &Backup) -> Result<()> {
    let (pod, spec) = (job.pod, &backup.spec);
    let prefix = Place::of(&spec.job.storage)?;
    let storage = Storage::new(pod, &spec.job.storage, &prefix);
    let earlier = own_data(backup).ok().flatten().filter(|earlier| earlier.key().ends_with(EXTENSION));
    if let Some(earlier) = &earlier
        && let Some((time, size)) =
            take_over(&storage, &prefix, earlier).await.map_err(Error::outage_is_not_final)?
    {
        return complete(job, time, size).await;
    }
    storage.is_in_use(&prefix).await?;
    // Dumps share their prefix, and two that are applied together begin within one second.
    let place =
        earlier.map_or_else(|| prefix.join(&format!("backup-{:.6}{EXTENSION}", Timestamp::now())), Ok)?;
    job.subject.advance(Phase::Prepare.report(), |backup| claim(backup, &place, false)).await?;

    let database = job.required_database("from", spec.from.as_deref()).await?;
    let workspace = Workspace::claim(pod.staging()).await?;
    let name = place.key().rsplit('/').next().and_then(|file| file.strip_suffix(EXTENSION));
    let folder = workspace.folder(name.unwrap_or_default())?;
    let arguments = command::dumpling(spec, &database, pod.time("commitTs", &spec.commit_ts)?, &folder);
    let dump = async {
        job.subject.advance(Phase::Running.report(), |_| {}).await?;
        Run { tool: Tool::Dumpling, arguments, failed: Reason::DumpTidbClusterFailed }.run(pod, |_| {}).await
    };
    job.with_gc_raised(Some(&database), &spec.transfer, dump).await?;
    let metadata = std::fs::read_to_string(folder.join(METADATA)).map_err(|error| {
        Reason::DumpTidbClusterFailed.because(format!("dumpling left no {METADATA} in its --output: {error}"))
    })?;

    let at_most = archive::packed_length(&folder).map_err(on_volume(&folder))?;
    let size = storage.upload(&place, at_most, move |output| archive::pack(&folder, output)).await?;
    drop(workspace);
    read_back(&storage, &place, size).await.map_err(Error::outage_is_not_final)?;
    complete(job, archive::position(&metadata), size).await
}

/// Returns the time and size of the archive that an earlier attempt finished, or else removes what it left.
async fn take_over(
    storage: &Storage<'_>,
    prefix: &Place,
    place: &Place,
) -> Result<Option<(Option<Tso>, u64)>> {
    storage.is_in_use(prefix).await?;
    if storage.is_offline() {
        return Ok(None);
    }
    let found = async {
        let object = storage.find(place).await?;
        Ok::<_, Error>((storage.read(&object, archive::verify).await?, object.size))
    };
    match found.await {
        Err(error) if error.is(Reason::BackupNotFound) || error.is(Reason::BackupDamaged) => {
            // The new archive replaces it anyway, so credentials that may not delete are enough.
            _ = storage.remove_archive(place, &Default::default()).await;
            Ok(None)
        }
        found => found.map(Some),
    }
}

async fn read_back(storage: &Storage<'_>, place: &Place, size: u64) -> Result<()> {
    let object = storage.find(place).await?;
    if object.size != size {
        return Err(
            Reason::BackupDamaged.because(format!("{place} has {} of the {size} bytes sent", object.size))
        );
    }
    if storage.is_offline() { Ok(()) } else { storage.read(&object, archive::verify).await.map(drop) }
}

async fn complete(job: &Job<'_, Backup>, time: Option<Tso>, size: u64) -> Result<()> {
    let details = |backup: &mut Backup| {
        record_size(backup, size);
        backup.stages().commit_ts = time.map(|time| time.to_string()).unwrap_or_default();
    };
    job.subject.advance(Phase::Complete.report(), details).await.map(drop)
}
