//! The lab's PID 1. It runs the control plane and the nodes' power, and when it exits the kernel ends them all.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, io, thread};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Lab, NODES, boot, network, root};
use crate::cluster::OWNER;
use crate::control_plane::ApiServer;
use crate::process::{Daemon, Process};
use crate::{Programs, door, wait};

pub fn run(lab: &Lab) -> Result<()> {
    ensure!(std::process::id() == 1, "the hub needs namespaces of its own");
    Process::current()?.record(&lab.folder.join("hub.pid"))?;
    network::create_bridge()?;

    let programs = Programs::fetch()?;
    let folder = lab.folder.join("control-plane");
    fs::create_dir(&folder)?;
    let launch =
        |name: &str, command: &mut Command| Daemon::start(command, &folder.join(format!("{name}.log")));
    let server = ApiServer::start(&programs, &folder, network::HUB, &API_SERVER_FLAGS, launch)?;

    fs::write(folder.join("Corefile"), corefile())?;
    let start = |name, flags: &[&str]| launch(name, programs.command(name).args(flags).current_dir(&folder));
    let alone = ["--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0"];
    let _daemons = [
        start("kube-controller-manager", &[&alone[..], &CONTROLLER_MANAGER_FLAGS].concat())?,
        start("kube-scheduler", &alone)?,
        start("coredns", &[])?,
    ];

    for node in NODES {
        root::create(lab, node, &server.kubeconfig)?;
        let lab = lab.clone();
        thread::spawn(move || {
            boot::keep_running(&lab, node).inspect_err(|error| eprintln!("node {node}: {error:#}"))
        });
    }

    let door = TcpListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    publish_kubeconfig(&server.kubeconfig, door.local_addr()?, &lab.folder)?;
    let address = server.address;
    thread::spawn(move || door::forward(&door, || TcpStream::connect(address)));

    let owner = lab.folder.join(OWNER);
    wait::until("the lab's owner to die", Duration::MAX, || {
        Ok((Process::recorded(&owner).is_none() && owner.exists()).then_some(()))
    })
}

/// No kube-proxy runs in the hub, so a webhook is called at one of its pods and not at its Service.
const API_SERVER_FLAGS: [&str; 1] = ["--enable-aggregator-routing"];

const CONTROLLER_MANAGER_FLAGS: [&str; 4] = [
    "--root-ca-file=certs/apiserver.crt",
    "--service-account-private-key-file=service-accounts.key",
    // All its controllers share one client here.
    "--kube-api-qps=200",
    "--kube-api-burst=400",
];

fn corefile() -> String {
    let hub = network::HUB;
    format!(".:53 {{\n bind {hub}\n kubernetes cluster.local {{\n  kubeconfig kubeconfig windlass\n }}\n}}\n")
}

/// Writes the kubeconfig for use outside the lab. Its appearance tells the owner that the control plane is up.
fn publish_kubeconfig(inside: &Path, door: SocketAddr, folder: &Path) -> Result<()> {
    let mut config: Value = serde_json::from_slice(&fs::read(inside)?)?;
    let cluster = &mut config["clusters"][0]["cluster"];
    cluster["server"] = format!("https://{door}").into();
    cluster["tls-server-name"] = "kubernetes".into();
    let file = tempfile::NamedTempFile::new_in(folder)?;
    serde_json::to_writer(&file, &config)?;
    file.persist(folder.join("kubeconfig"))?;
    Ok(())
}
