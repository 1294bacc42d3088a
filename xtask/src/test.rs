//! `cargo xtask test`: the three tiers, cheapest first, each with the cluster it needs.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::{Args, ValueEnum};
use windlass_cluster::process::Run;
use windlass_cluster::{Cluster, ControlPlane, wait};

use crate::{cargo, charts, cluster, install};

#[derive(Args)]
pub struct Options {
    /// Run only this tier
    #[arg(long)]
    tier: Option<Tier>,
    /// Use the cluster from `cargo xtask cluster up` for the nodes tier, and leave it up
    #[arg(long)]
    reuse: bool,
    /// The cluster's name [default: windlass-test, or with --reuse windlass]
    #[arg(long, env = "WINDLASS_CLUSTER")]
    name: Option<String>,
    /// Where the nodes pull TiDB's real images from, such as docker.io/pingcap [default: run the stand-in]
    #[arg(long, env = "WINDLASS_TIDB_IMAGES", value_name = "PREFIX")]
    tidb_images: Option<String>,
    /// Where the nodes pull Karmada's real images from, such as docker.io/karmada [default: run the stand-in]
    #[arg(long, env = "WINDLASS_KARMADA_IMAGES", value_name = "PREFIX")]
    karmada_images: Option<String>,
    /// A folder of Karmada's real programs, to pack into images
    #[arg(long, env = "WINDLASS_KARMADA_BINARIES", value_name = "FOLDER")]
    #[arg(requires = "karmada_crds", conflicts_with = "karmada_images")]
    karmada_binaries: Option<PathBuf>,
    /// The crds.tar.gz of their release [default: the stand-in's, or with --karmada-images a download]
    #[arg(long, env = "WINDLASS_KARMADA_CRDS", value_name = "FILE")]
    karmada_crds: Option<PathBuf>,
    /// Two of Istio's releases to download and move between, such as 1.23.6,1.30.3 [default: run the stand-in]
    #[arg(long, env = "WINDLASS_ISTIO_RELEASES", value_name = "OLD,NEW", value_parser = two_versions)]
    istio_releases: Option<String>,
    /// Run only tests whose names contain one of these
    filters: Vec<String>,
    /// Passed to the test binaries, such as --nocapture
    #[arg(last = true)]
    harness_args: Vec<String>,
}

fn two_versions(text: &str) -> Result<String, &'static str> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [old, new] if !old.is_empty() && !new.is_empty() && old != new => Ok(text.into()),
        _ => Err("expected two different versions, with a comma between them"),
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Tier {
    /// Pure code; needs nothing
    Plan,
    /// The controllers against a real etcd and kube-apiserver
    Api,
    /// The charts on three real nodes
    Nodes,
}

pub fn run(options: &Options) -> Result<()> {
    let wanted = |tier| options.tier.is_none_or(|only| only == tier);
    if wanted(Tier::Plan) {
        eprintln!("== plan tier");
        // Whatever needs no cluster belongs here, so that no new test binary is left out.
        let others = cargo::test_binaries()?.into_iter().filter(|name| !["api", "nodes"].contains(&&**name));
        let others: Vec<_> = others.map(|name| format!("--test={name}")).collect();
        let targets: Vec<_> =
            ["--lib", "--bins"].into_iter().chain(others.iter().map(String::as_str)).collect();
        options.cargo_test(&targets).show()?;
        options.cargo_test(&["--doc"]).show()?;
    }
    let packages = tempfile::tempdir()?;
    if wanted(Tier::Api) || wanted(Tier::Nodes) {
        charts::package(packages.path())?;
    }
    if wanted(Tier::Api) {
        eprintln!("== api tier");
        build("api")?;
        api_tier(options, packages.path())?;
    }
    if wanted(Tier::Nodes) {
        eprintln!("== nodes tier");
        build("nodes")?;
        nodes_tier(options, &cargo::target()?.join("debug"), packages.path())?;
    }
    Ok(())
}

/// Builds a tier's test binary and the controllers, before any cluster is there to compete for the CPU.
fn build(test: &str) -> Result<()> {
    cargo::all("build").args(["--bins", "--test", test]).show()
}

fn api_tier(options: &Options, packages: &Path) -> Result<()> {
    let control_plane = ControlPlane::start()?;
    // Apart from the first, where tests write the status of budgets and make up owners.
    let for_workloads = ControlPlane::for_workloads()?;
    let mut tests = options.cargo_test(&["--test=api"]);
    tests.env("WINDLASS_WORKLOADS_KUBECONFIG", for_workloads.kubeconfig()).env("WINDLASS_CHARTS", packages);
    // These tests mostly wait, so more of them than there are cores can run at once.
    tests.env("RUST_TEST_THREADS", "4");
    tests.env("WINDLASS_API_KUBECONFIG", control_plane.kubeconfig()).show().inspect_err(|_| {
        if !wait::interrupted() {
            eprintln!("{}{}", control_plane.logs(), for_workloads.logs());
        }
    })
}

fn nodes_tier(options: &Options, binaries: &Path, packages: &Path) -> Result<()> {
    let default_name = if options.reuse { crate::DEFAULT_CLUSTER } else { "windlass-test" };
    let name = options.name.as_deref().unwrap_or(default_name);
    let cluster = if options.reuse { cluster::find(name)? } else { Cluster::up(name)? };
    let controllers = [
        &install::MACHINE_CONFIG[..],
        &install::MACHINE_CONFIG_OPTIONS,
        &install::TIDB,
        &install::KARMADA,
        &install::WORKLOADS,
        &install::ISTIO,
    ]
    .concat();
    install::load_images(&cluster, binaries, &controllers)?;

    let mut tests = options.cargo_test(&["--test=nodes"]);
    tests.env("WINDLASS_CLUSTER", name).env("WINDLASS_CHARTS", packages);
    tests.env("WINDLASS_BINARIES", binaries);
    if let Some(repository) = &options.tidb_images {
        tests.env("WINDLASS_TIDB_IMAGES", repository);
    }
    if let Some(repository) = &options.karmada_images {
        tests.env("WINDLASS_KARMADA_IMAGES", repository);
    }
    if let Some(folder) = &options.karmada_binaries {
        tests.env("WINDLASS_KARMADA_BINARIES", path::absolute(folder)?);
    }
    if let Some(file) = &options.karmada_crds {
        tests.env("WINDLASS_KARMADA_CRDS", path::absolute(file)?);
    }
    if let Some(versions) = &options.istio_releases {
        tests.env("WINDLASS_ISTIO_RELEASES", versions);
    }
    // The tests take turns on the cluster anyway. One thread also gives them a fixed order.
    tests.env("RUST_TEST_THREADS", "1").show().inspect_err(|_| install::report_failure(&cluster))
}

impl Options {
    fn cargo_test(&self, targets: &[&str]) -> Command {
        let mut cargo = cargo::all("test");
        cargo.args(targets).arg("--").args(&self.filters).args(&self.harness_args);
        cargo
    }
}
