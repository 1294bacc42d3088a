//! What the controller and the webhooks both read.

use serde::Deserialize;
use windlass_runtime::{Cache, Index, Labels, Reader, View};

use super::SidecarSet;
use crate::{
    revisions::stem,
    view::{Held, Revision},
};

pub struct Caches {
    pub(crate) sets: Cache<SidecarSet>,
    pub(super) namespaces: Cache<Namespace>,
    pub(super) revisions: Cache<Revision>,
    by_stem: Index<Revision>,
}

impl Caches {
    /// SidecarSets have no namespace, so their revisions are all in `namespace`.
    pub fn open(reader: &Reader, namespace: &str) -> Self {
        let revisions = reader.watch::<Revision>().in_namespace(namespace).start();
        let by_stem = revisions.index(|revision| vec![revision.name().trim_end_matches(|c| c != '-').into()]);
        Self { sets: reader.watch().start(), namespaces: reader.watch().start(), revisions, by_stem }
    }

    /// The revisions that are named as this SidecarSet's would be, whoever owns them.
    pub(super) fn revisions_near(&self, set: &str) -> Vec<Held<Revision>> {
        self.by_stem.get(&stem(set))
    }
}

#[derive(PartialEq, Deserialize)]
pub struct Namespace {
    pub metadata: Labelled,
}

#[derive(PartialEq, Deserialize)]
pub struct Labelled {
    #[serde(default)]
    pub labels: Labels,
}

impl View for Namespace {
    type Of = k8s_openapi::api::core::v1::Namespace;

    const METADATA_ONLY: bool = true;
}
