//! A stand-in for the kubelets. It runs each pod's server in the model, reports on it, and finishes deletions.
//!
//! It plays the start scripts' part too: a PD or a master with an empty disk founds the cluster if there is none, and
//! otherwise joins it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use k8s_openapi::{api::core::v1::Pod, apimachinery::pkg::apis::meta::v1::Time};
use kube::{
    ResourceExt,
    api::{DeleteParams, Patch, Preconditions},
};
use serde_json::{Value, json};
use windlass_tidb_stand_in::{Bootstrap, Kind as Component, Launch, Refusal};

use super::{
    Address,
    objects::condition_now,
    site::{Ground, Scene, went_through},
};
use crate::Kind;

const BACK_OFF: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct Kubelet {
    /// By pod UID.
    containers: HashMap<String, Container>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Something that it mounts is missing.
    Creating,
    /// The process lives, and waits for PD.
    Starting(Timestamp),
    Serving(Timestamp),
    Crashing,
    /// Its node is dead.
    Lost,
    /// Its pod is being deleted.
    Ended,
}

struct Container {
    pod: String,
    cluster: Address,
    launch: Launch,
    state: State,
    reported: State,
    restarts: u32,
    next_try: Instant,
}

impl Kubelet {
    pub async fn pass(&mut self, ground: &Ground, scene: &Scene) {
        let is_gone = |uid: &String, _: &mut Container| {
            scene.pods.iter().all(|pod| pod.metadata.uid.as_ref() != Some(uid))
        };
        self.containers.extract_if(is_gone).for_each(|(_, mut container)| container.end(ground));
        for pod in &scene.pods {
            let Some(node) = pod.spec.as_ref().and_then(|spec| spec.node_name.as_ref()) else { continue };
            // Any other pod, such as a monitor's, is left to the test.
            let Some(new) = Container::of(pod) else { continue };
            let container = self.containers.entry(pod.uid().unwrap_or_default()).or_insert(new);
            if scene.faults.dead_nodes.contains(node) {
                container.fail(ground, State::Lost);
            } else if pod.metadata.deletion_timestamp.is_some() {
                container.end(ground);
                let preconditions = Preconditions { uid: pod.uid(), resource_version: None };
                let at_once = DeleteParams::default().grace_period(0).preconditions(preconditions);
                went_through(ground.admin.api(Kind::Pod).delete(&container.pod, &at_once).await);
                continue;
            } else if scene.faults.crashed.contains(&container.pod) {
                container.fail(ground, State::Crashing);
            } else {
                container.keep_running(ground, scene, pod).await;
            }
            container.report(ground, pod).await;
        }
    }
}

impl Container {
    fn of(pod: &Pod) -> Option<Self> {
        let (name, namespace) = (pod.name_any(), pod.namespace().unwrap_or_default());
        let (cluster, component) = Address::of_pod(&namespace, &name)?;
        let service = pod.spec.as_ref().and_then(|spec| spec.subdomain.clone()).unwrap_or_default();
        let host = match component {
            Component::Pump | Component::DmMaster | Component::DmWorker => format!("{name}.{service}"),
            _ => format!("{name}.{service}.{namespace}.svc"),
        };
        let (launch, state) = (Launch::new(component, &host), State::Creating);
        Some(Self {
            pod: name,
            cluster,
            launch,
            state,
            reported: state,
            restarts: 0,
            next_try: Instant::now(),
        })
    }

    fn end(&mut self, ground: &Ground) {
        if std::mem::replace(&mut self.state, State::Ended) != State::Ended {
            ground.servers.with(&self.cluster, |model, now| model.stop(&self.launch.host, now));
            ground.faults.lock().crashed.remove(&self.pod);
            ground.stopped.lock().push(self.pod.clone());
        }
    }

    /// A failure that the test asked for, and so no unsafe act of the controller's.
    fn fail(&mut self, ground: &Ground, state: State) {
        if std::mem::replace(&mut self.state, state) != state {
            self.restarts += 1;
            ground.servers.with(&self.cluster, |model, now| model.crash(&self.launch.host, now));
        }
    }

    async fn keep_running(&mut self, ground: &Ground, scene: &Scene, pod: &Pod) {
        self.state = match self.state {
            State::Serving(_)
                if ground.servers.with(&self.cluster, |model, _| model.is_running(&self.launch.host)) =>
            {
                return;
            }
            // A Pump that was taken offline idles in its container.
            State::Serving(_) if self.launch.kind == Component::Pump => return,
            State::Serving(_) => {
                self.restarts += 1;
                State::Crashing
            }
            State::Starting(since) => self.start(ground, since),
            _ if Instant::now() < self.next_try => return,
            _ => {
                self.next_try = Instant::now() + BACK_OFF;
                match self.prepare(ground, scene, pod).await {
                    None => State::Creating,
                    Some(inputs) if scene.faults.poisons.iter().any(|text| inputs.contains(text)) => {
                        State::Crashing
                    }
                    Some(_) => self.start(ground, Timestamp::now()),
                }
            }
        };
    }

