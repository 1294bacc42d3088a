//! `br backup` and `br restore`. Each table is one file, named `.sst` but holding the table's bytes as they are.

use anyhow::{Context, Result, ensure};
use prost::Message;
use ring::digest::{SHA256, digest};
use windlass_backup_stand_in::brpb::{BackupMeta, File, Schema};
use windlass_backup_stand_in::{Ask, Storage, Tables};

use crate::command_line::CommandLine;
use crate::progress::{at_checksum, each_table, log};

pub const META: &str = "backupmeta";
pub const LOCK: &str = "backup.lock";
const CHECKPOINT: &str = "checkpoints/backup/checkpoint.meta";
const IN_USE: &str = "there may be some backup files in the path already: [BR:Common:ErrInvalidArgument]";

pub async fn back_up(line: &CommandLine<'_>) -> Result<()> {
    line.pd()?.log_task().await?;
    let storage = line.storage("storage")?;
    let found = storage.keys().await?;
    let has = |key: &str| found.iter().any(|found| found == key);
    ensure!(!has(META), "backup meta file exists, {IN_USE}");
    let ts = if has(CHECKPOINT) {
        log("INFO", "[\"resuming from the checkpoint\"]");
        serde_json::from_slice(&storage.read(CHECKPOINT).await?)?
    } else {
        let has_data = found.iter().any(|key| key.ends_with(".sst"));
        ensure!(!(has(LOCK) && has_data), "backup lock file and sst file exist, {IN_USE}");
        line.ts("backupts")?.map_or_else(|| Ask::Now.send(), Ok)?
    };
    storage.write(LOCK, "a backup writes here").await?;
    let keeps_checkpoint = line.get("use-checkpoint") != Some("false") && line.get("lastbackupts").is_none();
    if keeps_checkpoint {
        storage.write(CHECKPOINT, ts.to_string()).await?;
    }

    let loses_rows = Ask::LosesRows.send()?;
    let mut meta = BackupMeta { end_version: ts, ..Default::default() };
    each_table("Full Backup", &line.select(Ask::TablesAt(ts).send()?)?, async |table, content| {
        meta.schemas.push(Schema { crc64xor: checksum(content) });
        let content = if loses_rows { &content[..content.len() / 2] } else { content };
        let (name, size) = (format!("1/{table}.sst"), content.len() as u64);
        if !(has(CHECKPOINT) && has(&name)) {
            storage.write(&name, content).await?;
        }
        meta.files.push(File {
            name,
            sha256: sha256(content),
            crc64xor: checksum(content),
            total_bytes: size,
            size,
        });
        Ok(())
    })
    .await?;
    storage.write(META, meta.encode_to_vec()).await?;
    at_checksum().await?;
    let agree = meta.files.iter().zip(&meta.schemas).all(|(file, table)| file.crc64xor == table.crc64xor);
    ensure!(agree, "[BR:Backup:ErrBackupChecksumMismatch]backup checksum mismatch");
    if keeps_checkpoint {
        storage.delete(CHECKPOINT).await?;
    }
    log("INFO", &format!("[\"Full Backup success summary\"] [BackupTS={ts}]"));
    Ok(())
}

pub async fn restore(line: &CommandLine<'_>) -> Result<()> {
    let (_, tables) = read(&line.storage("storage")?).await?;
    load(line, "Full Restore", tables).await
}

/// Forgets the checkpoint of a restore, and leaves its tables.
pub async fn abort_restore(line: &CommandLine<'_>) -> Result<()> {
    line.pd()?.log_task().await?;
    line.backend("storage")?;
    Ask::SetRestoring(false).send()
}

pub async fn meta(storage: &Storage) -> Result<BackupMeta> {
    Ok(Message::decode(&storage.read(META).await.context("load backupmeta failed")?[..])?)
}

/// The TSO of a snapshot, and its tables.
pub async fn read(storage: &Storage) -> Result<(u64, Tables)> {
    let (meta, mut tables) = (meta(storage).await?, Tables::new());
    for File { name, sha256: expected, .. } in meta.files {
        let content = storage.read(&name).await?;
        ensure!(sha256(&content) == expected, "{name}: [BR:Restore:ErrRestoreChecksumMismatch]");
        tables.insert(name.trim_start_matches("1/").trim_end_matches(".sst").into(), content);
    }
    Ok((meta.end_version, tables))
}

/// Tables that exist are refused, unless an earlier try of the restore made them.
pub async fn load(line: &CommandLine<'_>, step: &str, tables: Tables) -> Result<()> {
    line.pd()?.log_task().await?;
    let (tables, present) = (line.select(tables)?, Ask::TablesAt(u64::MAX).send::<Tables>()?);
    let is_fresh = tables.keys().all(|table| !present.contains_key(table));
    ensure!(
        is_fresh || Ask::IsRestoring.send()?,
        "[BR:Restore:ErrTablesAlreadyExisted]tables already existed"
    );
    Ask::SetRestoring(true).send::<()>()?;
    each_table(step, &tables, async |table, content| Ask::Write(table.into(), content.into()).send()).await?;
    log("INFO", &format!("[\"{step} success summary\"]"));
    Ask::SetRestoring(false).send()
}

fn checksum(content: &[u8]) -> u64 {
    sha256(content).into_iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(byte))
}

fn sha256(content: &[u8]) -> Vec<u8> {
    digest(&SHA256, content).as_ref().into()
}
