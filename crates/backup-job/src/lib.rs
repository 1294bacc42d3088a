//! The program in the backup controller's Jobs. It reads its resource, runs br, dumpling, lightning or tikv-ctl,
//! and writes the resource's status. `verbs` has one module for each kind of Job; the rest is what they use.
//!
//! Three things stay true wherever it is killed. The place that it writes to is in the status before the first byte is.
//! The old GC lifetime is on the resource before the new one is set. Complete is stored only after the data was read back.

mod br;
mod cli;
mod database;
mod dump;
mod error;
mod gc;
mod kms;
mod pod;
mod secrets;
mod stages;
mod storage;
mod subject;
#[cfg(test)]
mod tests;
mod tool;
mod verbs;

use std::{ffi::OsString, process::ExitCode, time::Duration};

use anyhow::anyhow;
use clap::Parser;
pub use cli::is_verb;
use tokio::signal::unix::{SignalKind, signal};

use crate::{cli::Cli, error::Error, pod::Pod};

const NAME: &str = "backup-job";
/// Within the 30 seconds that a pod gets.
const WIND_DOWN: Duration = Duration::from_secs(25);

pub fn main() -> ExitCode {
    windlass_runtime::main_without_controllers(NAME, 2, run(Cli::parse()))
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    // The first process of a container gets no signal that it has not asked for.
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let text = |raw: OsString| raw.to_string_lossy().into_owned();
    let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
    let pod = Pod::new(variables.collect(), jiff::tz::TimeZone::system())?;
    let client = windlass_runtime::connect(cli.kubeconfig.as_deref(), NAME).await?;
    let stop = async {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        pod.stop.cancel();
        tokio::time::sleep(WIND_DOWN).await;
        Err(Error::Stopped)
    };
    let result = tokio::select! { result = cli.run(&pod, &client) => result, late = stop => late };
    // Upstream's sign to sidecars, for those that share this folder.
    _ = std::fs::File::create(pod.scratch().join("pod/main-terminated"));
    result.map_err(|error| anyhow!(pod.secrets.mask(&error.to_string())))
}
