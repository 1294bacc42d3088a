//! ImageContentSourcePolicy.

use kube::CustomResource;
use serde::{Deserialize, Serialize};

/// Mirrors for pulls by digest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "operator.openshift.io",
    version = "v1alpha1",
    kind = "ImageContentSourcePolicy",
    plural = "imagecontentsourcepolicies",
    status = "ImageContentSourcePolicyStatus",
    doc = "The forerunner of ImageDigestMirrorSet.",
    derive = "Default",
    derive = "PartialEq"
)]
pub struct ImageContentSourcePolicySpec {
    /// The mirrors of each source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repository_digest_mirrors: Vec<RepositoryDigestMirrors>,
}

/// Where else the images of one source can be had.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RepositoryDigestMirrors {
    /// A registry, or a path in one.
    pub source: String,
    /// Registries or paths that stand in for the source, in the order in which they are tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mirrors: Vec<String>,
}

/// A policy reports through Events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ImageContentSourcePolicyStatus {}
