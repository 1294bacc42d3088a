//! A PodDisruptionBudget: ours, or one of the user's that may cover the same pods.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::policy::v1 as policy,
    apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};
use serde::{Deserialize, de::IgnoredAny};
use windlass_runtime::{Selector, View};

use super::Metadata;
use crate::keys::label::BUDGET_KEEPER;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Raw")]
pub struct Budget {
    /// The cluster that we keep it for.
    pub cluster: Option<Box<str>>,
    /// Kept only for a budget that is not ours.
    pub selector: Option<Selector>,
    /// It lets a pod go without our release.
    pub open: bool,
    /// Pods whose eviction was granted, and that may not be terminating yet.
    pub evicted: Box<[String]>,
}

impl View for Budget {
    type Of = policy::PodDisruptionBudget;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Raw {
    metadata: Metadata<RawLabels>,
    spec: RawSpec,
    status: RawStatus,
}

#[derive(Default, Deserialize)]
struct RawLabels {
    #[serde(rename = "windlass.dev/budget")]
    kept_by: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawSpec {
    selector: Option<LabelSelector>,
    max_unavailable: Option<IntOrString>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawStatus {
    disrupted_pods: BTreeMap<String, IgnoredAny>,
}

impl From<Raw> for Budget {
    fn from(Raw { metadata, spec, status }: Raw) -> Self {
        let ours =
            metadata.controller().filter(|_| metadata.labels.kept_by.as_deref() == Some(BUDGET_KEEPER));
        Self {
            cluster: ours.map(|owner| owner.name.as_str().into()),
            selector: spec
                .selector
                .filter(|_| ours.is_none())
                .and_then(|selector| (&selector).try_into().ok()),
            open: spec.max_unavailable != Some(IntOrString::Int(0)),
            evicted: status.disrupted_pods.into_keys().collect(),
        }
    }
}
