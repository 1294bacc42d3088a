//! Which machine sets have the image that new machines boot from kept current.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::{Deserialize, Serialize};

/// The resources whose boot image is managed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ManagedBootImages {
    /// One entry for each kind of resource.
    #[cfg_attr(feature = "schema", schemars(length(max = 5)))]
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-type" = "map")))]
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-map-keys" = ["resource", "apiGroup"])))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub machine_managers: Vec<MachineManager>,
}

/// A kind of resource that creates machines, and which of them are managed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MachineManager {
    /// The API group of the resource.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["machine.openshift.io"])))]
    pub api_group: String,
    /// The plural name of the resource.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["machinesets"])))]
    pub resource: String,
    /// Which of them are managed.
    pub selection: MachineManagerSelection,
}

/// All, some or none of a kind of resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-validations" = [super::rules::only_with("partial", "mode", "Partial")])))]
pub struct MachineManagerSelection {
    /// All, None, or Partial for those that `partial` selects.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["All", "Partial", "None"])))]
    pub mode: String,
    /// The selection for mode Partial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<PartialSelection>,
}

/// Resources chosen by label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PartialSelection {
    /// The labels to look for.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    pub machine_resource_selector: LabelSelector,
}
