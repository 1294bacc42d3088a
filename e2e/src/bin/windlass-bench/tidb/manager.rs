//! The two sides of the comparison.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::ensure;
use windlass_cluster::{Programs, process::Run};
use windlass_e2e::{Admin, Kind, Running, binary, exchange, install_crds, sum, tidb::PROGRAM};

/// Upstream's manager has no flag for it, and the benchmark has a network of its own.
const METRICS: &str = "127.0.0.1:6060";
/// Where the locks are.
pub const NAMESPACE: &str = "default";

pub struct Manager {
    pub name: &'static str,
    pub period: Duration,
    binary: PathBuf,
    /// Upstream's, which only the peer has.
    crds: Option<PathBuf>,
}

impl Manager {
    pub fn ours(period: u64) -> Self {
        Self { name: "Windlass", period: Duration::from_secs(period), binary: binary(PROGRAM), crds: None }
    }

    pub fn peer(binary: PathBuf, crds: PathBuf, period: u64) -> anyhow::Result<Self> {
        ensure!(binary.is_file(), "--peer: {} is not a file", binary.display());
        ensure!(crds.is_dir(), "--peer-crds: {} is not a folder", crds.display());
        Ok(Self { name: "Upstream", period: Duration::from_secs(period), binary, crds: Some(crds) })
    }

    pub fn install(&self, kubeconfig: &Path) -> anyhow::Result<()> {
        let Some(crds) = &self.crds else { return install_crds(PROGRAM, kubeconfig) };
        let programs = Programs::fetch()?;
        let kubectl = |arguments: &[&str]| {
            let mut command = programs.command("kubectl");
            command.env("KUBECONFIG", kubeconfig).current_dir(crds).args(arguments).read().map(drop)
        };
        kubectl(&["create", "--validate=false", "--filename=."])?;
        kubectl(&["wait", "--for=condition=Established", "crd", "--all"])
    }

    /// Clears the locks first, so that it need not wait out those of the last manager.
    pub async fn start(&self, admin: &Admin, kubeconfig: &Path) -> anyhow::Result<Running> {
        for kind in [Kind::Lease, Kind::Endpoints] {
            admin
                .in_namespace(NAMESPACE)
                .api(kind)
                .delete_collection(&Default::default(), &Default::default())
                .await?;
        }
        let mut command = Command::new(&self.binary);
        command.env("KUBECONFIG", kubeconfig).env("NAMESPACE", NAMESPACE);
        command.arg(format!("-resync-duration={}s", self.period.as_secs()));
        command.arg("-tidb-discovery-image=example.com/discovery:bench");
        match self.crds {
            // Its default of 5 requests a second would be all that the benchmark measured.
            Some(_) => command.args(["-kube-client-qps=10000", "-kube-client-burst=10000"]),
            None => command.args(["--metrics-addr", METRICS]),
        };
        Ok(Running::start(&mut command))
    }

    /// How many passes the running manager has made over TidbClusters.
    pub async fn passes(&self) -> anyhow::Result<f64> {
        let controller = if self.crds.is_some() { "tidbcluster" } else { PROGRAM };
        let metrics = String::from_utf8(exchange(METRICS, "GET", "/metrics", "").await?.1)?;
        Ok(sum(
            &metrics,
            &format!("controller_runtime_reconcile_time_seconds_count{{controller=\"{controller}\""),
        ))
    }
}
