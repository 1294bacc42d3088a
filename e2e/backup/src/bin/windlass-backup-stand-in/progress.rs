//! Log lines in the format of PingCAP's tools, and the points at which a test can stop a tool.

use std::env;
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;
use windlass_backup_stand_in::{Ask, Halfway, Tables};

#[derive(Debug, thiserror::Error)]
#[error("context canceled")]
pub struct Canceled;

pub fn log(level: &str, rest: &str) {
    // br logs to a file unless it is told otherwise.
    let is_br = env::args().next().is_some_and(|path| path.ends_with("br"));
    if !is_br || env::var_os("BR_LOG_TO_TERM").is_some() {
        println!(
            "[{}] [{level}] [stand-in] {rest}",
            Timestamp::now().strftime("%Y/%m/%d %H:%M:%S%.3f +00:00")
        );
    }
}

pub async fn each_table(
    step: &str,
    tables: &Tables,
    mut work: impl AsyncFnMut(&str, &[u8]) -> Result<()>,
) -> Result<()> {
    let total = tables.len();
    for (done, (table, content)) in tables.iter().enumerate() {
        if done == total / 2 {
            halfway().await?;
        }
        work(table, content).await?;
        let (done, percent) = (done + 1, (done + 1) as f64 * 100.0 / total as f64);
        log(
            "INFO",
            &format!("[progress] [step={step:?}] [progress={percent:.2}%] [count=\"{done} / {total}\"]"),
        );
    }
    Ok(())
}

pub async fn halfway() -> Result<()> {
    obey(false).await
}

pub async fn at_checksum() -> Result<()> {
    obey(true).await
}

async fn obey(at_checksum: bool) -> Result<()> {
    let mut has_hung = false;
    loop {
        match (Ask::Halfway { at_checksum, has_hung }).send()? {
            Halfway::GoOn => return Ok(()),
            Halfway::Fail => bail!("[BR:KV:ErrKVUnknown]a store went away"),
            Halfway::Cancel => bail!(Canceled),
            Halfway::Hang => has_hung = true,
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
