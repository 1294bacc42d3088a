//! The pods that depend on a control plane.

use k8s_openapi::api::core::v1::Pod;
use serde::Deserialize;
use windlass_runtime::{Labels, View};

use super::child::Named;
use crate::{class::Class, keys};

/// A running pod with a sidecar, or a gateway's, or a ztunnel.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "WholeProxy")]
pub struct Proxy {
    pub revision: Box<str>,
    pub workload: Option<(Class, Box<str>)>,
}

impl View for Proxy {
    type Of = Pod;
    const METADATA_ONLY: bool = true;
}

#[derive(Deserialize)]
struct WholeProxy {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Labels,
    annotations: Labels,
    owner_references: Vec<Named>,
}

impl From<WholeProxy> for Proxy {
    fn from(WholeProxy { metadata }: WholeProxy) -> Self {
        let Metadata { labels, annotations, owner_references } = metadata;
        // The injector records the revision that it belongs to, while a label may name a tag.
        let revision = annotations.get(keys::REVISION).or_else(|| labels.get(keys::REVISION));
        let workload = owner_references.first().and_then(|owner| match labels.get("pod-template-hash") {
            Some(hash) => Some((Class::Deployment, owner.name.strip_suffix(hash)?.strip_suffix('-')?.into())),
            None => Some((Class::DaemonSet, owner.name.as_str().into())),
        });
        Self { revision: revision.map_or("", String::as_str).into(), workload }
    }
}
