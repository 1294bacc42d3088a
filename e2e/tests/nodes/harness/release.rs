//! The Helm releases under test, from the packages that xtask made.

use std::env;
use std::path::Path;

use windlass_cluster::process::Run;

use super::Turn;

/// Holds the machine config controllers.
pub const NAMESPACE: &str = "windlass";
/// Holds the TiDB and backup controllers, and their clusters.
pub const TIDB_NAMESPACE: &str = "tidb";
/// Holds the karmada controller.
pub const KARMADA_NAMESPACE: &str = "karmada";
/// Holds its control planes.
pub const FLEET_NAMESPACE: &str = "fleets";
/// Holds the workloads controller.
pub const WORKLOADS_NAMESPACE: &str = "kruise-system";
/// Holds its workloads.
pub const SHOP_NAMESPACE: &str = "shop";
/// Holds the istio controller.
pub const ISTIO_NAMESPACE: &str = "istio-operator";
/// Holds its IstioOperator, control plane and gateway.
pub const MESH_NAMESPACE: &str = "istio-system";
/// The folder, on each node, with the charts that it reads.
pub const ISTIO_CHARTS: &str = "/var/lib/istio-charts";

/// One of the variables that xtask sets.
pub fn setting(name: &str) -> String {
    env::var(name).expect("run these tests with `cargo xtask test`")
}

impl Turn {
    /// Installs the machine config chart, or upgrades to it, and waits for its pods.
    pub fn install(&mut self) {
        let values = [
            "agent.watchdogTimeout=60s",
            "agent.pinnedImagesReserve=100Mi",
            "generate.enabled=true",
            "generate.replicas=1",
            "images.enabled=true",
            "images.replicas=1",
        ];
        let values = values.map(|value| format!("machine-config-{value}")).join(",");
        self.install_release("windlass", NAMESPACE, "machine-config", &values);
        *self.installed = true;
    }

    /// Returns once the machine config release's pods are gone.
    pub fn uninstall(&mut self) {
        *self.installed = false;
        self.uninstall_release("windlass", NAMESPACE);
    }

    /// Installs the TiDB controller for this turn. `values` are as for Helm's `--set`.
    pub fn install_tidb(&self, values: &str) {
        self.install_release("tidb-cluster", TIDB_NAMESPACE, "tidb-cluster", values);
    }

    /// Installs all the controllers for TiDB for this turn, from their umbrella chart.
    pub fn install_all_of_tidb(&self, values: &str) {
        self.install_release("tidb", TIDB_NAMESPACE, "tidb", values);
    }

    /// Installs the backup controller for this turn, or gives it other `values`.
    pub fn install_backup(&self, values: &str) {
        self.install_release("backup", TIDB_NAMESPACE, "backup", values);
    }

    /// Installs the karmada controller for this turn.
    pub fn install_karmada(&self, values: &str) {
        self.install_release("karmada", KARMADA_NAMESPACE, "karmada", values);
    }

    /// Installs the workloads controller for this turn.
    pub fn install_workloads(&self) {
        self.install_release("workloads", WORKLOADS_NAMESPACE, "workloads", "");
    }

    pub fn uninstall_workloads(&self) {
        self.uninstall_release("workloads", WORKLOADS_NAMESPACE);
    }

    /// Installs the istio controller for this turn.
    pub fn install_istio(&self, values: &str) {
        self.install_release("windlass-istio", ISTIO_NAMESPACE, "istio", values);
    }

    fn install_release(&self, release: &str, namespace: &str, chart: &str, values: &str) {
        let package = format!("{chart}-{}.tgz", env!("CARGO_PKG_VERSION"));
        let mut helm = self.cluster.helm();
        helm.args(["upgrade", "--install", release])
            .arg(Path::new(&setting("WINDLASS_CHARTS")).join(package));
        helm.args(["--namespace", namespace, "--create-namespace", "--wait", "--set", values])
            .read()
            .unwrap();
    }

    pub(super) fn uninstall_release(&self, release: &str, namespace: &str) {
        let mut helm = self.cluster.helm();
        helm.args(["uninstall", release, "--namespace", namespace, "--ignore-not-found"]);
        // The default watcher can misjudge a foreground deletion that is under way (helm/helm#31766).
        helm.args(["--wait=legacy", "--cascade=foreground"]).read().unwrap();
    }
}
