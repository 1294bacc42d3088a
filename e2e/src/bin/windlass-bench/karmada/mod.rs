//! The benchmark of the karmada controller, alone or beside upstream's operator.
//!
//! The operators take turns on one lab. Each turn has a new process, and ends with nothing left on the nodes.

mod install;
mod instance;
mod operator;
mod site;
mod stuck;

use std::{path::PathBuf, time::Duration};

use anyhow::ensure;

use self::{install::Figures, operator::Operator, site::Site};

/// Of upstream's time to Ready, and of its peak memory.
const MOST_TIME: f64 = 3.0 / 4.0;
const MOST_MEMORY: f64 = 1.0 / 3.0;
/// Of the time alone. Finding primes takes luck, and the kubelet's probes come once a second at best.
const MOST_TIME_BESIDE_STUCK: f64 = 1.25;

#[derive(clap::Args)]
pub struct Args {
    /// Upstream's karmada-operator binary, to do the same work
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,
    /// The windlass-karmada to measure, in place of the one that xtask builds
    #[arg(long, value_name = "PATH", overrides_with = "controller")]
    controller: PathBuf,
    /// A folder with Karmada's own binaries, to run in place of the stand-in
    #[arg(long, value_name = "FOLDER", requires = "tarball")]
    components: Option<PathBuf>,
    /// A release's crds.tar.gz, to serve in place of the stand-in's
    #[arg(long, value_name = "PATH")]
    tarball: Option<PathBuf>,
    /// How many control planes each operator installs, one after the other
    #[arg(long, default_value = "3", value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// For how many seconds an operator rests before its memory is read again
    #[arg(long, default_value = "5")]
    rest: u64,
    /// How many instances are stuck while a new one is timed. 0 leaves that part out
    #[arg(long, default_value = "50")]
    stuck: u16,
    /// For how many seconds that new one is waited for
    #[arg(long, default_value = "75", value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,
    /// The name of the benchmark's own cluster
    #[arg(long, default_value = "bench-karmada")]
    name: String,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let ours = Operator::ours(args.controller)?;
    let peer = args.peer.map(Operator::peer).transpose()?;
    let site = Site::start(&args.name, &ours, args.components.as_deref(), args.tarball.as_deref()).await?;
    let (rest, limit) = (Duration::from_secs(args.rest), Duration::from_secs(args.limit));

    install::print_heading();
    let (mut our_runs, mut their_runs) = (Vec::new(), Vec::new());
    for run in 1..=args.repeats {
        // Ours goes first, so that upstream is not the one to meet cold nodes.
        our_runs.push(install::measure(&ours, &site, run, rest).await?);
        if let Some(peer) = &peer {
            their_runs.push(install::measure(peer, &site, run, rest).await?);
        }
    }
    let alone = Figures::median(&our_runs);
    alone.print(&ours, "median");
    let mut ratios = Vec::new();
    if let Some(peer) = &peer {
        let theirs = Figures::median(&their_runs);
        theirs.print(peer, "median");
        ratios.push(("Time to Ready, of upstream's", alone.ready / theirs.ready, MOST_TIME));
        ratios.push(("Peak memory, of upstream's", alone.peak_mib / theirs.peak_mib, MOST_MEMORY));
    }

    if args.stuck > 0 {
        stuck::print_heading();
        let ready = stuck::measure(&ours, &site, args.stuck, limit).await?.unwrap_or(f64::INFINITY);
        ratios.push((
            "Time beside the stuck, of the time alone",
            ready / alone.ready,
            MOST_TIME_BESIDE_STUCK,
        ));
        if let Some(peer) = &peer {
            stuck::measure(peer, &site, args.stuck, limit).await?;
        }
    }
    judge(&ratios)
}

/// Each is a name, a measured ratio, and the most that it may be.
fn judge(ratios: &[(&str, f64, f64)]) -> anyhow::Result<()> {
    println!();
    let mut missed = Vec::new();
    for &(name, ratio, most) in ratios {
        println!("{name}: {:.1}%, where the target is at most {:.1}%", ratio * 100.0, most * 100.0);
        missed.extend((ratio > most).then_some(name));
    }
    ensure!(missed.is_empty(), "targets missed: {}", missed.join("; "));
    Ok(())
}
