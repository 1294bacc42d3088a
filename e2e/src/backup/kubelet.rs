//! A stand-in for the scheduler and the kubelet, for the pods of backup Jobs. Pods of other images stay Pending.

use std::{collections::HashSet, fs, path::PathBuf, pin::pin, sync::Arc};

use anyhow::{Context, Result};
use futures::StreamExt;
use jiff::Timestamp;
use k8s_openapi::{api::core::v1::Pod, apimachinery::pkg::apis::meta::v1::Time};
use kube::{
    Api, ResourceExt,
    api::{DeleteParams, Patch, PostParams},
    runtime::{WatchStreamExt, wait::await_condition, watcher},
};
use parking_lot::Mutex;
use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{sync::watch, task::JoinSet};

use super::container::{Container, Surroundings};

pub(super) const IMAGE: &str = "windlass/backup:test";

pub struct Kubelet {
    _tasks: JoinSet<()>,
    node: Arc<Node>,
}

struct Node {
    around: Surroundings,
    pods: Api<Pod>,
    folder: TempDir,
    is_full: watch::Sender<bool>,
    kills: watch::Sender<()>,
    started: Mutex<Vec<Pod>>,
}

impl Kubelet {
    pub(super) fn start(around: Surroundings) -> Self {
        let node = Arc::new(Node {
            pods: Api::namespaced(around.admin.client.clone(), &around.admin.namespace),
            around,
            folder: TempDir::new().expect("a folder for the pods"),
            is_full: Default::default(),
            kills: Default::default(),
            started: Mutex::default(),
        });
        Self { _tasks: JoinSet::from_iter([node.clone().take_up_pods()]), node }
    }

    /// While it is, new pods stay Pending.
    pub fn set_full(&self, is_full: bool) {
        self.node.is_full.send_replace(is_full);
    }

    /// Kills every container that runs now, as a lack of memory would.
    pub fn kill_containers(&self) {
        self.node.kills.send_replace(());
    }

    /// The pods whose containers it has started, in order.
    pub fn started(&self) -> Vec<Pod> {
        self.node.started.lock().clone()
    }

    /// The Job of each of those.
    pub fn jobs_run(&self) -> Vec<String> {
        self.started().iter().map(|pod| pod.owner_references()[0].name.clone()).collect()
    }

    /// All that they have printed.
    pub fn logs(&self) -> String {
        let log = |pod: &Pod| fs::read_to_string(self.node.root(pod).join("log")).unwrap_or_default();
        self.started().iter().map(|pod| format!("--- pod {}\n{}", pod.name_any(), log(pod))).collect()
    }
}

impl Node {
    fn root(&self, pod: &Pod) -> PathBuf {
        self.folder.path().join(pod.name_any())
    }

    async fn take_up_pods(self: Arc<Self>) {
        let (mut seen, mut lives) = (HashSet::new(), JoinSet::new());
        let mut pods =
            pin!(watcher(self.pods.clone(), Default::default()).default_backoff().applied_objects());
        while let Some(pod) = pods.next().await {
            let is_ours =
                |pod: &Pod| pod.spec.iter().any(|spec| spec.containers[0].image.as_deref() == Some(IMAGE));
            let Some(pod) = pod.ok().filter(|pod| is_ours(pod) && seen.insert(pod.uid())) else { continue };
            let node = self.clone();
            lives.spawn(async move {
                if let Err(error) = node.live(&pod).await {
                    eprintln!("stand-in kubelet: pod {}: {error:#}", pod.name_any());
                }
            });
        }
    }

    async fn live(&self, pod: &Pod) -> Result<()> {
        let (name, spec) = (pod.name_any(), pod.spec.as_ref().context("it has no spec")?);
        self.is_full.subscribe().wait_for(|is_full| !is_full).await?;
        let binding = json!({"apiVersion": "v1", "kind": "Binding", "metadata": {"name": name}, "target": {"name": "local"}});
        self.pods.create_subresource::<_, Value>("binding", &name, &PostParams::default(), &binding).await?;

        let mut kills = self.kills.subscribe();
        self.started.lock().push(pod.clone());
        let mut container = Container::start(spec, &self.root(pod), &self.around).await?;
        self.report(pod, "Running", json!({"running": {}})).await?;
        let is_going = |pod: Option<&Pod>| pod.is_none_or(|pod| pod.metadata.deletion_timestamp.is_some());
        let deletion = async || while await_condition(self.pods.clone(), &name, is_going).await.is_err() {};
        tokio::select! {
            _ = container.exit_code() => {}
            _ = kills.changed() => container.signal(Signal::KILL),
            () = deletion() => container.signal(Signal::TERM),
        }
        let code = container.exit_code().await?;
        drop(container);

        let (phase, reason) = if code == 0 { ("Succeeded", "Completed") } else { ("Failed", "Error") };
        let end = json!({"exitCode": code, "reason": reason, "finishedAt": Time(Timestamp::now())});
        self.report(pod, phase, json!({"terminated": end})).await?;
        deletion().await;
        // The API server does not wait for the kubelet of a pod that has ended, so it may be gone.
        _ = self.pods.delete(&name, &DeleteParams::default().grace_period(0)).await;
        Ok(())
    }

    async fn report(&self, pod: &Pod, phase: &str, state: Value) -> Result<()> {
        let name = pod.spec.as_ref().map(|spec| &spec.containers[0].name);
        let is_ready = phase == "Running";
        let ready = json!({"type": "Ready", "status": if is_ready { "True" } else { "False" }});
        let container = json!({"name": name, "image": IMAGE, "imageID": "", "ready": is_ready, "restartCount": 0, "state": state});
        let status =
            json!({"status": {"phase": phase, "conditions": [ready], "containerStatuses": [container]}});
        self.pods.patch_status(&pod.name_any(), &Default::default(), &Patch::Merge(status)).await?;
        Ok(())
    }
}
