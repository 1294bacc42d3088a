//! An object of a kind that we serve. Its pod and claim templates are kept apart, as JSON, so that fields which
//! our types do not know reach the pods.

use std::fmt::Debug;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::object::{HasSpec, HasStatus};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, Error},
};
use serde_json::{Value, json};
use windlass_runtime::{Labels, Object, Patch, Selector, Timestamp, View, Wait};

use super::{Owner, Snapshot};

pub trait Served:
    kube::Resource<DynamicType = (), Scope: 'static>
    + HasSpec<Spec: DeserializeOwned + Clone + Debug + PartialEq + Send + Sync>
    + HasStatus<Status: DeserializeOwned + Clone + Debug + Default + PartialEq + Send + Sync>
    + PartialEq
    + 'static
{
}

impl<K> Served for K where
    K: kube::Resource<DynamicType = (), Scope: 'static>
        + HasSpec<Spec: DeserializeOwned + Clone + Debug + PartialEq + Send + Sync>
        + HasStatus<Status: DeserializeOwned + Clone + Debug + Default + PartialEq + Send + Sync>
        + PartialEq
        + 'static
{
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource<K: Served> {
    pub generation: i64,
    pub created: Timestamp,
    pub terminating: bool,
    pub labels: Labels,
    pub annotations: Labels,
    pub owner: Option<Owner>,
    /// Without `template` and `volumeClaimTemplates`.
    pub spec: K::Spec,
    pub template: Snapshot,
    pub claim_templates: Vec<Value>,
    /// `None` until a controller has written one.
    pub status: Option<K::Status>,
}

impl<K: Served> View for Resource<K> {
    type Of = K;
}

impl<K: Served> Resource<K> {
    /// With a selector that misses the template, each pod made would be disowned and another made, for ever.
    pub fn checked(&self, selector: &LabelSelector) -> Result<Selector, String> {
        match Selector::try_from(selector).map_err(|fault| format!("spec.selector.{fault}"))? {
            selector if selector.selects_all() => Err("spec.selector: must not be empty".into()),
            selector if self.template.labels.satisfy(&selector) => Ok(selector),
            _ => Err("spec.template.metadata.labels: must match spec.selector".into()),
        }
    }
}

#[derive(Deserialize)]
struct Wire<S> {
    metadata: Metadata,
    #[serde(default)]
    spec: serde_json::Map<String, Value>,
    status: Option<S>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    generation: i64,
    creation_timestamp: Option<Timestamp>,
    deletion_timestamp: Option<Timestamp>,
    labels: Labels,
    annotations: Labels,
    owner_references: Vec<Owner>,
}

impl<'de, K: Served> Deserialize<'de> for Resource<K> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Wire { mut metadata, mut spec, status } = Wire::deserialize(from)?;
        metadata.annotations.retain(|key, _| !key.starts_with(Wait::ANNOTATION_PREFIX));
        let template = spec.remove("template").unwrap_or_default();
        if !template.is_null() && !template.is_object() {
            return Err(D::Error::custom("spec.template: must be an object"));
        }
        let claim_templates = match spec.remove("volumeClaimTemplates").unwrap_or_default() {
            Value::Null => Vec::new(),
            Value::Array(claims) if claims.iter().all(|claim| claim["metadata"]["name"].is_string()) => {
                claims
            }
            _ => return Err(D::Error::custom("spec.volumeClaimTemplates: must be a list of named claims")),
        };
        let spec = serde_path_to_error::deserialize(Value::Object(spec));
        Ok(Self {
            generation: metadata.generation,
            created: metadata.creation_timestamp.unwrap_or_default(),
            terminating: metadata.deletion_timestamp.is_some(),
            labels: metadata.labels,
            annotations: metadata.annotations,
            owner: Owner::controller_among(metadata.owner_references),
            spec: spec.map_err(|error| D::Error::custom(format!("spec.{error}")))?,
            template: Snapshot::of_template(template),
            claim_templates,
            status,
        })
    }
}

/// The write that makes `status` the object's, if it is not.
pub fn status_patch<K: Served<Status: Serialize>>(
    object: &Object<Resource<K>>,
    status: &K::Status,
) -> Option<Patch> {
    let patch = || Patch::status(object, json!({})).change(&["status"], &object.status, status);
    (object.status.as_ref() != Some(status)).then(patch)
}
