//! `policy.kruise.io/v1alpha1`: limits on voluntary disruption.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, Time};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use crate::is_default;

/// The pods to protect, and how many of them must stay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "policy.kruise.io",
    version = "v1alpha1",
    kind = "PodUnavailableBudget",
    plural = "podunavailablebudgets",
    namespaced,
    status = "PodUnavailableBudgetStatus",
    shortname = "pub",
    doc = "Refuses deletions, evictions and updates that would leave too few pods available.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-policy", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "Allowed", type_ = "integer", json_path = ".status.unavailableAllowed"),
    printcolumn(name = "Current", type_ = "integer", json_path = ".status.currentAvailable"),
    printcolumn(name = "Desired", type_ = "integer", json_path = ".status.desiredAvailable"),
    printcolumn(name = "Total", type_ = "integer", json_path = ".status.totalReplicas")
)]
pub struct PodUnavailableBudgetSpec {
    /// The pods, by label. Give this or `targetRef`.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
    /// The workload that owns the pods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_ref: Option<TargetReference>,
    /// How many pods, or what percentage, may be unavailable. Give this or `minAvailable`.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrString>,
    /// How many pods, or what percentage, must stay available.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_available: Option<IntOrString>,
}

/// A workload in the same namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TargetReference {
    /// Its group and version.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub api_version: String,
    /// Its kind.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// Its name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
}

/// How much of a budget is left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transform = crate::schema::without_defaults))]
#[serde(default, rename_all = "camelCase")]
pub struct PodUnavailableBudgetStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed_generation: i64,
    /// Pods whose deletion or eviction was allowed, and when, until it is seen.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub disrupted_pods: BTreeMap<String, Time>,
    /// Pods whose update was allowed, and when, until it is seen.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unavailable_pods: BTreeMap<String, Time>,
    /// How many more pods may be disrupted.
    pub unavailable_allowed: i32,
    /// Pods that are available.
    pub current_available: i32,
    /// Pods that must stay available.
    pub desired_available: i32,
    /// Pods that should exist.
    pub total_replicas: i32,
}
