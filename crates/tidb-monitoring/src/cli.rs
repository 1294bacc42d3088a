//! The program: its flags, upstream's, and its wiring.

use std::time::Duration;

use windlass_api::tidb::{TidbDashboard, TidbNgMonitoring};
use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags, Verdict, parse_period};
use windlass_tidb_manager::{Installation, Route};
use windlass_tidb_members::ADVANCED_SETS;

use crate::{
    monitor,
    observer::{self, Observer},
    surroundings::Surroundings,
};

#[derive(clap::Args)]
pub struct Cli {
    /// How often the Secrets and ConfigMaps that a spec names are read again
    #[arg(long, alias = "resync-duration", default_value = "1m", value_parser = parse_period, value_name = "TIME")]
    poll_period: Duration,
    #[command(flatten)]
    route: Route,
    #[command(flatten)]
    installation: Installation,
    /// With --cluster-scoped=false, PersistentVolumes may still be read and patched
    #[arg(long, help_heading = "Scope")]
    cluster_permission_pv: bool,
}

impl Program for Cli {
    const NAME: &str = "tidb-monitoring";
    const ABOUT: &str = "Runs Prometheus, Grafana, NG Monitoring and Dashboard for TiDB clusters";
    const CRDS: &[&str] = &[
        include_str!("../../../charts/crds/pingcap.com_tidbmonitors.yaml"),
        include_str!("../../../charts/crds/pingcap.com_tidbngmonitorings.yaml"),
        include_str!("../../../charts/crds/pingcap.com_tidbdashboards.yaml"),
    ];
    const CONTROLLERS: &[&str] = &[monitor::NAME, TidbNgMonitoring::CONTROLLER, TidbDashboard::CONTROLLER];
    const FEATURE_GATES: &[(&str, bool)] = &[(ADVANCED_SETS, false)];
    const MAX_THREADS: usize = 1;
    const UPSTREAM_FLAGS: UpstreamFlags = windlass_tidb_manager::UPSTREAM_FLAGS;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.installation.locks()
    }

    fn confined_to(&self) -> Vec<String> {
        Vec::from_iter(self.installation.confined_to())
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        match manifest["kind"].as_str() {
            Some("TidbMonitor") => monitor::check(manifest),
            Some("TidbDashboard") => observer::check::<TidbDashboard>(manifest),
            _ => observer::check::<TidbNgMonitoring>(manifest),
        }
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let is_wide = self.installation.cluster_scoped;
        let around = Surroundings::open(runtime, self.poll_period, is_wide || self.cluster_permission_pv)?;
        monitor::start(runtime, &around, self.route.connector(), is_wide);
        observer::start::<TidbNgMonitoring>(runtime, &around);
        observer::start::<TidbDashboard>(runtime, &around);
        Ok(())
    }
}
