//! What the host's `/proc` says about this boot.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use procfs::process::Stat;
use procfs::{FromRead, Uptime};
use serde::{Deserialize, Serialize};

use super::Host;
use crate::error::{IoContext, Result};

/// Tells one boot from the next. A node that is a container keeps its machine's boot ID, but not its init.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Boot {
    pub id: String,
    /// When PID 1 started, in clock ticks since the kernel did.
    pub init_started: u64,
}

impl Host {
    pub fn boot(&self) -> Result<Boot> {
        let init = Path::new("/proc/1/stat");
        let stat = Stat::from_read(self.read_text(init)?.as_bytes()).map_err(io::Error::other);
        Ok(Boot {
            id: self.read_text("/proc/sys/kernel/random/boot_id")?.trim().to_owned(),
            init_started: stat.doing("read", init)?.starttime,
        })
    }

    /// The time since PID 1 started.
    pub fn uptime(&self) -> Result<Duration> {
        let path = Path::new("/proc/uptime");
        let kernel = Uptime::from_read(self.read_text(path)?.as_bytes()).map_err(io::Error::other);
        let before_init = Duration::from_secs(self.boot()?.init_started / procfs::ticks_per_second());
        Ok(kernel.doing("read", path)?.uptime_duration().saturating_sub(before_init))
    }

    pub fn mount_points(&self) -> Result<BTreeSet<PathBuf>> {
        let table = self.read_text("/proc/1/mountinfo")?;
        let points = table.lines().filter_map(|row| row.split(' ').nth(4));
        Ok(points.map(|point| point.replace(r"\040", " ").replace(r"\134", r"\").into()).collect())
    }

    pub fn kernel_command_line(&self) -> Result<String> {
        Ok(self.read_text("/proc/cmdline")?.trim().to_owned())
    }
}
