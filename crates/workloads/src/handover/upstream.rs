//! Upstream's two webhook configurations, and the writes that empty and restore them. Pure.

use std::collections::BTreeMap;

use anyhow::Context;
use k8s_openapi::api::admissionregistration::v1::{MutatingWebhookConfiguration, WebhookClientConfig};
use serde::Deserialize;
use serde_json::{Value, json};
use windlass_runtime::{Object, Patch, View, webhook::Endpoint};

pub const MUTATING: &str = "kruise-mutating-webhook-configuration";
pub const VALIDATING: &str = "kruise-validating-webhook-configuration";

/// On the mutating one: what the user last asked for.
pub const REQUEST: &str = "windlass.dev/handover";
/// On the mutating one, followed by a name for each install: how far that has come.
pub const OUTCOME_PREFIX: &str = "handover.windlass.dev/";

/// A running upstream rebuilds its entries from this annotation, whenever they change.
const TEMPLATE: &str = "template";
const NO_ENTRIES: &str = "[]";
const SAVED_WEBHOOKS: &str = "windlass.dev/saved-webhooks";
const SAVED_TEMPLATE: &str = "windlass.dev/saved-template";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Take,
    Force,
    GiveBack,
}

impl Request {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Take => "take-over",
            Self::Force => "force",
            Self::GiveBack => "give-back",
        }
    }
}

/// A configuration of either kind.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Configuration {
    metadata: Metadata,
    #[serde(default)]
    webhooks: Vec<Value>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Metadata {
    #[serde(default)]
    annotations: BTreeMap<String, String>,
}

impl View for Configuration {
    type Of = MutatingWebhookConfiguration;
}

impl Configuration {
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.get(key).map(String::as_str)
    }

    pub fn request(&self) -> Option<Request> {
        let all = [Request::Take, Request::Force, Request::GiveBack];
        all.into_iter().find(|request| self.annotation(REQUEST) == Some(request.as_str()))
    }

    pub fn is_taken(&self) -> bool {
        self.annotation(SAVED_WEBHOOKS).is_some()
    }

    /// Those that it has, or else those that it had.
    fn entries(&self) -> serde_json::Result<Vec<Value>> {
        match self.annotation(SAVED_WEBHOOKS) {
            Some(saved) if self.webhooks.is_empty() => serde_json::from_str(saved),
            _ => Ok(self.webhooks.clone()),
        }
    }

    /// Where upstream serves them.
    pub fn endpoint(&self) -> Option<Endpoint> {
        Endpoint::of(&WebhookClientConfig::deserialize(&self.entries().ok()?.first()?["clientConfig"]).ok()?)
    }
}

/// Saves and empties it. What a later apply of upstream's manifests brings back is saved in its turn.
pub fn empty(theirs: &Object<Configuration>) -> Option<Patch> {
    let (mut patch, template) = (Patch::new(theirs).if_unchanged(), theirs.annotation(TEMPLATE));
    if !theirs.is_taken() || !theirs.webhooks.is_empty() {
        patch =
            patch.annotate(SAVED_WEBHOOKS, json!(theirs.webhooks).to_string()).set(&["webhooks"], json!([]));
    }
    if !theirs.is_taken() || template != Some(NO_ENTRIES) {
        patch =
            patch.set(&["metadata", "annotations", SAVED_TEMPLATE], template).annotate(TEMPLATE, NO_ENTRIES);
    }
    (!patch.is_empty()).then_some(patch)
}

pub fn restore(theirs: &Object<Configuration>) -> anyhow::Result<Option<Patch>> {
    if !theirs.is_taken() {
        return Ok(None);
    }
    let entries =
        theirs.entries().with_context(|| format!("{}: metadata.annotations[{SAVED_WEBHOOKS}]", theirs.id))?;
    let patch = Patch::new(theirs)
        .if_unchanged()
        .set(&["webhooks"], entries)
        .set(&["metadata", "annotations", TEMPLATE], theirs.annotation(SAVED_TEMPLATE))
        .remove_annotation(SAVED_WEBHOOKS)
        .remove_annotation(SAVED_TEMPLATE);
    Ok(Some(patch))
}
