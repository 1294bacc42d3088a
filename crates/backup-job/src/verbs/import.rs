//! Loads a dump with lightning, which starts only once all of the archive has been found sound.

use windlass_api::tidb::Restore;
use windlass_backup_protocol::{Phase, Place, pod::Tool};

use super::Job;
use crate::{
    dump::{Workspace, archive, command},
    error::{Reason, Result},
    stages::Staged,
    storage::Storage,
    tool::Run,
};

/// After either, lightning exits with zero.
const QUIET_FAILURES: [&str; 2] = ["tidb lightning canceled", "failed to start HTTP server"];

pub async fn run(job: &Job<'_, Restore>, place: Option<Place>) -> Result<()> {
    let Some(restore) = job.unfinished().await? else { return Ok(()) };
    job.subject.conclude(job.pod, Phase::Failed, import(job, &restore, place).await).await
}

async fn import(job: &Job<'_, Restore>, restore: &Restore, place: Option<Place>) -> Result<()> {
    let (pod, spec) = (job.pod, &restore.spec);
    let place = place.map_or_else(|| Place::archive_in(&spec.job.storage), Ok)?;
    let database = job.required_database("to", spec.to.as_deref()).await?;
    let storage = Storage::new(pod, &spec.job.storage, &place);
    let object = storage.find_promptly(&place).await?;
    job.subject.advance(Phase::Running.report(), |_| {}).await?;

    let workspace = Workspace::claim(pod.staging()).await?;
    let top = workspace.folder("dump")?;
    let unpack =
        move |input: &mut dyn std::io::Read| Ok((archive::unpack(input, &top)?, archive::innermost(&top)?));
    let (time, folder) = storage.read(&object, unpack).await?;

    let config = pod.private_file(&command::lightning_config(&database))?;
    let arguments = command::lightning(&spec.transfer.table_filter, &database, config.path(), &folder);
    let (failed, mut gave_up) = (Reason::LoaderBackupDataFailed, None);
    let hear = |line: &str| {
        if QUIET_FAILURES.iter().any(|start| line.starts_with(start)) {
            gave_up = Some(failed.because(format!("the import is unfinished: {line}")));
        }
    };
    Run { tool: Tool::Lightning, arguments, failed }.run(pod, hear).await?;
    gave_up.map_or(Ok(()), Err)?;
    let details = |restore: &mut Restore| {
        restore.stages().commit_ts = time.map(|time| time.to_string()).unwrap_or_default()
    };
    job.subject.advance(Phase::Complete.report(), details).await.map(drop)
}
