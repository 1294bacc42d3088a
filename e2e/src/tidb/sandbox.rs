//! One test's share of the control plane that has a controller manager: its nodes, stand-ins and servers.

use std::{
    ops::Deref,
    process::Command,
    sync::{Arc, Once, OnceLock},
    time::Duration,
};

use kube::api::{Patch, PatchParams};
use serde_json::json;
use tokio_rustls::TlsAcceptor;
use windlass_tidb_stand_in::Settings;

use super::{Address, Servers, Site, certificates, gateway, objects};
use crate::{Controller, Kind, Proxy, Sandbox, kills};

pub const PROGRAM: &str = "tidb-cluster";

/// Each can be overridden by a test's own flags.
const DEFAULT_FLAGS: [&str; 2] = ["--poll-period=250ms", "--tidb-discovery-image=windlass/tidb-cluster:test"];

/// When it is dropped, it fails the test if any server has recorded an unsafe act.
pub struct TidbSandbox {
    /// What [`start`](Self::start) starts.
    pub program: &'static str,
    pub site: Site,
    pub servers: Arc<Servers>,
    tls: Arc<OnceLock<TlsAcceptor>>,
    sandbox: Sandbox,
}

impl TidbSandbox {
    pub async fn new() -> Self {
        Self::with(Self::settings()).await
    }

    /// Servers that notice a lost store within seconds, and move its load in a few ticks.
    pub fn settings() -> Settings {
        let (disconnect_after, down_after) = (Duration::from_secs(1), Duration::from_secs(2));
        Settings { disconnect_after, down_after, ..Settings::default() }
    }

    /// It has four nodes, whose names end in `a` to `d`, each in a zone of that letter.
    pub async fn with(settings: Settings) -> Self {
        Self::around(workloads_sandbox().await, settings).await
    }

    pub async fn around(sandbox: Sandbox, settings: Settings) -> Self {
        for class in objects::storage_classes() {
            let (classes, params) = (sandbox.api(Kind::StorageClass), PatchParams::apply("tests"));
            let applied = classes.patch(objects::name(&class), &params, &Patch::Apply(&class)).await;
            applied.expect("a storage class can be applied");
        }
        for zone in ["a", "b", "c", "d"] {
            sandbox.create(Kind::Node, objects::node(&sandbox.named(zone), &sandbox.name, zone)).await;
        }
        let servers = Arc::new(Servers::new(settings));
        let site = Site::start(sandbox.in_namespace(&sandbox.name), &sandbox.name, servers.clone());
        Self { program: PROGRAM, site, servers, tls: Arc::default(), sandbox }
    }

    /// From now on the servers take only TLS, from the holder of the client Secret that this creates.
    pub async fn demand_tls(&self, cluster: &str) {
        let issued = certificates::issue(&Address::new(&self.name, cluster));
        let (servers, client) = issued.expect("OpenSSL issues certificates");
        assert!(self.tls.set(servers).is_ok(), "a sandbox has one certificate authority");
        let family = if self.program == PROGRAM { "cluster" } else { "dm" };
        let metadata = json!({"name": format!("{cluster}-{family}-client-secret")});
        self.create(Kind::Secret, json!({"metadata": metadata, "stringData": client})).await;
    }

    /// Starts the controller with `flags`, split at spaces.
    pub async fn start(&self, flags: &str) -> Controller {
        self.start_behind(self.proxy().await, flags).await
    }

    pub async fn start_behind(&self, proxy: Proxy, flags: &str) -> Controller {
        let name = |flag: &'static str| flag.split('=').next().unwrap_or_default();
        let mut command = self.command(self.program, flags);
        command.args(DEFAULT_FLAGS.into_iter().filter(|default| !flags.contains(name(default))));
        self.launch(proxy, command).await
    }

    /// Runs `command` with the API server and the clusters' servers behind `proxy`.
    pub async fn launch(&self, mut proxy: Proxy, mut command: Command) -> Controller {
        let gateway = gateway::open(&mut proxy, self.servers.clone(), self.tls.clone()).await;
        command.arg("--cluster-proxy").arg(gateway.expect("a loopback port"));
        self.sandbox.launch(proxy, command)
    }

    /// Plays `story` under a line of controllers, each killed as its write number `stride` takes effect. Returns the
    /// last write of each.
    pub async fn under_kills(
        &self,
        flags: &str,
        stride: usize,
        story: impl Future<Output = ()>,
    ) -> Vec<String> {
        let flags = format!("--leader-elect=false {flags}");
        kills::under_kills(self, stride, 1, async |proxy| self.start_behind(proxy, &flags).await, story).await
    }
}

/// A sandbox on the control plane that has a controller manager, with the CRDs of clusters and monitors installed.
pub(crate) async fn workloads_sandbox() -> Sandbox {
    static CRDS: Once = Once::new();
    Sandbox::on("WINDLASS_WORKLOADS_KUBECONFIG", &[PROGRAM, "dm-cluster", "tidb-monitoring"], &CRDS).await
}

impl Deref for TidbSandbox {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Drop for TidbSandbox {
    fn drop(&mut self) {
        let acts = self.servers.unsafe_acts();
        if std::thread::panicking() {
            eprintln!(
                "--- sandbox {}\npods stopped: {:?}\nunsafe acts: {acts:?}",
                self.name,
                self.site.stopped()
            );
        } else {
            assert!(acts.is_empty(), "unsafe acts in sandbox {}: {acts:#?}", self.name);
        }
    }
}
