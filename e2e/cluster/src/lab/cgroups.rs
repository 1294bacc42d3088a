//! The lab's cgroups (v1). They are children of the starting process's own, whose limits so still apply.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use anyhow::{Context, Result};

use super::Lab;
use crate::wait;

pub const MOUNTS: &str = "/sys/fs/cgroup";

pub struct Hierarchy {
    /// As `/proc` lists them: `memory`, `cpu,cpuacct` or `name=systemd`.
    pub controllers: String,
    own_group: String,
}

impl Hierarchy {
    pub fn folder_name(&self) -> &str {
        self.controllers.trim_start_matches("name=")
    }
}

pub fn hierarchies() -> Vec<Hierarchy> {
    let parse = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        (!controllers.is_empty())
            .then(|| Hierarchy { controllers: controllers.into(), own_group: group.into() })
    };
    fs::read_to_string("/proc/self/cgroup").unwrap_or_default().lines().filter_map(parse).collect()
}

pub fn available() -> bool {
    Path::new(MOUNTS).join("memory/tasks").exists()
}

/// Notes where the lab's groups go, as whoever removes them may sit elsewhere in the tree.
pub fn record(lab: &Lab) -> Result<()> {
    let group = |it: &Hierarchy| format!("{MOUNTS}/{}/{}/lab-{}\n", it.folder_name(), it.own_group, lab.name);
    Ok(fs::write(lab.folder.join("cgroups"), hierarchies().iter().map(group).collect::<String>())?)
}

fn recorded(lab: &Lab) -> Vec<PathBuf> {
    fs::read_to_string(lab.folder.join("cgroups")).unwrap_or_default().lines().map(PathBuf::from).collect()
}

/// Moves this process into empty groups for `node`. The last boot's pod groups would stall the next kubelet.
pub fn enter_fresh(lab: &Lab, node: &str) -> Result<()> {
    for parent in recorded(lab) {
        let group = parent.join(node);
        remove_tree(&group)?;
        for folder in [&parent, &group] {
            fs::create_dir_all(folder)?;
            // A new cpuset is empty, and takes no process until it is filled.
            for file in ["cpuset.cpus", "cpuset.mems"].into_iter().filter(|file| folder.join(file).exists()) {
                fs::write(folder.join(file), fs::read(folder.with_file_name(file))?)?;
            }
        }
        fs::write(group.join("cgroup.procs"), "0")
            .with_context(|| format!("cannot join {}", group.display()))?;
    }
    Ok(())
}

pub fn remove(lab: &Lab) -> Result<()> {
    recorded(lab).iter().try_for_each(|group| remove_tree(group))
}

/// A group stays busy for a moment after its processes are killed. An interrupt does not end this wait.
fn remove_tree(group: &Path) -> Result<()> {
    fn attempt(group: &Path) -> io::Result<()> {
        for entry in fs::read_dir(group)?.flatten().filter(|entry| entry.path().is_dir()) {
            attempt(&entry.path())?;
        }
        fs::remove_dir(group)
    }
    let start = Instant::now();
    while group.exists()
        && let Err(error) = attempt(group)
    {
        if start.elapsed() > Duration::from_secs(30) {
            return Err(error).with_context(|| format!("cannot remove {}", group.display()));
        }
        thread::sleep(wait::TICK);
    }
    Ok(())
}
