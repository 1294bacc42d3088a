//! A manager on settled clusters: its start, two periods at rest, and then edits.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::ensure;
use windlass_e2e::Running;

use super::{Fleet, Manager, Network, edits, usage};
use crate::cost;

const START_LIMIT: Duration = Duration::from_secs(600);
/// With no write for this long, a manager has finished with what it found.
const QUIET: Duration = Duration::from_secs(3);

pub struct Measurement {
    /// At rest, by resource.
    writes: BTreeMap<String, u64>,
    peak_mib: f64,
    cpu_to_start: f64,
    cpu_at_rest: f64,
}

pub fn print_heading() {
    println!(
        "\n| Manager | Clusters | Peak memory | Start | CPU to start | CPU at rest | Passes per cluster | Writes at rest \
         | Edit p50 | Edit p99 | p50, a PD hanging | p99, a PD hanging |\n|---|{}",
        "--:|".repeat(11)
    );
}

/// Returns once the manager has called the PD of every cluster.
async fn start(manager: &Manager, fleet: &Fleet, network: &Network) -> anyhow::Result<Running> {
    network.backend().asked.clear();
    let (process, started) = (manager.start(&fleet.admin, fleet.plane.kubeconfig()).await?, Instant::now());
    while network.backend().asked.len() < fleet.size.into() {
        ensure!(started.elapsed() < START_LIMIT, "{} did not get to every cluster", manager.name);
        usage(&process).map_err(|error| error.context(process.log()))?;
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(process)
}

/// The writes since `before`, but for those to the locks.
async fn writes_since(
    fleet: &Fleet,
    before: &BTreeMap<String, u64>,
) -> anyhow::Result<BTreeMap<String, u64>> {
    let mut writes = cost::writes_since(&fleet.admin, before).await?;
    writes.retain(|resource, _| !matches!(resource.as_str(), "leases" | "endpoints"));
    Ok(writes)
}

/// Lets our manager do what it does once to clusters that it has not seen, and says what that cost.
pub async fn first_start(manager: &Manager, fleet: &Fleet, network: &Network) -> anyhow::Result<String> {
    let (before, started) = (cost::writes(&fleet.admin).await?, Instant::now());
    let process = start(manager, fleet, network).await?;
    let (mut writes, mut took) = (writes_since(fleet, &before).await?, started.elapsed());
    loop {
        tokio::time::sleep(QUIET).await;
        let so_far = writes_since(fleet, &before).await?;
        if so_far == writes {
            break;
        }
        (writes, took) = (so_far, started.elapsed());
        ensure!(took < START_LIMIT, "{} does not stop writing: {writes:?}", manager.name);
    }
    let (usage, size, seconds) = (usage(&process)?, fleet.size, took.as_secs_f64());
    Ok(format!(
        "First start of {} on {size} clusters: at most {seconds:.0} s, {:.1} MiB, {:.2} s of CPU, writes {writes:?}",
        manager.name, usage.peak_mib, usage.cpu_seconds
    ))
}

pub async fn measure(manager: &Manager, fleet: &Fleet, network: &Network) -> anyhow::Result<Measurement> {
    let started = Instant::now();
    let process = start(manager, fleet, network).await?;
    let (start_seconds, cpu_to_start) = (started.elapsed().as_secs_f64(), usage(&process)?.cpu_seconds);

    let (before, passes) = (cost::writes(&fleet.admin).await?, manager.passes().await?);
    let cpu_before = usage(&process)?.cpu_seconds;
    tokio::time::sleep(2 * manager.period).await;
    let cpu_at_rest = usage(&process)?.cpu_seconds - cpu_before;
    let passes = (manager.passes().await? - passes) / f64::from(fleet.size);
    let writes = writes_since(fleet, &before).await?;

    let plain = edits::measure(fleet).await?;
    let hanging = edits::measure_beside_a_hanging_pd(fleet, network).await?;
    let peak_mib = usage(&process)?.peak_mib;
    println!(
        "| {} | {} | {peak_mib:.1} MiB | {start_seconds:.1} s | {cpu_to_start:.2} s | {cpu_at_rest:.2} s | {passes:.1} | {} \
         | {plain} | {hanging} |",
        manager.name,
        fleet.size,
        writes.values().sum::<u64>(),
    );
    Ok(Measurement { writes, peak_mib, cpu_to_start, cpu_at_rest })
}

impl Measurement {
    pub fn check_silence(&self) -> anyhow::Result<()> {
        ensure!(self.writes.is_empty(), "Windlass wrote at rest: {:?}", self.writes);
        Ok(())
    }

    pub fn compare(&self, peer: &Self, size: u16) -> String {
        let share = |figure: fn(&Self) -> f64| 100.0 * figure(self) / figure(peer);
        format!(
            "At {size} clusters Windlass takes {:.1}% of upstream's memory, {:.1}% of its CPU to start and {:.1}% at rest. \
             Upstream's writes at rest: {:?}",
            share(|run| run.peak_mib),
            share(|run| run.cpu_to_start),
            share(|run| run.cpu_at_rest),
            peer.writes,
        )
    }
}
