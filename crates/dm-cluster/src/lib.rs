//! Runs TiDB Data Migration from `pingcap.com/v1alpha1` DMClusters. The rules are `windlass-tidb-members`'s.

use windlass_api::tidb::DmCluster;
use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags, Verdict};
use windlass_tidb_members::{ADVANCED_SETS, ClusterKind, DmSettings, Flags};

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    own: DmSettings,
    #[command(flatten)]
    members: Flags,
}

impl Program for Cli {
    const NAME: &str = DmCluster::NAME;
    const ABOUT: &str =
        "Runs DM clusters. Its subcommand `discovery` helps a new cluster's masters find each other";
    const CRDS: &[&str] = &[include_str!("../../../charts/crds/pingcap.com_dmclusters.yaml")];
    const FEATURE_GATES: &[(&str, bool)] = &[(ADVANCED_SETS, false)];
    const MAX_THREADS: usize = 1;
    const UPSTREAM_FLAGS: UpstreamFlags = windlass_tidb_manager::UPSTREAM_FLAGS;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.members.installation.locks()
    }

    fn confined_to(&self) -> Vec<String> {
        Vec::from_iter(self.members.installation.confined_to())
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        windlass_tidb_members::check(manifest)
    }

    fn start(mut self, runtime: &Runtime) -> anyhow::Result<()> {
        self.members.settings.dm = self.own;
        self.members.start::<DmCluster>(runtime)
    }
}
