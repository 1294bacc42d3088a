//! The program: its flags, upstream's, and its wiring.

use anyhow::ensure;
use windlass_runtime::{Lock, LockKind, Program, Runtime, Timings, UpstreamFlags};
use windlass_tidb_client::{Connector, Url, parse_proxy};

use crate::{
    Settings,
    controller::Operator,
    metrics::Metrics,
    observe::{Caches, Permissions},
};

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    settings: Settings,
    /// Reach the clusters' servers through this HTTP proxy, as when running outside Kubernetes
    #[arg(long, value_parser = parse_proxy, value_name = "URL")]
    cluster_proxy: Option<Url>,

    /// With false, serve only --resourcelock-namespace, and read only the cluster-scoped kinds that are allowed below
    #[arg(long, default_value_t = true, help_heading = "Scope")]
    cluster_scoped: bool,
    /// Nodes may be read. Drains and topology labels need this
    #[arg(long, help_heading = "Scope")]
    cluster_permission_node: bool,
    /// PersistentVolumes may be read and patched
    #[arg(long, help_heading = "Scope")]
    cluster_permission_pv: bool,
    /// StorageClasses may be read
    #[arg(long, help_heading = "Scope")]
    cluster_permission_sc: bool,

    /// Where tidb-controller-manager keeps its lock. Nothing is written while that program holds it
    #[arg(
        long,
        env = "NAMESPACE",
        default_value = "tidb-admin",
        value_name = "NAME",
        help_heading = "Leader election"
    )]
    resourcelock_namespace: String,
    /// The Helm release of tidb-controller-manager, which ends the name of its lock
    #[arg(
        long,
        env = "HELM_RELEASE",
        default_value = "",
        hide_default_value = true,
        value_name = "NAME",
        help_heading = "Leader election"
    )]
    helm_release: String,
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
        renamed: &[
            ("features", "feature-gates"),
            ("resync-duration", "poll-period"),
            ("kube-client-qps", "kube-api-qps"),
            ("kube-client-burst", "kube-api-burst"),
            ("leader-lease-duration", "leader-elect-lease-duration"),
            ("leader-renew-deadline", "leader-elect-renew-deadline"),
            ("leader-retry-period", "leader-elect-retry-period"),
        ],
        ignored: &[
            "dm-master-failover-period",
            "dm-worker-failover-period",
            "leader-resource-lock",
            "tidb-backup-manager-image",
        ],
        ignored_switches: &["test-mode"],
    };

    /// Releases differ in the kind of their lock, so both are held.
    fn upstream_locks(&self) -> Vec<Lock> {
        let dash = if self.helm_release.is_empty() { "" } else { "-" };
        let lock = |kind| Lock {
            kind,
            namespace: self.resourcelock_namespace.clone(),
            name: format!("tidb-controller-manager{dash}{}", self.helm_release),
            timings: Timings::from_secs(15, 10, 3),
        };
        [LockKind::Lease, LockKind::Endpoints].map(lock).into()
    }

    fn confined_to(&self) -> Option<String> {
        (!self.cluster_scoped).then(|| self.resourcelock_namespace.clone())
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
            nodes: self.cluster_scoped || self.cluster_permission_node,
            volumes: self.cluster_scoped || self.cluster_permission_pv,
            classes: self.cluster_scoped || self.cluster_permission_sc,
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
