//! A stand-in for all that turns a Deployment or a StatefulSet into ready pods. It only writes their status.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::Arc,
};

use futures::{StreamExt, stream::select_all};
use kube::{
    api::{Patch, PatchParams},
    runtime::{WatchStreamExt, watcher},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{sync::Notify, task::JoinSet};

use crate::{Admin, Kind, objects::SANDBOX_LABEL, tidb::objects::name};

/// One namespace of a cluster that hosts control planes.
pub struct Host {
    admin: Admin,
    state: Arc<Mutex<State>>,
    released: Arc<Notify>,
    _task: JoinSet<()>,
}

#[derive(Default)]
struct State {
    workloads: BTreeMap<String, (Kind, Value)>,
    held: BTreeSet<String>,
    started: Vec<String>,
    restarted: Vec<String>,
}

impl Host {
    pub(super) fn start(admin: Admin) -> Self {
        let (state, released) = (Arc::<Mutex<State>>::default(), Arc::new(Notify::new()));
        let task = run(admin.clone(), state.clone(), released.clone());
        Self { admin, state, released, _task: JoinSet::from_iter([task]) }
    }

    /// From now on no new pod of this workload gets ready. Those that are, stay.
    pub fn hold(&self, workload: &str) {
        self.state.lock().held.insert(workload.into());
    }

    pub fn release(&self, workload: &str) {
        self.state.lock().held.remove(workload);
        self.released.notify_one();
    }

    /// The workloads that were created since this was last asked, in order.
    pub fn take_started(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().started)
    }

    /// The same for those whose pod template changed, once for each change.
    pub fn take_restarted(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().restarted)
    }

    /// Returns its name.
    pub async fn add_node(&self, suffix: &str, address: &str, mut labels: Value) -> String {
        let name = format!("{}-{suffix}", self.namespace);
        labels[SANDBOX_LABEL] = json!(self.namespace);
        let status = json!({"addresses": [{"type": "InternalIP", "address": address}]});
        self.create(Kind::Node, json!({"metadata": {"name": name, "labels": labels}, "status": status}))
            .await;
        name
    }

    /// Plays a cloud's load balancer.
    pub async fn give_address(&self, service: &str, address: &str) {
        self.until(Kind::Service, service, |service| service["spec"]["type"] == "LoadBalancer").await;
        self.patch_status(Kind::Service, service, json!({"loadBalancer": {"ingress": [{"ip": address}]}}))
            .await;
    }
}

impl Deref for Host {
    type Target = Admin;

    fn deref(&self) -> &Admin {
        &self.admin
    }
}

async fn run(admin: Admin, state: Arc<Mutex<State>>, released: Arc<Notify>) {
    let follow = |kind| {
        watcher(admin.api(kind), Default::default()).default_backoff().map(move |event| (kind, event)).boxed()
    };
    let mut events = select_all([Kind::Deployment, Kind::StatefulSet].map(follow));
    loop {
        let due = tokio::select! {
            Some((kind, event)) = events.next() => match event {
                Ok(watcher::Event::Apply(object) | watcher::Event::InitApply(object)) => {
                    state.lock().note(kind, json!(object));
                    vec![(kind, json!(object))]
                }
                _ => continue,
            },
            () = released.notified() => state.lock().workloads.values().cloned().collect(),
        };
        for (kind, workload) in due {
            let Some(status) = next_status(kind, &workload, state.lock().held.contains(name(&workload)))
            else {
                continue;
            };
            let patch = json!({"metadata": {"resourceVersion": workload["metadata"]["resourceVersion"]}, "status": status});
            match admin
                .api(kind)
                .patch_status(name(&workload), &PatchParams::default(), &Patch::Merge(patch))
                .await
            {
                // A newer event is on its way.
                Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => {}
                outcome => _ = outcome.expect("a workload's status can be written"),
            }
        }
    }
}

impl State {
    fn note(&mut self, kind: Kind, workload: Value) {
        let name = name(&workload).to_owned();
        match self
            .workloads
            .get(&name)
            .filter(|(_, old)| old["metadata"]["uid"] == workload["metadata"]["uid"])
        {
            None => self.started.push(name.clone()),
            Some((_, old)) if old["spec"]["template"] != workload["spec"]["template"] => {
                self.restarted.push(name.clone())
            }
            Some(_) => {}
        }
        self.workloads.insert(name, (kind, workload));
    }
}

fn next_status(kind: Kind, workload: &Value, is_held: bool) -> Option<Value> {
    let (generation, replicas) = (&workload["metadata"]["generation"], &workload["spec"]["replicas"]);
    let status = &workload["status"];
    let is_observed = status["observedGeneration"] == *generation;
    if is_held {
        return (!is_observed).then(|| json!({"observedGeneration": generation, "updatedReplicas": 0}));
    }
    let mut counts = vec!["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"];
    counts.extend((kind == Kind::StatefulSet).then_some("currentReplicas"));
    let is_done =
        is_observed && counts.iter().all(|count| status[count].as_i64().unwrap_or_default() == *replicas);
    let fields = counts
        .into_iter()
        .map(|count| (count, replicas.clone()))
        .chain([("observedGeneration", generation.clone())]);
    (!is_done).then(|| fields.collect())
}
