//! `br log`, `br restore point`, and the compaction of a log.

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use prost::Message;
use windlass_backup_stand_in::brpb::{BackupMeta, StreamBackupTaskInfo};
use windlass_backup_stand_in::{Ask, Change, LOG_CHECKPOINT, LOG_FILES, Storage};

use crate::command_line::{CommandLine, with_keys};
use crate::progress::{halfway, log};
use crate::snapshot::{self, LOCK, META};

const TRUNCATING: &str = "truncating.lock";
const TRUNCATED_UNTIL: &str = "v1_stream_trancate_safepoint.txt";

pub async fn start(line: &CommandLine<'_>) -> Result<()> {
    let (pd, storage, name) = (line.pd()?, line.storage("storage")?, line.require("task-name")?);
    let now = Ask::Now.send()?;
    let mut start_ts = line.ts("start-ts")?.unwrap_or(now);
    ensure!(start_ts <= now, "invalid timestamps, startTS {start_ts} should be smaller than currentTS {now}");
    ensure!(pd.log_task().await?.is_none(), "[BR:Stream:ErrStreamLogTaskExist]stream task already exists");
    if storage.find(LOCK).await?.is_some() {
        // A log that is there is carried on from its end, whatever the flags say.
        (_, start_ts) = span(&storage).await?;
    } else {
        storage.write(LOCK, "a log backup writes here").await?;
        storage
            .write(META, BackupMeta { start_version: start_ts, ..Default::default() }.encode_to_vec())
            .await?;
    }
    let storage = with_keys(line.backend("storage")?);
    pd.start_log_task(&StreamBackupTaskInfo { storage, start_ts, name: name.into() }).await
}

pub async fn steer(line: &CommandLine<'_>, verb: &str) -> Result<()> {
    let name = line.require("task-name")?;
    let task = line.pd()?.log_task().await?.filter(|task| task.info.name == name);
    let task =
        task.with_context(|| format!("no such task {name}: [BR:PiTR:ErrPiTRTaskNotFound]task not found"))?;
    match (verb, task.is_paused().await?) {
        ("pause", true) => bail!("The task {name} is paused already.: [BR:KV:ErrKVUnknown]"),
        ("pause", false) => task.pause().await,
        ("resume", false) => bail!("The task {name} is active already.: [BR:KV:ErrKVUnknown]"),
        ("resume", true) => task.resume().await,
        _ => task.stop().await,
    }
}

pub async fn truncate(line: &CommandLine<'_>) -> Result<()> {
    ensure!(line.get("yes") == Some("true"), "without --yes, br asks at the terminal");
    let (storage, until) = (line.storage("storage")?, line.ts("until")?.context("--until is needed")?);
    ensure!(
        storage.find(TRUNCATING).await?.is_none(),
        "locked: another truncation may be running; see {TRUNCATING}"
    );
    // One that is killed leaves its lock.
    storage.write(TRUNCATING, "a truncation runs here").await?;
    let outcome = delete_until(&storage, until).await;
    storage.delete(TRUNCATING).await.and(outcome)
}

async fn delete_until(storage: &Storage, until: u64) -> Result<()> {
    halfway().await?;
    let (first, _) = span(storage).await?;
    storage.write(TRUNCATED_UNTIL, until.max(first).to_string()).await?;
    for (_, key) in files(storage).await?.iter().filter(|(end, _)| *end < until) {
        storage.delete(key).await?;
    }
    Ok(())
}

pub async fn restore(line: &CommandLine<'_>) -> Result<()> {
    ensure!(
        Ask::IsGcOff.send::<bool>()?,
        "the stand-in restores to a point in time only while TiKV's GC is off"
    );
    let (from, mut tables) = match (line.get("full-backup-storage"), line.ts("start-ts")?) {
        (Some(_), None) => snapshot::read(&line.storage("full-backup-storage")?).await?,
        (None, Some(from)) => (from, Default::default()),
        _ => bail!("just need fill one for start-ts and full-backup-storage"),
    };
    let storage = line.storage("storage")?;
    let (first, last) = span(&storage).await?;
    let until = line.ts("restored-ts")?.unwrap_or(last);
    ensure!(
        first <= from && from <= until && until <= last,
        "restore log from {from} to {until}, but the current existed log from {first} to {last}"
    );
    changes(&storage, from, until).await?.iter().for_each(|change| change.apply(&mut tables));
    snapshot::load(line, "Restore KV Files", tables).await?;
    log("INFO", &format!("[\"restore log success summary\"] [restore-from={from}] [restore-to={until}]"));
    Ok(())
}

pub fn print_backend(line: &CommandLine) -> Result<()> {
    let backend = line.backend("storage")?;
    let backend = if line.get("load-creds") == Some("true") { with_keys(backend) } else { backend };
    println!("{}", BASE64_STANDARD.encode(backend.encode_to_vec()));
    Ok(())
}

pub async fn compact(line: &CommandLine<'_>) -> Result<()> {
    let backend = Message::decode(&BASE64_STANDARD.decode(line.require("storage-base64")?)?[..])?;
    let storage = Storage::open(&with_keys(backend))?;
    let (from, until) = (line.require("from")?.parse()?, line.require("until")?.parse()?);
    let compacted = serde_json::to_vec(&changes(&storage, from, until).await?)?;
    storage.write(&format!("v1/compactions/{from}-{until}"), compacted).await
}

/// The first and last TSO to which the log can restore.
async fn span(storage: &Storage) -> Result<(u64, u64)> {
    let meta = snapshot::meta(storage).await?;
    ensure!(meta.end_version == 0, "the storage has been used for full backup");
    let truncated =
        storage.find(TRUNCATED_UNTIL).await?.map(|text| serde_json::from_slice(&text)).transpose()?;
    let first = meta.start_version.max(truncated.unwrap_or(0));
    let checkpoint = storage.find(LOG_CHECKPOINT).await?.and_then(|bytes| bytes.try_into().ok());
    Ok((first, checkpoint.map_or(first, u64::from_le_bytes)))
}

/// Each with the TSO at which it ends, oldest first.
async fn files(storage: &Storage) -> Result<Vec<(u64, String)>> {
    let dated = |key: String| Some((key.strip_prefix(LOG_FILES)?.parse().ok()?, key));
    Ok(storage.keys().await?.into_iter().filter_map(dated).collect())
}

async fn changes(storage: &Storage, from: u64, until: u64) -> Result<Vec<Change>> {
    let mut changes = Vec::<Change>::new();
    for (_, key) in files(storage).await? {
        changes.extend(serde_json::from_slice::<Vec<_>>(&storage.read(&key).await?)?);
    }
    changes.retain(|change| from < change.ts && change.ts <= until);
    Ok(changes)
}
