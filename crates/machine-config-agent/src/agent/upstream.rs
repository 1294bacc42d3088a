//! Whether upstream's daemon manages this node. It takes no lock, so we look for the daemon itself.

use std::path::Path;

use crate::error::Result;
use crate::host::Host;

pub const DAEMON: &str = "machine-config-daemon";
/// The kernel keeps this much of a process's name.
const SHORT_NAME: &[u8] = b"machine-config-\n";

pub fn daemon_is_here(host: &Host) -> Result<bool> {
    // The pod's folder outlasts a reboot, after which we may well start before the daemon does.
    for pod in host.list("/var/lib/kubelet/pods")? {
        if host.exists(pod.join("containers").join(DAEMON))? {
            return Ok(true);
        }
    }
    Ok(host.list("/proc")?.iter().any(|process| is_daemon(host, process)))
}

fn is_daemon(host: &Host, process: &Path) -> bool {
    // A process may end at any time. Its name comes first because reading a stuck one's command line blocks.
    let read = |file| host.read(process.join(file)).ok().flatten().unwrap_or_default();
    read("comm") == SHORT_NAME
        && read("cmdline")
            .split(|byte| *byte == 0)
            .next()
            .is_some_and(|program| program.ends_with(DAEMON.as_bytes()))
}
