//! etcd and kube-apiserver: alone on loopback as a [`ControlPlane`], and as the core of the lab.

use std::fs::{self, DirBuilder};
use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::process::{Daemon, Process, Run, tail};
use crate::programs::{Programs, cache};
use crate::wait;

/// A real etcd and kube-apiserver on free loopback ports. Needs no root, and stops when dropped.
///
/// RBAC is on, and pods need no ServiceAccount. Unless it is started [`for_workloads`](Self::for_workloads),
/// no controller manager runs, so nothing collects garbage.
pub struct ControlPlane {
    controller_manager: Option<Daemon>,
    server: ApiServer,
    _folder: Scratch,
}

impl ControlPlane {
    pub fn start() -> Result<Self> {
        Self::start_with(&[])
    }

    /// Starts one with more flags for kube-apiserver.
    pub fn start_with(flags: &[&str]) -> Result<Self> {
        let programs = Programs::fetch()?;
        let folder = Scratch::create()?;
        let server = ApiServer::on_loopback(&programs, &folder.0, flags, false)?;
        Ok(Self { controller_manager: None, server, _folder: folder })
    }

    /// Starts one with the real kube-controller-manager, for StatefulSets, Jobs, disruption budgets, quotas,
    /// deleting namespaces, garbage collection and the protection of volumes in use. There is still no scheduler
    /// and no kubelet.
    pub fn for_workloads() -> Result<Self> {
        // Nothing here would lift the taint that a new node gets.
        let mut plane = Self::start_with(&["--disable-admission-plugins=TaintNodesByCondition"])?;
        let mut command = Programs::fetch()?.command("kube-controller-manager");
        command.arg("--kubeconfig").arg(plane.kubeconfig()).args(CONTROLLER_MANAGER_FLAGS);
        plane.controller_manager =
            Some(launch("kube-controller-manager", &mut command, &plane.server.folder)?);
        Ok(plane)
    }

    /// Starts one that outlives this process, until [`stop_kept`](Self::stop_kept). Returns its kubeconfig.
    pub fn keep(name: &str) -> Result<PathBuf> {
        let folder = kept_folder(name)?;
        if Process::recorded(&folder.join("kube-apiserver.pid")).is_none() {
            Self::stop_kept(name)?;
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            std::mem::forget(ApiServer::on_loopback(&Programs::fetch()?, &folder, &[], true)?);
        }
        Ok(folder.join("kubeconfig"))
    }

    /// Stops the one kept under `name`, if any.
    pub fn stop_kept(name: &str) -> Result<()> {
        remove(&kept_folder(name)?)
    }

    /// A kubeconfig for a member of `system:masters`.
    pub fn kubeconfig(&self) -> &Path {
        &self.server.kubeconfig
    }

    /// Where etcd takes clients.
    pub fn etcd(&self) -> SocketAddr {
        self.server.etcd
    }

    /// The ends of the programs' logs.
    pub fn logs(&self) -> String {
        let folder = &self.server.folder;
        let more =
            self.controller_manager.as_ref().map(|_| tail(&folder.join("kube-controller-manager.log"), 10));
        logs(folder) + &more.unwrap_or_default()
    }
}

fn kept_folder(name: &str) -> Result<PathBuf> {
    crate::check_name(name)?;
    Ok(cache()?.join("api-servers").join(name))
}

fn logs(folder: &Path) -> String {
    tail(&folder.join("etcd.log"), 10) + &tail(&folder.join("kube-apiserver.log"), 20)
}

/// Starts a program with its log in `folder`, and a record there by which [`remove`] finds it.
pub(crate) fn launch(name: &str, command: &mut Command, folder: &Path) -> Result<Daemon> {
    let daemon = Daemon::start(command, &folder.join(format!("{name}.log")))?;
    if let Some(process) = Process::find(daemon.0.id()) {
        process.record(&folder.join(format!("{name}.pid")))?;
    }
    Ok(daemon)
}

