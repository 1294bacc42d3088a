//! `cargo xtask demo`: a config rolls across three real nodes while a service stays up.

mod nodes;
mod service;

use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use windlass_cluster::process::Run;
use windlass_cluster::{Cluster, Node, wait};

use self::nodes::{NodeState, have_moved};
use self::service::ReadyCount;
use crate::install::{self, MACHINE_CONFIG, NAMESPACE};
use crate::{cargo, charts, cluster};

const POOLS: &str = "/apis/machineconfiguration.openshift.io/v1/machineconfigpools";
const PATIENCE: Duration = Duration::from_secs(600);

pub fn run(name: &str, keep: bool) -> Result<()> {
    let binaries = step("Building the controllers", || cargo::build(&MACHINE_CONFIG))?;
    let windlass = cargo::build_command()?;
    let mut cluster = step("Starting three nodes", || Cluster::up(name))?;
    let outcome = step(&format!("Loading the images into {}", cluster.title()), || {
        install::load_images(&cluster, &binaries, &MACHINE_CONFIG)
    })
    .and_then(|()| play(&cluster, &windlass))
    .inspect_err(|_| install::report_failure(&cluster));
    if keep && !wait::interrupted() {
        cluster.keep()?;
        println!(
            "\n{}\nIts kubeconfig is {}",
            cluster::usage(&cluster, name),
            cluster.kubeconfig().display()
        );
    }
    outcome
}

fn step<T>(title: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    ensure!(!wait::interrupted(), "interrupted");
    println!("==> {title}");
    work()
}

fn play(cluster: &Cluster, windlass: &Path) -> Result<()> {
    let nodes = cluster.nodes();
    let first_boots = nodes.iter().map(Node::boot).collect::<Result<Vec<_>>>()?;

    step("Installing the charts", || install_charts(cluster))?;
    let enrolled = wait::retry("the nodes to enrol", PATIENCE, || enrolled(cluster))?;
    for (node, boot) in nodes.iter().zip(&first_boots) {
        ensure!(node.boot()? == *boot, "installing rebooted {}", node.name);
    }

    let mut ready = step("Starting examples/service.yaml", || {
        apply(cluster, "service.yaml")?;
        ReadyCount::watch(cluster)
    })?;

    let windlass = |args: &str| {
        let mut command = Command::new(windlass);
        command
            .args(args.split(' '))
            .arg("--kubeconfig")
            .arg(cluster.kubeconfig())
            .current_dir(cargo::workspace());
        command
    };
    step("windlass plan -f examples/greeting.yaml", || {
        let status = windlass("plan -f examples/greeting.yaml").status()?;
        ensure!(status.code() == Some(1), "the plan should show a change, and ended with {status}");
        Ok(())
    })?;

    step("Applying it", || apply(cluster, "greeting.yaml"))?;
    let start = Instant::now();
    let mut status = step("windlass status --watch", || Ok(windlass("status --watch").spawn()?))?;
    let outcome = wait::until("the rollout", PATIENCE, || {
        // Each look costs a kubectl.
        thread::sleep(3 * wait::TICK);
        ready.update()?;
        // On kind the API server goes down with the control plane's node.
        let pools = get(cluster, POOLS).unwrap_or_default();
        let are_updated =
            items(&pools).all(|pool| pool["status"]["readyMachineCount"] == pool["status"]["machineCount"]);
        Ok((have_moved(&enrolled, &NodeState::list(cluster).unwrap_or_default())? && are_updated)
            .then_some(()))
    });
    // For its last frame.
    thread::sleep(3 * wait::TICK);
    status.kill()?;
    status.wait()?;
    outcome?;
    let took = start.elapsed().as_secs();

    step("Reading /etc/greeting from each node", || {
        let pools = ["master", "worker", "worker"];
        nodes.iter().zip(&first_boots).zip(pools).try_for_each(|((node, boot), pool)| check(node, boot, pool))
    })?;

    ready.update()?;
    let (wanted, budget, lowest) = (ready.wanted, ready.budget, ready.lowest);
    println!("\nThree nodes drained, rebooted and came back in {took} s.");
    println!("The service's lowest ready count was {lowest} of {wanted}; its budget asks for {budget}.");
    ensure!(lowest >= budget, "the service fell below its budget");
    Ok(())
}

fn install_charts(cluster: &Cluster) -> Result<()> {
    let packages = tempfile::tempdir()?;
    charts::package_family(packages.path(), "machine-config")?;
    let chart = charts::archive(packages.path(), "machine-config");
    let options = ["--namespace", NAMESPACE, "--create-namespace", "--wait", "--hide-notes"];
    cluster.helm().args(["install", "windlass"]).arg(chart).args(options).stdout(Stdio::null()).show()
}

/// The nodes, once each has reached the first config of its pool.
fn enrolled(cluster: &Cluster) -> Result<Vec<NodeState>> {
    let pools = get(cluster, POOLS)?;
    let targets: Vec<_> =
        items(&pools).filter_map(|pool| pool["spec"]["configuration"]["name"].as_str()).collect();
    let nodes = NodeState::list(cluster)?;
    for node in &nodes {
        ensure!(node.settled_on().is_some_and(|config| targets.contains(&config)), "{} has not", node.name);
    }
    Ok(nodes)
}

fn check(node: &Node, first_boot: &str, pool: &str) -> Result<()> {
    let greeting = node.read("/etc/greeting")?;
    println!("    {}  {}", node.name, greeting.trim_end());
    ensure!(greeting == format!("Hello from the {pool} pool\n"), "{} has the wrong file", node.name);
    ensure!(node.boot()? != first_boot, "{} did not reboot", node.name);
    let copy = node.read("/run/greeting").context("greeting.service did not run")?;
    ensure!(copy == greeting, "greeting.service on {} ran before the file was there", node.name);
    Ok(())
}

fn apply(cluster: &Cluster, example: &str) -> Result<()> {
    let file = cargo::workspace().join("examples").join(example);
    cluster.kubectl().args(["apply", "--filename"]).arg(file).read().map(drop)
}

fn get(cluster: &Cluster, path: &str) -> Result<Value> {
    Ok(serde_json::from_str(&cluster.kubectl().args(["get", "--request-timeout=5s", "--raw", path]).read()?)?)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list["items"].as_array().into_iter().flatten()
}

/// Whether a Pod or a Node has the condition `Ready`.
fn is_ready(object: &Value) -> bool {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
}
