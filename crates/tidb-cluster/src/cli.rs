//! The program: its flags, upstream's, and its wiring.

use anyhow::ensure;
use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags, Verdict};
use windlass_tidb_client::{Connector, Url, parse_proxy};
use windlass_tidb_manager::{Installation, RENAMED_FLAGS};

use crate::{
    Settings,
    controller::Operator,
    metrics::Metrics,
    observe::{Caches, Permissions},
    view::Cluster,
};

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    settings: Settings,
    /// Reach the clusters' servers through this HTTP proxy, as when running outside Kubernetes
    #[arg(long, value_parser = parse_proxy, value_name = "URL")]
    cluster_proxy: Option<Url>,

    #[command(flatten)]
    installation: Installation,
    /// With --cluster-scoped=false, Nodes may still be read. Drains and topology labels need this
    #[arg(long, help_heading = "Scope")]
    cluster_permission_node: bool,
    /// PersistentVolumes may be read and patched
    #[arg(long, help_heading = "Scope")]
    cluster_permission_pv: bool,
    /// StorageClasses may be read
    #[arg(long, help_heading = "Scope")]
    cluster_permission_sc: bool,
}

impl Program for Cli {
    const NAME: &str = crate::NAME;
    const ABOUT: &str =
        "Runs TiDB clusters. Its subcommand `discovery` helps a new cluster's PD members find each other";
    const CRDS: &[&str] = &[include_str!("../../../charts/crds/pingcap.com_tidbclusters.yaml")];
    const FEATURE_GATES: &[(&str, bool)] =
        &[("AdvancedStatefulSet", false), ("VolumeModifying", false), ("VolumeReplacing", false)];
    /// A pass is many small exchanges, and handing each between threads costs more than it gains.
    const MAX_THREADS: usize = 1;
    const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags {
        subcommand: None,
        renamed: RENAMED_FLAGS,
        ignored: &[
            "dm-master-failover-period",
            "dm-worker-failover-period",
            "leader-resource-lock",
            "tidb-backup-manager-image",
        ],
        ignored_switches: &["test-mode"],
    };

    fn upstream_locks(&self) -> Vec<Lock> {
        self.installation.locks()
    }

    fn confined_to(&self) -> Vec<String> {
        Vec::from_iter(self.installation.confined_to())
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        Verdict::on::<Cluster>(manifest, |cluster| Ok(cluster.wanted()?.unsupported()))
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        ensure!(
            !runtime.feature_enabled("AdvancedStatefulSet"),
            "the feature gate AdvancedStatefulSet is not supported"
        );
        if runtime.feature_enabled("VolumeModifying") {
            tracing::warn!(
                "VolumeModifying calls no cloud API here; use volumeAttributesClassName or enablePVCReplace"
            );
        }
        let permissions = Permissions {
            nodes: self.installation.cluster_scoped || self.cluster_permission_node,
            volumes: self.installation.cluster_scoped || self.cluster_permission_pv,
            classes: self.installation.cluster_scoped || self.cluster_permission_sc,
        };
        let caches = Caches::open(runtime, &permissions)?;
        let settings =
            Settings { replaces_volumes: runtime.feature_enabled("VolumeReplacing"), ..self.settings };
        runtime.run_with(&caches.clusters.clone(), |queue| {
            caches.wake_on_changes(queue);
            let (reader, connector) = (runtime.reader(), Connector::new(self.cluster_proxy));
            Operator {
                caches,
                reader,
                connector,
                settings,
                metrics: Metrics::new(runtime),
                resting: Default::default(),
            }
        });
        Ok(())
    }
}
