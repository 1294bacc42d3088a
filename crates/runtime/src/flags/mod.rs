//! The flags that every binary takes.

mod upstream;

use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, ensure};
pub use upstream::UpstreamFlags;

use crate::{Selector, Timings};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Flags {
    /// The kubeconfig file. By default $KUBECONFIG, ~/.kube/config, or the pod's service account
    #[arg(long, global = true, value_name = "FILE", help_heading = "Scope")]
    pub kubeconfig: Option<PathBuf>,
    /// Namespaces to serve, for kinds that have one. By default, all
    #[arg(long, value_delimiter = ',', value_name = "NAMES", help_heading = "Scope")]
    pub namespace: Vec<String>,
    /// Reconcile only objects whose labels match
    #[arg(long, default_value = "", hide_default_value = true, help_heading = "Scope")]
    pub selector: Selector,

    /// Controllers to run: `*` for all, `name` to add one, `-name` to leave one out
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "*",
        allow_hyphen_values = true,
        help_heading = "Work"
    )]
    pub controllers: Vec<String>,
    /// Features to switch, as Name=true,Other=false
    #[arg(long, value_delimiter = ',', value_parser = parse_gate, value_name = "GATES", help_heading = "Work")]
    pub feature_gates: Vec<Option<(String, bool)>>,
    /// Objects that each controller reconciles at once
    #[arg(long, default_value = "16", value_name = "N", help_heading = "Work")]
    pub workers: NonZeroUsize,
    /// How often every object gets a pass though nothing has changed; 0 is never
    #[arg(long, default_value = "30m", value_parser = parse_duration, value_name = "TIME", help_heading = "Work")]
    pub resync_period: Duration,
    /// Take no lock and change nothing; log each change that would be made
    #[arg(long, global = true, help_heading = "Work")]
    pub dry_run: bool,
    /// Most API requests a second; 0 is no limit
    #[arg(long, default_value = "0", value_name = "RATE", help_heading = "Work")]
    pub kube_api_qps: f64,
    /// Requests that may exceed --kube-api-qps at once
    #[arg(long, default_value = "10", value_name = "N", help_heading = "Work")]
    pub kube_api_burst: NonZeroU32,

    /// Act only while holding a Lease, so that replicas can stand by
    #[arg(long, default_value_t = true, help_heading = "Leader election")]
    pub leader_elect: bool,
    /// The Lease's name. By default, the binary's
    #[arg(long, value_name = "NAME", help_heading = "Leader election")]
    pub leader_elect_resource_name: Option<String>,
    /// The Lease's namespace. By default, that of the replaced operator's lock
    #[arg(long, value_name = "NAME", help_heading = "Leader election")]
    pub leader_elect_resource_namespace: Option<String>,
    /// How long a standby waits for a silent leader
    #[arg(long, default_value = "15s", value_parser = parse_duration, value_name = "TIME", help_heading = "Leader election")]
    leader_elect_lease_duration: Duration,
    /// How long a leader that cannot renew goes on writing
    #[arg(long, default_value = "10s", value_parser = parse_duration, value_name = "TIME", help_heading = "Leader election")]
    leader_elect_renew_deadline: Duration,
    /// How often the Lease is renewed
    #[arg(long, default_value = "2s", value_parser = parse_duration, value_name = "TIME", help_heading = "Leader election")]
    leader_elect_retry_period: Duration,

    /// Where to serve /metrics, /healthz and /readyz; port 0 picks a free one, and 0 alone is nowhere
    #[arg(long, default_value = ":8080", value_parser = parse_address, value_name = "ADDR", help_heading = "Observation")]
    pub metrics_addr: Listener,
    /// A second place to serve those, for probes that expect a port of their own
    #[arg(long, default_value = "0", value_parser = parse_address, value_name = "ADDR", help_heading = "Observation")]
    pub health_addr: Listener,
    /// Where to serve profiles and live log levels; loopback only. Off by default
    #[arg(long, value_parser = parse_loopback, value_name = "ADDR", help_heading = "Observation")]
    pub debug_addr: Option<SocketAddr>,
    /// How log lines are written
    #[arg(long, global = true, default_value = "text", value_name = "FORMAT", help_heading = "Observation")]
    pub log_format: LogFormat,
    /// Detail of the log: 4 adds each write, 8 adds libraries. $RUST_LOG overrides it
    #[arg(
        short,
        long,
        global = true,
        default_value = "0",
        value_name = "LEVEL",
        help_heading = "Observation"
    )]
    pub v: u8,
}

/// Named, so that clap does not take it for a flag that may be absent.
type Listener = Option<SocketAddr>;

/// The value of `--leader-elect-resource-namespace`, for a program whose upstream has that flag too.
pub struct LeaseNamespace(pub Option<String>);

