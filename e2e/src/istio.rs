//! A sandbox for the istio controller: real helm, a folder of charts, and a stand-in for the workload controllers.

use std::{
    ops::Deref,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Once},
};

use futures::StreamExt;
use kube::{
    ResourceExt,
    api::{Patch, PatchParams},
    runtime::{WatchStreamExt, watcher},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{sync::MutexGuard, task::JoinSet};
use windlass_cluster::Programs;
use windlass_istio_stand_in::{NEW, OLD, write_release};

use crate::{Admin, Controller, Kind, Proxy, Sandbox, kills::under_kills};

pub const COMPONENT: &str = "operator.istio.io/component";
pub const VERSION: &str = "windlass.dev/istio-version";

pub struct Mesh {
    sandbox: Sandbox,
    /// It has the stand-in's releases.
    pub folder: TempDir,
    pub charts: PathBuf,
    helm: PathBuf,
    stuck: Arc<Mutex<Vec<String>>>,
    _rollouts: JoinSet<()>,
    _turn: Option<MutexGuard<'static, ()>>,
}

/// A cluster has one default tag, and every resource heeds every other. So the tests take turns.
static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

impl Mesh {
    pub async fn new() -> Self {
        static CRDS: Once = Once::new();
        let (sandbox, turn) =
            (Sandbox::on("WINDLASS_API_KUBECONFIG", &["istio"], &CRDS).await, TURN.lock().await);
        clear_away(&sandbox).await;
        Self::of(sandbox, Some(turn))
    }

    /// On a server of its own, which has the CRD.
    pub async fn at(kubeconfig: &Path) -> Self {
        Self::of(Sandbox::at(kubeconfig.into()).await, None)
    }

    fn of(sandbox: Sandbox, turn: Option<MutexGuard<'static, ()>>) -> Self {
        let folder = TempDir::new().expect("a folder for charts");
        let charts = folder.path().join("charts");
        [OLD, NEW]
            .iter()
            .try_for_each(|version| write_release(&charts, version))
            .expect("the charts can be written");
        let helm = Programs::fetch().expect("helm can be fetched").bin().join("helm");
        let stuck = Arc::<Mutex<Vec<String>>>::default();
        let rollouts = [Kind::Deployment, Kind::DaemonSet]
            .map(|kind| roll_out(Admin::clone(&sandbox), kind, stuck.clone()));
        Self { sandbox, folder, charts, helm, stuck, _rollouts: rollouts.into_iter().collect(), _turn: turn }
    }

    /// Adds the flags that keep it to this sandbox's charts.
    pub fn with_charts(&self, mut command: Command, flags: &str) -> Command {
        command.arg("--download=false").arg("--helm").arg(&self.helm).arg("--charts-dir").arg(&self.charts);
        command.arg("--cache-dir").arg(self.folder.path().join("cache")).args(flags.split_whitespace());
        command
    }

    /// The same, for the `windlass` command.
    pub fn controller_args(&self) -> String {
        let (helm, charts) = (self.helm.display(), self.charts.display());
        let flags = ["--download=false".into(), format!("--helm={helm}"), format!("--charts-dir={charts}")];
        flags.map(|flag| format!("--controller-arg=istio={flag}")).join(" ")
    }

    pub async fn start(&self, flags: &str) -> Controller {
        self.start_behind(self.proxy().await, flags)
    }

    pub fn start_behind(&self, proxy: Proxy, flags: &str) -> Controller {
        self.launch(proxy, self.with_charts(self.command("istio", "--leader-elect=false"), flags))
    }

    /// Plays `story` under controllers that are each killed as their write number `stride` takes effect.
    pub async fn under_kills(&self, stride: usize, story: impl Future<Output = ()>) -> Vec<String> {
        under_kills(&self.sandbox, stride, 2, async |proxy| self.start_behind(proxy, ""), story).await
    }

    /// Creates a resource that installs into the sandbox's namespace. An empty `version` leaves the choice open.
    pub async fn declare(&self, name: &str, version: &str, spec: &str) {
        let mut spec: Value = serde_saphyr::from_str(spec).expect("the spec is YAML");
        spec["namespace"] = json!(self.name);
        spec["values"]["global"]["istioNamespace"] = json!(self.name);
        let annotations = if version.is_empty() { json!({}) } else { json!({VERSION: version}) };
        self.create(
            Kind::IstioOperator,
            json!({"metadata": {"name": name, "annotations": annotations}, "spec": spec}),
        )
        .await;
    }

    pub async fn install(&self, name: &str, version: &str, spec: &str) -> Value {
        self.declare(name, version, spec).await;
        self.healthy(name).await
    }

    /// `spec` is a merge patch.
    pub async fn edit(&self, name: &str, spec: &str) {
        let spec: Value = serde_saphyr::from_str(spec).expect("the patch is YAML");
        self.patch(Kind::IstioOperator, name, json!({"spec": spec})).await;
    }

    /// Waits for a status that is about the present spec, and returns it.
    pub async fn status(&self, name: &str, state: &str, message: &str) -> Value {
        let holds = |resource: &Value| {
            let (metadata, status) = (&resource["metadata"], &resource["status"]);
            status["observedGeneration"] == metadata["generation"]
                && status["status"] == state
                && status["message"].as_str().unwrap_or_default().contains(message)
                && (state != "HEALTHY"
                    || metadata["annotations"].get(VERSION).is_none_or(|asked| *asked == status["version"]))
        };
        self.until(Kind::IstioOperator, name, holds).await["status"].take()
    }

    pub async fn healthy(&self, name: &str) -> Value {
        self.status(name, "HEALTHY", "").await
    }

    pub async fn uninstall(&self, name: &str) {
        self.delete(Kind::IstioOperator, name).await;
        self.until(Kind::IstioOperator, name, Value::is_null).await;
    }

    /// From now on, no rollout of this workload ends.
    pub fn jam(&self, workload: &str) {
        self.stuck.lock().push(workload.into());
    }

    pub async fn unjam(&self, deployment: &str) {
        self.stuck.lock().retain(|name| name != deployment);
        let live = self.get(Kind::Deployment, deployment).await;
        self.patch_status(Kind::Deployment, deployment, rolled_out(Kind::Deployment, &live)).await;
    }

    /// Applies an object as upstream's operator does.
    pub async fn apply_as_upstream(&self, kind: Kind, object: &Value) {
        let (name, params) =
            (object["metadata"]["name"].as_str().unwrap_or_default(), PatchParams::apply("istio-operator"));
        self.api(kind)
            .patch(name, &params.force(), &Patch::Apply(object))
            .await
            .expect("the object is valid");
    }
}

impl Deref for Mesh {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// Removes what the last test left, as far as it bears on another installation.
async fn clear_away(admin: &Admin) {
    let kinds =
        [Kind::Deployment, Kind::MutatingWebhooks, Kind::ValidatingWebhooks].map(|kind| (kind, COMPONENT));
    for (kind, labels) in
        [(Kind::IstioOperator, ""), (Kind::MutatingWebhooks, "istio.io/rev")].into_iter().chain(kinds)
    {
        let all = admin.everywhere(kind).list(&kube::api::ListParams::default().labels(labels)).await;
        for object in all.expect("the kind is served") {
            let (admin, name) =
                (admin.in_namespace(&object.namespace().unwrap_or_default()), object.name_any());
            admin.patch(kind, &name, json!({"metadata": {"finalizers": null}})).await;
            if object.metadata.deletion_timestamp.is_none() {
                admin.delete(kind, &name).await;
            }
        }
    }
}

/// Stands in for kube-controller-manager and the kubelets: each new generation of a workload is ready at once.
async fn roll_out(admin: Admin, kind: Kind, stuck: Arc<Mutex<Vec<String>>>) {
    let changes = watcher(admin.everywhere(kind), watcher::Config::default().labels(COMPONENT));
    let mut changes = changes.default_backoff().applied_objects().boxed();
    while let Some(change) = changes.next().await {
        let Ok(workload) = change else { continue };
        let (name, json) = (workload.name_any(), json!(workload));
        if json["status"]["observedGeneration"] != json["metadata"]["generation"]
            && !stuck.lock().contains(&name)
        {
            let api = admin.in_namespace(&workload.namespace().unwrap_or_default()).api(kind);
            // It may be gone by now.
            _ = api
                .patch_status(
                    &name,
                    &PatchParams::default(),
                    &Patch::Merge(json!({"status": rolled_out(kind, &json)})),
                )
                .await;
        }
    }
}

fn rolled_out(kind: Kind, workload: &Value) -> Value {
    let (counts, pods) = match kind {
        Kind::DaemonSet => {
            (&["desiredNumberScheduled", "updatedNumberScheduled", "numberReady"][..], &json!(1))
        }
        _ => (
            &["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"][..],
            &workload["spec"]["replicas"],
        ),
    };
    let mut status: Value = counts.iter().map(|count| (*count, pods.clone())).collect();
    status["observedGeneration"] = workload["metadata"]["generation"].clone();
    status
}
