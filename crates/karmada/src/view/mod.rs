//! What is kept in memory of each object.

mod api;
mod host;
mod workload;

pub use api::{Crd, Registered, Registration};
pub use host::{Budget, Namespace, Node, Secret, Service};
use serde::Deserialize;
use windlass_api::karmada::{Karmada, KarmadaSpec, KarmadaStatus};
use windlass_runtime::{Labels, Timestamp, View};
pub use workload::{StatefulSet, Workload, pod_meaning};

use crate::names::FINALIZER;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub labels: Labels,
    pub annotations: Labels,
    pub generation: i64,
    pub finalizers: Vec<String>,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
}

impl Metadata {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    pub fn is_deleted(&self) -> bool {
        self.deletion_timestamp.is_some()
    }
}

/// A Karmada.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Resource {
    pub metadata: Metadata,
    pub spec: KarmadaSpec,
    pub status: KarmadaStatus,
}

impl View for Resource {
    type Of = Karmada;
}

impl Resource {
    pub fn has_finalizer(&self) -> bool {
        self.metadata.finalizers.iter().any(|finalizer| finalizer == FINALIZER)
    }

    pub fn has_been_ready(&self) -> bool {
        self.status.secret_ref.is_some()
    }

    /// `None` if there is no such condition.
    pub fn is(&self, condition: &str) -> Option<bool> {
        self.status.conditions.iter().find(|it| it.type_ == condition).map(|it| it.status == "True")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    reason: String,
    message: String,
    last_transition_time: Option<Timestamp>,
}
