//! Routes each request. A kind is judged in its stored version, whichever the client sent.

use std::{collections::HashMap, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use windlass_runtime::{
    Runtime,
    webhook::{Admitted, Denial, Handler, Operation, Request},
};

use super::{
    Registry,
    convert::{carry_over, convert},
    defaults,
    entries::{ANNOTATE_POD, MUTATE_POD, Selection, VALIDATE_POD},
    kinds::{self, ServedKind},
    rules::{self, Findings},
    unknown_fields,
};
use crate::{Cluster, cloneset, names, sidecarset, statefulset};

pub(super) enum Route {
    Default(&'static ServedKind),
    Validate(&'static ServedKind),
    MutatePod,
    AnnotatePod,
    ValidatePod,
}

pub(super) struct Admission {
    cluster: Arc<Cluster>,
    registry: Arc<Registry>,
    /// Set once the caches have been full. A later list, as for a new leader, holds up no request.
    listed: Arc<OnceCell<()>>,
}

impl Handler for Admission {
    type Route = Route;

    /// The pods' paths answer whichever controllers run, as an entry may linger.
    fn routes(&self) -> HashMap<String, Route> {
        let pods = [
            (MUTATE_POD, Route::MutatePod),
            (ANNOTATE_POD, Route::AnnotatePod),
            (VALIDATE_POD, Route::ValidatePod),
        ];
        let mut routes = HashMap::from(pods.map(|(path, route)| (path.to_owned(), route)));
        for kind in kinds::served_by(&self.registry.controllers) {
            routes.extend(kind.mutating_path().map(|path| (path, Route::Default(kind))));
            routes.insert(kind.validating_path(), Route::Validate(kind));
        }
        routes
    }

    async fn admit(&self, route: &Route, request: Request) -> Result<Admitted, Denial> {
        self.listed.get_or_init(|| self.cluster.reader.all_synced()).await;
        let budgets = self.registry.budgets.as_ref();
        match route {
            Route::ValidatePod => match budgets {
                Some(budgets) => budgets.guard(&request).await.map(|()| Admitted::default()),
                None => Ok(Admitted::default()),
            },
            _ if !request.object["metadata"].is_object() => Err(Denial::invalid("metadata: is required")),
            Route::Default(kind) => self.fill_defaults(kind, request),
            Route::Validate(kind) => self.validate(kind, request).await,
            Route::MutatePod => self.mutate_pod(request).await,
            Route::AnnotatePod => {
                let mut pod = request.object.clone();
                budgets.inspect(|budgets| budgets.annotate(&mut pod, &request.namespace));
                Ok(Admitted::changing(&request.object, &pod))
            }
        }
    }

    fn convert(&self, object: Value, to_api_version: &str) -> Result<Value, String> {
        convert(object, to_api_version)
    }
}

fn stored(kind: &ServedKind, object: Value) -> Result<Value, Denial> {
    convert(object, kind.stored().api_version()).map_err(Denial::invalid)
}

fn replaced(kind: &ServedKind, request: &Request) -> Result<Option<Value>, Denial> {
    (request.operation == Operation::Update).then(|| stored(kind, request.old_object.clone())).transpose()
}

impl Admission {
    pub fn new(runtime: &Runtime, cluster: &Arc<Cluster>, registry: Arc<Registry>) -> Self {
        let listed = Arc::<OnceCell<()>>::default();
        let (latch, reader) = (listed.clone(), runtime.reader());
        runtime.spawn(async move { *latch.get_or_init(|| reader.all_synced()).await });
        Self { cluster: cluster.clone(), registry, listed }
    }

    fn fill_defaults(&self, kind: &ServedKind, request: Request) -> Result<Admitted, Denial> {
        let (old, mut object) = (replaced(kind, &request)?, request.object.clone());
        carry_over(&mut object, &request.old_object);
        let (mut object, settings) = (stored(kind, object)?, &self.cluster.settings);
        let held_back =
            old.iter().flat_map(|old| unknown_fields::hold_back(kind.kind, &mut object, old, settings));
        let warnings = held_back.take(rules::MOST_FINDINGS).collect();
        match kind.controller {
            names::SIDECAR_SET => sidecarset::default(&mut object, old.as_ref()),
            _ => defaults::apply(kind.kind, &mut object, old.as_ref(), settings),
        }
        let object = convert(object, request.object["apiVersion"].as_str().unwrap_or_default());
        Ok(Admitted { warnings, ..Admitted::changing(&request.object, &object.map_err(Denial::invalid)?) })
    }

    async fn validate(&self, kind: &ServedKind, request: Request) -> Result<Admitted, Denial> {
        let (old, object) = (replaced(kind, &request)?, stored(kind, request.object.clone())?);
        let Findings { faults, warnings } = self.inspect(kind, &object, old.as_ref(), &request).await;
        if !faults.is_empty() {
            return Err(Denial::invalid(faults.join("; ")));
        }
        let expected = match kind.controller {
            _ if request.dry_run => Ok(()),
            names::SIDECAR_SET => {
                self.registry
                    .expect_sidecar_set(Selection::deserialize(&object["spec"]).unwrap_or_default())
                    .await
            }
            names::BUDGET => self.registry.expect_budget(&request.namespace).await,
            _ => Ok(()),
        };
        expected.map_err(|error| {
            Denial::failed(format!("cannot have its pods sent to the webhook: {error:#}"))
        })?;
        Ok(Admitted { warnings, ..Admitted::default() })
    }

    async fn inspect(
        &self,
        kind: &ServedKind,
        object: &Value,
        old: Option<&Value>,
        request: &Request,
    ) -> Findings {
        if let (names::SIDECAR_SET, Some(sidecars)) = (kind.controller, &self.registry.sidecars) {
            return sidecars.validate(object, old).await;
        }
        let mut found = rules::check(kind.kind, object, old, &self.cluster.settings);
        found.faults.extend(match (kind.controller, &self.registry.budgets) {
            (names::CLONE_SET, _) => {
                cloneset::check_pods_to_delete(&self.cluster, object, old, &request.namespace)
            }
            (names::STATEFUL_SET, _) => {
                statefulset::check_growth(&self.cluster, object, old.unwrap_or(object)).await
            }
            (names::BUDGET, Some(budgets)) => budgets.validate(request),
            _ => Vec::new(),
        });
        found
    }

    /// A pod comes here once for each entry that selects it, and the later visits change nothing.
    async fn mutate_pod(&self, request: Request) -> Result<Admitted, Denial> {
        let (mut pod, gates) = (request.object.clone(), self.cluster.settings.gates);
        if gates.gate_every_pod && self.registry.controllers.contains(&names::POD_READINESS) {
            add_readiness_gate(&mut pod);
        }
        if let Some(sidecars) = self.registry.sidecars.as_ref().filter(|_| gates.pod_webhook) {
            sidecars.inject(&mut pod, &request.namespace).await.map_err(Denial::invalid)?;
        }
        Ok(Admitted::changing(&request.object, &pod))
    }
}

fn add_readiness_gate(pod: &mut Value) {
    let gate = json!({"conditionType": names::KRUISE_GATE});
    let mut gates = pod["spec"]["readinessGates"].as_array().cloned().unwrap_or_default();
    // A static pod's mirror only shows what its kubelet runs.
    if !gates.contains(&gate) && pod["metadata"]["annotations"]["kubernetes.io/config.mirror"].is_null() {
        gates.push(gate);
        json_patch::merge(pod, &json!({"spec": {"readinessGates": gates}}));
    }
}
