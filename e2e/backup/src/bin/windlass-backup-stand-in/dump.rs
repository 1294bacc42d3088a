//! dumpling and tidb-lightning. Each table is one file, named `.sql` but holding the table's bytes as they are.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::Value;
use windlass_backup_stand_in::{Ask, Tables};

use crate::command_line::CommandLine;
use crate::progress::each_table;

const DATA_FILE: &str = ".000000000.sql";

pub async fn export(line: &CommandLine<'_>) -> Result<()> {
    line.require("host")?;
    log_in(line.get("password"))?;
    let (folder, started) = (Path::new(line.require("output")?), date());
    let ts = line.ts("snapshot")?.map_or_else(|| Ask::Now.send(), Ok)?;
    fs::create_dir_all(folder)?;
    each_table("dump", &line.select(Ask::TablesAt(ts).send()?)?, async |table, content| {
        Ok(fs::write(folder.join(format!("{table}{DATA_FILE}")), content)?)
    })
    .await?;
    let position = format!("SHOW MASTER STATUS:\n\tLog: tidb-binlog\n\tPos: {ts}\n\tGTID:\n");
    let metadata = format!("Started dump at: {started}\n{position}\nFinished dump at: {}\n", date());
    Ok(fs::write(folder.join("metadata"), metadata)?)
}

pub async fn import(line: &CommandLine<'_>) -> Result<()> {
    line.require("tidb-host")?;
    ensure!(line.require("backend")? == "tidb", "the stand-in plays only the backend `tidb`");
    let config = line.get("config").map(fs::read_to_string).transpose().context("cannot read the config")?;
    let config: Value =
        toml::from_str(&config.unwrap_or_default()).ok().context("cannot parse the config")?;
    log_in(line.get("tidb-password").or(config["tidb"]["password"].as_str()))?;
    let mut tables = Tables::new();
    gather(Path::new(line.require("d")?), &mut tables)?;
    each_table("import", &line.select(tables)?, async |table, content| {
        Ask::Write(table.into(), content.into()).send()
    })
    .await?;
    println!("tidb lightning exit successfully");
    Ok(())
}

fn gather(folder: &Path, tables: &mut Tables) -> Result<()> {
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            gather(&entry.path(), tables)?;
        } else if let Some(table) = entry.file_name().to_string_lossy().strip_suffix(DATA_FILE) {
            tables.insert(table.into(), fs::read(entry.path())?);
        }
    }
    Ok(())
}

fn log_in(password: Option<&str>) -> Result<()> {
    ensure!(
        Ask::IsPassword(password.unwrap_or_default().into()).send::<bool>()?,
        "Error 1045 (28000): Access denied"
    );
    Ok(())
}

fn date() -> String {
    Timestamp::now().strftime("%Y-%m-%d %H:%M:%S").to_string()
}
