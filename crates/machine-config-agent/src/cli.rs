//! The command line: the agent's flags, and the two subcommands that it runs on the host.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use http::Uri;
use windlass_runtime::{Program, Runtime, UpstreamFlags, parse_duration};

use crate::agent::{self, Agent, Healthz, Settings};
use crate::host::{self, Chroot, Host, Native};
use crate::{pins, watchdog};

/// A healthy kubelet renews its Lease every 10 s, and must be given time to.
const MIN_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, clap::Args)]
pub struct Cli {
    /// The Node that this host is
    #[arg(long, env = "NODE_NAME", value_name = "NAME")]
    node_name: String,
    /// Where the host's root is mounted
    #[arg(long, default_value = "/rootfs", value_name = "FOLDER")]
    root_mount: PathBuf,
    /// The host account that gets the SSH keys and password of the user `core`
    #[arg(long, default_value = "core", value_name = "NAME")]
    account: String,
    /// How long the kubelet has, in each boot, to prove that it works before a change is reverted
    #[arg(long, default_value = "10m", value_parser = parse_timeout, value_name = "TIME")]
    watchdog_timeout: Duration,
    /// Check the kubelet's health endpoint
    #[arg(long, default_value_t = true)]
    kubelet_healthz_enabled: bool,
    /// The kubelet's health endpoint
    #[arg(long, default_value = "http://127.0.0.1:10248/healthz", value_parser = parse_endpoint, value_name = "URL")]
    kubelet_healthz_endpoint: Uri,
    #[command(flatten)]
    pins: pins::Flags,

    // Ignoring one of upstream's other modes would do to the host what its user did not ask for.
    #[arg(long, hide = true, value_parser = refuse)]
    once_from: Option<String>,
    #[arg(long, hide = true, value_parser = refuse)]
    desired_configmap: Option<String>,
    #[arg(long, hide = true, value_parser = refuse, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    skip_reboot: Option<String>,
}

impl Program for Cli {
    const NAME: &'static str = agent::NAME;
    const ABOUT: &'static str = "Applies a rendered config to a systemd host";
    const CRDS: &'static [&'static str] =
        &[include_str!("../../../charts/crds/operator.openshift.io_machineconfigurations.yaml")];
    const CONTROLLERS: &'static [&'static str] = &[agent::NAME, pins::NAME];
    const ELECTS_LEADER: bool = false;
    const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags {
        subcommand: Some("start"),
        renamed: &[("metrics-url", "metrics-addr")],
        ignored: &["payload-version"],
        ignored_switches: &[],
    };

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let open = || Host::open(&self.root_mount, Chroot(self.root_mount.clone())).context("--root-mount");
        let host = open()?;
        let systemd = host.exists("/run/systemd/system").context("the agent needs Linux 5.6 or later")?;
        ensure!(
            systemd,
            "--root-mount: {} is not the root of a host that runs systemd",
            self.root_mount.display()
        );
        let settings = Settings { account: self.account, watchdog_timeout: self.watchdog_timeout };
        let healthz = Healthz(self.kubelet_healthz_enabled.then_some(self.kubelet_healthz_endpoint));
        let nodes = runtime.watch().named(&self.node_name).start();
        pins::start(runtime, &nodes, &self.node_name, open()?, self.root_mount, self.pins);
        agent::start(runtime, &nodes, &self.node_name, Agent::new(host, settings), healthz)
    }
}

pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let error = match arguments.split_first() {
        Some((first, rest)) if first == host::ON_HOST => host::exec_on_host(rest).to_string(),
        Some((first, [])) if first == watchdog::SUBCOMMAND => {
            tracing_subscriber::fmt().with_writer(std::io::stderr).with_ansi(false).without_time().init();
            match Host::open(Path::new("/"), Native).and_then(|host| watchdog::run(&host)) {
                Ok(()) => return ExitCode::SUCCESS,
                Err(error) => error.to_string(),
            }
        }
        _ => return windlass_runtime::main::<Cli>(),
    };
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn parse_timeout(text: &str) -> anyhow::Result<Duration> {
    let timeout = parse_duration(text)?;
    ensure!((MIN_TIMEOUT..=MAX_TIMEOUT).contains(&timeout), "expected between 30s and 24h");
    Ok(timeout)
}

fn parse_endpoint(text: &str) -> anyhow::Result<Uri> {
    let endpoint: Uri = text.parse()?;
    ensure!(endpoint.scheme_str() == Some("http"), "expected an http:// URL");
    Ok(endpoint)
}

/// Accepts only upstream's defaults.
fn refuse(value: &str) -> anyhow::Result<String> {
    match value {
        "" | "false" => Ok(value.to_owned()),
        _ => bail!(
            "not supported: this agent applies only the config that its Node names, and reboots when that needs it"
        ),
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command};

    use super::*;

    #[test]
    fn a_flag_that_would_change_what_happens_to_the_host_works_or_is_refused() {
        let cases = [
            ("--once-from=/etc/config.ign", Some("not supported")),
            ("--desired-configmap=config", Some("not supported")),
            ("--skip-reboot", Some("not supported")),
            ("--skip-reboot=false", None),
            ("--once-from=", None),
            ("--watchdog-timeout=5s", Some("expected between 30s and 24h")),
            ("--watchdog-timeout=1m30s", None),
            ("--kubelet-healthz-endpoint=https://localhost:10250/healthz", Some("expected an http:// URL")),
        ];
        for (flag, refusal) in cases {
            let parsed = Cli::augment_args(Command::new("agent")).try_get_matches_from([
                "agent",
                "--node-name=a",
                flag,
            ]);

            let error = parsed.err().map(|error| error.to_string());
            assert_eq!(error.is_some(), refusal.is_some(), "{flag}: {error:?}");
            assert!(error.unwrap_or_default().contains(refusal.unwrap_or_default()), "{flag}");
        }
    }
}
