//! The stand-ins for one namespace, and the faults that a test can set on them.

use std::{collections::HashMap, pin::pin, sync::Arc, time::Duration};

use futures::StreamExt;
use kube::{
    api::{DeleteParams, Patch, Preconditions},
    runtime::{WatchStreamExt, reflector, watcher},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{sync::Notify, task::JoinSet};

use super::{
    kubelet::{self, Faults},
    objects::{has_ended, is_terminating, name},
    scheduler::Scheduler,
};
use crate::{Admin, Kind, eventually, tidb::went_through};

/// How often the stand-ins look at what their watch does not show: faults, nodes and claims.
const TICK: Duration = Duration::from_millis(100);

pub struct Site {
    admin: Admin,
    faults: Arc<Mutex<Faults>>,
    _tasks: JoinSet<()>,
}

impl Site {
    /// Runs the pods of `admin`'s namespace on the nodes that `node_labels` select.
    pub fn start(admin: Admin, node_labels: String) -> Self {
        let (faults, changed) = (Arc::<Mutex<Faults>>::default(), Arc::new(Notify::new()));
        let writer = reflector::store::Writer::new(Kind::Pod.resource());
        let pods = writer.as_reader();
        let events = watcher(admin.api(Kind::Pod), Default::default()).default_backoff().reflect(writer);
        let scheduler = Scheduler { labels: node_labels, turn: 0 };
        let mut crew = Crew { admin: admin.clone(), faults: faults.clone(), scheduler };

        let (mut tasks, notice) = (JoinSet::new(), changed.clone());
        tasks.spawn(async move {
            let mut events = pin!(events);
            while events.next().await.is_some() {
                notice.notify_one();
            }
        });
        tasks.spawn(async move {
            // By UID, the version of each pod that a write of ours has replaced.
            let mut outdated = HashMap::new();
            loop {
                for pod in pods.state() {
                    let (uid, version) = (&pod.metadata.uid, &pod.metadata.resource_version);
                    if outdated.get(uid) != Some(version) && crew.tend(&json!(*pod)).await {
                        outdated.insert(uid.clone(), version.clone());
                    }
                }
                _ = tokio::time::timeout(TICK, changed.notified()).await;
            }
        });
        Self { admin, faults, _tasks: tasks }
    }

    /// The containers of this image, or of the pod of this name, run but fail their probes.
    pub fn make_unready(&self, image_or_pod: &str) {
        self.faults.lock().unready.insert(image_or_pod.into());
    }

    pub fn make_unpullable(&self, image: &str) {
        self.faults.lock().unpullable.insert(image.into());
    }

    /// Undoes either.
    pub fn mend(&self, image_or_pod: &str) {
        let mut faults = self.faults.lock();
        faults.unready.remove(image_or_pod);
        faults.unpullable.remove(image_or_pod);
    }

    /// Containers of `image` report the name and the digest of `known_as`.
    pub fn share_digest(&self, image: &str, known_as: &str) {
        self.faults.lock().aliases.insert(image.into(), known_as.into());
    }

    /// Waits for the pod to run, and ends it: as Succeeded if `code` is 0, and otherwise as Failed.
    pub async fn finish(&self, pod: &str, code: i32) {
        eventually(&format!("pod {pod} to run and end"), async || {
            let pod = self.admin.get(Kind::Pod, pod).await;
            let is_running = pod["status"]["phase"] == "Running";
            (is_running && report(&self.admin, &pod, kubelet::final_status(&pod, code)).await).then_some(())
        })
        .await;
    }
}

struct Crew {
    admin: Admin,
    faults: Arc<Mutex<Faults>>,
    scheduler: Scheduler,
}

impl Crew {
    /// Takes the pod one step further. Returns whether that changed it.
    async fn tend(&mut self, pod: &Value) -> bool {
        let (pods, uid) = (self.admin.api(Kind::Pod), pod["metadata"]["uid"].as_str().map(String::from));
        if is_terminating(pod) {
            let at_once = DeleteParams::default().grace_period(0);
            let at_once = at_once.preconditions(Preconditions { uid, resource_version: None });
            return went_through(pods.delete(name(pod), &at_once).await);
        }
        if pod["spec"]["nodeName"].is_null() {
            let Some(node) = self.scheduler.choose(&self.admin, pod).await else { return false };
            let binding = json!({"metadata": {"name": name(pod), "uid": uid}, "target": {"name": node}});
            let params = Default::default();
            return went_through(
                pods.create_subresource::<_, Value>("binding", name(pod), &params, &binding).await,
            );
        }
        let next = kubelet::next_status(pod, &self.faults.lock());
        match next {
            Some(status) if !has_ended(pod) => report(&self.admin, pod, status).await,
            _ => false,
        }
    }
}

/// Fails if the pod has changed since it was read.
async fn report(admin: &Admin, pod: &Value, status: Value) -> bool {
    let patch =
        json!({"metadata": {"resourceVersion": pod["metadata"]["resourceVersion"]}, "status": status});
    went_through(
        admin.api(Kind::Pod).patch_status(name(pod), &Default::default(), &Patch::Merge(patch)).await,
    )
}
