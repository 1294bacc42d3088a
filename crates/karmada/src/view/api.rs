//! Objects inside the new API.

use std::marker::PhantomData;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::Deserialize;
use serde_json::{Map, Value};
use windlass_runtime::{Labels, Timestamp, View, canonical};

use super::{Condition, Metadata};
use crate::names::record;

#[derive(PartialEq, Deserialize)]
#[serde(from = "Whole")]
pub struct Crd {
    pub generation: i64,
    pub receipt: Option<String>,
    pub is_deleted: bool,
}

impl View for Crd {
    type Of = CustomResourceDefinition;
    const METADATA_ONLY: bool = true;
}

impl From<Whole> for Crd {
    fn from(Whole { mut metadata, .. }: Whole) -> Self {
        let receipt = metadata.annotations.remove(record::APPLIED);
        Self { generation: metadata.generation, receipt, is_deleted: metadata.is_deleted() }
    }
}

/// Any of the small objects that make Karmada known to its API: a webhook configuration, an APIService, a role.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(from = "Whole")]
pub struct Registration {
    pub labels: Labels,
    /// All but its type, metadata and status, in canonical form.
    pub body: Value,
    /// An APIService's condition, or why it does not hold.
    pub availability: Result<(), String>,
    pub availability_since: Option<Timestamp>,
}

/// A [`Registration`] of the kind `K`.
#[derive(PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Registered<K>(pub Registration, #[serde(skip)] PhantomData<K>);

impl<K: kube::Resource<DynamicType = (), Scope: 'static> + PartialEq + Send + Sync + 'static> View
    for Registered<K>
{
    type Of = K;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Whole {
    metadata: Metadata,
    status: Status,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<Condition>,
}

impl From<Whole> for Registration {
    fn from(Whole { metadata, status, mut rest }: Whole) -> Self {
        rest.retain(|key, _| key != "apiVersion" && key != "kind");
        let condition = status.conditions.into_iter().find(|it| it.r#type == "Available");
        let availability_since = condition.as_ref().and_then(|it| it.last_transition_time);
        let availability = match condition {
            Some(condition) if condition.status == "True" => Ok(()),
            // Its message names ports and addresses that change with each try.
            Some(condition) => Err(condition.reason),
            None => Err("not checked yet".into()),
        };
        Self { labels: metadata.labels, body: canonical(rest.into()), availability, availability_since }
    }
}
