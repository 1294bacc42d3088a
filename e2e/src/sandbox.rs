//! One test's share of the API server: a namespace, a label, and the controllers that it starts.

use std::{
    ops::{Deref, DerefMut},
    path::PathBuf,
    pin::pin,
    process::Command,
    sync::Once,
};

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::{Admin, Kind, Proxy, Running, SimulatedNodes, binary, install_crds, objects::SANDBOX_LABEL};

pub struct Sandbox {
    /// Unique. It is the namespace, the label's value, and a good name for the test's pool.
    pub name: String,
    pub kubeconfig: PathBuf,
    admin: Admin,
}

/// A controller's process, and the proxy through which it sees the cluster.
pub struct Controller {
    running: Running,
    pub proxy: Proxy,
    _kubeconfig: NamedTempFile,
}

impl Sandbox {
    pub async fn new() -> Self {
        static CRDS: Once = Once::new();
        Self::on("WINDLASS_API_KUBECONFIG", &["machine-config-render"], &CRDS).await
    }

    /// A sandbox on the server whose kubeconfig `variable` names, where `programs` install their CRDs `once`.
    pub(crate) async fn on(variable: &str, programs: &[&str], once: &Once) -> Self {
        let kubeconfig = std::env::var_os(variable).map(PathBuf::from);
        let kubeconfig =
            kubeconfig.expect("these tests need an API server; run them with `cargo xtask test`");
        once.call_once(|| {
            programs.iter().for_each(|it| install_crds(it, &kubeconfig).expect("the CRDs install"))
        });
        Self::at(kubeconfig).await
    }

    pub async fn at(kubeconfig: PathBuf) -> Self {
        let name = format!("t{:08x}", fastrand::u32(..));
        let admin = Admin::connect(&kubeconfig, &name).await.expect("the kubeconfig works");
        admin.create(Kind::Namespace, json!({"metadata": {"name": name}})).await;
        Self { name, kubeconfig, admin }
    }

    /// A name of this sandbox, for a cluster-scoped object.
    pub fn named(&self, suffix: impl std::fmt::Display) -> String {
        format!("{}-{suffix}", self.name)
    }

    pub fn selector(&self) -> String {
        format!("{SANDBOX_LABEL}={}", self.name)
    }

    /// Creates an object with the sandbox's label.
    pub async fn create(&self, kind: Kind, mut object: Value) -> Value {
        object["metadata"]["labels"][SANDBOX_LABEL] = json!(self.name);
        self.admin.create(kind, object).await
    }

    /// Plays the agents of the sandbox's nodes.
    pub async fn simulate_nodes(&self) -> SimulatedNodes {
        SimulatedNodes::start(&self.admin, &self.selector()).await
    }

    /// A proxy to set faults on before a controller starts behind it.
    pub async fn proxy(&self) -> Proxy {
        Proxy::start(self.admin.client.clone(), self.selector()).await.expect("a loopback port")
    }

    /// Starts `windlass-<program>` with `flags`, split at spaces. Its locks are in the sandbox's namespace.
    pub async fn start(&self, program: &str, flags: &str) -> Controller {
        self.start_behind(self.proxy().await, program, flags)
    }

    pub fn start_behind(&self, proxy: Proxy, program: &str, flags: &str) -> Controller {
        self.launch(proxy, self.command(program, flags))
    }

    /// Plays `story` with `program` running behind `fault`. When the proxy holds one of its requests, as
    /// after [`Proxy::cut_after_write`], it is killed and another takes its place. Also returns how many
    /// writes the first process made.
    pub async fn survive<T>(
        &self,
        program: &str,
        fault: impl FnOnce(&Proxy),
        story: impl Future<Output = T>,
    ) -> (T, usize) {
        const NO_LEASE_TO_WAIT_OUT: &str = "--leader-elect=false";
        let proxy = self.proxy().await;
        fault(&proxy);
        let (mut first, mut story) = (self.start_behind(proxy, program, NO_LEASE_TO_WAIT_OUT), pin!(story));
        tokio::select! {
            outcome = &mut story => return (outcome, first.proxy.writes().len()),
            () = first.proxy.held(1) => first.signal(Signal::KILL),
        }
        first.exited().await;
        let _second = self.start(program, NO_LEASE_TO_WAIT_OUT).await;
        (story.await, first.proxy.writes().len())
    }

    pub fn command(&self, program: &str, flags: &str) -> Command {
        let mut command = Command::new(binary(program));
        command.args(["--metrics-addr=127.0.0.1:0", "-v=4", "--namespace", &self.name]);
        // A busy machine must not cost a test its leader.
        command.args(["--leader-elect-lease-duration=3h", "--leader-elect-renew-deadline=2h"]);
        command.args(["--resourcelock-namespace", &self.name]).args(flags.split_whitespace());
        command
    }

    pub fn kubeconfig_for(&self, proxy: &Proxy) -> NamedTempFile {
        let config = json!({
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "proxy", "namespace": self.name}}],
            "clusters": [{"name": "proxy", "cluster": {"server": proxy.url}}],
        });
        let kubeconfig = NamedTempFile::new().expect("a file for the kubeconfig");
        std::fs::write(&kubeconfig, config.to_string()).expect("the kubeconfig can be written");
        kubeconfig
    }

    pub fn launch(&self, proxy: Proxy, mut command: Command) -> Controller {
        let kubeconfig = self.kubeconfig_for(&proxy);
        let running = Running::start(command.arg("--kubeconfig").arg(kubeconfig.path()));
        Controller { running, proxy, _kubeconfig: kubeconfig }
    }
}

impl Deref for Sandbox {
    type Target = Admin;

    fn deref(&self) -> &Admin {
        &self.admin
    }
}

impl Deref for Controller {
    type Target = Running;

    fn deref(&self) -> &Running {
        &self.running
    }
}

impl DerefMut for Controller {
    fn deref_mut(&mut self) -> &mut Running {
        &mut self.running
    }
}
