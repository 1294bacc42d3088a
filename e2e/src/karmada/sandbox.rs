//! One test's share of the API server, as the host of Karmada control planes.

use std::{
    ops::Deref,
    process::Command,
    sync::{Arc, Once},
};

use serde_json::{Value, json};

use super::{
    Host, Releases,
    api_servers::Loan,
    gateway,
    instances::{Instance, Instances},
};
use crate::{Admin, Controller, Kind, Proxy, Sandbox, kills};

pub const PROGRAM: &str = "karmada";

pub struct KarmadaSandbox {
    pub host: Host,
    pub releases: Releases,
    instances: Arc<Instances>,
    sandbox: Sandbox,
}

/// A second cluster, which does not have the sandbox's namespace yet.
pub struct RemoteHost {
    pub host: Host,
    /// The way to it, with a fault rule and a count of its own.
    pub proxy: Proxy,
    _loan: Loan,
}

impl KarmadaSandbox {
    pub async fn new() -> Self {
        static CRDS: Once = Once::new();
        let sandbox = Sandbox::on("WINDLASS_API_KUBECONFIG", &[PROGRAM], &CRDS).await;
        Self {
            host: Host::start(Admin::clone(&sandbox)),
            releases: Releases::start().await.expect("a loopback port"),
            instances: Arc::new(Instances::on(Admin::clone(&sandbox))),
            sandbox,
        }
    }

    pub async fn remote_host(&self) -> RemoteHost {
        let loan = self.instances.pool.lend().await.expect("an API server starts");
        let admin = loan.admin.in_namespace(&self.name);
        self.instances.hosts.lock().push(admin.clone());
        let proxy = Proxy::start(admin.client.clone(), self.selector()).await.expect("a loopback port");
        RemoteHost { host: Host::start(admin), proxy, _loan: loan }
    }

    /// Stores a kubeconfig as `hostCluster.secretRef` takes it.
    pub async fn store_kubeconfig(admin: &Admin, name: &str, cluster: Value, user: Value) {
        let config = json!({
            "current-context": "host",
            "contexts": [{"name": "host", "context": {"cluster": "host", "user": "host"}}],
            "clusters": [{"name": "host", "cluster": cluster}],
            "users": [{"name": "host", "user": user}],
        });
        let secret = json!({"metadata": {"name": name}, "stringData": {"kubeconfig": config.to_string()}});
        admin.create(Kind::Secret, secret).await;
    }

    /// An administrator's access, in `karmada-system`, to the API of the instance whose children have `prefix`.
    pub async fn api_of(&self, host: &Host, prefix: &str) -> Admin {
        let instance = Instance { host: Admin::clone(host), prefix: prefix.into() };
        self.instances.api(&instance).await.expect("an API server starts").0
    }

    /// That API comes back empty, as after the loss of etcd's volume.
    pub async fn lose_data(&self, prefix: &str) {
        let instance = Instance { host: Admin::clone(&self.host), prefix: prefix.into() };
        self.instances.replace_api(&instance).await.expect("an API server starts");
    }

    /// Starts the controller with `flags`, split at spaces.
    pub async fn start(&self, flags: &str) -> Controller {
        self.start_behind(self.proxy().await, flags).await
    }

    pub async fn start_behind(&self, proxy: Proxy, flags: &str) -> Controller {
        self.launch(proxy, self.command(PROGRAM, flags)).await
    }

    /// Runs `command` with the host and the instances' APIs behind `proxy`, and its tarballs from [`Releases`].
    pub async fn launch(&self, mut proxy: Proxy, mut command: Command) -> Controller {
        let gateway = gateway::open(&mut proxy, self.instances.clone()).await.expect("a loopback port");
        command.args(["--cluster-proxy", &gateway, "--karmada-releases-url", &self.releases.url]);
        command.arg("--key-algorithm=ecdsa-p256").env("NO_PROXY", "127.0.0.1");
        self.sandbox.launch(proxy, command)
    }

    /// Plays `story` under a line of controllers, each killed as its first new write takes effect. Returns those.
    pub async fn under_kills(&self, story: impl Future<Output = ()>) -> Vec<String> {
        let start = async |proxy| self.start_behind(proxy, "--leader-elect=false").await;
        kills::under_kills(self, 1, usize::MAX, start, story).await
    }
}

impl Deref for KarmadaSandbox {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
