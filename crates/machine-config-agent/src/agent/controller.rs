//! Joins the agent, which blocks on files and programs, to the runtime, which must not block.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use serde::Deserialize;
use tokio::runtime::Handle;
use windlass_api::machine_config::{MachineConfig, MachineConfigSpec};
use windlass_api::openshift_operator::{MachineConfiguration, NodeDisruptionPolicy};
use windlass_runtime::prometheus_client::metrics::gauge::Gauge;
use windlass_runtime::{ApiError, Cache, Controller, Key, Object, Plan, Queue, Reader, Runtime, View};

use super::drift_watch::DriftWatch;
use super::metrics::Metrics;
use super::observe::Situation;
use super::{Agent, Call, Cluster, Healthz, Node, Observed};
use crate::error::{Error, Result};
use crate::store::{FORCE_FILE, REBOOT_REQUIRED};

const HEALTHZ_PERIOD: Duration = Duration::from_secs(30);

pub fn start(
    runtime: &Runtime,
    nodes: &Cache<Node>,
    node_name: &str,
    agent: Agent,
    healthz: Healthz,
) -> anyhow::Result<()> {
    let watch = DriftWatch::new().context("cannot start inotify")?;
    let metrics = Metrics::new(runtime, &agent.host);
    tokio::spawn(monitor_kubelet(healthz.clone(), metrics.kubelet_failures.clone()));
    let cluster = LiveCluster { reader: runtime.reader(), healthz, executor: Handle::current() };
    let (parts, key) = (Arc::new(Parts { agent, cluster, watch, metrics }), Key::from(node_name));
    let queue =
        runtime.run_with(nodes, |queue| AgentController { parts: parts.clone(), queue, key: key.clone() });
    std::thread::spawn(move || parts.watch.forward(|| queue.add(&key)));
    Ok(())
}

struct AgentController {
    parts: Arc<Parts>,
    queue: Queue,
    key: Key,
}

struct Parts {
    agent: Agent,
    cluster: LiveCluster,
    watch: DriftWatch,
    metrics: Metrics,
}

impl AgentController {
    async fn blocking<T: Send + 'static>(&self, work: impl FnOnce(&Parts) -> T + Send + 'static) -> T {
        let parts = self.parts.clone();
        crate::blocking(move || work(&parts)).await
    }
}

impl Controller for AgentController {
    const NAME: &'static str = super::NAME;
    type Subject = Node;
    type Observed = Observed;
    type Call = Call;
    type Error = Error;

    async fn observe(&self, node: Arc<Object<Node>>) -> Result<Observed> {
        self.blocking(|Parts { agent, cluster, watch, metrics }| {
            let observed = agent.observe(node, cluster, Timestamp::now())?;
            metrics.show(&observed, Timestamp::now());
            let mut paths = BTreeSet::from([FORCE_FILE.into(), REBOOT_REQUIRED.into()]);
            if let Situation::AtRest(rest) = &observed.situation {
                paths.extend(rest.watched.iter().cloned());
            }
            if let Err(error) = watch.follow(&agent.host, &paths) {
                tracing::warn!(%error, "drift will be noticed only by the periodic check");
            }
            Ok(observed)
        })
        .await
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan<Call> {
        super::plan(observed, &self.parts.agent.settings, now)
    }

    async fn call(&self, call: &Call) -> Result<()> {
        // The runtime's span names the call.
        tracing::info!("changing the host");
        let call = call.clone();
        self.blocking(move |parts| parts.agent.call(&call, Timestamp::now())).await?;
        // Here and not in the plan: under --dry-run nothing has changed, and looking again at once would spin.
        self.queue.add(&self.key);
        Ok(())
    }
}

async fn monitor_kubelet(healthz: Healthz, failures: Gauge) {
    let mut ticks = tokio::time::interval(HEALTHZ_PERIOD);
    loop {
        ticks.tick().await;
        match healthz.probe().await {
            Ok(()) => _ = failures.set(0),
            Err(cause) => {
                tracing::warn!(in_a_row = failures.inc() + 1, "the kubelet's health check fails: {cause}")
            }
        }
    }
}

/// Reads each object when it is needed. An agent on every node cannot afford to watch them all.
struct LiveCluster {
    reader: Reader,
    healthz: Healthz,
    executor: Handle,
}

#[derive(PartialEq, Deserialize)]
struct Spec<T: Default> {
    #[serde(default)]
    spec: T,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PolicySpec {
    node_disruption_policy: Option<NodeDisruptionPolicy>,
}

impl View for Spec<MachineConfigSpec> {
    type Of = MachineConfig;
}

impl View for Spec<PolicySpec> {
    type Of = MachineConfiguration;
}

impl View for Spec<LeaseSpec> {
    type Of = Lease;
}

impl LiveCluster {
    fn spec<T: Default>(&self, key: impl Into<Key>) -> Result<Option<T>, ApiError>
    where
        Spec<T>: View,
    {
        Ok(self.executor.block_on(self.reader.get::<Spec<T>>(key))?.map(|object| object.view.spec))
    }
}

impl Cluster for LiveCluster {
    fn rendered(&self, name: &str) -> Result<Option<MachineConfigSpec>, ApiError> {
        self.spec(name)
    }

    /// A missing CRD answers as a missing object does.
    fn disruption_policy(&self) -> Result<Option<NodeDisruptionPolicy>, ApiError> {
        Ok(self.spec::<PolicySpec>("cluster")?.and_then(|spec| spec.node_disruption_policy))
    }

    fn heartbeat(&self, node: &str) -> Result<Option<Timestamp>, ApiError> {
        let lease = self.spec::<LeaseSpec>(Key::namespaced("kube-node-lease", node))?;
        Ok(lease.and_then(|lease| lease.renew_time).map(|time| time.0))
    }

    fn kubelet_healthz(&self) -> Result<(), String> {
        self.executor.block_on(self.healthz.probe())
    }
}
