//! Compacts a span of a log backup with tikv-ctl, which is told the storage in a form that only br can write.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use windlass_api::tidb::{CompactBackup, CompactSpec, CompactStatus};
use windlass_backup_protocol::{Phase, Place, Report, Tso, pod::Tool};

use super::Job;
use crate::{
    br::storage_flags,
    error::{Error, Reason, Result},
    pod::Pod,
    storage::Storage,
    tool::{Arguments, Line, Run, progress::News},
};

pub async fn run(job: &Job<'_, CompactBackup>) -> Result<()> {
    let compaction = job.pod.unless_stopped(job.subject.read()).await?;
    if compaction.status.as_ref().is_some_and(is_over) {
        tracing::info!("there is nothing to do: {} has ended", job.subject.name);
        return Ok(());
    }
    let result = compact(job, &compaction.spec).await;
    if let Err(Error::Failed(cause) | Error::Unfinished(cause)) = &result {
        let Report { phase, reason, message, .. } = cause.report(Phase::RetryFailed, job.pod);
        record(job, phase, |status| status.message = format!("{reason}: {message}")).await?;
    }
    result
}

fn is_over(status: &CompactStatus) -> bool {
    Phase::Complete.is(&status.state) || Phase::Failed.is(&status.state)
}

async fn record(
    job: &Job<'_, CompactBackup>,
    state: Phase,
    details: impl Fn(&mut CompactStatus),
) -> Result<()> {
    let change = |compaction: &mut CompactBackup| {
        let status = compaction.status.get_or_insert_default();
        if !is_over(status) {
            (status.state, status.message) = (state.to_string(), String::new());
            details(status);
        }
    };
    job.subject.update(change).await.map(drop)
}

async fn compact(job: &Job<'_, CompactBackup>, spec: &CompactSpec) -> Result<()> {
    let pod = job.pod;
    let from = pod.time("startTs", &spec.start_ts)?.unwrap_or(Tso(0));
    let until =
        pod.time("endTs", &spec.end_ts)?.ok_or_else(|| Reason::InvalidSpec.because("endTs is needed"))?;
    let prefix = Place::of(&spec.job.storage)?;
    if !Storage::new(pod, &spec.job.storage, &prefix).is_in_use(&prefix).await? {
        return Err(Reason::BackupNotFound.because(format!("there is no log backup in {prefix}")));
    }
    record(job, Phase::Running, |_| {}).await?;

    let arguments = tikv_ctl(&encoded_storage(pod, spec).await?, from, until, spec.concurrency);
    let run = Run { tool: Tool::TikvCtl, arguments, failed: Reason::CompactionFailed };
    let news: CompactionNews = run.follow(pod, &job.subject).await?;
    if let Some(why) = news.aborted {
        return Err(Reason::CompactionFailed.because(format!("tikv-ctl gave up: {why}")));
    }
    let details = |status: &mut CompactStatus| {
        status.end_ts = until.to_string();
        status.progress.clone_from(&news.progress);
    };
    record(job, Phase::Complete, details).await
}

/// It holds the SAS token, if there is one, and so is masked from the moment it is printed.
async fn encoded_storage(pod: &Pod, spec: &CompactSpec) -> Result<String> {
    let arguments =
        Arguments::default().words(["operator", "base64ify"]).words(storage_flags(&spec.job.storage)?).0;
    let mut encoded = None;
    let hear = |line: &str| {
        if !line.is_empty() && BASE64_STANDARD.decode(line).is_ok() {
            pod.secrets.add(line);
            encoded = Some(line.to_owned());
        }
    };
    Run { tool: Tool::Br, arguments, failed: Reason::CompactionFailed }.run(pod, hear).await?;
    encoded.ok_or_else(|| Reason::CompactionFailed.because("br operator base64ify printed no storage"))
}

fn tikv_ctl(storage: &str, from: Tso, until: Tso, concurrency: Option<i64>) -> Vec<String> {
    let concurrency = concurrency.filter(|count| *count > 0).unwrap_or(4);
    let flags = Arguments::default()
        .words(["--log-level=INFO", "--log-format=json", "compact-log-backup"])
        .flag("storage-base64", [storage])
        .flag("from", [from])
        .flag("until", [until]);
    flags.words(["-N".into(), concurrency.to_string()]).0
}

#[derive(Clone, Default)]
struct CompactionNews {
    progress: String,
    /// tikv-ctl may log this and still exit with zero.
    aborted: Option<String>,
}

impl News<CompactBackup> for CompactionNews {
    fn hear(&mut self, line: &Line, _: Timestamp) -> bool {
        let count = |name| line.field(name).and_then(|count| count.parse::<u64>().ok()).unwrap_or(0);
        match &*line.message {
            "Finishing compaction." => {
                let [read, to_read, done, to_do] =
                    ["meta_completed", "meta_total", "bytes_compacted", "bytes_to_compact"].map(count);
                self.progress = format!("[READ_META({read}/{to_read}),COMPACT_WORK({done}/{to_do})]");
            }
            "Compaction aborted." => self.aborted = Some(line.field("err").unwrap_or_default().into()),
            _ => return false,
        }
        true
    }

    fn write(&self, compaction: &mut CompactBackup) {
        compaction.status.get_or_insert_default().progress.clone_from(&self.progress);
    }
}