    /// Fills in the launch, and returns the image and the mounted ConfigMaps as one text. `None` if a volume is missing.
    async fn prepare(&mut self, ground: &Ground, scene: &Scene, pod: &Pod) -> Option<String> {
        let (spec, component) = (pod.spec.as_ref()?, self.launch.kind.name());
        let mut inputs =
            spec.containers.iter().find(|container| container.name == component)?.image.clone()?;
        self.launch.version = inputs.rsplit(':').next()?.into();
        let holds_data = |name: &str| {
            [component, "data", "data0"].iter().any(|claim| name == format!("{claim}-{}", self.pod))
        };
        let data = scene.claims_of(pod)?.into_iter().find(|claim| holds_data(&claim.name_any()));
        self.launch.disk = data.and_then(ResourceExt::uid).unwrap_or_default();

        let mut maps: Vec<_> = spec
            .volumes
            .iter()
            .flatten()
            .filter_map(|volume| Some(&volume.config_map.as_ref()?.name))
            .collect();
        maps.dedup();
        for name in maps {
            inputs += &ground.admin.get(Kind::ConfigMap, name).await.as_object()?.get("data")?.to_string();
        }
        let kind =
            if Component::DM.contains(&self.launch.kind) { Kind::DmCluster } else { Kind::TidbCluster };
        let cluster = ground.admin.get(kind, &self.cluster.name).await;
        self.launch.tls = cluster["spec"]["tlsCluster"]["enabled"] == true;
        let pd = &cluster["spec"]["pd"];
        self.launch.api_only = pd["mode"] == "ms";
        // Only a config in the form of a map is read.
        self.launch.replication =
            serde_json::from_value(pd["config"]["replication"].clone()).unwrap_or_default();
        if let Some(joined) = cluster["spec"]["cluster"]["name"].as_str() {
            ground.servers.join(&self.cluster, Address::new(&self.cluster.namespace, joined));
        }
        Some(inputs)
    }

    fn start(&mut self, ground: &Ground, since: Timestamp) -> State {
        let outcome = ground.servers.with(&self.cluster, |model, now| {
            self.launch.bootstrap = match model.view(now).cluster_id {
                _ if !self.launch.kind.has_quorum() || model.has_data(&self.launch.disk) => Bootstrap::None,
                None => Bootstrap::Found,
                Some(_) => Bootstrap::Join,
            };
            model.start(&self.launch, now)
        });
        match outcome {
            Ok(()) => State::Serving(since),
            Err(Refusal::NotYet(_)) => State::Starting(since),
            Err(Refusal::Fatal(_)) => State::Crashing,
        }
    }

    async fn report(&mut self, ground: &Ground, pod: &Pod) {
        if self.state == self.reported {
            return;
        }
        let patch = Patch::Merge(json!({"metadata": {"uid": pod.uid()}, "status": self.status(pod)}));
        if went_through(
            ground.admin.api(Kind::Pod).patch_status(&self.pod, &Default::default(), &patch).await,
        ) {
            self.reported = self.state;
        }
    }

    fn status(&self, pod: &Pod) -> Value {
        let containers = pod.spec.iter().flat_map(|spec| &spec.containers);
        let is_probed = containers.clone().any(|container| container.readiness_probe.is_some());
        let running = |since| json!({"running": {"startedAt": Time(since)}});
        let (is_ready, state) = match self.state {
            State::Serving(since) => (true, running(since)),
            State::Starting(since) => (!is_probed, running(since)),
            State::Crashing => (false, json!({"waiting": {"reason": "CrashLoopBackOff"}})),
            State::Creating | State::Ended => (false, json!({"waiting": {"reason": "ContainerCreating"}})),
            // With the kubelet gone, the control plane changes nothing but the condition.
            State::Lost => return json!({"conditions": conditions(false)}),
        };
        let statuses = containers.map(|container| {
            let (name, image) = (&container.name, &container.image);
            json!({"name": name, "image": image, "imageID": "", "ready": is_ready, "restartCount": self.restarts, "state": state})
        });
        json!({"phase": "Running", "conditions": conditions(is_ready), "containerStatuses": statuses.collect::<Vec<_>>()})
    }
}

fn conditions(is_ready: bool) -> [Value; 2] {
    [condition_now("PodScheduled", "True"), condition_now("Ready", if is_ready { "True" } else { "False" })]
}
