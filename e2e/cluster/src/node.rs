//! One node, as someone with a root shell and a hand on the power switch sees it.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::cluster::Machines;
use crate::process::Run;
use crate::{Image, wait};

/// Whatever runs on a node fails while the node is down.
pub struct Node<'a> {
    /// The name of its Node object.
    pub name: String,
    machines: &'a dyn Machines,
}

impl<'a> Node<'a> {
    pub(crate) fn new(name: String, machines: &'a dyn Machines) -> Self {
        Self { name, machines }
    }

    /// A command that runs `program` on the node, as root.
    pub fn command(&self, program: &str) -> Result<Command> {
        let mut command = self.machines.enter(&self.name)?;
        command.arg(program);
        Ok(command)
    }

    /// Runs a shell script, which stops at its first failure, and returns what it printed.
    pub fn sh(&self, script: &str) -> Result<String> {
        self.command("sh")?.args(["-ec", script]).read().with_context(|| format!("on {}", self.name))
    }

    pub fn read(&self, path: &str) -> Result<String> {
        self.command("cat")?.args(["--", path]).read().with_context(|| format!("on {}", self.name))
    }

    /// Writes a file, and any folders above it that are missing.
    pub fn write(&self, path: &str, contents: &str) -> Result<()> {
        let script = r#"mkdir -p "$(dirname "$1")"; cat >"$1""#;
        self.command("sh")?.args(["-ec", script, "sh", path]).feed(contents).map(drop)
    }

    /// Differs from one boot to the next. A kind node shares the machine's boot ID, so init's start time is in it.
    pub fn boot(&self) -> Result<String> {
        self.sh(r#"printf %s/%s "$(cat /proc/sys/kernel/random/boot_id)" "$(cut -d' ' -f22 /proc/1/stat)""#)
    }

    /// Kills every process on the node at once, and leaves it off. Unlike a real cut, it loses no unsynced write.
    pub fn cut_power(&self) -> Result<()> {
        self.machines.cut_power(&self.name)
    }

    /// Boots the node if it is off, and waits until it takes commands.
    pub fn power_on(&self) -> Result<()> {
        self.machines.power_on(&self.name)?;
        self.await_runtime()
    }

    pub fn load(&self, image: &Image) -> Result<()> {
        self.await_runtime()?;
        let import = ["--namespace=k8s.io", "images", "import", "-"];
        self.command("ctr")?.args(import).stdin(image.open()?).read().map(drop)
    }

    fn await_runtime(&self) -> Result<()> {
        let what = format!("containerd on {}", self.name);
        wait::retry(&what, Duration::from_secs(120), || self.sh("systemctl is-active containerd")).map(drop)
    }
}
