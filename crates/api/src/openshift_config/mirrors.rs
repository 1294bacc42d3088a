//! ImageDigestMirrorSet and ImageTagMirrorSet.

use kube::CustomResource;
use serde::{Deserialize, Serialize};

use crate::records::records;

/// Mirrors for pulls by digest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "config.openshift.io",
    version = "v1",
    kind = "ImageDigestMirrorSet",
    shortname = "idms",
    status = "MirrorSetStatus",
    doc = "Mirrors from which nodes pull images that are named by digest.",
    derive = "Default",
    derive = "PartialEq"
)]
pub struct ImageDigestMirrorSetSpec {
    /// The mirrors of each source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_digest_mirrors: Vec<Mirrors>,
}

/// Mirrors for pulls by tag, which trust a mirror to say what a tag means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "config.openshift.io",
    version = "v1",
    kind = "ImageTagMirrorSet",
    shortname = "itms",
    status = "MirrorSetStatus",
    doc = "Mirrors from which nodes pull images that are named by tag.",
    derive = "Default",
    derive = "PartialEq"
)]
pub struct ImageTagMirrorSetSpec {
    /// The mirrors of each source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_tag_mirrors: Vec<Mirrors>,
}

/// Where else the images of one source can be had.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Mirrors {
    /// A registry, a path in one, or `*.domain`.
    pub source: String,
    /// Registries or paths that stand in for the source, in the order in which they are tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mirrors: Vec<String>,
    /// Whether the source is asked when no mirror has an image. By default it is.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["NeverContactSource", "AllowContactingSource"])))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub mirror_source_policy: String,
}

records! {
    /// A mirror set reports through Events.
    MirrorSetStatus {}
}
