//! A network of the benchmark's own, with nothing but loopback, for peers that listen on every interface.

use std::{env, os::unix::process::CommandExt, process::Command};

use windlass_cluster::Programs;

/// Runs only inside the new namespaces, so the machine's own resolver is never touched.
const SETUP: &str = r#"ip link set lo up
resolver=$(mktemp)
echo nameserver 127.0.0.1 >"$resolver"
mount --bind "$resolver" /etc/resolv.conf
rm "$resolver"
exec "$@""#;

/// Replaces this process, and returns only if it cannot.
pub fn run_again_in_isolation() -> anyhow::Error {
    let replace = || -> anyhow::Result<std::io::Error> {
        // There is no route out of the new namespace.
        Programs::fetch()?;
        let mut command = Command::new("unshare");
        command
            .args(["--map-root-user", "--net", "--mount", "sh", "-ec", SETUP, "sh"])
            .arg(env::current_exe()?);
        Ok(command.args(env::args_os().skip(1)).arg("--isolated").exec())
    };
    replace().map_or_else(|error| error, |error| anyhow::Error::new(error).context("cannot run unshare"))
}
