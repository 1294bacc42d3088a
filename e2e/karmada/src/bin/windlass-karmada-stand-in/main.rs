//! Plays the one of Karmada's programs by whose name it is called.
//!
//! It reads its certificates and its kubeconfig once, so a pod that is not restarted fails when they expire.

mod api;
mod extension;
mod flags;
mod manager;
mod serve;
mod webhook;

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};

use self::flags::Flags;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Program {
    AggregatedApiServer,
    ControllerManager,
    Descheduler,
    MetricsAdapter,
    Scheduler,
    Search,
    Webhook,
}

impl Program {
    fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("karmada-")? {
            "aggregated-apiserver" => Self::AggregatedApiServer,
            "controller-manager" => Self::ControllerManager,
            "descheduler" => Self::Descheduler,
            "metrics-adapter" => Self::MetricsAdapter,
            "scheduler" => Self::Scheduler,
            "search" => Self::Search,
            "webhook" => Self::Webhook,
            _ => return None,
        })
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut args = env::args();
    let path = args.next().unwrap_or_default();
    let name = Path::new(&path).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let program =
        Program::named(name).context("call the stand-in by the name of one of Karmada's programs")?;
    let flags = Flags::parse(program, args)?;
    eprintln!("a stand-in for {name}");

    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        outcome = run(program, name, &flags) => outcome,
        _ = terminate.recv() => Ok(()),
    }
}

async fn run(program: Program, name: &str, flags: &Flags) -> Result<()> {
    let client = api::connect(flags.get("kubeconfig")?)?;
    match program {
        Program::Webhook => webhook::run(client, flags).await,
        Program::AggregatedApiServer | Program::MetricsAdapter | Program::Search => {
            extension::run(program, flags).await
        }
        Program::ControllerManager | Program::Scheduler | Program::Descheduler => {
            manager::run(program, name, client, flags).await
        }
    }
}
