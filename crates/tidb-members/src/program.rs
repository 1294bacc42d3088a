//! What the programs for TidbClusters and DMClusters have in common: flags, wiring and the discovery service.

use std::{marker::PhantomData, path::Path, process::ExitCode};

use windlass_api::tidb::{DmCluster, TidbCluster};
use windlass_runtime::{Kind, Program, Runtime, Verdict};
use windlass_tidb_children::{Component, Names, as_warnings};
use windlass_tidb_client::Connector;
use windlass_tidb_manager::{Installation, Route};

use crate::{
    Settings,
    controller::Operator,
    metrics::Metrics,
    observe::{Caches, Permissions},
    view::Cluster,
};

/// The feature gate.
pub const ADVANCED_SETS: &str = "AdvancedStatefulSet";

pub trait ClusterKind: Send + Sync + 'static {
    /// Of its controller, and the value of its children's name label.
    const NAME: &'static str;
    const COMPONENTS: &'static [Component];

    fn kind() -> Kind;
}

impl ClusterKind for TidbCluster {
    const NAME: &str = "tidb-cluster";
    const COMPONENTS: &[Component] = &Component::ALL;

    fn kind() -> Kind {
        Kind::of::<Self>()
    }
}

impl ClusterKind for DmCluster {
    const NAME: &str = "dm-cluster";
    const COMPONENTS: &[Component] = &Component::DM;

    fn kind() -> Kind {
        Kind::of::<Self>()
    }
}

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    route: Route,
    #[command(flatten)]
    pub installation: Installation,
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

impl Flags {
    pub fn connector(&self) -> Connector {
        self.route.connector()
    }

    pub fn start<K: ClusterKind>(self, runtime: &Runtime) -> anyhow::Result<()> {
        if !runtime.runs(K::NAME) {
            return Ok(());
        }
        let permissions = Permissions {
            nodes: self.installation.cluster_scoped || self.cluster_permission_node,
            volumes: self.installation.cluster_scoped || self.cluster_permission_pv,
            classes: self.installation.cluster_scoped || self.cluster_permission_sc,
        };
        let (connector, advanced_sets) = (self.connector(), runtime.feature_enabled(ADVANCED_SETS));
        let caches = Caches::open::<K>(runtime, &permissions, advanced_sets)?;
        runtime.run_with(&caches.clusters.clone(), |queue| {
            caches.wake_on_changes(queue);
            Operator::<K> {
                caches,
                reader: runtime.reader(),
                connector,
                settings: Settings { advanced_sets, ..self.settings },
                metrics: Metrics::new(runtime, K::COMPONENTS),
                resting: Default::default(),
                kind: PhantomData,
            }
        });
        Ok(())
    }
}

/// What can be said of a TidbCluster or a DMCluster with no cluster to ask.
pub fn check(manifest: &serde_json::Value) -> Verdict {
    Verdict::on::<Cluster>(manifest, |cluster| {
        let (mut idle, names) = (cluster.wanted()?.unsupported(), cluster.names());
        let slotted =
            names.family().components().iter().filter(|component| !names.slots(**component).is_empty());
        idle.extend(slotted.map(|component| {
            format!(
                "metadata.annotations[{}]: needs the feature gate {ADVANCED_SETS}",
                Names::slots_annotation(*component)
            )
        }));
        Ok(as_warnings(idle))
    })
}

/// Runs the program, or the discovery service if that is what was called for.
pub fn main<P: Program>() -> ExitCode {
    let mut words = std::env::args_os();
    // Under this name it stands in for upstream's program, in Deployments that keep upstream's command.
    let is_named_discovery =
        words.next().is_some_and(|program| Path::new(&program).ends_with("tidb-discovery"));
    if is_named_discovery || words.next().is_some_and(|word| word == "discovery") {
        return crate::discovery::main();
    }
    windlass_runtime::main::<P>()
}
