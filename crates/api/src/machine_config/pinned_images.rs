//! PinnedImageSet.

use kube::CustomResource;
use serde::{Deserialize, Serialize};

/// The images of a set. Pools select a set by its labels, as they do a MachineConfig.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "machineconfiguration.openshift.io",
    version = "v1",
    kind = "PinnedImageSet",
    doc = "Images that the nodes of a pool pull ahead of need, and keep.",
    derive = "Default",
    derive = "PartialEq"
)]
pub struct PinnedImageSetSpec {
    /// The images.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = 500)))]
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"])))]
    pub pinned_images: Vec<PinnedImage>,
}

/// An image that cannot change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PinnedImage {
    /// As `host[:port]/path@sha256:<digest>`.
    #[cfg_attr(feature = "schema", schemars(length(max = 447), regex(pattern = BY_DIGEST)))]
    pub name: String,
}

#[cfg(feature = "schema")]
const BY_DIGEST: &str = r"^[a-zA-Z0-9.-]+(:[0-9]+)?/[a-zA-Z0-9_./-]+@sha256:[a-f0-9]{64}$";
