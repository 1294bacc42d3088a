//! IstioOperators, as subjects and as each other's peers.

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use windlass_api::istio::{InstallStatus, IstioOperator};
use windlass_runtime::{Labels, View};

use crate::{keys, tree};

/// An IstioOperator. Any spec fits, so that a wrong one can be reported and deleted.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Resource {
    pub metadata: ResourceMetadata,
    pub spec: Value,
    pub status: Value,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceMetadata {
    pub generation: i64,
    pub deletion_timestamp: Option<String>,
    pub finalizers: Vec<String>,
    #[serde(deserialize_with = "instructions")]
    annotations: Labels,
}

fn instructions<'de, D: Deserializer<'de>>(source: D) -> Result<Labels, D::Error> {
    let mut all = Labels::deserialize(source)?;
    all.retain(|key, _| [keys::IGNORE, keys::VERSION, keys::ALLOW_RESTART, keys::DELETION].contains(&&**key));
    Ok(all)
}

impl View for Resource {
    type Of = IstioOperator;
}

impl Resource {
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.get(key).map(String::as_str)
    }

    pub fn is_deleted(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn is_ignored(&self) -> bool {
        self.annotation(keys::IGNORE) == Some("true")
    }

    /// Empty for none.
    pub fn revision(&self) -> &str {
        tree::text(&self.spec["revision"])
    }

    pub fn stored_status(&self) -> InstallStatus {
        InstallStatus::deserialize(&self.status).unwrap_or_default()
    }
}

/// What one resource needs to know of another, in any namespace and whoever serves it.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Resource")]
pub struct Peer {
    pub is_deleted: bool,
    /// Whether `shared` describes its present spec.
    pub has_reported: bool,
    pub shared: Vec<String>,
    pub keeps_default_tag: bool,
    pub is_ignored: bool,
    /// Until it has been rendered once, the names of the gateways that its spec may stand for.
    pub possible_gateways: Vec<String>,
}

impl From<Resource> for Peer {
    fn from(resource: Resource) -> Self {
        let InstallStatus { observed_generation, shared, default_tag, version, .. } =
            resource.stored_status();
        let (is_deleted, is_ignored) = (resource.is_deleted(), resource.is_ignored());
        let is_unknown = version.is_empty() && !is_deleted && !is_ignored;
        Self {
            has_reported: observed_generation == Some(resource.metadata.generation),
            keeps_default_tag: default_tag,
            possible_gateways: if is_unknown { possible_gateways(&resource.spec) } else { Vec::new() },
            is_deleted,
            is_ignored,
            shared,
        }
    }
}

fn possible_gateways(spec: &Value) -> Vec<String> {
    let is_bare = ["empty", "minimal", "remote", "ambient"].contains(&tree::text(&spec["profile"]));
    let mut names = Vec::new();
    for (list, standard) in
        [("ingressGateways", "istio-ingressgateway"), ("egressGateways", "istio-egressgateway")]
    {
        let entries = tree::items(&spec["components"][list]);
        names.extend(
            entries.iter().filter(|it| it["enabled"] != false).map(|it| tree::text(&it["name"]).to_owned()),
        );
        names.extend((!is_bare && entries.iter().all(|it| it["name"] != standard)).then(|| standard.into()));
    }
    names
}

impl View for Peer {
    type Of = IstioOperator;
}
