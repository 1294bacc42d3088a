//! The benchmark of the tidb-cluster controller, alone or beside upstream's manager.
//!
//! Each manager first creates clusters from nothing. One of those is then copied, settled as it is, to make
//! the fleets on which each manager is measured at rest and under edits.

pub mod companions;
mod creation;
mod edits;
mod fleet;
mod manager;
mod network;
mod rest;

use std::{path::PathBuf, slice};

use self::{fleet::Fleet, manager::Manager, network::Network};

#[derive(clap::Args)]
pub struct Args {
    /// How many clusters each manager creates from nothing
    #[arg(long, default_value = "100", value_parser = clap::value_parser!(u16).range(1..))]
    create: u16,
    /// The numbers of settled clusters to measure at
    #[arg(long, value_delimiter = ',', default_value = "100,1000", value_parser = clap::value_parser!(u16).range(2..))]
    sizes: Vec<u16>,
    /// Upstream's tidb-controller-manager binary, to do the same work
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,
    /// A folder with all of upstream's CRDs, which the peer needs in order to start
    #[arg(long, value_name = "FOLDER", default_value = "../shared/upstream/tidb/crds")]
    peer_crds: PathBuf,
    /// Seconds between two looks at a settled cluster, for both managers. They are at rest for two such periods
    #[arg(long, default_value = "30", value_parser = clap::value_parser!(u64).range(1..))]
    period: u64,
    /// Set by the benchmark when it runs itself again, in namespaces of its own
    #[arg(long, hide = true)]
    isolated: bool,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let ours = Manager::ours(args.period);
    let peer = args.peer.map(|binary| Manager::peer(binary, args.peer_crds, args.period)).transpose()?;
    if !args.isolated {
        return Err(crate::isolation::run_again_in_isolation());
    }
    let network = Network::start().await?;

    creation::print_heading();
    let mut original = creation::measure(&ours, &network, args.create).await?;
    if let Some(peer) = &peer {
        // Upstream would restart pods that run our scripts, while we take over its own as they are.
        original = creation::measure(peer, &network, args.create).await?;
    }

    rest::print_heading();
    let (mut notes, mut verdict) = (Vec::new(), Ok(()));
    for size in args.sizes {
        let fleet = Fleet::copy(&original, peer.as_ref().unwrap_or(&ours), &network, size).await?;
        let theirs = match &peer {
            Some(peer) => Some(rest::measure(peer, &fleet, &network).await?),
            None => None,
        };
        notes.push(rest::first_start(&ours, &fleet, &network).await?);
        let measured = rest::measure(&ours, &fleet, &network).await?;
        notes.extend(theirs.map(|theirs| measured.compare(&theirs, size)));
        // A run is long, so it is finished and reported even if it has failed.
        verdict = verdict.and(measured.check_silence()).and(fleet.check_that_nothing_rolled().await);
    }
    println!("\n{}", notes.join("\n"));
    verdict
}

fn usage(process: &windlass_e2e::Running) -> anyhow::Result<crate::cost::Usage> {
    crate::cost::Usage::of(slice::from_ref(process))
}
