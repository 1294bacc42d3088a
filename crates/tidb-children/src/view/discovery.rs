//! The kinds that only discovery has.

use serde::Deserialize;
use serde_json::Value;
use windlass_runtime::Digest;

use super::{Identity, Metadata};
use crate::FINGERPRINT;

/// The annotation in which upstream keeps the pod spec that it last gave discovery.
pub(crate) const LAST_APPLIED_POD: &str = "pingcap.com/last-applied-podtemplate";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wire {
    metadata: Metadata,
    #[serde(default)]
    spec: DeploymentSpec,
    #[serde(default)]
    rules: Value,
    #[serde(default)]
    subjects: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DeploymentSpec {
    replicas: Option<i32>,
    template: Value,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Deployment {
    pub(crate) identity: Identity,
    pub(crate) replicas: Option<i32>,
    pub(crate) fingerprint: Option<Digest>,
    pub(crate) last_applied: Digest,
    /// The keys of its pod template as JSON, which is all that a merge patch needs to replace the template.
    pub(crate) outline: Box<str>,
}

impl From<Wire> for Deployment {
    fn from(Wire { metadata, spec, .. }: Wire) -> Self {
        Self {
            identity: (&metadata).into(),
            replicas: spec.replicas,
            fingerprint: metadata.annotations.get(FINGERPRINT).and_then(|text| text.parse().ok()),
            last_applied: metadata
                .annotations
                .get(LAST_APPLIED_POD)
                .map(Digest::of_bytes)
                .unwrap_or_default(),
            outline: outline(spec.template).to_string().into(),
        }
    }
}

/// Puts a value that no field has in the place of each one, lists included.
fn outline(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(key, field)| (key, outline(field))).collect(),
        _ => (-1).into(),
    }
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct ServiceAccount {
    pub(crate) identity: Identity,
}

impl From<Wire> for ServiceAccount {
    fn from(wire: Wire) -> Self {
        Self { identity: (&wire.metadata).into() }
    }
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Role {
    pub(crate) identity: Identity,
    pub(crate) rules: Digest,
}

impl From<Wire> for Role {
    fn from(wire: Wire) -> Self {
        Self { identity: (&wire.metadata).into(), rules: Digest::of(&wire.rules) }
    }
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct RoleBinding {
    pub(crate) identity: Identity,
    pub(crate) subjects: Digest,
}

impl From<Wire> for RoleBinding {
    fn from(wire: Wire) -> Self {
        Self { identity: (&wire.metadata).into(), subjects: Digest::of(&wire.subjects) }
    }
}
