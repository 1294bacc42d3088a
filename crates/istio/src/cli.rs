//! The program: its flags, upstream's flags and environment, and its wiring.

use std::{net::IpAddr, time::Duration};

use clap::{ArgMatches, CommandFactory, FromArgMatches};
use windlass_runtime::{
    LeaseNamespace, Lock, LockKind, LogLevels, Program, Runtime, Timings, UpstreamFlags, Verdict,
    parse_period,
};

use crate::{Settings, command::Render, controller, controlz};

const UPSTREAM_NAMESPACE: &str = "istio-operator";
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RETRY_PERIOD: Duration = Duration::from_secs(2);
const MONITORING_PORT: u16 = 8383;
const CONTROLZ_PORT: u16 = 9876;

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    settings: Settings,
    /// The namespace of upstream's Lease. By default --leader-elect-resource-namespace, or else istio-operator
    #[arg(long, env = "LEADER_ELECTION_NAMESPACE", value_name = "NAME", help_heading = "Leader election")]
    resourcelock_namespace: Option<String>,
    #[command(flatten)]
    lease_namespace: LeaseNamespace,
    #[command(flatten)]
    upstream: Upstream,
}

/// Each stands for one of the common flags.
#[derive(clap::Args)]
struct Upstream {
    /// Upstream's subcommand, which brings its default ports.
    #[arg(long, hide = true)]
    server: bool,
    #[arg(long, env = "WATCH_NAMESPACE", hide = true)]
    watch_namespace: Option<String>,
    #[arg(long, env = "RENEW_DEADLINE", hide = true)]
    renew_deadline: Option<String>,
    #[arg(long, hide = true)]
    monitoring_host: Option<String>,
    #[arg(long, hide = true)]
    monitoring_port: Option<u16>,
    #[arg(long = "ctrlz_address", hide = true)]
    ctrlz_address: Option<String>,
    #[arg(long = "ctrlz_port", hide = true)]
    ctrlz_port: Option<u16>,
    #[arg(long = "log_as_json", hide = true)]
    log_as_json: bool,
    #[arg(long = "log_output_level", hide = true)]
    log_output_level: Option<String>,
}

impl Upstream {
    /// `None` if it is unset, or too short for a leader to renew in time.
    fn renew_deadline(&self) -> Option<Duration> {
        parse_period(self.renew_deadline.as_ref()?)
            .ok()
            .filter(|deadline| *deadline > RETRY_PERIOD.mul_f64(1.2))
    }

    fn metrics_addr(&self) -> Option<String> {
        let is_wanted = self.server || self.monitoring_host.is_some() || self.monitoring_port.is_some();
        let host = self.monitoring_host.as_deref().unwrap_or_default();
        is_wanted.then(|| address(host, self.monitoring_port.unwrap_or(MONITORING_PORT)))
    }

    /// It has no authentication, so it is served on loopback whatever is asked for.
    fn debug_addr(&self) -> Option<String> {
        let is_wanted = self.server || self.ctrlz_address.is_some() || self.ctrlz_port.is_some();
        let host = self.ctrlz_address.as_deref().filter(|host| is_loopback(host)).unwrap_or_default();
        is_wanted
            .then(|| address(host.trim_start_matches("localhost"), self.ctrlz_port.unwrap_or(CONTROLZ_PORT)))
    }
}

