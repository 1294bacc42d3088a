//! Development commands, run as `cargo xtask`.

mod cargo;
#[cfg(test)]
mod chart_schemas;
mod charts;
mod cluster;
mod demo;
mod gen_crds;
mod install;
mod test;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser};
use windlass_cluster::{lab, wait};

const DEFAULT_CLUSTER: &str = "windlass";

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Windlass's development commands")]
enum Task {
    /// Roll a config across three real nodes, under a service that must stay up
    Demo {
        /// Leave the cluster up afterwards
        #[arg(long)]
        keep: bool,
        #[command(flatten)]
        cluster: Name,
    },
    /// Run the tests, starting the clusters they need
    Test(test::Options),
    /// Measure release builds of the controllers
    #[command(disable_help_flag = true)]
    Bench {
        /// Passed to the benchmark; try --help
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Start, use and remove a cluster to develop against
    Cluster {
        #[command(subcommand)]
        action: cluster::Action,
        #[command(flatten)]
        cluster: Name,
    },
    /// Lint the charts and package them, each with its dependencies inside
    Charts {
        /// Where to put the packages [default: charts in the target folder]
        #[arg(long)]
        destination: Option<PathBuf>,
    },
    /// Write charts/crds from the types in crates/api
    GenCrds {
        /// Fail if the files are out of date, and write nothing
        #[arg(long)]
        check: bool,
    },
}

#[derive(Args)]
struct Name {
    /// The cluster's name; clusters of different names can run side by side
    #[arg(long, global = true, env = "WINDLASS_CLUSTER", default_value = DEFAULT_CLUSTER)]
    name: String,
}

fn main() -> ExitCode {
    lab::take_over_if_helper();
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) if wait::interrupted() => {
            eprintln!("Interrupted.");
            ExitCode::from(130)
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    // A signal becomes an error in whatever is waiting, so that clusters are removed on the way out.
    ctrlc::set_handler(wait::interrupt)?;
    match task {
        Task::Demo { keep, cluster } => demo::run(&cluster.name, keep)?,
        Task::Test(options) => test::run(&options)?,
        Task::Bench { args } => cargo::bench(&args)?,
        Task::Cluster { action, cluster } => cluster::run(action, &cluster.name)?,
        Task::Charts { destination } => {
            let destination = destination.map_or_else(charts::default_destination, Ok)?;
            for package in charts::package(&destination)? {
                println!("{}", package.display());
            }
        }
        Task::GenCrds { check } => gen_crds::run(check)?,
    }
    Ok(())
}
