//! A binary, from its command line to its exit code.

use std::{collections::BTreeMap, process::ExitCode};

use axum::Router;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ObjectMeta;
use tokio::sync::Semaphore;

use crate::{
    Lock, LockKind, Reader, Readiness, Runtime, UpstreamFlags, Verdict, Write, allocator,
    apply::Applier,
    client::Client,
    election::Election,
    flags::{Flags, LogFormat},
    install::Install,
    runtime::Signals,
    telemetry::{self, logs::LogLevels},
};

/// A binary's own flags, and what it runs.
pub trait Program: Args {
    /// The binary's name without `windlass-`.
    const NAME: &'static str;
    const ABOUT: &'static str;
    /// The CRDs that its `install` subcommand applies, as YAML.
    const CRDS: &'static [&'static str] = &[];
    const CONTROLLERS: &'static [&'static str] = &[Self::NAME];
    /// Each gate with its default.
    const FEATURE_GATES: &'static [(&'static str, bool)] = &[];
    const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags::NONE;
    /// Controllers wait on the network, so a large machine's cores would only cost memory.
    const MAX_THREADS: usize = 4;
    /// That saves system calls, which a program that is mostly idle can afford.
    const KEEPS_SPARE_PAGES: bool = true;
    /// A node agent does not.
    const ELECTS_LEADER: bool = true;
    /// How many writes its plans may have in flight, over all passes. Each takes a connection.
    const MAX_WRITES: usize = Semaphore::MAX_PERMITS;
    /// Whether it stops if `--debug-addr` cannot be served.
    const NEEDS_DEBUG_ADDR: bool = true;

    /// Those of [`CRDS`](Self::CRDS) that the chosen controllers need.
    fn crds(_controllers: &[&str]) -> Vec<&'static str> {
        Self::CRDS.into()
    }

    /// The locks of the operator that it replaces.
    fn upstream_locks(&self) -> Vec<Lock> {
        Vec::new()
    }

    /// The locks' namespace, if no flag chose it and a cluster may lack it. It is then created.
    fn default_lock_namespace(&self) -> Option<&'static str> {
        None
    }

    /// The namespaces that it serves when `--namespace` names none. By default it serves all.
    fn confined_to(&self) -> Vec<String> {
        Vec::new()
    }

    /// Common flags that upstream's flags and environment amount to. One that is given outright wins.
    fn implied_flags(&self) -> Vec<String> {
        Vec::new()
    }

    /// More routes for `--debug-addr`.
    fn debug_routes(_levels: &LogLevels) -> Router {
        Router::new()
    }

    /// Subcommands of its own, which need no cluster.
    fn commands() -> Vec<Command> {
        Vec::new()
    }

    /// Runs one of [`commands`](Self::commands).
    fn run_command(name: &str, _matches: &ArgMatches) -> impl Future<Output = anyhow::Result<()>> {
        async move { anyhow::bail!("there is no command {name}") }
    }

    /// What its controllers have against a manifest of one of their kinds, as far as that shows with no cluster.
    fn check(_manifest: &serde_json::Value) -> Verdict {
        Verdict::default()
    }

    /// Opens caches and hands controllers to the runtime.
    fn start(self, runtime: &Runtime) -> anyhow::Result<()>;
}

pub fn main<P: Program>() -> ExitCode {
    let command = Flags::augment_args(P::augment_args(Command::new(format!("windlass-{}", P::NAME))))
        .mut_args(|arg| {
            let unused = !P::ELECTS_LEADER && arg.get_id().as_str().starts_with("leader_elect");
            if unused { arg.hide(true) } else { arg }
        })
        .subcommand(Install::command())
        .subcommand(Command::new("version").about("Print the version, and exit"))
        .subcommands(P::commands())
        .subcommand_negates_reqs(true)
        .about(P::ABOUT)
        .long_about(None)
        .version(env!("CARGO_PKG_VERSION"));
    let matches = parse::<P>(command).unwrap_or_else(|error| error.exit());
    if matches.subcommand_name() == Some("version") {
        println!("windlass-{} {}", P::NAME, env!("CARGO_PKG_VERSION"));
        return ExitCode::SUCCESS;
    }
    let flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());

    let (format, verbosity) = (flags.log_format, flags.v);
    match matches.subcommand() {
        Some((name, own)) if name != Install::NAME => {
            host(P::NAME, format, verbosity, 1, |_| P::run_command(name, own))
        }
        _ => host(P::NAME, format, verbosity, P::MAX_THREADS, |levels| run::<P>(flags, &matches, levels)),
    }
}

/// Of a repeated flag the last counts, so the implied ones go first.
fn parse<P: Program>(command: Command) -> Result<ArgMatches, clap::Error> {
    let mut words: Vec<_> = std::env::args_os().collect();
    let matches = P::UPSTREAM_FLAGS.parse(command.clone(), words.clone())?;
    if matches.subcommand().is_some() {
        return Ok(matches);
    }
    words.splice(1..1, P::from_arg_matches(&matches)?.implied_flags().into_iter().map(Into::into));
    P::UPSTREAM_FLAGS.parse(command, words)
}

/// Gives a subcommand that is no controller the same logs, executor and exit codes.
pub fn main_without_controllers(
    program: &str,
    verbosity: u8,
    task: impl Future<Output = anyhow::Result<()>>,
) -> ExitCode {
    host(program, LogFormat::Text, verbosity, 1, |_| task)
}

