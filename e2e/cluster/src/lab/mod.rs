//! The native lab: three nodes made of Linux namespaces, for machines with no Docker.
//!
//! ```text
//! hub       own PID and network namespace: a bridge, the control plane, DNS
//! └ node    own PID, network, mount, UTS, IPC and cgroup namespaces and own root folder, new at each boot
//!   └ systemd: containerd, kubelet, kube-proxy
//! ```
//!
//! Two things must stay true. The lab has no route out: the ways in are loopback ports that lead to the API
//! server or a node. And it changes no machine-wide setting: killing the hub ends every process, mount and link,
//! which leaves only empty cgroups and the cluster's folder to delete.

mod boot;
mod cgroups;
pub(crate) mod debian;
mod hub;
mod network;
mod root;

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};

use crate::cluster::Machines;
use crate::door::Dial;
use crate::process::{Process, tail, which};
use crate::{Programs, wait};

const NODES: [u8; 3] = [1, 2, 3];
const PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const MACHINE_PROGRAMS: [&str; 8] =
    ["apt-get", "dpkg-deb", "ip", "ldd", "mount", "nsenter", "pivot_root", "unshare"];

/// The first argument by which the lab runs the calling program again, inside new namespaces.
const HELPER: &str = "lab-helper";

/// If this process was started as a part of a lab, plays that part and never returns.
pub fn take_over_if_helper() {
    let args: Vec<_> = env::args().skip(1).collect();
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    let [HELPER, name, folder, part @ ..] = &args[..] else { return };
    let lab = Lab::new(name, Path::new(folder));
    let play = || match part {
        ["hub"] => hub::run(&lab),
        ["power", node] => boot::power(&lab, node.parse()?),
        ["boot", node] => boot::boot(&lab, node.parse()?),
        _ => bail!("no such part of the lab"),
    };
    if let Err(error) = play() {
        eprintln!("{}: {error:#}", part.join(" "));
        process::exit(1);
    }
    process::exit(0);
}

#[derive(Clone)]
pub(crate) struct Lab {
    name: String,
    folder: PathBuf,
}

impl Lab {
    pub fn new(name: &str, folder: &Path) -> Self {
        Self { name: name.to_owned(), folder: folder.to_owned() }
    }

    /// What this machine would need to run the lab, if anything.
    pub fn lacks() -> Option<String> {
        let root = rustix::process::geteuid().is_root();
        let mut missing: Vec<_> =
            MACHINE_PROGRAMS.into_iter().filter(|name| root && which(name).is_none()).collect();
        if !root {
            missing.push("root");
        }
        if !cgroups::available() {
            missing.push("cgroup v1");
        }
        let unshare = || Command::new("unshare").args(["--net", "--mount", "true"]).output();
        if missing.is_empty() && !unshare().is_ok_and(|output| output.status.success()) {
            missing.push("the right to create namespaces");
        }
        (!missing.is_empty()).then(|| missing.join(", "))
    }

    /// Adds the arguments that make this program play `part`.
    fn helper<'c>(&self, command: &'c mut Command, part: &str) -> &'c mut Command {
        command.args([HELPER, &self.name]).arg(&self.folder).arg(part)
    }

    fn hub(&self) -> Option<Process> {
        Process::recorded(&self.folder.join("hub.pid"))
    }

    fn node(&self, name: &str) -> NodeFiles {
        let folder = self.folder.join(name);
        NodeFiles {
            root: folder.join("root"),
            init: folder.join("init.pid"),
            off: folder.join("off"),
            console: folder.join("console.log"),
        }
    }
}

struct NodeFiles {
    root: PathBuf,
    /// Records the node's PID 1.
    init: PathBuf,
    /// While this exists, the hub does not boot the node.
    off: PathBuf,
    console: PathBuf,
}

fn node_name(number: u8) -> String {
    format!("node{number}")
}

/// This program, by a path that still works after cargo has replaced its file.
fn this_program() -> Result<String> {
    Ok(format!("/proc/{}/exe", Process::current()?.id))
}

