//! Whether upstream's daemon manages this node. It takes no lock, so we look for the daemon itself.

use std::path::Path;
use std::time::Duration;

use crate::error::Result;
use crate::host::Host;

pub const DAEMON: &str = "machine-config-daemon";
/// The kernel keeps this much of a process's name.
const SHORT_NAME: &[u8] = b"machine-config-\n";
/// Any pod may have a container of that name, so its folder counts only while the daemon could still be starting.
const START_PATIENCE: Duration = Duration::from_secs(600);

pub fn daemon_is_here(host: &Host) -> Result<bool> {
    // The pod's folder outlasts a reboot, after which we may well start before the daemon does.
    for pod in host.list("/var/lib/kubelet/pods")? {
        if host.exists(pod.join("containers").join(DAEMON))? && host.uptime()? < START_PATIENCE {
            return Ok(true);
        }
    }
    Ok(host.list("/proc")?.iter().any(|process| is_daemon(host, process)))
}

fn is_daemon(host: &Host, process: &Path) -> bool {
    // A process may end at any time. Its name comes first because reading a stuck one's command line blocks.
    let read = |file| host.read(process.join(file)).ok().flatten().unwrap_or_default();
    read("comm") == SHORT_NAME
        && is_hosts_root(&String::from_utf8_lossy(&read("status")))
        && read("cmdline")
            .split(|byte| *byte == 0)
            .next()
            .is_some_and(|program| program.ends_with(DAEMON.as_bytes()))
}

/// Anyone can choose a name. It takes privilege to run as root in the host's PID namespace.
fn is_hosts_root(status: &str) -> bool {
    let values =
        |key| status.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default().split_whitespace();
    values("Uid:").next() == Some("0") && values("NSpid:").count() == 1
}
