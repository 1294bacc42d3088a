//! The program: its flags, upstream's, and its wiring.

use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};
use windlass_api::tidb::TidbCluster;
use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags, Verdict};
use windlass_tidb_members::{ADVANCED_SETS, ClusterKind, Flags, TidbSettings};

use crate::{autoscaler, initializer, periodicity};

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    own: TidbSettings,
    #[command(flatten)]
    members: Flags,
    /// Stamp the time on each StatefulSet once a minute, for upstream's pod webhook
    #[arg(long)]
    pod_webhook_enabled: bool,
}

impl Program for Cli {
    const NAME: &str = TidbCluster::NAME;
    const ABOUT: &str =
        "Runs TiDB clusters. Its subcommand `discovery` helps a new cluster's PD members find each other";
    const CRDS: &[&str] = &[
        include_str!("../../../charts/crds/pingcap.com_tidbclusters.yaml"),
        include_str!("../../../charts/crds/pingcap.com_tidbinitializers.yaml"),
        include_str!("../../../charts/crds/pingcap.com_tidbclusterautoscalers.yaml"),
    ];
    const CONTROLLERS: &[&str] = &[Self::NAME, initializer::NAME, autoscaler::NAME, periodicity::NAME];
    const FEATURE_GATES: &[(&str, bool)] = &[
        (ADVANCED_SETS, false),
        ("AutoScaling", false),
        ("VolumeModifying", false),
        ("VolumeReplacing", false),
    ];
    /// A pass is many small exchanges, and handing each between threads costs more than it gains.
    const MAX_THREADS: usize = 1;
    const UPSTREAM_FLAGS: UpstreamFlags = windlass_tidb_manager::UPSTREAM_FLAGS;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.members.installation.locks()
    }

    fn confined_to(&self) -> Vec<String> {
        Vec::from_iter(self.members.installation.confined_to())
    }

    fn commands() -> Vec<Command> {
        vec![initializer::Script::command()]
    }

    async fn run_command(_: &str, matches: &ArgMatches) -> anyhow::Result<()> {
        initializer::Script::from_arg_matches(matches)?.run().await
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        match manifest["kind"].as_str() {
            Some("TidbInitializer") => initializer::check(manifest),
            Some("TidbClusterAutoScaler") => autoscaler::check(manifest),
            _ => windlass_tidb_members::check(manifest),
        }
    }

    fn start(mut self, runtime: &Runtime) -> anyhow::Result<()> {
        if runtime.feature_enabled("VolumeModifying") {
            tracing::warn!(
                "VolumeModifying calls no cloud API here; use volumeAttributesClassName or enablePVCReplace"
            );
        }
        initializer::start(runtime, self.own.tidb_discovery_image.clone())?;
        if runtime.feature_enabled("AutoScaling") {
            autoscaler::start(runtime, self.members.connector(), self.members.settings.poll_period)?;
        }
        if self.pod_webhook_enabled {
            periodicity::start(runtime)?;
        }
        self.members.settings.tidb =
            TidbSettings { replaces_volumes: runtime.feature_enabled("VolumeReplacing"), ..self.own };
        self.members.start::<TidbCluster>(runtime)
    }
}
