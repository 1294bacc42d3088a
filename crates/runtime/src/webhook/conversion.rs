//! Points a CRD's conversion at us, or back. Pure.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::admissionregistration::v1::WebhookClientConfig,
    apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Object, Patch, View};

pub(super) const PATH: &str = "/convert";
/// The name of a version that is never served.
const MARKER: &str = "windlass";
const SAVED: &str = "windlass.dev/saved-conversion";

/// Who converts between the versions of our CRDs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Custody {
    Ours,
    /// We do, though the replaced operator may be running. It resets the conversion of each CRD whose first
    /// version it knows, so one that it does not know is put first. What it had set is saved.
    Taken,
    /// What was saved is put back.
    Returned,
}

/// A CRD without its schemas.
#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct Crd {
    metadata: Metadata,
    spec: Spec<Version>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Metadata {
    #[serde(default)]
    annotations: BTreeMap<String, Short>,
}

/// An annotation, unless it is as long as kubectl's copy of the whole CRD.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
struct Short(Option<String>);

impl From<String> for Short {
    fn from(text: String) -> Self {
        Self((text.len() < 32 << 10).then_some(text))
    }
}

#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct Spec<V> {
    #[serde(default)]
    conversion: Value,
    pub versions: Vec<V>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Version {
    name: String,
}

impl View for Crd {
    type Of = CustomResourceDefinition;
}

/// Read only for a change to the list, which a merge patch replaces whole.
#[derive(PartialEq, Deserialize)]
pub(super) struct WholeVersions {
    pub spec: Spec<Value>,
}

impl View for WholeVersions {
    type Of = CustomResourceDefinition;
}

impl Crd {
    pub fn is_taken(&self) -> bool {
        self.metadata.annotations.contains_key(SAVED)
    }

    pub fn needs_other_versions(&self, custody: Custody) -> bool {
        let marker = self.spec.versions.iter().position(|version| version.name == MARKER);
        marker != (custody == Custody::Taken).then_some(0)
    }
}

/// One patch, so that the replaced operator never sees our conversion without the marker.
/// `versions` are needed only if the CRD [needs others](Crd::needs_other_versions).
pub(super) fn change(
    crd: &Object<Crd>,
    mut versions: Vec<Value>,
    ours: &WebhookClientConfig,
    custody: Custody,
) -> Option<Patch> {
    let (held, mut patch) = (&crd.spec.conversion, Patch::new(crd).if_unchanged());
    let wanted = match custody {
        Custody::Returned => {
            let saved = crd.metadata.annotations.get(SAVED).and_then(|saved| saved.0.as_deref());
            saved.and_then(|saved| serde_json::from_str(saved).ok()).unwrap_or_else(|| held.clone())
        }
        _ => {
            json!({"strategy": "Webhook", "webhook": {"clientConfig": ours, "conversionReviewVersions": ["v1"]}})
        }
    };
    patch = patch.change(&["spec", "conversion"], held, &wanted);
    match (crd.is_taken(), custody == Custody::Taken) {
        (false, true) => patch = patch.annotate(SAVED, held.to_string()),
        (true, false) => patch = patch.remove_annotation(SAVED),
        _ => {}
    }
    if crd.needs_other_versions(custody) {
        versions.retain(|version| version["name"] != MARKER);
        if custody == Custody::Taken {
            let schema = json!({"openAPIV3Schema": {"type": "object"}});
            versions.insert(0, json!({"name": MARKER, "served": false, "storage": false, "schema": schema}));
        }
        patch = patch.set(&["spec", "versions"], versions);
    }
    (!patch.is_empty()).then_some(patch)
}
