//! The controllers that the command speaks for.

use std::sync::LazyLock;

use futures::{FutureExt, future::LocalBoxFuture};
use serde_json::Value;
use windlass_api::{istio, karmada, machine_config, openshift_config, openshift_operator, tidb};
use windlass_runtime::{Kind, Lock, Preview, Program, Understudy, Verdict};
use windlass_workloads::admission::kinds::KINDS as WORKLOAD_KINDS;

use crate::json::{group_of, text};

pub const MACHINE_CONFIG: &str = "machine-config-render";
/// What it makes, the render controller merges.
pub const GENERATE: &str = windlass_machine_config_generate::Cli::NAME;
pub const IMAGES: &str = windlass_machine_config_images::Cli::NAME;
pub const WORKLOADS: &str = windlass_workloads::Cli::NAME;

const MEMBER_FLAGS: &[&str] =
    &["feature-gates", "features", "tidb-discovery-image", "auto-failover", "disruption-budgets"];
/// Of the programs for TiDB that have several.
const TIDB_CONTROLLERS: [(&str, &str); 6] = [
    ("TidbCluster", "tidb-cluster"),
    ("TidbInitializer", "tidb-initializer"),
    ("TidbClusterAutoScaler", "tidb-autoscaler"),
    ("TidbMonitor", "tidb-monitor"),
    ("TidbNGMonitoring", "tidb-ng-monitoring"),
    ("TidbDashboard", "tidb-dashboard"),
];

type Start = for<'a> fn(&'a Preview, &'a [String]) -> LocalBoxFuture<'a, anyhow::Result<Understudy>>;

/// A program, with the kinds on which it acts first.
pub struct Product {
    pub program: &'static str,
    /// The operator that it replaces.
    pub upstream: &'static str,
    /// In the version that it reads.
    pub kinds: Vec<Kind>,
    /// Those of its flags that bear on a forecast, and name no file, program or server.
    pub deciding_flags: &'static [&'static str],
    pub start: Start,
    pub upstream_locks: fn() -> anyhow::Result<Vec<Lock>>,
    check: fn(&Value) -> Verdict,
    crds: Vec<&'static str>,
}

/// Each comes after those whose output it reads.
pub static PRODUCTS: LazyLock<[Product; 10]> = LazyLock::new(|| {
    let machine_kinds = vec![
        Kind::of::<machine_config::MachineConfigPool>(),
        Kind::of::<machine_config::MachineConfig>(),
        Kind::of::<openshift_operator::MachineConfiguration>(),
    ];
    let tidb_kinds = vec![
        Kind::of::<tidb::TidbCluster>(),
        Kind::of::<tidb::ClusterInitializer>(),
        Kind::of::<tidb::TidbClusterAutoScaler>(),
    ];
    let monitoring_kinds = vec![
        Kind::of::<tidb::TidbMonitor>(),
        Kind::of::<tidb::TidbNgMonitoring>(),
        Kind::of::<tidb::TidbDashboard>(),
    ];
    let backup_kinds = vec![
        Kind::of::<tidb::BackupSchedule>(),
        Kind::of::<tidb::Backup>(),
        Kind::of::<tidb::Restore>(),
        Kind::of::<tidb::CompactBackup>(),
    ];
    let mut machines = Product::of::<windlass_machine_config_render::RenderFlags>(
        "machine-config-operator",
        machine_kinds,
        &[],
    );
    machines.crds.extend(windlass_machine_config_agent::cli::Cli::CRDS);
    machines.check = check_machine_config;
    let settings_kinds = vec![
        Kind::of::<machine_config::KubeletConfig>(),
        Kind::of::<machine_config::ContainerRuntimeConfig>(),
        Kind::of::<machine_config::ControllerConfig>(),
        Kind::of::<openshift_config::Image>(),
        Kind::of::<openshift_config::ImageDigestMirrorSet>(),
        Kind::of::<openshift_config::ImageTagMirrorSet>(),
        Kind::of::<openshift_operator::ImageContentSourcePolicy>(),
    ];
    [
        Product::of::<windlass_machine_config_generate::Cli>(
            "machine-config-operator",
            settings_kinds,
            &["container-runtime", "kubeadm-drop-in"],
        ),
        machines,
        Product::of::<windlass_machine_config_images::Cli>(
            "machine-config-operator",
            vec![Kind::of::<machine_config::PinnedImageSet>()],
            &["feature-gates", "payload-version", "operator-namespace", "machine-api-namespace"],
        ),
        Product::of::<windlass_tidb_cluster::Cli>("tidb-operator", tidb_kinds, MEMBER_FLAGS),
        Product::of::<windlass_dm_cluster::Cli>(
            "tidb-operator",
            vec![Kind::of::<tidb::DmCluster>()],
            MEMBER_FLAGS,
        ),
        Product::of::<windlass_tidb_monitoring::Cli>(
            "tidb-operator",
            monitoring_kinds,
            &["feature-gates", "features"],
        ),
        Product::of::<windlass_backup::Cli>("tidb-operator", backup_kinds, &["time-zone"]),
        Product::of::<windlass_karmada::Cli>(
            "karmada-operator",
            vec![Kind::of::<karmada::Karmada>()],
            &["allow-secrets-from"],
        ),
        Product::of::<windlass_workloads::Cli>(
            "kruise-manager",
            WORKLOAD_KINDS.iter().map(|kind| kind.stored()).collect(),
            &[
                "feature-gates",
                "sidecarset-namespace",
                "assign-pods-by-scheduler",
                "assign-bcj-pods-by-scheduler",
                "cloneset-scaling-exclude-preparing-delete",
            ],
        ),
        Product::of::<windlass_istio::Cli>(
            "Istio's operator",
            vec![Kind::of::<istio::IstioOperator>()],
            &["default-version", "default-hub", "download", "release-checksums", "force"],
        ),
    ]
});

