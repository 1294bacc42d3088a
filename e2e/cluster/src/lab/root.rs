//! A node's disk: everything but `/usr` is its own, and outlasts reboots.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Lab, debian, network, node_name};
use crate::process::Run;

/// The files that every node starts with, laid over Debian's.
const SKELETON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/node/.");

const FOLDERS: &str = "boot dev home opt/kubernetes proc root run sys tmp var/log var/tmp var/usrlocal/bin \
    var/usrlocal/sbin etc/cni/net.d etc/kubernetes/kubelet.conf.d etc/systemd/system/multi-user.target.wants";

pub fn create(lab: &Lab, node: u8, kubeconfig: &Path) -> Result<()> {
    let root = lab.node(&node_name(node)).root;
    for folder in FOLDERS.split_whitespace() {
        fs::create_dir_all(root.join(folder))?;
    }
    debian::merge_usr(&root)?;
    symlink("../run", root.join("var/run"))?;
    Command::new("cp").arg("-RP").arg(debian::fetch()?.join("etc")).arg(&root).read()?;
    Command::new("cp").args(["-R", SKELETON]).arg(&root).read()?;

    let etc = root.join("etc");
    fs::copy(kubeconfig, etc.join("kubernetes/kubelet.conf"))?;
    fs::write(etc.join("machine-id"), fs::read_to_string("/proc/sys/kernel/random/uuid")?.replace('-', ""))?;
    fs::write(etc.join("resolv.conf"), "")?;
    fs::write(etc.join("cni/net.d/10-pods.conflist"), network::cni_config(node).to_string())?;
    for unit in ["containerd.service", "kubelet.service", "kube-proxy.service"] {
        let wants = etc.join("systemd/system/multi-user.target.wants");
        symlink(Path::new("/etc/systemd/system").join(unit), wants.join(unit))?;
    }
    Ok(())
}
