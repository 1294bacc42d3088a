//! One change over a pool: from creating the MachineConfig until the pool reports every node updated.

use std::time::{Duration, Instant};

use anyhow::ensure;
use windlass_e2e::{Kind, SimulatedNodes, objects};

use crate::{
    cost::{self, Usage},
    fleet::{BUDGET, Fleet, POOL},
    operator::Operator,
};

pub struct Measurement {
    seconds: f64,
    usage: Usage,
}

pub fn print_heading() {
    println!(
        "| Operator | Nodes | Time | Per node | Peak memory | CPU | Writes per node | Most out at once |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
}

pub async fn measure(operator: &Operator, nodes: usize) -> anyhow::Result<Measurement> {
    let fleet = Fleet::create(operator, nodes).await?;
    let (admin, limit) = (&fleet.admin, Duration::from_secs(3600));
    let simulated = SimulatedNodes::start(admin, "").await;
    let processes = operator.start(fleet.kubeconfig()).await;
    admin.until_within(limit, Kind::Pool, POOL, |pool| objects::is_rolled_out(pool, nodes)).await;
    let before = cost::writes(&fleet.admin).await?;

    let started = Instant::now();
    admin
        .create(Kind::MachineConfig, objects::config("50-change", POOL, "/etc/change", "data:,change"))
        .await;
    let done = |pool: &_| objects::target(pool) != fleet.config && objects::is_rolled_out(pool, nodes);
    admin.until_within(limit, Kind::Pool, POOL, done).await;
    let seconds = started.elapsed().as_secs_f64();

    let (usage, most_out) = (Usage::of(&processes)?, simulated.most_unavailable());
    let writes = cost::writes_since(&fleet.admin, &before)
        .await?
        .into_iter()
        .filter(|(resource, _)| resource != "leases");
    println!(
        "| {} | {nodes} | {seconds:.1} s | {:.0} ms | {:.1} MiB | {:.1} s | {:.1} | {most_out} |",
        operator.name(),
        seconds * 1000.0 / nodes as f64,
        usage.peak_mib,
        usage.cpu_seconds,
        writes.map(|(_, count)| count).sum::<u64>() as f64 / nodes as f64,
    );
    ensure!(simulated.drains() == nodes, "{} of {nodes} nodes were drained", simulated.drains());
    ensure!(most_out <= BUDGET as usize, "{most_out} nodes were out at once, on a budget of {BUDGET}");
    Ok(Measurement { seconds, usage })
}

/// Compares our worst run.
pub fn print_comparison(ours: &[Measurement], peer: &Measurement) {
    let worst = |figure: fn(&Measurement) -> f64| ours.iter().map(figure).fold(0.0, f64::max);
    println!(
        "\nAt its worst, Windlass is {:.0} times faster, in {:.0}% of the memory.\n",
        peer.seconds / worst(|run| run.seconds),
        100.0 * worst(|run| run.usage.peak_mib) / peer.usage.peak_mib,
    );
}
