//! A cluster's life: started under a name, found again by it, and removed without a trace.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::unix::fs::DirBuilderExt;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::door::{self, Dial};
use crate::kind::Kind;
use crate::lab::Lab;
use crate::process::{Process, Run};
use crate::programs::{Programs, cache};
use crate::{Image, Node, wait};

/// The file, in a cluster's folder, that names the process it must not outlive. A kept cluster has none.
pub(crate) const OWNER: &str = "owner";

/// What differs between kind and the lab.
pub(crate) trait Machines: Send + Sync {
    fn title(&self) -> &'static str;
    /// Boots the nodes, and writes `kubeconfig` in the cluster's folder.
    fn start(&self, programs: &Programs) -> Result<()>;
    fn busybox(&self) -> Result<PathBuf>;
    fn registry(&self) -> Result<PathBuf>;
    fn recent_etcd(&self) -> Result<PathBuf>;
    fn listen(&self) -> Result<TcpListener>;
    /// Connects from where the nodes' addresses can be reached.
    fn dialer(&self) -> Result<Dial>;
    /// A command that runs its arguments there.
    fn beside_nodes(&self) -> Result<Command>;
    fn kubeconfig_beside_nodes(&self) -> PathBuf;
    fn running(&self) -> bool;
    fn stop(&self) -> Result<()>;
    /// The first is the control plane's.
    fn node_names(&self) -> [String; 3];
    /// A command that runs its arguments on `node`.
    fn enter(&self, node: &str) -> Result<Command>;
    fn cut_power(&self, node: &str) -> Result<()>;
    fn power_on(&self, node: &str) -> Result<()>;
    fn logs(&self) -> String;
}

/// Three real nodes, the first labelled as the control plane. All take pods, and have [`Image::BUSYBOX`].
pub struct Cluster {
    folder: PathBuf,
    machines: Box<dyn Machines>,
    programs: Programs,
    owned: bool,
}

impl Cluster {
    /// Starts a cluster that is removed when dropped, first clearing what a killed run left under `name`.
    ///
    /// The calling program must begin with [`lab::take_over_if_helper`](crate::lab::take_over_if_helper).
    pub fn up(name: &str) -> Result<Self> {
        let folder = folder(name)?;
        let owner = folder.join(OWNER);
        if let Some(owner) = Process::recorded(&owner) {
            bail!("cluster {name} is in use by process {}; pick another with --name", owner.id);
        }
        ensure!(
            owner.exists() || !machines(name, &folder).running(),
            "cluster {name} is already up; remove it with `cargo xtask cluster down --name {name}`"
        );
        Self::down(name)?;

        let use_kind = match (Kind::lacks(), Lab::lacks()) {
            (Some(kind), Some(lab)) => {
                bail!("this machine lacks {kind} for kind, and {lab} for the native lab")
            }
            (kind, _) => kind.is_none(),
        };
        let programs = Programs::fetch()?;
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        Process::current()?.record(&owner)?;
        if use_kind {
            Kind::claim(&folder)?;
        }
        let cluster = Self { machines: machines(name, &folder), folder, programs, owned: true };
        cluster.start().inspect_err(|_| {
            if !wait::interrupted() {
                eprintln!("{}", cluster.logs());
            }
        })?;
        Ok(cluster)
    }

    fn start(&self) -> Result<()> {
        self.machines.start(&self.programs)?;
        self.load(&Image::of_busybox(&self.busybox()?, &[Image::BUSYBOX.into()])?)?;
        let kubectl = |args: &[&str]| self.kubectl().args(args).read();
        let nodes = self.machines.node_names();
        wait::retry("the cluster to be ready", Duration::from_secs(240), || {
            for node in &nodes {
                kubectl(&["wait", "--for=condition=Ready", "--timeout=2s", "node", node])?;
            }
            kubectl(&["get", "serviceaccount", "default"])
        })?;
        kubectl(&["label", "--overwrite", "node", &nodes[0], "node-role.kubernetes.io/control-plane="])?;
        Ok(())
    }

    /// The cluster running under `name`, which stays up when this is dropped.
    pub fn find(name: &str) -> Result<Option<Self>> {
        let folder = folder(name)?;
        let machines = machines(name, &folder);
        if !machines.running() {
            return Ok(None);
        }
        Ok(Some(Self { folder, machines, programs: Programs::fetch()?, owned: false }))
    }