fn check_machine_config(manifest: &Value) -> Verdict {
    match text(&manifest["kind"]) {
        "MachineConfiguration" => Verdict::default(),
        "MachineConfigPool" => {
            let mut verdict = windlass_machine_config_render::RenderFlags::check(manifest);
            verdict.faults.extend(windlass_machine_config_node::Cli::check(manifest).faults);
            verdict
        }
        _ => windlass_machine_config_render::RenderFlags::check(manifest),
    }
}

impl Product {
    fn of<P: Program + 'static>(
        upstream: &'static str,
        kinds: Vec<Kind>,
        deciding_flags: &'static [&'static str],
    ) -> Self {
        Self {
            program: P::NAME,
            upstream,
            kinds,
            deciding_flags,
            start: |preview, flags| preview.start::<P>(flags).boxed_local(),
            upstream_locks: Preview::upstream_locks::<P>,
            check: P::check,
            crds: P::crds(P::CONTROLLERS),
        }
    }

    /// The one that serves a kind in some version, and the kind as it reads it.
    pub fn serving(api_version: &str, name: &str) -> Option<(&'static Self, &'static Kind)> {
        let is_it =
            |kind: &&Kind| kind.name() == name && group_of(kind.api_version()) == group_of(api_version);
        PRODUCTS.iter().find_map(|product| Some((product, product.kinds.iter().find(is_it)?)))
    }

    pub fn all_kinds() -> impl Iterator<Item = &'static Kind> {
        PRODUCTS.iter().flat_map(|product| &product.kinds)
    }

    /// Also the name of its page in the manual.
    pub fn chart(&self) -> &'static str {
        self.program.trim_end_matches("-render")
    }

    pub fn check(&self, manifest: &Value) -> Verdict {
        (self.check)(manifest)
    }

    /// As YAML.
    pub fn crd(&self, kind: &Kind) -> Option<&'static str> {
        let name = format!("  name: {}\n", kind.resource());
        self.crds.iter().copied().find(|crd| crd.contains(&name))
    }

    /// Chooses the controllers for these of its kinds, where they can run without the others.
    pub fn controllers_flag(&self, kinds: &[&Kind]) -> Option<String> {
        let left_out = match self.program {
            GENERATE => "-certificates",
            IMAGES => "-machine-config-nodes,-cluster-api-boot-images",
            _ => "",
        };
        // Nothing that a manifest of ours says bears on those.
        if !left_out.is_empty() {
            return Some(format!("--controllers={left_out},*"));
        }
        let chosen = WORKLOAD_KINDS.iter().filter(|it| kinds.contains(&&it.stored())).map(|it| it.controller);
        let of_tidb =
            TIDB_CONTROLLERS.into_iter().filter(|(name, _)| kinds.iter().any(|it| it.name() == *name));
        let chosen = Vec::from_iter(chosen.chain(of_tidb.map(|(_, controller)| controller)));
        (!chosen.is_empty()).then(|| format!("--controllers={}", chosen.join(",")))
    }
}
