//! The Helm release under test, from the packages that xtask made.

use std::env;
use std::path::Path;

use windlass_cluster::process::Run;

use super::Turn;

pub const NAMESPACE: &str = "windlass";

impl Turn {
    /// Installs the umbrella chart, or upgrades to it, and waits for its pods.
    pub fn install(&mut self) {
        let packages = env::var_os("WINDLASS_CHARTS").expect("run these tests with `cargo xtask test`");
        let chart = Path::new(&packages).join(format!("machine-config-{}.tgz", env!("CARGO_PKG_VERSION")));
        let mut helm = self.cluster.helm();
        helm.args(["upgrade", "--install", "windlass"]).arg(chart);
        helm.args(["--namespace", NAMESPACE, "--create-namespace", "--wait"]);
        helm.arg("--set=machine-config-agent.watchdogTimeout=60s").read().unwrap();
        *self.installed = true;
    }

    /// Returns once the release's pods are gone.
    pub fn uninstall(&mut self) {
        *self.installed = false;
        let mut helm = self.cluster.helm();
        helm.args(["uninstall", "windlass", "--namespace", NAMESPACE, "--ignore-not-found"]);
        helm.args(["--wait", "--cascade=foreground"]).read().unwrap();
    }
}
