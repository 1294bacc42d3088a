//! The two sides of the comparison. They run in the same place, with the same command line.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::ensure;
use windlass_cluster::process::Run;
use windlass_e2e::{Kind, Running};

use super::site::Site;

/// Where the locks are.
pub const NAMESPACE: &str = "karmada-system";
const LEASE: &str = "karmada-operator";

/// Runs only inside a new mount namespace. Upstream keeps tarballs under `/var/lib`, and has no flag for that.
const SETUP: &str = r#"mount -t tmpfs cache /var/lib; exec "$@""#;

pub struct Operator {
    pub name: &'static str,
    pub is_ours: bool,
    binary: PathBuf,
}

impl Operator {
    pub fn ours(binary: PathBuf) -> anyhow::Result<Self> {
        ensure!(binary.is_file(), "--controller: {} is not a file", binary.display());
        Ok(Self { name: "Windlass", is_ours: true, binary: binary.canonicalize()? })
    }

    pub fn peer(binary: PathBuf) -> anyhow::Result<Self> {
        ensure!(binary.is_file(), "--peer: {} is not a file", binary.display());
        Ok(Self { name: "Upstream", is_ours: false, binary: binary.canonicalize()? })
    }

    pub fn install_crd(&self, kubeconfig: &Path) -> anyhow::Result<()> {
        Command::new(&self.binary).arg("install").arg("--kubeconfig").arg(kubeconfig).read().map(drop)
    }

    /// Returns once it leads. The locks are cleared first, so that it need not wait out those of the last process.
    pub async fn start(&self, site: &Site, flags: &[&str]) -> anyhow::Result<Running> {
        let locks = site.admin.in_namespace(NAMESPACE);
        locks.api(Kind::Lease).delete_collection(&Default::default(), &Default::default()).await?;

        // Each of these programs becomes the next, so the process that is measured is the operator's.
        let mut command = site.cluster.beside_nodes("unshare")?;
        command.args(["--mount", "sh", "-ec", SETUP, "sh"]).arg(&self.binary);
        command.args(["--metrics-bind-address=127.0.0.1:0", "--health-probe-bind-address=0"]).args(flags);
        command.arg("--kubeconfig").arg(site.cluster.kubeconfig_beside_nodes());
        // The lab has no way to the machine's proxy, and a setting for either runtime would tilt the comparison.
        command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default());
        let process = Running::start(&mut command);
        let is_held = |holder: &str| !holder.is_empty();
        locks
            .until(Kind::Lease, LEASE, |it| it["spec"]["holderIdentity"].as_str().is_some_and(is_held))
            .await;
        Ok(process)
    }
}