/// Stops the programs recorded in `folder` and deletes it.
fn remove(folder: &Path) -> Result<()> {
    for record in ["kube-controller-manager.pid", "kube-apiserver.pid", "etcd.pid", "minio.pid"] {
        Process::recorded(&folder.join(record)).map_or(Ok(()), Process::kill)?;
    }
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

/// The folder of one [`ControlPlane`] or S3 server, named after the process that owns it.
pub(crate) struct Scratch(pub PathBuf);

impl Scratch {
    /// Also clears away what killed owners left.
    pub fn create() -> Result<Self> {
        let all = cache()?.join("scratch");
        DirBuilder::new().recursive(true).mode(0o700).create(&all)?;
        for entry in fs::read_dir(&all)?.flatten() {
            let name = entry.file_name();
            if name.to_string_lossy().split_once('-').is_some_and(|(owner, _)| Process::find(owner).is_none())
            {
                // Another process may be clearing the same folder.
                remove(&entry.path()).ok();
            }
        }
        let prefix = format!("{}-", Process::current()?.id);
        Ok(Self(tempfile::Builder::new().prefix(&prefix).tempdir_in(all)?.keep()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}

/// A running kube-apiserver with its etcd.
pub(crate) struct ApiServer {
    folder: PathBuf,
    pub kubeconfig: PathBuf,
    pub address: SocketAddr,
    etcd: SocketAddr,
    daemons: [Daemon; 2],
}

impl ApiServer {
    /// With `detach`, a terminal's Ctrl-C does not reach it.
    fn on_loopback(programs: &Programs, folder: &Path, more: &[&str], detach: bool) -> Result<Self> {
        let flags = ["--disable-admission-plugins=ServiceAccount", "--endpoint-reconciler-type=none"];
        Self::start(programs, folder, Ipv4Addr::LOCALHOST, &[&flags, more].concat(), |name, command| {
            if detach {
                command.process_group(0);
            }
            launch(name, command, folder)
        })
    }

    /// Has `launch` start both programs, and returns once the server is ready.
    pub fn start(
        programs: &Programs,
        folder: &Path,
        address: Ipv4Addr,
        flags: &[&str],
        launch: impl Fn(&str, &mut Command) -> Result<Daemon>,
    ) -> Result<Self> {
        let openssl = || programs.command("openssl");
        let token = openssl().args(["rand", "-hex", "16"]).read()?.trim().to_owned();
        fs::write(folder.join("tokens.csv"), format!("{token},admin,admin,system:masters\n"))?;
        fs::write(folder.join("service-accounts.key"), openssl().args(["genrsa", "2048"]).read()?)?;

        let [client_port, peer_port, port] = free_ports()?;
        let [clients, peers] = [client_port, peer_port].map(|port| format!("http://127.0.0.1:{port}"));
        let mut etcd = programs.command("etcd");
        etcd.args(["--data-dir=etcd", "--unsafe-no-fsync", "--quota-backend-bytes=4000000000"])
            .args(["--listen-client-urls", &clients, "--advertise-client-urls", &clients])
            .args(["--listen-peer-urls", &peers]);
        let mut apiserver = programs.command("kube-apiserver");
        apiserver
            .arg(format!("--etcd-servers={clients}"))
            .args([format!("--bind-address={address}"), format!("--advertise-address={address}")])
            .arg(format!("--secure-port={port}"))
            .args(APISERVER_FLAGS)
            .args(flags);

        let etcd = launch("etcd", etcd.current_dir(folder))?;
        let daemons = [launch("kube-apiserver", apiserver.current_dir(folder))?, etcd];
        let address = SocketAddr::from((address, port));
        let (kubeconfig, etcd) = (folder.join("kubeconfig"), (Ipv4Addr::LOCALHOST, client_port).into());
        let mut server = Self { folder: folder.to_owned(), kubeconfig, address, etcd, daemons };
        server.await_ready(programs, &format!("https://{address}"), &token)?;
        Ok(server)
    }

    fn await_ready(&mut self, programs: &Programs, url: &str, token: &str) -> Result<()> {
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "windlass", "cluster": {
                "server": url,
                "certificate-authority": self.folder.join("certs/apiserver.crt"),
            }}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "windlass", "context": {"cluster": "windlass", "user": "admin"}}],
            "current-context": "windlass",
        });
        fs::write(&self.kubeconfig, config.to_string())?;
        let kubectl =
            |args: &[&str]| programs.command("kubectl").env("KUBECONFIG", &self.kubeconfig).args(args).read();

        wait::until("kube-apiserver", Duration::from_secs(180), || {
            for daemon in &mut self.daemons {
                if let Some(status) = daemon.0.try_wait()? {
                    bail!("the control plane stopped ({status}):\n{}", logs(&self.folder));
                }
            }
            Ok(kubectl(&["get", "--raw=/readyz"]).ok())
        })?;
        // With the certificate inside it, the file can be copied anywhere.
        let flat = kubectl(&["config", "view", "--flatten", "--output=json"])?;
        fs::write(&self.kubeconfig, flat).context("cannot write the kubeconfig")
    }
}

const APISERVER_FLAGS: [&str; 10] = [
    "--cert-dir=certs",
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--allow-privileged",
    "--service-cluster-ip-range=10.96.0.0/16",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-account-key-file=service-accounts.key",
    "--service-account-signing-key-file=service-accounts.key",
    "--kubelet-preferred-address-types=InternalIP",
    // Both need progress reports that this etcd cannot give. Clients fall back from streaming lists to plain ones.
    "--feature-gates=WatchList=false,SizeBasedListCostEstimate=false",
];

const CONTROLLER_MANAGER_FLAGS: [&str; 5] = [
    "--controllers=statefulset,job,disruption,resourcequota,namespace,garbagecollector,pvc-protection,pv-protection",
    "--leader-elect=false",
    "--secure-port=0",
    "--kube-api-qps=1000",
    "--kube-api-burst=2000",
];

fn free_ports() -> Result<[u16; 3]> {
    // Below the ephemeral range, where a client's connection could take one before its server does.
    let candidate = || (Ipv4Addr::LOCALHOST, 20_000 + (RandomState::new().hash_one(()) % 10_000) as u16);
    let bind = || (0..100).find_map(|_| TcpListener::bind(candidate()).ok()).context("no port is free");
    let (a, b, c) = (bind()?, bind()?, bind()?);
    Ok([a.local_addr()?.port(), b.local_addr()?.port(), c.local_addr()?.port()])
}
