//! A ControllerRevision, and what it holds.

use std::sync::Arc;

use k8s_openapi::api::apps::v1::ControllerRevision;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json, value::RawValue};
use windlass_runtime::{Digest, View};

use super::{Owner, Pairs};
use crate::encoding::{go_form, go_json, meaning};

const REPLACE: (&str, &str) = ("$patch", "replace");

/// What a revision holds or would hold: a pod template, or a SidecarSet's containers and their needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// A revision's `data`, in upstream's bytes.
    pub data: Arc<str>,
    /// Equal for two snapshots that differ only in spelling.
    pub meaning: Digest,
    /// A pod template's.
    pub labels: Pairs,
}

impl Snapshot {
    pub fn of_template(template: Value) -> Self {
        let mut template = go_form(if template.is_object() { template } else { json!({}) });
        template[REPLACE.0] = REPLACE.1.into();
        Self::of_data(json!({"spec": {"template": template}}))
    }

    /// `data` is in Go's form already.
    pub fn of_data(data: Value) -> Self {
        let text = go_json(&data);
        let content = content(data);
        Self {
            data: text.into(),
            meaning: Digest::of_bytes(go_json(&meaning(&content))),
            labels: Pairs::deserialize(&content["metadata"]["labels"]).unwrap_or_default(),
        }
    }

    /// The pod template, or the part of a SidecarSet's spec. Always an object.
    pub fn content(&self) -> Value {
        content(serde_json::from_str(&self.data).unwrap_or_default())
    }
}

fn content(mut data: Value) -> Value {
    let place = if data["spec"]["template"].is_object() { "/spec/template" } else { "/spec" };
    let Some(Value::Object(mut fields)) = data.pointer_mut(place).map(Value::take) else { return json!({}) };
    fields.remove(REPLACE.0);
    fields.into()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    pub labels: Pairs,
    /// Only those of `kruise.io` and `windlass.dev`.
    pub annotations: Pairs,
    pub owner: Option<Owner>,
    pub number: i64,
    /// `None` for a revision of some other controller's.
    pub snapshot: Option<Snapshot>,
}

impl View for Revision {
    type Of = ControllerRevision;
}

#[derive(Deserialize)]
struct Wire<'a> {
    metadata: Metadata,
    #[serde(default)]
    revision: i64,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Pairs,
    #[serde(deserialize_with = "our_annotations")]
    annotations: Pairs,
    owner_references: Vec<Owner>,
}

fn our_annotations<'de, D: Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    Pairs::read(from, |key| key.starts_with("kruise.io/") || key.starts_with("windlass.dev/"))
}

impl<'de> Deserialize<'de> for Revision {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Wire { metadata, revision, data } = Wire::deserialize(from)?;
        let owner = Owner::controller_among(metadata.owner_references);
        let data = data.filter(|_| owner.as_ref().is_none_or(Owner::is_kruise));
        let data = data
            .map(|data| serde_json::from_str(data.get()))
            .transpose()
            .map_err(serde::de::Error::custom)?;
        let Metadata { labels, annotations, .. } = metadata;
        Ok(Self { labels, annotations, owner, number: revision, snapshot: data.map(Snapshot::of_data) })
    }
}
