//! The benchmark of the backup controller: what it costs to hold finished Backups, and that it writes nothing.

mod fleet;

use std::{
    path::{Path, PathBuf},
    process::Command,
    slice,
    time::{Duration, Instant},
};

use anyhow::ensure;
use windlass_cluster::{ControlPlane, process::Run};
use windlass_e2e::{Admin, Running, binary, sum};

use crate::cost::{self, Usage};

const MOST_MIB: f64 = 60.0;
const START_LIMIT: Duration = Duration::from_secs(180);

#[derive(clap::Args)]
pub struct Args {
    /// How many schedules there are, each with ten Backups
    #[arg(long, default_value = "1000", value_parser = clap::value_parser!(u16).range(1..))]
    schedules: u16,
    /// For how many seconds the controller is watched at rest
    #[arg(long, default_value = "60")]
    rest: u64,
    /// The windlass-backup to measure. By default, the one built with the benchmark
    #[arg(long, value_name = "PATH")]
    controller: Option<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let program = args.controller.unwrap_or_else(|| binary("backup"));
    ensure!(program.is_file(), "--controller: {} is not a file", program.display());
    let server = ControlPlane::start()?;
    Command::new(&program).arg("install").arg("--kubeconfig").arg(server.kubeconfig()).read()?;
    let admin = Admin::connect(server.kubeconfig(), "default").await?;
    let bytes = fleet::create(&admin, args.schedules).await?;
    let backups = u32::from(args.schedules) * fleet::BACKUPS_EACH;

    println!("| Schedules | Backups | Run | Peak memory | Start | CPU to start | CPU at rest | Writes |");
    println!("|--:|--:|---|--:|--:|--:|--:|--:|");
    let mut verdict = Ok(());
    for (run, rest) in [("First start", 0), ("Restart", args.rest)] {
        let (before, started) = (cost::writes(&admin).await?, Instant::now());
        let mut controller = start(&program, server.kubeconfig(), args.schedules, backups).await?;
        let (seconds, at_start) = (started.elapsed().as_secs_f64(), Usage::of(slice::from_ref(&controller))?);
        tokio::time::sleep(Duration::from_secs(rest)).await;
        let at_end = Usage::of(slice::from_ref(&controller))?;
        controller.stop().await;
        let mut writes = cost::writes_since(&admin, &before).await?;
        writes.retain(|resource, _| !matches!(resource.as_str(), "leases" | "endpoints"));
        println!(
            "| {} | {backups} | {run} | {:.1} MiB | {seconds:.1} s | {:.2} s | {:.2} s in {rest} s | {} |",
            args.schedules,
            at_end.peak_mib,
            at_start.cpu_seconds,
            at_end.cpu_seconds - at_start.cpu_seconds,
            writes.values().sum::<u64>(),
        );
        if at_end.peak_mib >= MOST_MIB {
            verdict = Err(anyhow::anyhow!("{run}: the peak memory is not under {MOST_MIB} MiB"));
        }
        if !writes.is_empty() {
            verdict = Err(anyhow::anyhow!("{run}: a settled system was written to: {writes:?}"));
        }
    }
    println!("\nA Backup is {bytes} bytes of JSON.");
    verdict
}

/// Returns once every object has had a pass, and the metrics show that each schedule has found its Backups.
async fn start(program: &Path, kubeconfig: &Path, schedules: u16, backups: u32) -> anyhow::Result<Running> {
    let mut command = Command::new(program);
    // Where the locks are.
    command.env("NAMESPACE", "default");
    command.args(["--metrics-addr=127.0.0.1:0", "--time-zone=UTC", "--kubeconfig"]).arg(kubeconfig);
    let (controller, started) = (Running::start(&mut command), Instant::now());
    loop {
        let metrics = controller.metrics().await;
        let passes = sum(&metrics, "controller_runtime_reconcile_time_seconds_count");
        let sizes = sum(&metrics, "windlass_backup_schedule_last_success_size_bytes");
        if passes >= f64::from(backups + u32::from(schedules))
            && sizes == f64::from(schedules) * fleet::SIZE as f64
        {
            return Ok(controller);
        }
        ensure!(started.elapsed() < START_LIMIT, "it did not get to every object:\n{}", controller.log());
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}