fn address(host: &str, port: u16) -> String {
    if host.contains(':') && !host.starts_with('[') {
        format!("[{host}]:{port}")
    } else {
        format!("{host}:{port}")
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

impl Cli {
    fn chosen_lock_namespace(&self) -> Option<&str> {
        self.resourcelock_namespace
            .as_deref()
            .filter(|name| !name.is_empty())
            .or(self.lease_namespace.0.as_deref())
    }

    /// Controllers of different revisions run side by side.
    fn lock_name(&self, stem: &str) -> String {
        match &*self.settings.revision {
            "" => stem.into(),
            revision => format!("{stem}-{revision}"),
        }
    }
}

impl Program for Cli {
    const NAME: &str = crate::NAME;
    const ABOUT: &str = "Keeps Istio installed as IstioOperator resources describe it";
    const CRDS: &[&str] = &[include_str!("../../../charts/crds/install.istio.io_istiooperators.yaml")];
    const MAX_THREADS: usize = 1;
    const KEEPS_SPARE_PAGES: bool = false;
    const MAX_WRITES: usize = 4;
    const NEEDS_DEBUG_ADDR: bool = false;
    const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags {
        subcommand: Some("server"),
        renamed: &[],
        ignored: &[
            "log_caller",
            "log_rotate",
            "log_rotate_max_age",
            "log_rotate_max_backups",
            "log_rotate_max_size",
            "log_stacktrace_level",
            "log_target",
            "max-concurrent-reconciles",
            "vklog",
        ],
        ignored_switches: &[],
    };

    fn upstream_locks(&self) -> Vec<Lock> {
        let renew_deadline = self.upstream.renew_deadline().unwrap_or(RENEW_DEADLINE);
        vec![Lock {
            kind: LockKind::Lease,
            namespace: self.chosen_lock_namespace().unwrap_or(UPSTREAM_NAMESPACE).into(),
            name: self.lock_name("istio-operator-lock"),
            timings: Timings { lease: renew_deadline * 2, renew_deadline, retry: RETRY_PERIOD },
        }]
    }

    fn default_lock_namespace(&self) -> Option<&'static str> {
        self.chosen_lock_namespace().is_none().then_some(UPSTREAM_NAMESPACE)
    }

    fn confined_to(&self) -> Vec<String> {
        let names = self.upstream.watch_namespace.iter().flat_map(|names| names.split(','));
        names.map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect()
    }

    fn implied_flags(&self) -> Vec<String> {
        let upstream = &self.upstream;
        let millis = |times: u32| {
            upstream.renew_deadline().map(|deadline| format!("{}ms", (deadline * times).as_millis()))
        };
        let is_verbose = upstream.log_output_level.as_ref().is_some_and(|levels| levels.contains("debug"));
        let flags = [
            ("leader-elect-resource-name", Some(self.lock_name("windlass-istio"))),
            ("leader-elect-renew-deadline", millis(1)),
            ("leader-elect-lease-duration", millis(2)),
            ("metrics-addr", upstream.metrics_addr()),
            ("debug-addr", upstream.debug_addr()),
            ("log-format", upstream.log_as_json.then(|| "json".into())),
            ("v", is_verbose.then(|| "4".into())),
        ];
        flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))).collect()
    }

    fn debug_routes(levels: &LogLevels) -> axum::Router {
        controlz::routes(levels)
    }

    fn commands() -> Vec<clap::Command> {
        vec![Render::command()]
    }

    async fn run_command(_render: &str, matches: &ArgMatches) -> anyhow::Result<()> {
        Render::from_arg_matches(matches)?.run().await
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        let asked = manifest["metadata"]["annotations"][crate::keys::VERSION].as_str();
        match asked.map(crate::charts::parse_version).transpose() {
            Ok(version) => crate::spec::check(&manifest["spec"], version),
            Err(cause) => Verdict::fault(format!("metadata.annotations[{}]: {cause}", crate::keys::VERSION)),
        }
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let Self { settings, upstream, .. } = self;
        if let Some(text) = upstream.renew_deadline.as_ref().filter(|_| upstream.renew_deadline().is_none()) {
            tracing::warn!(
                "RENEW_DEADLINE={text:?} is not a duration of 3s or more, so it is {RENEW_DEADLINE:?}"
            );
        }
        if upstream.ctrlz_address.is_some_and(|host| !is_loopback(&host)) {
            tracing::warn!(
                "ControlZ has no authentication, so it is served on loopback; use `kubectl port-forward`"
            );
        }
        if let Some(folder) = &settings.render.charts_dir {
            anyhow::ensure!(folder.is_dir(), "--charts-dir: {} is not a folder", folder.display());
        }
        controller::start(runtime, settings);
        Ok(())
    }
}
