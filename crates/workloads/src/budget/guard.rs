//! Charges a disruption that passes the webhook.
//!
//! No verdict rests on the cache alone: it is either written on condition that the budget is unchanged, or made
//! from a live read.

use std::{
    hash::{BuildHasher, RandomState},
    slice,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use http::StatusCode;
use k8s_openapi::api::core::v1::Namespace;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use windlass_runtime::{
    ApiError, Event, Key, Object, Runtime, Timestamp, View, Writer,
    prometheus_client::metrics::{family::Family, gauge::Gauge},
    webhook::{self, Denial, Request},
};

use super::{
    ledger::{Ledger, Operation, budget_of},
    update::disruption_by_update,
};
use crate::{Cluster, pods::draft::items, view::Pod};

const TRIES: usize = 12;
const TURNSTILES: usize = 64;
/// Workloads and users come and go, so the metric starts afresh at this many series.
const MOST_SERIES: usize = 5000;

pub struct Guard {
    cluster: Arc<Cluster>,
    writer: Writer,
    /// Requests for one budget take turns at one of these, or all but one of their writes would conflict.
    turnstiles: [Mutex<()>; TURNSTILES],
    hasher: RandomState,
    /// A gauge, as a counter's name would end in `_total` and upstream's does not.
    refusals: Family<[(&'static str, String); 2], Gauge>,
    series_made: AtomicUsize,
}

struct Disruption {
    pod: Object<Pod>,
    operation: Operation,
    is_dry_run: bool,
}

impl Guard {
    pub fn new(runtime: &Runtime, cluster: &Arc<Cluster>) -> Self {
        Self {
            cluster: cluster.clone(),
            writer: runtime.writer(),
            turnstiles: std::array::from_fn(|_| Mutex::new(())),
            hasher: RandomState::new(),
            series_made: AtomicUsize::new(1),
            refusals: runtime
                .metric("pod_unavailable_budget", "Disruptions that a PodUnavailableBudget refused"),
        }
    }

    pub async fn judge(&self, request: &Request) -> Result<(), Denial> {
        let failed =
            |error| Denial::failed(format!("cannot consult the pod's PodUnavailableBudget: {error}"));
        let Some(disruption) = self.disruption(request).await.map_err(failed)? else { return Ok(()) };
        let Err(message) = self.charge(&disruption).await.map_err(failed)? else { return Ok(()) };
        if disruption.operation == Operation::Delete && self.is_being_emptied(&request.namespace).await {
            return Ok(());
        }
        if !disruption.is_dry_run {
            self.report(&disruption.pod, request.user_info.username.as_deref().unwrap_or_default(), &message)
                .await;
        }
        Err(if disruption.operation == Operation::Evict {
            Denial::not_now(message)
        } else {
            Denial::forbidden(message)
        })
    }

    async fn disruption(&self, request: &Request) -> Result<Option<Disruption>, ApiError> {
        let (gates, mut is_dry_run) = (self.cluster.settings.gates, request.dry_run);
        let view = |pod: &Value| Object::from_json(pod).ok();
        let (pod, operation) = match (request.operation, &*request.sub_resource) {
            (webhook::Operation::Update, "") if gates.budget_on_update => {
                (view(&request.old_object), disruption_by_update(&request.old_object, &request.object))
            }
            (webhook::Operation::Delete, "") if gates.budget_on_delete => {
                (view(&request.old_object), Some(Operation::Delete))
            }
            (webhook::Operation::Create, "eviction") if gates.budget_on_delete => {
                is_dry_run |= !items(&request.object["deleteOptions"]["dryRun"]).is_empty();
                (
                    self.cluster.reader.get(Key::namespaced(&request.namespace, &request.name)).await?,
                    Some(Operation::Evict),
                )
            }
            _ => (None, None),
        };
        Ok(pod.zip(operation).map(|(pod, operation)| Disruption { pod, operation, is_dry_run }))
    }

    /// The inner error is a refusal.
    async fn charge(&self, disruption: &Disruption) -> Result<Result<(), String>, ApiError> {
        let Disruption { pod, operation, is_dry_run } = disruption;
        let Some(name) = budget_of(pod) else { return Ok(Ok(())) };
        let key = Key::namespaced(pod.namespace().unwrap_or_default(), name);
        let _turn = self.turnstiles[self.hasher.hash_one(&key) as usize % TURNSTILES].lock().await;
        let mut cached = self.cluster.budgets().get(&key).filter(|_| !is_dry_run);
        for _ in 0..TRIES {
            let (budget, is_live) = match cached.take() {
                Some(budget) => (budget, false),
                None => match self.cluster.reader.get(&key).await? {
                    Some(budget) => (Arc::new(budget), true),
                    None => return Ok(Ok(())),
                },
            };
            let mut ledger =
                Ledger::new(slice::from_ref(&budget), self.cluster.settings.gates, Timestamp::now());
            let verdict = ledger.charge(pod, *operation).map_err(|refusal| refusal.message);
            match ledger.into_writes().pop().filter(|_| !is_dry_run) {
                Some(reservation) => match self.writer.write(reservation).await {
                    Err(error) if error.is(StatusCode::CONFLICT) || error.is(StatusCode::NOT_FOUND) => {}
                    written => return written.map(Ok),
                },
                None if is_live => return Ok(verdict),
                None => {}
            }
        }
        Ok(Err(format!("PodUnavailableBudget {name} is changing too fast to be charged; try again")))
    }

    /// Kubernetes deletes a namespace's pods before its budgets, and would wait for them for ever.
    async fn is_being_emptied(&self, namespace: &str) -> bool {
        let found = self.cluster.reader.get::<NamespaceState>(namespace).await;
        found.ok().flatten().is_some_and(|namespace| namespace.metadata.deletion_timestamp.is_some())
    }

    async fn report(&self, pod: &Object<Pod>, user: &str, message: &str) {
        let (kind, name) =
            pod.owner.as_ref().map_or(("unknown", pod.name()), |owner| (&owner.kind, &owner.name));
        let workload = format!("{kind}_{}_{name}", pod.namespace().unwrap_or_default());
        let labels = [("kind_namespace_name", workload), ("username", user.into())];
        if self.refusals.get(&labels).is_none()
            && self.series_made.fetch_add(1, Relaxed).is_multiple_of(MOST_SERIES)
        {
            self.refusals.clear();
        }
        self.refusals.get_or_create(&labels).inc();
        self.writer.publish(&pod.id, &Event::warning("PubPreventPodDeletion", message)).await;
    }
}

#[derive(PartialEq, Deserialize)]
struct NamespaceState {
    metadata: kube::core::ObjectMeta,
}

impl View for NamespaceState {
    type Of = Namespace;
}
