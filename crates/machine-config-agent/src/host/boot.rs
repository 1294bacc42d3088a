//! What the host's `/proc` says about this boot.

use std::io;
use std::path::Path;

use procfs::FromRead;
use procfs::process::Stat;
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

    pub fn kernel_command_line(&self) -> Result<String> {
        Ok(self.read_text("/proc/cmdline")?.trim().to_owned())
    }
}