impl Machines for Lab {
    fn title(&self) -> &'static str {
        "the native lab"
    }

    fn start(&self, _: &Programs) -> Result<()> {
        debian::fetch()?;
        cgroups::record(self)?;
        // A socket stays in the network namespace that made it, so the hub can answer on the machine's loopback.
        let door = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let log = File::create(self.folder.join("hub.log"))?;
        let mut unshare = Command::new("unshare");
        unshare.args(["--net", "--pid", "--fork", "--kill-child", &this_program()?]);
        self.helper(&mut unshare, "hub").stdin(OwnedFd::from(door)).stdout(log.try_clone()?).stderr(log);
        let mut hub = unshare.process_group(0).spawn()?;

        let started = wait::until("the lab's control plane", Duration::from_secs(240), || {
            ensure!(hub.try_wait()?.is_none(), "the lab stopped while starting");
            Ok(self.folder.join("kubeconfig").exists().then_some(()))
        });
        if started.is_err() {
            hub.kill()?;
        }
        thread::spawn(move || hub.wait());
        started
    }

    fn busybox(&self) -> Result<PathBuf> {
        Ok(debian::fetch()?.join("usr/bin/busybox"))
    }

    fn registry(&self) -> Result<PathBuf> {
        Ok(debian::fetch()?.join("usr/bin/docker-registry"))
    }

    fn recent_etcd(&self) -> Result<PathBuf> {
        debian::fetch_recent_etcd()
    }

    fn listen(&self) -> Result<TcpListener> {
        network::listen(self)
    }

    fn dialer(&self) -> Result<Dial> {
        network::dialer(self)
    }

    fn beside_nodes(&self) -> Result<Command> {
        let mut command = Command::new("nsenter");
        command.arg(format!("--net={}", network::hub_namespace(self)?)).arg("--");
        Ok(command)
    }

    fn kubeconfig_beside_nodes(&self) -> PathBuf {
        self.folder.join("control-plane/kubeconfig")
    }

    fn running(&self) -> bool {
        self.hub().is_some()
    }

    fn stop(&self) -> Result<()> {
        self.hub().map_or(Ok(()), Process::kill)?;
        cgroups::remove(self)
    }

    fn node_names(&self) -> [String; 3] {
        NODES.map(node_name)
    }

    fn enter(&self, node: &str) -> Result<Command> {
        // Until init is systemd, the node's mounts still show the machine's own files.
        let is_systemd = |init: &Process| {
            fs::read_to_string(format!("/proc/{}/comm", init.id))
                .is_ok_and(|name| name.starts_with("systemd"))
        };
        let init = Process::recorded(&self.node(node).init).filter(is_systemd);
        let init = init.with_context(|| format!("{node} is down"))?;
        let mut command = Command::new("nsenter");
        command.args(["--mount", "--uts", "--ipc", "--net", "--pid", "--target", &init.id.to_string()]);
        // A shell does the fork into the node. nsenter would stop itself when a shutdown briefly stops its child,
        // and a namespace cannot end while that child is unreaped: the node would never come back.
        command.args(["--no-fork", "--", "sh", "-c", r#"(exec "$@"); exit"#, "sh"]);
        command.env_clear().env("PATH", PATH).env("HOME", "/root");
        Ok(command)
    }

    fn cut_power(&self, node: &str) -> Result<()> {
        let files = self.node(node);
        fs::write(files.off, "")?;
        Process::recorded(&files.init).map_or(Ok(()), Process::kill)
    }

    fn power_on(&self, node: &str) -> Result<()> {
        let off = self.node(node).off;
        if off.exists() {
            fs::remove_file(off)?;
        }
        Ok(())
    }

    fn logs(&self) -> String {
        let mut logs =
            vec![self.folder.join("hub.log"), self.folder.join("control-plane/kube-apiserver.log")];
        for node in self.node_names().map(|name| self.node(&name)) {
            logs.extend([node.console, node.root.join("var/log/kubelet.log")]);
        }
        logs.iter().map(|log| tail(log, 8)).collect()
    }
}
