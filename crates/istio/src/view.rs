//! What is kept in memory of resources, of their objects, and of proxies.

use k8s_openapi::{
    api::core::v1::{ConfigMap, Pod},
    apimachinery::pkg::apis::meta::v1::LabelSelector,
};
use semver::Version;
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::{Value, value::RawValue};
use windlass_api::istio::{InstallStatus, IstioOperator};
use windlass_runtime::{Digest, Key, Labels, View};

use crate::{charts::parse_version, keys, tree};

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
}

impl From<Resource> for Peer {
    fn from(resource: Resource) -> Self {
        let InstallStatus { observed_generation, shared, default_tag, .. } = resource.stored_status();
        let has_reported = observed_generation == Some(resource.metadata.generation);
        Self { is_deleted: resource.is_deleted(), has_reported, shared, keeps_default_tag: default_tag }
    }
}

impl View for Peer {
    type Of = IstioOperator;
}

/// An object of any [class](crate::class::Class).
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "WholeChild")]
pub struct Child {
    labels: Labels,
    pub digest: Option<Digest>,
    /// The fields that our manager has, in the format FieldsV1.
    pub fields: Option<Box<str>>,
    pub is_deleted: bool,
    pub has_owner_reference: bool,
    /// A HorizontalPodAutoscaler has set its replicas.
    pub is_autoscaled: bool,
    pub generation: i64,
    pub replicas: i64,
    pub status: Progress,
    /// Only Istio's.
    pub hooks: Vec<Hook>,
}

/// The kind is chosen when the cache is opened.
impl View for Child {
    type Of = ConfigMap;
}

/// The status of a Deployment, a DaemonSet or a CRD.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    /// Istio's own kinds have it as text.
    pub observed_generation: Value,
    pub replicas: i64,
    pub updated_replicas: i64,
    pub available_replicas: i64,
    pub desired_number_scheduled: i64,
    pub updated_number_scheduled: i64,
    pub number_ready: i64,
    conditions: Option<Vec<Condition>>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Condition {
    r#type: String,
    status: String,
    pub reason: String,
    pub message: String,
}

impl Progress {
    /// The condition of this type, if it is true.
    pub fn holding(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().flatten().find(|it| it.r#type == name && it.status == "True")
    }
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Hook {
    pub name: String,
    pub failure_policy: String,
    pub client_config: Address,
    pub namespace_selector: LabelSelector,
    pub object_selector: LabelSelector,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Address {
    pub ca_bundle: String,
    pub service: Named,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Named {
    pub namespace: String,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WholeChild {
    metadata: Metadata,
    spec: Scale,
    status: Progress,
    webhooks: Vec<Hook>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scale {
    replicas: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Labels,
    annotations: Labels,
    generation: i64,
    deletion_timestamp: Option<IgnoredAny>,
    owner_references: Vec<Named>,
    managed_fields: Vec<Manager>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manager {
    manager: String,
    operation: String,
    subresource: String,
    fields_v1: Option<Box<RawValue>>,
}

impl From<WholeChild> for Child {
    fn from(WholeChild { metadata, spec, status, mut webhooks }: WholeChild) -> Self {
        let Metadata { mut labels, annotations, managed_fields, .. } = metadata;
        labels.retain(|key, _| key.contains("istio.io/"));
        webhooks.retain(|hook| hook.name.ends_with(".istio.io"));
        let is_autoscaled = managed_fields
            .iter()
            .any(|it| it.subresource == "scale" && it.manager == "kube-controller-manager");
        let ours =
            managed_fields.into_iter().find(|it| it.manager == keys::MANAGER && it.operation == "Apply");
        Self {
            labels,
            digest: annotations.get(keys::RENDERED).and_then(|text| text.parse().ok()),
            fields: ours.and_then(|ours| ours.fields_v1).map(Into::into),
            is_deleted: metadata.deletion_timestamp.is_some(),
            has_owner_reference: !metadata.owner_references.is_empty(),
            is_autoscaled,
            generation: metadata.generation,
            replicas: spec.replicas,
            status,
            hooks: webhooks,
        }
    }
}

impl Child {
    /// Empty if it is absent. Only Istio's labels are kept.
    pub fn label(&self, key: &str) -> &str {
        self.labels.get(key).map_or("", String::as_str)
    }

    /// The resource that its labels name, which may be gone.
    pub fn owner(&self) -> Option<Key> {
        let is_managed = self.label(keys::MANAGED) == keys::RECONCILE;
        is_managed.then(|| Key::namespaced(self.label(keys::OWNER_NAMESPACE), self.label(keys::OWNER)))
    }

    pub fn revision(&self) -> &str {
        self.label(keys::REVISION)
    }

    pub fn installed_version(&self) -> Option<Version> {
        parse_version(self.label(keys::INSTALLED_VERSION)).ok()
    }
}

/// A running pod with a sidecar, or a gateway's.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "WholeProxy")]
pub struct Proxy {
    pub revision: Box<str>,
    pub deployment: Option<Box<str>>,
}

impl View for Proxy {
    type Of = Pod;
    const METADATA_ONLY: bool = true;
}

#[derive(Deserialize)]
struct WholeProxy {
    metadata: Metadata,
}

impl From<WholeProxy> for Proxy {
    fn from(
        WholeProxy { metadata: Metadata { labels, annotations, owner_references, .. } }: WholeProxy,
    ) -> Self {
        // The injector records the revision that it belongs to, while a label may name a tag.
        let revision = annotations.get(keys::REVISION).or_else(|| labels.get(keys::REVISION));
        let deployment = || {
            let suffix = format!("-{}", labels.get("pod-template-hash")?);
            owner_references.first()?.name.strip_suffix(&suffix).map(Into::into)
        };
        Self { revision: revision.map_or("", String::as_str).into(), deployment: deployment() }
    }
}
