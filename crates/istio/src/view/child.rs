//! The objects of an installation.

use k8s_openapi::{
    api::{autoscaling::v2::HorizontalPodAutoscaler, core::v1::ConfigMap},
    apimachinery::pkg::apis::meta::v1::LabelSelector,
};
use semver::Version;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};
use windlass_runtime::{Digest, Key, Labels, View};

use crate::{charts::parse_version, component::Component, keys};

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
    pub was_autoscaled: bool,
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
        let was_autoscaled = managed_fields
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
            was_autoscaled,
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

    /// Whether Windlass set the label, and nobody has changed it since.
    pub fn has_our_label(&self, key: &str) -> bool {
        let fields: Value =
            self.fields.as_ref().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        self.digest.is_some() && fields["f:metadata"]["f:labels"].get(format!("f:{key}")).is_some()
    }

    pub fn is_part_of(&self, component: Component) -> bool {
        self.label(keys::COMPONENT) == component.to_string()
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

/// Read only to learn what it scales.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Autoscaler {
    pub spec: Scaling,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scaling {
    pub scale_target_ref: Named,
}

impl View for Autoscaler {
    type Of = HorizontalPodAutoscaler;
}
