//! From power to systemd: what firmware, boot loader and initrd do for a real node.

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;

use super::{Lab, cgroups, debian, network, node_name, this_program};
use crate::process::{Daemon, Process, Run};
use crate::{Programs, wait};

/// The machine-wide settings that a kubelet insists on writing. Each node gets plain files in their place.
const KUBELET_SETTINGS: [&str; 6] = [
    "vm/overcommit_memory",
    "vm/panic_on_oom",
    "kernel/panic",
    "kernel/panic_on_oops",
    "kernel/keys/root_maxkeys",
    "kernel/keys/root_maxbytes",
];

/// Runs in the hub: boots `node` whenever it is not switched off.
pub fn keep_running(lab: &Lab, node: u8) -> Result<()> {
    let files = lab.node(&node_name(node));
    loop {
        wait::until("power", Duration::MAX, || Ok((!files.off.exists()).then_some(())))?;
        network::unplug(node);
        let mut command = Command::new(this_program()?);
        let status = Daemon::start(lab.helper(&mut command, "power").arg(node.to_string()), &files.console)?
            .0
            .wait()?;
        // The kernel reports a PID namespace's power-off as SIGINT, and its reboot as SIGHUP.
        let powered_off = status.signal() == Some(Signal::INT.as_raw());
        let failed_to_boot = !files.init.exists();
        if powered_off || failed_to_boot {
            fs::write(&files.off, "")?;
        }
        fs::remove_file(&files.init).ok();
    }
}

/// Enters the node's cgroups, then makes the namespaces in which [`boot`] runs.
pub fn power(lab: &Lab, node: u8) -> Result<()> {
    cgroups::enter_fresh(lab, &node_name(node))?;
    let hub = format!("/proc/{}/exe", lab.hub().context("the hub is gone")?.id);
    let mut unshare = Command::new("unshare");
    unshare.args(["--cgroup", "--ipc", "--mount", "--net", "--pid", "--uts", "--fork", "--kill-child", &hub]);
    Err(lab.helper(&mut unshare, "boot").arg(node.to_string()).exec().into())
}

/// Runs as the node's PID 1: assembles its root folder, moves into it and becomes systemd.
pub fn boot(lab: &Lab, node: u8) -> Result<()> {
    ensure!(std::process::id() == 1, "a node needs namespaces of its own");
    let name = node_name(node);
    let files = lab.node(&name);
    rustix::system::sethostname(name.as_bytes())?;
    network::plug_in(lab, node)?;

    mount("--bind", &files.root, &files.root)?;
    env::set_current_dir(&files.root)?;
    mount("--bind -o ro", debian::fetch()?.join("usr"), "usr")?;
    mount("--bind", "var/usrlocal", "usr/local")?;
    mount("--bind -o ro", Programs::fetch()?.bin(), "opt/kubernetes")?;
    mount("-t tmpfs -o mode=755", "tmpfs", "run")?;
    mount("-t tmpfs", "tmpfs", "tmp")?;
    mount_dev()?;
    mount_sys()?;
    mount_proc()?;

    Process::current()?.record(&files.init)?;
    Command::new("pivot_root").args([".", "root"]).read()?;
    Command::new("/usr/bin/umount").args(["--no-mtab", "--lazy", "/root"]).read()?;
    Command::new("/usr/bin/mount").args(["--no-mtab", "--make-rshared", "/"]).read()?;
    let mut systemd = Command::new("/usr/lib/systemd/systemd");
    Err(systemd.arg("--unit=multi-user.target").env_clear().env("container", "windlass-lab").exec().into())
}

fn mount(options: &str, source: impl AsRef<OsStr>, target: impl AsRef<OsStr>) -> Result<()> {
    Command::new("mount").arg("--no-mtab").args(options.split(' ')).arg(source).arg(target).read().map(drop)
}

/// Only harmless devices: no disk, and no kernel log.
fn mount_dev() -> Result<()> {
    mount("-t tmpfs -o mode=755", "tmpfs", "dev")?;
    let devices = ["/dev/full", "/dev/null", "/dev/random", "/dev/tty", "/dev/urandom", "/dev/zero"];
    Command::new("cp").arg("--archive").args(devices).arg("dev").read()?;
    fs::create_dir("dev/shm")?;
    Ok(symlink("null", "dev/kmsg")?)
}

fn mount_sys() -> Result<()> {
    mount("-t sysfs -o ro", "sysfs", "sys")?;
    mount("-t tmpfs", "tmpfs", "sys/fs/cgroup")?;
    for hierarchy in cgroups::hierarchies() {
        let folder = Path::new("sys/fs/cgroup").join(hierarchy.folder_name());
        fs::create_dir(&folder)?;
        mount(
            &format!("-t cgroup -o {}", hierarchy.controllers.replace("name=", "none,name=")),
            "cgroup",
            folder,
        )?;
    }
    // Read-only, or systemd would mount the controllers that the machine left out.
    mount("-o remount,ro", "tmpfs", "sys/fs/cgroup")
}

/// Kernel settings are read-only, but for the node's own network. The boot ID is new.
fn mount_proc() -> Result<()> {
    mount("-t proc", "proc", "proc")?;
    mount("--bind", "proc/sys/net", "proc/sys/net")?;
    mount("--rbind", "proc/sys", "proc/sys")?;
    mount("-o remount,bind,ro", "proc/sys", "proc/sys")?;

    let (settings, copies) = (Path::new("proc/sys"), Path::new("run/settings"));
    fs::create_dir(copies)?;
    let own = KUBELET_SETTINGS.map(|setting| (setting, setting));
    for (source, setting) in own.into_iter().chain([("kernel/random/uuid", "kernel/random/boot_id")]) {
        if settings.join(setting).exists() {
            let copy = copies.join(setting.replace('/', "."));
            fs::write(&copy, fs::read(settings.join(source))?)?;
            mount("--bind", copy, settings.join(setting))?;
        }
    }
    Ok(())
}