fn host<F: Future<Output = anyhow::Result<()>>>(
    program: &str,
    format: LogFormat,
    verbosity: u8,
    max_threads: usize,
    task: impl FnOnce(LogLevels) -> F,
) -> ExitCode {
    // With no provider installed, a second one among the dependencies would make the first TLS use panic.
    _ = crate::certificates::provider().install_default();
    let telemetry = match telemetry::logs::init(program, format, verbosity) {
        Ok(telemetry) => telemetry,
        Err(error) => {
            eprintln!("error: {error:#}");
            return ExitCode::FAILURE;
        }
    };
    match block_on(max_threads, task(telemetry.levels.clone())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn block_on(max_threads: usize, task: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let threads = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2)).min(max_threads);
    let executor = match threads {
        1 => tokio::runtime::Builder::new_current_thread().enable_all().build()?,
        _ => tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?,
    };
    let result = executor.block_on(task);
    // Work that is stuck must not keep alive a process that has lost its Lease.
    executor.shutdown_background();
    result
}

async fn run<P: Program>(flags: Flags, matches: &ArgMatches, levels: LogLevels) -> anyhow::Result<()> {
    for flag in P::UPSTREAM_FLAGS.ignored_in(matches) {
        tracing::warn!("--{flag} has no meaning here and is ignored");
    }
    if !P::KEEPS_SPARE_PAGES {
        allocator::keep_no_spare_pages()
            .map_err(|error| anyhow::anyhow!("cannot set up the allocator: {error}"))?;
    }
    let (timings, controllers) = (flags.timings()?, flags.chosen_controllers(P::CONTROLLERS)?);
    let client = Client::connect(flags.kubeconfig.as_deref(), P::NAME).await?;
    if let Some(install) = matches.subcommand_matches(Install::NAME) {
        return Install::from_arg_matches(install)?.run(client, &P::crds(&controllers), flags.dry_run).await;
    }
    let program = P::from_arg_matches(matches)?;
    let signals = Signals::listen()?;
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        dry_run = flags.dry_run,
        "starting windlass-{}",
        P::NAME
    );

    let readiness = Readiness::new();
    for (what, address) in [("metrics and health", flags.metrics_addr), ("health", flags.health_addr)] {
        if let Some(address) = address {
            telemetry::serve(what, address, telemetry::health::routes(readiness.clone())).await?;
        }
    }
    if let Some(address) = flags.debug_addr {
        let routes = P::debug_routes(&levels).merge(telemetry::debug::routes(levels, values(matches)).await);
        match telemetry::serve("debug", address, routes).await {
            Err(error) if !P::NEEDS_DEBUG_ADDR => tracing::warn!("{error:#}"),
            served => served?,
        }
    }

    let instance = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let mut upstream_locks = if flags.dry_run { Vec::new() } else { program.upstream_locks() };
    // Beside upstream's lock, every copy of the program finds the same Lease, wherever it runs.
    let home = upstream_locks.first().map_or(client.default_namespace(), |lock| &lock.namespace);
    let own_lock = (P::ELECTS_LEADER && flags.leader_elect && !flags.dry_run).then(|| Lock {
        kind: LockKind::Lease,
        namespace: flags.leader_elect_resource_namespace.as_deref().unwrap_or(home).into(),
        name: flags.leader_elect_resource_name.clone().unwrap_or_else(|| format!("windlass-{}", P::NAME)),
        timings,
    });
    // Upstream's command line may name its own Lease as ours, and one Lease cannot be held under two identities.
    upstream_locks
        .retain(|lock| own_lock.as_ref().is_none_or(|own| (own.kind, own.key()) != (lock.kind, lock.key())));
    if let Some(name) = program.default_lock_namespace().filter(|_| !flags.dry_run) {
        make_namespace(&client, name).await;
    }
    // The election is exempt from the rate limit, so that a busy leader can still renew.
    let election =
        Election::new(&client, &format!("{instance}_{:016x}", fastrand::u64(..)), own_lock, upstream_locks);

    let client = client.limited(flags.kube_api_qps, flags.kube_api_burst);
    let namespaces = if flags.namespace.is_empty() { program.confined_to() } else { flags.namespace.clone() };
    let reader = Reader::new(client.clone(), &namespaces, flags.selector.clone());
    let applier = Applier::new::<P>(instance, reader, client, election.gate().clone(), flags.dry_run);
    let runtime = Runtime::new::<P>(applier, &flags, readiness)?;
    program.start(&runtime)?;
    runtime.serve(election, signals).await
}

/// It may well exist, or be forbidden. If that matters, the election says so.
async fn make_namespace(client: &Client, name: &str) {
    let metadata = ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() };
    let write = Write::create(&Namespace { metadata, ..Namespace::default() });
    if async { client.send(write.to_request()?).await }.await.is_ok() {
        tracing::info!("created the namespace {name} for the locks");
    }
}

/// Each flag's value as given or defaulted. Secrets never come by flag.
fn values(matches: &ArgMatches) -> BTreeMap<String, String> {
    let flags = matches.ids().map(clap::Id::as_str).filter(|id| !id.starts_with(char::is_uppercase));
    let value =
        |id| Some(matches.get_raw(id)?.map(|value| value.to_string_lossy()).collect::<Vec<_>>().join(","));
    flags.filter_map(|id| Some((id.replace('_', "-"), value(id)?))).collect()
}
