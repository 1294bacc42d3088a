//! Gathers what a node's request needs. Pods are watched only on nodes that are being drained.

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

use parking_lot::Mutex;
use windlass_machine_config_protocol::{
    DrainRequest,
    upstream::{Activity, Gauges},
};
use windlass_runtime::{
    ApiError, Cache, Controller, Index, Key, Object, Plan, Queue, Reader, Runtime, Timestamp, Watch,
};

use crate::{
    plan::{self, Leaver, Observed},
    view::{Budget, DaemonSet, Node, NodeWriters, Pod},
};

/// The field manager of upstream's cordons.
const UPSTREAM_MANAGER: &str = "machine-config-controller";

pub struct Drainer {
    reader: Reader,
    queue: Queue,
    budgets: Index<Budget>,
    daemon_sets: Cache<DaemonSet>,
    /// The pods of each node that is being drained.
    draining: Arc<Mutex<HashMap<Key, Cache<Pod>>>>,
    overdue: Gauges,
    activity: Activity,
}

impl Drainer {
    pub fn new(runtime: &Runtime, queue: Queue) -> Self {
        let budgets = runtime.watch::<Budget>().in_all_namespaces().start();
        let drainer = Self {
            reader: runtime.reader(),
            queue: queue.clone(),
            budgets: budgets.index(|budget| Vec::from_iter(budget.namespace().map(Into::into))),
            daemon_sets: runtime.watch().in_all_namespaces().start(),
            draining: Arc::default(),
            overdue: runtime.metric("mcc_drain_err", "1 for a node whose drain has lasted over an hour"),
            activity: Activity::new(runtime, "drain"),
        };
        let draining = drainer.draining.clone();
        budgets.on_change(move |budget| {
            for (node, pods) in &*draining.lock() {
                if pods.all().iter().any(|pod| pod.key().namespace == budget.key.namespace) {
                    queue.add(node);
                }
            }
        });
        drainer
    }

    fn pods_on(&self, node: &Key) -> Watch<Pod> {
        self.reader.watch().in_all_namespaces().field("spec.nodeName", &node.name)
    }

    fn leavers(&self, node: &Node, pods: Vec<Arc<Object<Pod>>>) -> Vec<Leaver> {
        let exists =
            |namespace: &str, name: &str| self.daemon_sets.get(Key::namespaced(namespace, name)).is_some();
        let leaving = pods.into_iter().filter(|pod| plan::must_leave(pod, node, exists));
        let with_budgets = |pod: Arc<Object<Pod>>| {
            let mut budgets = self.budgets.get(pod.namespace().unwrap_or_default());
            budgets.retain(|budget| budget.covers(&pod));
            Leaver { pod, budgets }
        };
        leaving.map(with_budgets).collect()
    }

    /// The watch may say that pods remain, but only a fresh list may say that none do.
    async fn find_leavers(&self, node: &Object<Node>) -> Result<Vec<Leaver>, ApiError> {
        let watched = self.draining.lock().get(node.key()).map(Cache::all);
        let leavers = self.leavers(node, watched.unwrap_or_default());
        if !leavers.is_empty() {
            return Ok(leavers);
        }
        let leavers = self.leavers(node, self.pods_on(node.key()).list().await?);
        if leavers.is_empty() {
            return Ok(leavers);
        }
        let (pods, queue, key) = (self.pods_on(node.key()).start(), self.queue.clone(), node.key().clone());
        pods.on_change(move |_| queue.add(&key));
        pods.synced().await;
        self.draining.lock().insert(node.key().clone(), pods.clone());
        // The watch will report changes from what it holds, so that is what the plan must rest on.
        let watched = self.leavers(node, pods.all());
        if watched.is_empty() {
            self.queue.add(node.key());
            return Ok(leavers);
        }
        Ok(watched)
    }

    fn stop_following(&self, node: &Key) {
        self.draining.lock().remove(node);
        self.overdue.remove(&vec![("node", node.to_string())]);
    }
}

impl Controller for Drainer {
    const NAME: &str = crate::NAME;
    const MAX_BACKOFF: Duration = Duration::from_secs(10);
    const TIMEOUT: Duration = Duration::from_secs(90);

    type Subject = Node;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, node: Arc<Object<Node>>) -> Result<Observed, ApiError> {
        let mut observed = Observed { node: node.clone(), cordoned_by_upstream: false, leavers: Vec::new() };
        let request = node.progress().pending_drain().and_then(DrainRequest::parse);
        match request {
            Some(DrainRequest::Drain(_)) => self.activity.record("drain", node.name()),
            Some(DrainRequest::Uncordon(_)) => self.activity.record("uncordon", node.name()),
            None => {}
        }
        if !matches!(request, Some(DrainRequest::Drain(_))) {
            self.stop_following(node.key());
        } else if node.is_cordoned() && plan::started(&node).is_some() {
            observed.leavers = self.find_leavers(&node).await?;
            if plan::is_overdue(&node, Timestamp::now()) {
                self.overdue.get_or_create(&vec![("node", node.name().into())]).set(1);
            }
        } else if node.is_cordoned() {
            let writers = self.reader.get::<NodeWriters>(node.key()).await?;
            observed.cordoned_by_upstream =
                writers.is_some_and(|writers| writers.cordoned_by(UPSTREAM_MANAGER));
        }
        Ok(observed)
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan::plan(observed, now)
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn forget(&self, node: &Key) {
        self.stop_following(node);
        self.activity.forget("drain", &node.name);
        self.activity.forget("uncordon", &node.name);
    }
}
