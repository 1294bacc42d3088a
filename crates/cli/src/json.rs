//! Reading objects of any kind.

use std::fmt;

use k8s_openapi::api::core::v1::ConfigMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use windlass_runtime::{ObjectRef, Timestamp, View, Wait};

/// An object as it is, of the kind that its watch names.
#[derive(PartialEq, Deserialize)]
pub struct Whole(pub Value);

impl View for Whole {
    type Of = ConfigMap;
}

/// The same, with nothing but its metadata.
#[derive(PartialEq, Deserialize)]
pub struct Metadata(pub Value);

impl View for Metadata {
    type Of = ConfigMap;

    const METADATA_ONLY: bool = true;
}

/// How an object is named in the output.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Name {
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
}

impl From<&ObjectRef> for Name {
    fn from(id: &ObjectRef) -> Self {
        let namespace = id.key.namespace.as_deref().map(Into::into);
        Self { kind: id.kind.name().into(), namespace, name: id.key.name.to_string() }
    }
}

impl Name {
    pub fn key(&self) -> String {
        self.namespace
            .as_ref()
            .map_or_else(|| self.name.clone(), |namespace| format!("{namespace}/{}", self.name))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.key())
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

pub fn time(value: &Value) -> Option<Timestamp> {
    text(value).parse().ok()
}

/// `Null` if it has none of that type.
pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    items(&object["status"]["conditions"]).iter().find(|it| it["type"] == name).unwrap_or(&Value::Null)
}

pub fn holds(object: &Value, name: &str) -> bool {
    condition(object, name)["status"] == "True"
}

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// Of the waits that controllers have stored on it, the one that leads furthest.
pub fn wait(object: &Value) -> Option<Wait> {
    let stored = fields(&object["metadata"]["annotations"])
        .filter(|(key, _)| key.starts_with(Wait::ANNOTATION_PREFIX));
    stored
        .filter_map(|(_, wait)| serde_json::from_str::<Wait>(text(wait)).ok())
        .max_by_key(|wait| wait.on.is_some())
}

/// Whether a kind of ours has no progress of its own. Its pools show what comes of it.
pub fn is_silent(kind: &str) -> bool {
    matches!(kind, "MachineConfig" | "MachineConfiguration" | "PinnedImageSet") || kind.starts_with("Image")
}

/// Whether its controller has yet to report on the latest spec.
pub fn is_unobserved(object: &Value) -> bool {
    let may_have_none = |kind| {
        is_silent(kind) || ["BackupSchedule", "AdvancedCronJob", "TidbClusterAutoScaler"].contains(&kind)
    };
    match object["status"]["observedGeneration"].as_u64() {
        Some(observed) => observed < count(&object["metadata"]["generation"]),
        None => object["status"].is_null() && !may_have_none(text(&object["kind"])),
    }
}
