//! One test's namespace, nodes and stand-ins, and the controllers that it starts.

use std::{net::TcpListener, ops::Deref, process::Command, sync::Once};

use kube::api::Patch;
use serde_json::{Value, json};

use super::{
    History, Site,
    objects::{is_rolled_out, is_serving},
    private_plane::Turn,
};
use crate::{Controller, Kind, Proxy, Sandbox, binary, eventually, kills, tidb::objects::node};

pub const PROGRAM: &str = "workloads";

const NO_WEBHOOKS: &str = "--webhooks=false";

/// It has three nodes, whose names end in `a` to `c`, each in a zone of that letter. The garbage collector and the
/// Job controller are real.
pub struct WorkloadsSandbox {
    pub site: Site,
    sandbox: Sandbox,
    turn: Option<Turn>,
}

impl WorkloadsSandbox {
    /// On a control plane that other tests use too, so without webhooks.
    pub async fn new() -> Self {
        static CRDS: Once = Once::new();
        Self::furnish(Sandbox::on("WINDLASS_WORKLOADS_KUBECONFIG", &[PROGRAM], &CRDS).await, None).await
    }

    /// On a control plane that no other test uses meanwhile.
    pub async fn private() -> Self {
        let turn = Turn::take().await.expect("a control plane of the test's own");
        Self::furnish(Sandbox::at(turn.kubeconfig.clone()).await, Some(turn)).await
    }

    async fn furnish(sandbox: Sandbox, turn: Option<Turn>) -> Self {
        let site = Site::start(sandbox.in_namespace(&sandbox.name), sandbox.selector());
        let this = Self { site, sandbox, turn };
        for zone in ["a", "b", "c"] {
            this.add_node(zone).await;
        }
        this
    }

    /// Returns its name.
    pub async fn add_node(&self, zone: &str) -> String {
        let mut node = node(&self.named(zone), &self.name, zone);
        node["status"]["allocatable"] = json!({"cpu": "4", "memory": "8Gi", "pods": "110"});
        self.create(Kind::Node, node).await;
        self.named(zone)
    }

    /// Starts the controller without webhooks, with `flags` split at spaces.
    pub async fn start(&self, flags: &str) -> Controller {
        self.start_behind(self.proxy().await, flags)
    }

    pub fn start_behind(&self, proxy: Proxy, flags: &str) -> Controller {
        self.launch(proxy, self.command(&format!("{NO_WEBHOOKS} {flags}")))
    }

    /// Starts it with its webhooks on a loopback port, and waits until it is ready.
    pub async fn start_with_webhooks(&self, flags: &str) -> Controller {
        let controller = self.launch(self.proxy().await, self.command_with_webhooks(free_port(), flags));
        controller.ready().await;
        controller
    }

    pub fn command_with_webhooks(&self, port: u16, flags: &str) -> Command {
        assert!(self.turn.is_some(), "webhooks are cluster-wide, so they need `WorkloadsSandbox::private`");
        let mut command = self.command(flags);
        command.env("WEBHOOK_HOST", "127.0.0.1").env("WEBHOOK_PORT", port.to_string());
        command
    }

    /// The controller serves the sandbox's namespace, and keeps its locks and certificates there.
    pub fn command(&self, flags: &str) -> Command {
        let mut command = Command::new(binary(PROGRAM));
        for flag in ["--namespace", "--own-namespace", "--leader-election-namespace"] {
            command.args([flag, &self.name]);
        }
        let defaults = [
            ("--metrics-addr", "127.0.0.1:0"),
            ("--health-probe-addr", "127.0.0.1:0"),
            // A busy machine must not cost a test its leader.
            ("--leader-elect-lease-duration", "3h"),
            ("--leader-elect-renew-deadline", "2h"),
        ];
        for (flag, value) in defaults.into_iter().filter(|(flag, _)| !flags.contains(flag)) {
            command.args([flag, value]);
        }
        command.arg("-v=4").args(flags.split_whitespace());
        command
    }

    /// Plays `story` under a line of controllers, each killed as its first new write takes effect. Returns the last
    /// write of each.
    pub async fn under_kills(&self, flags: &str, story: impl Future<Output = ()>) -> Vec<String> {
        let flags = format!("--leader-elect=false {flags}");
        kills::under_kills(self, 1, 1, async |proxy| self.start_behind(proxy, &flags), story).await
    }

    /// Merges `spec` into that of an object.
    pub async fn edit(&self, kind: Kind, name: &str, spec: Value) -> Value {
        self.patch(kind, name, json!({"spec": spec})).await
    }

    /// Changes the image of the template's first container, and nothing else.
    pub async fn set_image(&self, kind: Kind, name: &str, image: &str) {
        let mut containers = self.get(kind, name).await["spec"]["template"]["spec"]["containers"].take();
        containers[0]["image"] = json!(image);
        self.edit(kind, name, json!({"template": {"spec": {"containers": containers}}})).await;
    }

    /// Goes through the scale subresource, as an autoscaler does. Returns the Scale.
    pub async fn scale(&self, kind: Kind, name: &str, replicas: usize) -> Value {
        let patch = Patch::Merge(json!({"spec": {"replicas": replicas}}));
        json!(self.api(kind).patch_scale(name, &Default::default(), &patch).await.expect("it can be scaled"))
    }

    /// Those with the label `app`, by name.
    pub async fn pods(&self, app: &str) -> Vec<Value> {
        self.list(Kind::Pod, &format!("app={app}")).await
    }

    pub async fn pods_until(&self, app: &str, what: &str, holds: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        eventually(what, async || Some(self.pods(app).await).filter(|pods| holds(pods))).await
    }

    /// Waits until there are just `count` pods, and all serve.
    pub async fn serving(&self, app: &str, count: usize) -> Vec<Value> {
        let what = format!("{count} pods of {app} to serve");
        self.pods_until(app, &what, |pods| pods.len() == count && pods.iter().all(is_serving)).await
    }

    /// Waits for a CloneSet or StatefulSet to finish its rollout, and returns its pods.
    pub async fn rolled_out(&self, kind: Kind, name: &str) -> Vec<Value> {
        let workload = self.until(kind, name, is_rolled_out).await;
        self.serving(name, workload["spec"]["replicas"].as_u64().unwrap_or_default() as usize).await
    }

    pub async fn history(&self, app: &str) -> History {
        History::begin(self, &format!("app={app}")).await
    }
}

/// One that was free on loopback a moment ago.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .and_then(|listener| listener.local_addr())
        .expect("a loopback port")
        .port()
}

impl Deref for WorkloadsSandbox {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
