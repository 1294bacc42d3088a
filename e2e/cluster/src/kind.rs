//! Nodes as kind's containers, set up to look like the lab's.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::cluster::Machines;
use crate::door::Dial;
use crate::process::{Run, which};
use crate::programs::{Programs, cached};

/// This release boots Kubernetes 1.34.
const MODULE: &str = "sigs.k8s.io/kind@v0.30.0";
/// This variant is statically linked.
const BUSYBOX: &str = "busybox:1.37-musl";
const REGISTRY: &str = "registry:2.8.3";
const ETCD: &str = "registry.k8s.io/etcd:3.6.6-0";

/// kind's configuration. Its presence in a cluster's folder marks the cluster as kind's.
const CONFIG_FILE: &str = "kind.yaml";
const CONFIG: &str = "\
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes: [{role: control-plane}, {role: worker}, {role: worker}]
containerdConfigPatches:
  - |
    [plugins.'io.containerd.grpc.v1.cri'.registry]
    config_path = '/etc/containerd/certs.d'
kubeadmConfigPatches:
  - |
    kind: KubeletConfiguration
    nodeLeaseDurationSeconds: 12
    syncFrequency: 10s
";

const ADD_CONFIG_DIR: &str = r#"
mkdir -p /etc/kubernetes/kubelet.conf.d
sed -i 's|^KUBELET_KUBEADM_ARGS="|&--config-dir=/etc/kubernetes/kubelet.conf.d |' /var/lib/kubelet/kubeadm-flags.env
systemctl restart kubelet
"#;

pub(crate) struct Kind {
    name: String,
    folder: PathBuf,
}

impl Kind {
    /// What this machine would need to run kind, if anything.
    pub fn lacks() -> Option<&'static str> {
        if docker(&["info"]).is_err() {
            return Some("a running Docker engine");
        }
        which("kind").or_else(|| which("go")).is_none().then_some("the program kind (or Go to build it)")
    }

    pub fn claim(folder: &Path) -> Result<()> {
        Ok(fs::write(folder.join(CONFIG_FILE), CONFIG)?)
    }

    pub fn claimed(name: &str, folder: &Path) -> Option<Self> {
        folder.join(CONFIG_FILE).exists().then(|| Self { name: name.to_owned(), folder: folder.to_owned() })
    }

    /// `kind VERB cluster`, for this cluster and without touching the user's kubeconfig.
    fn kind(&self, verb: &str) -> Result<Command> {
        let program = match which("go") {
            Some(go) => {
                let build = |bin: &Path| {
                    Command::new(go).args(["install", MODULE]).env("GOBIN", bin).read().map(drop)
                };
                cached("kind", &[MODULE], build)?.join("kind")
            }
            None => which("kind").context("this machine lacks the program kind")?,
        };
        let mut command = Command::new(program);
        command
            .args([verb, "cluster", "--name", &self.name, "--kubeconfig"])
            .arg(self.folder.join("kubeconfig"));
        Ok(command)
    }
}

impl Machines for Kind {
    fn title(&self) -> &'static str {
        "kind"
    }

    fn start(&self, programs: &Programs) -> Result<()> {
        self.kind("create")?.arg("--config").arg(self.folder.join(CONFIG_FILE)).show()?;
        let nodes = self.node_names();
        for node in &nodes {
            // A reboot stops the container. This has Docker start it again, though not after `docker kill`.
            docker(&["update", "--restart=unless-stopped", node])?;
            docker(&["exec", node, "sh", "-ec", ADD_CONFIG_DIR])?;
        }
        programs
            .command("kubectl")
            .args(["taint", "node", &nodes[0], "node-role.kubernetes.io/control-plane-"])
            .env("KUBECONFIG", self.folder.join("kubeconfig"))
            .read()
            .map(drop)
    }

    fn busybox(&self) -> Result<PathBuf> {
        extract(BUSYBOX, "/bin", "busybox")
    }

    fn registry(&self) -> Result<PathBuf> {
        extract(REGISTRY, "/bin", "registry")
    }

    fn recent_etcd(&self) -> Result<PathBuf> {
        extract(ETCD, "/usr/local/bin", "etcd")
    }

    /// The nodes' gateway is this machine.
    fn listen(&self) -> Result<TcpListener> {
        let format = "--format={{.NetworkSettings.Networks.kind.Gateway}}";
        let gateway = docker(&["container", "inspect", format, &self.node_names()[0]])?;
        Ok(TcpListener::bind((gateway.trim(), 0))?)
    }

    fn dialer(&self) -> Result<Dial> {
        Ok(Box::new(TcpStream::connect))
    }

    /// This machine has a route to the containers.
    fn beside_nodes(&self) -> Result<Command> {
        Ok(Command::new("env"))
    }

    fn kubeconfig_beside_nodes(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    fn running(&self) -> bool {
        docker(&["container", "inspect", &self.node_names()[0]]).is_ok()
    }

    fn stop(&self) -> Result<()> {
        self.kind("delete")?.read().map(drop)
    }

    fn node_names(&self) -> [String; 3] {
        ["control-plane", "worker", "worker2"].map(|role| format!("{}-{role}", self.name))
    }

    fn enter(&self, node: &str) -> Result<Command> {
        let mut command = Command::new("docker");
        command.args(["exec", "--interactive", node]);
        Ok(command)
    }

    fn cut_power(&self, node: &str) -> Result<()> {
        docker(&["kill", node]).map(drop)
    }

    fn power_on(&self, node: &str) -> Result<()> {
        docker(&["start", node]).map(drop)
    }

    fn logs(&self) -> String {
        let kubelet = |node: String| {
            let log = docker(&["exec", &node, "journalctl", "--unit=kubelet", "--lines=20"]);
            format!("--- kubelet on {node}\n{}\n", log.unwrap_or_else(|error| error.to_string()))
        };
        self.node_names().map(kubelet).concat()
    }
}

/// Copies one program out of an image, into the cache.
fn extract(image: &str, folder: &str, program: &str) -> Result<PathBuf> {
    let copy = |cached: &Path| {
        fs::create_dir_all(cached)?;
        let container = docker(&["create", image, program])?;
        let file = format!("{}:{folder}/{program}", container.trim());
        Command::new("docker").args(["cp", "--follow-link", &file]).arg(cached.join(program)).read()?;
        docker(&["rm", container.trim()]).map(drop)
    };
    Ok(cached(program, &[image], copy)?.join(program))
}

fn docker(args: &[&str]) -> Result<String> {
    Command::new("docker").args(args).read()
}
