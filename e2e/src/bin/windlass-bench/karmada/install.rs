//! One control plane from nothing to Ready, and what that costs the operator.

use std::{
    slice,
    time::{Duration, Instant},
};

use anyhow::ensure;

use super::{instance::Instance, operator::Operator, site::Site};
use crate::cost::Usage;

const LIMIT: Duration = Duration::from_secs(240);

/// Times are in seconds.
pub struct Figures {
    pub ready: f64,
    first_policy: f64,
    until_probed: f64,
    pub peak_mib: f64,
    resting_mib: f64,
    cpu: f64,
}

pub fn print_heading() {
    println!("| Operator | Run | Ready | First policy | Until probed | Peak memory | Memory at rest | CPU |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
}

pub async fn measure(operator: &Operator, site: &Site, run: u16, rest: Duration) -> anyhow::Result<Figures> {
    let instance = Instance::prepare(site, &format!("{}-{run}", operator.name.to_lowercase())).await;
    let process = operator.start(site, &[]).await?;

    let started = Instant::now();
    instance.create(&site.spec).await;
    ensure!(
        instance.turns_ready(LIMIT).await?,
        "{}'s control plane is not Ready: {:#}\n{}",
        operator.name,
        instance.status().await,
        process.log()
    );
    let ready = started.elapsed().as_secs_f64();
    instance.prove().await?;
    let first_policy = started.elapsed().as_secs_f64();

    tokio::time::sleep(rest).await;
    let usage = Usage::of(slice::from_ref(&process))?;
    let figures = Figures {
        ready,
        first_policy,
        until_probed: instance.seconds_until_probed().await?,
        peak_mib: usage.peak_mib,
        resting_mib: usage.resident_mib,
        cpu: usage.cpu_seconds,
    };
    figures.print(operator, &run.to_string());
    drop(process);
    instance.remove().await?;
    Ok(figures)
}

impl Figures {
    /// Column by column, of at least one run.
    pub fn median(runs: &[Self]) -> Self {
        let median = |column: fn(&Self) -> f64| {
            let mut values: Vec<_> = runs.iter().map(column).collect();
            values.sort_by(f64::total_cmp);
            values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
        };
        Self {
            ready: median(|run| run.ready),
            first_policy: median(|run| run.first_policy),
            until_probed: median(|run| run.until_probed),
            peak_mib: median(|run| run.peak_mib),
            resting_mib: median(|run| run.resting_mib),
            cpu: median(|run| run.cpu),
        }
    }

    pub fn print(&self, operator: &Operator, run: &str) {
        let Self { ready, first_policy, until_probed, peak_mib, resting_mib, cpu } = self;
        println!(
            "| {} | {run} | {ready:.1} s | {first_policy:.1} s | {until_probed:.0} s \
             | {peak_mib:.1} MiB | {resting_mib:.1} MiB | {cpu:.2} s |",
            operator.name
        );
    }
}
