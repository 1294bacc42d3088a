//! The program: its flags and its wiring.

use std::net::{IpAddr, Ipv6Addr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, FromArgMatches, Parser};
use kube::config::{KubeConfigOptions, Kubeconfig};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;
use windlass_runtime::UpstreamFlags;
use windlass_tidb_client::{Connector, Url, parse_proxy};

use super::caller::Home;
use super::dashboard::Dashboard;
use super::listen::Listener;
use super::service::Discovery;

const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags { subcommand: Some("discovery"), ..UpstreamFlags::NONE };

/// Tells a TiDB cluster's new PD members whether to found the cluster or to join it
#[derive(Parser)]
#[command(name = "tidb-discovery", version)]
struct Cli {
    /// The TidbCluster's name
    #[arg(long, env = "TC_NAME", value_name = "NAME")]
    cluster: String,
    /// The TidbCluster's namespace
    #[arg(long, env = "MY_POD_NAMESPACE", value_name = "NAME")]
    namespace: String,
    /// The address to listen on
    #[arg(long, default_value_t = Ipv6Addr::UNSPECIFIED.into(), value_name = "IP")]
    bind_address: IpAddr,
    /// The port for discovery; 0 picks a free one
    #[arg(long, default_value = "10261")]
    port: u16,
    /// The port that leads to PD's dashboard; 0 picks a free one
    #[arg(long, default_value = "10262", value_name = "PORT")]
    proxy_port: u16,
    /// Serve discovery over TLS, and only to clients with a certificate
    #[arg(long, env = "DISCOVERY_MTLS_ENABLED")]
    mtls: bool,
    /// Where ca.crt, tls.crt and tls.key are for --mtls
    #[arg(long, default_value = "/var/lib/discovery-tls", value_name = "FOLDER")]
    mtls_dir: PathBuf,
    /// Reach the dashboard over TLS
    #[arg(long, env = "TC_TLS_ENABLED")]
    pd_tls: bool,
    /// Where ca.crt, tls.crt and tls.key are for --pd-tls
    #[arg(long, default_value = "/var/lib/pd-tls", value_name = "FOLDER")]
    pd_tls_dir: PathBuf,
    /// The kubeconfig file. By default $KUBECONFIG, ~/.kube/config, or the pod's service account
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Reach PD through this HTTP proxy
    #[arg(long, value_parser = parse_proxy, value_name = "URL")]
    cluster_proxy: Option<Url>,
    /// Detail of the log: 4 adds connections that fail
    #[arg(short, long, default_value = "0", value_name = "LEVEL")]
    v: u8,
}

pub fn main() -> ExitCode {
    let matches =
        UPSTREAM_FLAGS.parse(Cli::command(), std::env::args_os()).unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());

    // kube's client logs the bodies that it cannot parse, which may hold secrets.
    let filter = format!("warn,kube_client=off,windlass={}", if cli.v < 4 { "info" } else { "debug" });
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(filter))
        .with_writer(std::io::stderr)
        .with_target(false)
        .with_ansi(false)
        .init();

    let run = || {
        let executor = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let result = executor.block_on(cli.run());
        // A name lookup that hangs must not hold up the exit.
        executor.shutdown_background();
        result
    };
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

impl Cli {
    async fn run(self) -> anyhow::Result<()> {
        // A container's first process gets no default handlers.
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let home = Home { name: self.cluster, namespace: self.namespace };
        let connector = Connector::new(self.cluster_proxy);
        let dashboard = Dashboard::new(&home, connector.clone(), self.pd_tls.then_some(self.pd_tls_dir));
        let discovery = Discovery::new(home, connect(self.kubeconfig.as_deref()).await?, connector);

        let for_dashboard =
            Listener::bind("the dashboard", (self.bind_address, self.proxy_port).into(), None).await?;
        let for_discovery = Listener::bind(
            "discovery",
            (self.bind_address, self.port).into(),
            self.mtls.then_some(self.mtls_dir),
        )
        .await?;
        tokio::spawn(for_dashboard.serve(dashboard.routes()));
        tokio::spawn(for_discovery.serve(discovery.routes()));
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            _ = interrupt.recv() => Ok(()),
        }
    }
}

async fn connect(kubeconfig: Option<&Path>) -> anyhow::Result<kube::Client> {
    let mut config = match kubeconfig {
        Some(path) => {
            let context = || format!("cannot use --kubeconfig {}", path.display());
            let file = Kubeconfig::read_from(path).with_context(context)?;
            kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default())
                .await
                .with_context(context)?
        }
        None => kube::Config::infer().await.context("no cluster found: pass --kubeconfig or run in a pod")?,
    };
    // Callers give up after three seconds and ask again.
    config.default_retry = false;
    Ok(config.try_into()?)
}
