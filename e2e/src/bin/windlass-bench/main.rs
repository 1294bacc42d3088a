//! The benchmarks behind `docs/performance.md`. Each runs the real binaries, with default settings, against
//! an API server or a cluster of its own. `cargo xtask bench` builds and runs it.

mod backup;
mod cost;
mod failover;
mod fleet;
mod isolation;
mod istio;
mod karmada;
mod memory;
mod operator;
mod plan;
mod rollout;
mod tidb;
mod workloads;

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use crate::{fleet::Fleet, operator::Operator};

#[derive(Parser)]
#[command(about = "Measures the machine config controllers", args_conflicts_with_subcommands = true)]
struct Args {
    #[command(subcommand)]
    other: Option<Other>,
    /// Run only these
    #[arg(long, value_delimiter = ',', default_value = "rollout,scale,failover,memory")]
    only: Vec<Part>,
    /// Node counts for `scale`
    #[arg(long, value_delimiter = ',', default_value = "1000,5000")]
    sizes: Vec<usize>,
    /// Upstream's machine-config-controller binary, to do the 100-node rollout too
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,
    /// A folder with what the peer needs: crds/, peer-setup/objects.yaml and peer-setup/featuregate-status.json
    #[arg(long, value_name = "FOLDER", default_value = "../shared/upstream/machine-config")]
    peer_manifests: PathBuf,
}

#[derive(Subcommand)]
enum Other {
    /// Measure the tidb-cluster controller instead
    Tidb(tidb::Args),
    /// Measure the dm-cluster and tidb-monitoring controllers instead
    TidbCompanions,
    /// Measure the backup controller instead
    Backup(backup::Args),
    /// Measure the karmada controller instead
    Karmada(karmada::Args),
    /// Measure the workloads controller instead
    Workloads(workloads::Args),
    /// Measure the istio controller instead
    Istio(istio::Args),
    /// Measure `windlass plan` instead
    Plan(plan::Args),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// One change over 100 nodes, three times
    Rollout,
    /// One change over each of --sizes
    Scale,
    /// Handovers to a standby, then the writes of a settled system
    Failover,
    /// Each controller's memory, generate and images too, with 100 and 1,000 nodes
    Memory,
}

const NODES: usize = 100;

fn main() -> anyhow::Result<()> {
    windlass_cluster::lab::take_over_if_helper();
    run(Args::parse())
}

#[tokio::main]
async fn run(args: Args) -> anyhow::Result<()> {
    match args.other {
        Some(Other::Tidb(args)) => return tidb::run(args).await,
        Some(Other::TidbCompanions) => return tidb::companions::run().await,
        Some(Other::Backup(args)) => return backup::run(args).await,
        Some(Other::Karmada(args)) => return karmada::run(args).await,
        Some(Other::Workloads(args)) => return workloads::run(args).await,
        Some(Other::Istio(args)) => return istio::run(args).await,
        Some(Other::Plan(args)) => return plan::run(args).await,
        None => {}
    }
    let peer = args.peer.map(|binary| Operator::peer(binary, args.peer_manifests)).transpose()?;
    if args.only.iter().any(|part| matches!(part, Part::Rollout | Part::Scale)) {
        rollout::print_heading();
    }
    if args.only.contains(&Part::Rollout) {
        let mut ours = Vec::new();
        for _ in 0..3 {
            ours.push(rollout::measure(&Operator::Windlass, NODES).await?);
        }
        if let Some(peer) = &peer {
            rollout::print_comparison(&ours, &rollout::measure(peer, NODES).await?);
        }
    }
    if args.only.contains(&Part::Scale) {
        for nodes in args.sizes {
            rollout::measure(&Operator::Windlass, nodes).await?;
        }
    }
    if args.only.contains(&Part::Failover) {
        let fleet = Fleet::create(&Operator::Windlass, NODES).await?;
        failover::measure_handovers(&fleet).await?;
        failover::count_settled_writes(&fleet).await?;
    }
    if args.only.contains(&Part::Memory) {
        memory::measure(NODES).await?;
        memory::measure(10 * NODES).await?;
    }
    Ok(())
}