impl clap::FromArgMatches for LeaseNamespace {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.get_one("leader_elect_resource_namespace").cloned()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl clap::Args for LeaseNamespace {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

impl Flags {
    pub fn timings(&self) -> anyhow::Result<Timings> {
        let timings = Timings {
            lease: self.leader_elect_lease_duration,
            renew_deadline: self.leader_elect_renew_deadline,
            retry: self.leader_elect_retry_period,
        };
        timings.check().context("the --leader-elect timings are unsafe")?;
        Ok(timings)
    }

    /// Those of `known` that run. The first entry that names a controller decides; else `*` does.
    pub fn chosen_controllers(&self, known: &[&'static str]) -> anyhow::Result<Vec<&'static str>> {
        let bare = |entry: &'_ String| entry.trim_start_matches('-').to_owned();
        for entry in self.controllers.iter().filter(|entry| *entry != "*") {
            ensure!(
                known.contains(&&*bare(entry)),
                "--controllers: {entry:?} is not one of {}",
                known.join(", ")
            );
        }
        let runs = |name: &&str| match self.controllers.iter().find(|entry| bare(entry) == *name) {
            Some(entry) => !entry.starts_with('-'),
            None => self.controllers.iter().any(|entry| entry == "*"),
        };
        let chosen: Vec<_> = known.iter().copied().filter(runs).collect();
        ensure!(!chosen.is_empty(), "--controllers leaves nothing to run");
        Ok(chosen)
    }

    pub fn given_gates(&self) -> Vec<String> {
        self.feature_gates.iter().flatten().map(|(name, _)| name.clone()).collect()
    }

    pub fn gates(&self, defaults: &[(&'static str, bool)]) -> BTreeMap<&'static str, bool> {
        let mut gates: BTreeMap<_, _> = defaults.iter().copied().collect();
        // As in Kubernetes, a beta gate is one that is on by default, and a gate that is named wins.
        let stage =
            |name: &str| ["AllAlpha", "AllBeta"].iter().position(|all| *all == name).map(|at| at == 1);
        for (name, enabled) in self.feature_gates.iter().flatten() {
            for (gate, _) in defaults.iter().filter(|(_, is_beta)| stage(name) == Some(*is_beta)) {
                gates.insert(gate, *enabled);
            }
        }
        for (name, enabled) in self.feature_gates.iter().flatten().filter(|(name, _)| stage(name).is_none()) {
            match gates.get_mut(name.as_str()) {
                Some(gate) => *gate = *enabled,
                None => tracing::warn!("the feature gate {name} has no meaning here"),
            }
        }
        gates
    }
}

/// Reads a duration as Go writes one, such as `1m30s`. For use as a clap `value_parser`.
pub fn parse_duration(text: &str) -> anyhow::Result<Duration> {
    const FORM: &str = "expected a duration such as 500ms, 15s or 1h30m";
    /// Go's limit.
    const LONGEST: Duration = Duration::from_nanos(i64::MAX as u64);
    // kube takes no digits for zero, and panics on a sign in the middle and on numbers that overflow.
    ensure!(text.contains(|c: char| c.is_ascii_digit()), FORM);
    ensure!(!text.contains('-'), "a duration cannot be negative");
    let is_bounded =
        text.len() <= 64 && text.split(|c: char| !c.is_ascii_digit()).all(|digits| digits.len() <= 15);
    ensure!(is_bounded, "it has too many digits");
    let duration: Duration = text.parse::<kube::core::Duration>().context(FORM)?.into();
    ensure!(duration <= LONGEST, "a duration cannot be over 292 years");
    Ok(duration)
}

/// A duration at which something is repeated.
pub fn parse_period(text: &str) -> anyhow::Result<Duration> {
    let period = parse_duration(text)?;
    ensure!(
        (Duration::from_millis(10)..=Duration::from_secs(86_400)).contains(&period),
        "expected between 10ms and 24h"
    );
    Ok(period)
}

/// An empty entry, as charts leave behind, is no gate.
fn parse_gate(text: &str) -> anyhow::Result<Option<(String, bool)>> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let (name, value) = text.split_once('=').context("expected Name=true or Name=false")?;
    Ok(Some((name.trim().into(), value.trim().to_lowercase().parse()?)))
}

fn resolve(text: &str, default_host: IpAddr) -> anyhow::Result<SocketAddr> {
    match text.strip_prefix(':') {
        Some(port) => Ok((default_host, port.parse()?).into()),
        None => text.to_socket_addrs()?.next().context("the host has no address"),
    }
}

fn parse_address(text: &str) -> anyhow::Result<Listener> {
    (text != "0").then(|| resolve(text, Ipv6Addr::UNSPECIFIED.into())).transpose()
}

fn parse_loopback(text: &str) -> anyhow::Result<SocketAddr> {
    let address = resolve(text, Ipv4Addr::LOCALHOST.into())?;
    ensure!(
        address.ip().is_loopback(),
        "it has no authentication, so use loopback and `kubectl port-forward`"
    );
    Ok(address)
}

#[cfg(test)]
mod tests;