    /// Removes the cluster `name`, or whatever is left of it.
    pub fn down(name: &str) -> Result<()> {
        let folder = folder(name)?;
        remove(&*machines(name, &folder), &folder)
    }

    /// Lets the cluster outlive this value and this process.
    pub fn keep(&mut self) -> Result<()> {
        fs::remove_file(self.folder.join(OWNER))?;
        self.owned = false;
        Ok(())
    }

    /// "kind" or "the native lab".
    pub fn title(&self) -> &'static str {
        self.machines.title()
    }

    /// An administrator's kubeconfig, whose server is on loopback.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    pub fn programs(&self) -> &Programs {
        &self.programs
    }

    pub fn kubectl(&self) -> Command {
        self.client("kubectl")
    }

    pub fn helm(&self) -> Command {
        self.client("helm")
    }

    fn client(&self, program: &str) -> Command {
        let mut command = self.programs.command(program);
        command.env("KUBECONFIG", self.kubeconfig()).env("KUBECACHEDIR", self.folder.join("discovery"));
        command
    }

    /// The control plane's node, then the two workers.
    pub fn nodes(&self) -> [Node<'_>; 3] {
        self.machines.node_names().map(|name| Node::new(name, &*self.machines))
    }

    pub fn node(&self, name: &str) -> Result<Node<'_>> {
        match self.nodes().into_iter().find(|node| node.name == name) {
            Some(node) => Ok(node),
            None => bail!("no node {name:?}; there are {}", self.machines.node_names().join(", ")),
        }
    }

    /// A statically linked busybox, for images that need a shell.
    pub fn busybox(&self) -> Result<PathBuf> {
        self.machines.busybox()
    }

    /// The distribution project's image registry, as a program that a node can run.
    pub fn registry(&self) -> Result<PathBuf> {
        self.machines.registry()
    }

    /// An etcd of 3.5 or later, for images. That of [`Programs`] is older.
    pub fn recent_etcd(&self) -> Result<PathBuf> {
        self.machines.recent_etcd()
    }

    /// Opens a loopback port that leads to a port of a node, for as long as this process runs.
    pub fn forward(&self, target: SocketAddr) -> Result<SocketAddr> {
        let (door, dial) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, self.machines.dialer()?);
        let address = door.local_addr()?;
        thread::spawn(move || door::forward(&door, || dial(target)));
        Ok(address)
    }

    /// A command that runs `program` on this machine, but where it can reach the nodes' addresses.
    /// It may have a loopback of its own, so give it [`listen`](Self::listen) and the kubeconfig below.
    pub fn beside_nodes(&self, program: impl AsRef<OsStr>) -> Result<Command> {
        let mut command = self.machines.beside_nodes()?;
        command.arg(program);
        Ok(command)
    }

    pub fn kubeconfig_beside_nodes(&self) -> PathBuf {
        self.machines.kubeconfig_beside_nodes()
    }

    /// Listens outside the nodes, at an address that pods can reach.
    pub fn listen(&self) -> Result<TcpListener> {
        self.machines.listen()
    }

    /// Puts `image` on every node.
    pub fn load(&self, image: &Image) -> Result<()> {
        thread::scope(|scope| {
            let loads = self.nodes().map(|node| scope.spawn(move || node.load(image)));
            loads.into_iter().try_for_each(|load| load.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    /// The ends of the logs of the control plane and the kubelets.
    pub fn logs(&self) -> String {
        self.machines.logs()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if self.owned
            && let Err(error) = remove(&*self.machines, &self.folder)
        {
            eprintln!("cannot remove the cluster in {}: {error:#}", self.folder.display());
        }
    }
}

fn folder(name: &str) -> Result<PathBuf> {
    crate::check_name(name)?;
    Ok(cache()?.join("clusters").join(name))
}

fn machines(name: &str, folder: &Path) -> Box<dyn Machines> {
    match Kind::claimed(name, folder) {
        Some(kind) => Box::new(kind),
        None => Box::new(Lab::new(name, folder)),
    }
}

fn remove(machines: &dyn Machines, folder: &Path) -> Result<()> {
    if folder.exists() {
        machines.stop()?;
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
