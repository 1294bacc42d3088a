//! The program: its flags and its wiring.

use std::net::{IpAddr, Ipv6Addr};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use tokio::signal::unix::{SignalKind, signal};
use windlass_runtime::{UpstreamFlags, connect};
use windlass_tidb_client::{Connector, Url, parse_proxy};

use super::caller::Home;
use super::dashboard::Dashboard;
use super::listen::Listener;
use super::service::Discovery;

const PROGRAM: &str = "tidb-discovery";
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

    windlass_runtime::main_without_controllers(PROGRAM, cli.v, cli.run())
}

impl Cli {
    async fn run(self) -> anyhow::Result<()> {
        // A container's first process gets no default handlers.
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let home = Home { name: self.cluster, namespace: self.namespace };
        let connector = Connector::new(self.cluster_proxy);
        let dashboard = Dashboard::new(&home, connector.clone(), self.pd_tls.then_some(self.pd_tls_dir));
        let discovery = Discovery::new(home, connect(self.kubeconfig.as_deref(), PROGRAM).await?, connector);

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
