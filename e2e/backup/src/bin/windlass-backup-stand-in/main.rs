//! Plays br, dumpling, tidb-lightning or tikv-ctl, whichever it is called as.

mod command_line;
mod dump;
mod flags;
mod log;
mod progress;
mod snapshot;

use std::env;
use std::process::ExitCode;

use anyhow::{Result, bail};
use tokio::signal::unix::{SignalKind, signal};
use windlass_backup_stand_in::Ask;

use crate::command_line::CommandLine;
use crate::progress::Canceled;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let mut words: Vec<_> = env::args().collect();
    words[0] = words[0].rsplit('/').next().unwrap_or_default().to_owned();
    let tool = &words[0];
    let outcome = tokio::select! {
        biased;
        outcome = interruption(tool) => outcome,
        outcome = run(&words) => outcome,
    };
    let Err(error) = outcome else { return Ok(ExitCode::SUCCESS) };
    if tool == "tidb-lightning" && error.is::<Canceled>() {
        println!("tidb lightning canceled");
        return Ok(ExitCode::SUCCESS);
    }
    let cause = format!("{error:#}");
    progress::log("ERROR", &format!("[\"{tool} failed\"] [error={cause:?}]"));
    eprintln!("Error: {cause}");
    Ok(ExitCode::FAILURE)
}

/// br and lightning handle SIGTERM. The others just die of it.
async fn interruption(tool: &str) -> Result<()> {
    if !["br", "tidb-lightning"].contains(&tool) {
        return std::future::pending().await;
    }
    signal(SignalKind::terminate())?.recv().await;
    bail!(Canceled)
}

async fn run(words: &[String]) -> Result<()> {
    Ask::NoteCall(words.to_vec()).send::<()>()?;
    let line = CommandLine::parse(words.iter().map(String::as_str))?;
    match line.command[..] {
        ["br", "backup", _] => snapshot::back_up(&line).await,
        ["br", "restore", "point"] => log::restore(&line).await,
        ["br", "restore", _] => snapshot::restore(&line).await,
        ["br", "abort", "restore", _] => snapshot::abort_restore(&line).await,
        ["br", "log", "start"] => log::start(&line).await,
        ["br", "log", "truncate"] => log::truncate(&line).await,
        ["br", "log", verb] => log::steer(&line, verb).await,
        ["br", "operator", "base64ify"] => log::print_backend(&line),
        ["tikv-ctl", "compact-log-backup"] => log::compact(&line).await,
        ["dumpling"] => dump::export(&line).await,
        ["tidb-lightning"] => dump::import(&line).await,
        _ => bail!("`{}` needs a subcommand", line.command.join(" ")),
    }
}
