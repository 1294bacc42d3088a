//! What one webhook configuration of ours should be, and the write that makes it so. Pure.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::admissionregistration::v1::{ValidatingWebhook, ValidatingWebhookConfiguration},
    apimachinery::pkg::apis::meta::v1::OwnerReference,
};
use serde::Deserialize;
use serde_json::json;

use super::{Endpoint, Entry, endpoint::path_of};
use crate::{Labels, Object, ObjectRef, Patch, View, Write};

/// A label: whose entries it holds.
pub(super) const CONTROLLER: &str = "windlass.dev/webhooks-of";
const SERVED_BY: &str = "windlass.dev/served-by";
/// It has no entries yet, and only tells other installs that this controller runs.
const PENDING: &str = "windlass.dev/pending";

/// A configuration of either kind.
#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct Configuration {
    metadata: Metadata,
    #[serde(default)]
    pub webhooks: Vec<ValidatingWebhook>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Labels,
    annotations: BTreeMap<String, String>,
    owner_references: Option<Vec<OwnerReference>>,
}

impl View for Configuration {
    type Of = ValidatingWebhookConfiguration;
}

impl Configuration {
    pub fn controller(&self) -> &str {
        self.metadata.labels.get(CONTROLLER).map_or("", |name| name)
    }

    pub fn is_pending(&self) -> bool {
        self.metadata.annotations.contains_key(PENDING)
    }

    pub fn is_served_by(&self, endpoint: &Endpoint) -> bool {
        self.metadata.annotations.get(SERVED_BY) == Some(&endpoint.to_string())
    }
}

/// What all of an install's configurations have in common.
pub(super) struct Common<'a> {
    pub endpoint: &'a Endpoint,
    pub bundle: &'a [u8],
    pub owners: Option<Vec<OwnerReference>>,
}

impl Common<'_> {
    /// In name order: `entries`, and those of `existing` that `linger`.
    pub fn webhooks(
        &self,
        entries: &[Entry],
        existing: &[ValidatingWebhook],
        mut linger: impl FnMut(&str) -> bool,
    ) -> Vec<ValidatingWebhook> {
        let rendered = entries.iter().map(|entry| entry.render(self.endpoint, self.bundle));
        let mut all: BTreeMap<_, _> = rendered.map(|webhook| (webhook.name.clone(), webhook)).collect();
        for webhook in existing {
            if !all.contains_key(&webhook.name)
                && let Some(path) = path_of(&webhook.client_config)
                && linger(&webhook.name)
            {
                let client_config = self.endpoint.client_config(&path, self.bundle);
                all.insert(webhook.name.clone(), ValidatingWebhook { client_config, ..webhook.clone() });
            }
        }
        all.into_values().collect()
    }

    /// With no `webhooks` it is pending.
    pub fn write(
        &self,
        target: ObjectRef,
        controller: &str,
        existing: Option<&Object<Configuration>>,
        webhooks: Option<&[ValidatingWebhook]>,
    ) -> Option<Write> {
        let (pending, webhooks) = (webhooks.is_none(), webhooks.unwrap_or_default());
        let Some(existing) = existing else {
            // Applied and not created, which also brings back one that has lost our label.
            let mut object = json!({"apiVersion": target.kind.api_version(), "kind": target.kind.name()});
            object["metadata"] = json!({
                "name": target.key.name,
                "labels": {CONTROLLER: controller},
                "annotations": {SERVED_BY: self.endpoint.to_string()},
                "ownerReferences": self.owners.as_deref().unwrap_or_default(),
            });
            if pending {
                object["metadata"]["annotations"][PENDING] = "true".into();
            }
            object["webhooks"] = json!(webhooks);
            return Some(Write::apply(target, "windlass", &object));
        };
        let mut patch = Patch::new(existing).if_unchanged();
        if existing.webhooks != webhooks {
            patch = patch.set(&["webhooks"], webhooks);
        }
        if existing.controller() != controller {
            patch = patch.label(CONTROLLER, Some(controller));
        }
        if !existing.is_served_by(self.endpoint) {
            patch = patch.annotate(SERVED_BY, self.endpoint.to_string());
        }
        if existing.is_pending() != pending {
            patch = patch.set(&["metadata", "annotations", PENDING], pending.then_some("true"));
        }
        if self.owners.is_some() && existing.metadata.owner_references != self.owners {
            patch = patch.set(&["metadata", "ownerReferences"], &self.owners);
        }
        (!patch.is_empty()).then(|| patch.into())
    }
}

/// Adds what is missing and changes nothing else, which is left to the elected replica.
pub(super) fn append(existing: &Object<Configuration>, more: Vec<ValidatingWebhook>) -> Option<Patch> {
    let held = existing.webhooks.iter().cloned();
    let all: BTreeMap<_, _> =
        more.into_iter().chain(held).map(|webhook| (webhook.name.clone(), webhook)).collect();
    let grows = !existing.is_pending() && all.len() > existing.webhooks.len();
    grows.then(|| Patch::new(existing).set(&["webhooks"], Vec::from_iter(all.values())).if_unchanged())
}
