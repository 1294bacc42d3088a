//! What the programs that replace tidb-controller-manager have in common: its lock, its scope, its flags, and
//! the way to a cluster's servers.

use windlass_runtime::{ApiError, Key, Lock, LockKind, Reader, Secret, Timings, UpstreamFlags};
use windlass_tidb_client::{Connector, Http, Identity, Url, parse_proxy};

/// Each program takes upstream's whole command line, and ignores what only the others act on.
pub const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags {
    subcommand: None,
    renamed: &[
        ("features", "feature-gates"),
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
        "pd-failover-period",
        "pod-hard-recovery-period",
        "resync-duration",
        "tidb-backup-manager-image",
        "tidb-discovery-image",
        "tidb-failover-period",
        "tiflash-failover-period",
        "tikv-failover-period",
    ],
    ignored_switches: &[
        "auto-failover",
        "cluster-permission-node",
        "cluster-permission-pv",
        "cluster-permission-sc",
        "detect-node-failure",
        "pod-webhook-enabled",
        "test-mode",
    ],
};

// Where upstream's manager was installed, and what it served.
#[derive(clap::Args)]
pub struct Installation {
    /// With false, serve only --resourcelock-namespace
    #[arg(long, default_value_t = true, help_heading = "Scope")]
    pub cluster_scoped: bool,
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

impl Installation {
    /// Releases differ in the kind of their lock, so both are held.
    pub fn locks(&self) -> Vec<Lock> {
        let dash = if self.helm_release.is_empty() { "" } else { "-" };
        let lock = |kind| Lock {
            kind,
            namespace: self.resourcelock_namespace.clone(),
            name: format!("tidb-controller-manager{dash}{}", self.helm_release),
            timings: Timings::from_secs(15, 10, 3),
        };
        [LockKind::Lease, LockKind::Endpoints].map(lock).into()
    }

    pub fn confined_to(&self) -> Option<String> {
        (!self.cluster_scoped).then(|| self.resourcelock_namespace.clone())
    }
}

#[derive(clap::Args)]
pub struct Route {
    /// Reach the clusters' servers through this HTTP proxy, as when running outside Kubernetes
    #[arg(long, value_parser = parse_proxy, value_name = "URL")]
    cluster_proxy: Option<Url>,
}

impl Route {
    pub fn connector(&self) -> Connector {
        Connector::new(self.cluster_proxy.clone())
    }
}

/// The client Secret of a cluster with TLS is read each time, so a renewed certificate is used at once and none
/// is kept. The inner error says what is wrong with it.
pub async fn reach(
    connector: &Connector,
    reader: &Reader,
    client_secret: Option<Key>,
) -> Result<Result<Http, String>, ApiError> {
    let Some(key) = client_secret else { return Ok(Ok(connector.plain())) };
    let secret = reader.get::<Secret>(&key).await?;
    let http = identity(secret.as_deref())
        .and_then(|identity| connector.with_identity(&identity).map_err(|error| error.to_string()));
    Ok(http.map_err(|fault| format!("Secret {} cannot be used: {fault}", key.name)))
}

fn identity(secret: Option<&Secret>) -> Result<Identity, String> {
    let secret = secret.ok_or("it does not exist")?;
    let part = |key| secret.get(key).map(<[u8]>::to_vec).ok_or_else(|| format!("it has no {key}"));
    Ok(Identity { ca: part("ca.crt")?, cert: part("tls.crt")?, key: part("tls.key")? })
}
