//! The benchmark of the workloads controller, alone or beside upstream's manager. Each gets a new control plane
//! for each part, and serves its webhooks.

mod admission;
mod creation;
mod fleet;
mod manager;
mod memory;
mod site;

use std::path::PathBuf;

use clap::{ValueEnum, builder::RangedU64ValueParser};

use self::manager::Manager;

#[derive(clap::Args)]
pub struct Args {
    /// Run only these
    #[arg(long, value_delimiter = ',', default_value = "creation,memory,admission")]
    only: Vec<Part>,
    /// How many pods each manager creates against the clock
    #[arg(long, default_value = "2000", value_parser = positive())]
    create: usize,
    /// The numbers of pods to measure memory at. The peer stops at the smallest
    #[arg(long, value_delimiter = ',', default_value = "10000,25000,50000", value_parser = positive())]
    sizes: Vec<usize>,
    /// How many admissions are timed, directly and again through the API server
    #[arg(long, default_value = "2000", value_parser = positive())]
    admissions: usize,
    /// Upstream's kruise-manager binary, to do the same work
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,
    /// A folder with all of upstream's CRDs, which the peer needs in order to start
    #[arg(long, value_name = "FOLDER", default_value = "../shared/upstream/kruise/crds")]
    peer_crds: PathBuf,
    /// Set by the benchmark when it runs itself again, in namespaces of its own
    #[arg(long, hide = true)]
    isolated: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// CloneSets of 50 pods, from nothing
    Creation,
    /// Holding each of --sizes
    Memory,
    /// Pods' admission among 100 SidecarSets
    Admission,
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

pub async fn run(mut args: Args) -> anyhow::Result<()> {
    let ours = Manager::ours();
    let peer = args.peer.map(|binary| Manager::peer(binary, args.peer_crds)).transpose()?;
    // No flag keeps the peer's webhooks to loopback.
    if peer.is_some() && !args.isolated {
        return Err(crate::isolation::run_again_in_isolation());
    }
    if args.only.contains(&Part::Creation) {
        creation::print_heading();
        let measured = creation::measure(&ours, args.create).await?;
        if let Some(peer) = &peer {
            measured.compare(&creation::measure(peer, args.create).await?);
        }
    }
    if args.only.contains(&Part::Memory) {
        args.sizes.sort();
        args.sizes.dedup();
        memory::print_heading();
        let measured = memory::measure(&ours, &args.sizes).await?;
        if let Some(peer) = &peer {
            measured[0].compare(&memory::measure(peer, &args.sizes[..1]).await?[0]);
        }
        memory::print_growth(&measured);
    }
    if args.only.contains(&Part::Admission) {
        admission::print_heading();
        for manager in [&ours].into_iter().chain(&peer) {
            admission::measure(manager, args.admissions).await?;
        }
    }
    Ok(())
}
