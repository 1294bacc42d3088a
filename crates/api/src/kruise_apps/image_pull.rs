//! The template of an ImageListPullJob. It is declared so that stored objects lose nothing.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Serialize};

use super::{CompletionPolicy, TemplateMetadata};
use crate::is_default;

/// An ImageListPullJob to create.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ImageListPullJobTemplateSpec {
    /// Its labels and annotations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: TemplateMetadata,
    /// Its spec.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<ImageListPullJobSpec>,
}

/// Images to pull ahead of need.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ImageListPullJobSpec {
    /// Their names.
    pub images: Vec<String>,
    /// Secrets with the registries' credentials.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pull_secrets: Vec<String>,
    /// The nodes that pull.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<NodeSelection>,
    /// Pods whose nodes pull.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_selector: Option<LabelSelector>,
    /// How many nodes pull at once.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parallelism: Option<IntOrString>,
    /// Limits for one pull.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull_policy: Option<PullPolicy>,
    /// When the job ends.
    pub completion_policy: CompletionPolicy,
    /// Passed to the container runtime with each pull.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandbox_config: Option<TemplateMetadata>,
    /// `Always` or `IfNotPresent`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub image_pull_policy: String,
}

/// Nodes, by name or by label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NodeSelection {
    /// Their names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// Their labels.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(flatten)]
    pub labels: LabelSelector,
}

/// Limits for one pull.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PullPolicy {
    /// How long a try may take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<i32>,
    /// How often to try again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backoff_limit: Option<i32>,
}
