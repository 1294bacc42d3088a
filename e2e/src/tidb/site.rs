//! The stand-ins for one namespace, and the faults that a test can set on them.

use std::{collections::HashSet, fmt::Debug, future::ready, sync::Arc, time::Duration};

use futures::StreamExt;
use k8s_openapi::{
    NamespaceResourceScope,
    api::core::v1::{PersistentVolumeClaim, Pod},
};
use kube::{
    Api, Resource, ResourceExt,
    runtime::{WatchStreamExt, reflector, watcher},
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::{sync::Notify, task::JoinSet};

use super::{Servers, kubelet::Kubelet, objects, provisioner::Provisioner, scheduler::Scheduler};
use crate::{Admin, Kind};

/// How often the stand-ins look at what no watch shows: the faults, and servers that exit by themselves.
const TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub(super) struct Faults {
    pub unschedulable: HashSet<String>,
    pub crashed: HashSet<String>,
    pub poisons: Vec<String>,
    pub dead_nodes: HashSet<String>,
}

/// What the stand-ins share.
pub(super) struct Ground {
    pub admin: Admin,
    /// The value of the sandbox label on its nodes and volumes.
    pub sandbox: String,
    pub servers: Arc<Servers>,
    pub faults: Mutex<Faults>,
    /// The pods that were deleted after a kubelet had taken them up, in order.
    pub stopped: Mutex<Vec<String>>,
}

/// What one pass of the stand-ins sees.
pub(super) struct Scene {
    pub pods: Vec<Arc<Pod>>,
    pub claims: Vec<Arc<PersistentVolumeClaim>>,
    pub faults: Faults,
}

impl Scene {
    /// In the order of the pod's volumes. `None` while one is missing or on its way out.
    pub fn claims_of(&self, pod: &Pod) -> Option<Vec<&PersistentVolumeClaim>> {
        let volumes = pod.spec.iter().flat_map(|spec| spec.volumes.iter().flatten());
        let find =
            |name: &str| self.claims.iter().find(|claim| claim.name_any() == name).map(|claim| &**claim);
        let usable = |name| find(name).filter(|claim| claim.metadata.deletion_timestamp.is_none());
        volumes
            .filter_map(|volume| volume.persistent_volume_claim.as_ref())
            .map(|source| usable(&source.claim_name))
            .collect()
    }
}

/// Stand-ins for the scheduler, the kubelets and the volume provisioner, in the namespace of an [`Admin`].
pub struct Site {
    ground: Arc<Ground>,
    _tasks: JoinSet<()>,
}

impl Site {
    /// Its nodes are those that carry the label of `sandbox`.
    pub fn start(admin: Admin, sandbox: &str, servers: Arc<Servers>) -> Self {
        let (mut tasks, changed) = (JoinSet::new(), Arc::new(Notify::new()));
        let (pods, claims) = (follow(&admin, &changed, &mut tasks), follow(&admin, &changed, &mut tasks));
        let ground = Arc::new(Ground {
            admin,
            sandbox: sandbox.into(),
            servers,
            faults: Mutex::default(),
            stopped: Mutex::default(),
        });
        let shared = ground.clone();
        tasks.spawn(async move {
            let (mut kubelet, mut provisioner, mut scheduler) =
                (Kubelet::default(), Provisioner::default(), Scheduler::default());
            loop {
                _ = tokio::time::timeout(TICK, changed.notified()).await;
                let mut scene = Scene {
                    pods: pods.state(),
                    claims: claims.state(),
                    faults: shared.faults.lock().clone(),
                };
                scene.pods.sort_by_key(|pod| pod.name_any());
                // A server stops before its volume goes.
                kubelet.pass(&shared, &scene).await;
                provisioner.pass(&shared, &scene).await;
                scheduler.pass(&shared, &scene).await;
            }
        });
        Self { ground, _tasks: tasks }
    }

    /// Pods of this name stay Pending from now on.
    pub fn leave_pending(&self, pod: &str) {
        self.ground.faults.lock().unschedulable.insert(pod.into());
    }

    /// The pod's server crashes, again and again, until it is [mended](Self::mend) or the pod is replaced.
    pub fn crash(&self, pod: &str) {
        self.ground.faults.lock().crashed.insert(pod.into());
    }

    /// Undoes [`crash`](Self::crash) and [`leave_pending`](Self::leave_pending).
    pub fn mend(&self, pod: &str) {
        let mut faults = self.ground.faults.lock();
        faults.crashed.remove(pod);
        faults.unschedulable.remove(pod);
    }

    /// A server crashes at its start if its image or its ConfigMap contains `text`.
    pub fn crash_on(&self, text: &str) {
        self.ground.faults.lock().poisons.push(text.into());
    }

    /// Its servers stop, and nothing finishes the deletion of its pods.
    pub async fn kill_node(&self, node: &str) {
        self.ground.faults.lock().dead_nodes.insert(node.into());
        self.report_node(node, "Unknown").await;
    }

    pub async fn revive_node(&self, node: &str) {
        self.ground.faults.lock().dead_nodes.remove(node);
        self.report_node(node, "True").await;
    }

    async fn report_node(&self, node: &str, ready: &str) {
        let status = json!({"conditions": [objects::condition_now("Ready", ready)]});
        self.ground.admin.patch_status(Kind::Node, node, status).await;
    }

    /// The pods that have been deleted from a node, in order.
    pub fn stopped(&self) -> Vec<String> {
        self.ground.stopped.lock().clone()
    }
}

fn follow<K>(admin: &Admin, changed: &Arc<Notify>, tasks: &mut JoinSet<()>) -> reflector::Store<K>
where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>
        + Clone
        + Debug
        + DeserializeOwned
        + Send
        + Sync
        + 'static,
{
    let ((store, writer), changed) = (reflector::store(), changed.clone());
    let events = watcher(Api::namespaced(admin.client.clone(), &admin.namespace), Default::default());
    tasks.spawn(events.default_backoff().reflect(writer).for_each(move |_| {
        changed.notify_one();
        ready(())
    }));
    store
}

/// Whether a stand-in's request went through. One that did not is made again in a later pass, if still needed.
pub(crate) fn went_through<T>(result: kube::Result<T>) -> bool {
    match &result {
        // The object went, or was replaced, after the scene was taken.
        Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => {}
        Err(error) => eprintln!("stand-in: {error}"),
        Ok(_) => {}
    }
    result.is_ok()
}
