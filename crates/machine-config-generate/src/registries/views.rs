//! The kinds that say where images come from.

use serde::Deserialize;
use windlass_api::{
    openshift_config::{Image, ImageDigestMirrorSet, ImageSpec, ImageStatus, ImageTagMirrorSet, Mirrors},
    openshift_operator::ImageContentSourcePolicy,
};
use windlass_machine_config_protocol::openshift::ClusterVersion;
use windlass_runtime::{Kind, Object, View};

use super::rules::{By, Remark, Rules};

pub fn mirror_kinds() -> [Kind; 3] {
    [
        Kind::of::<ImageDigestMirrorSet>(),
        Kind::of::<ImageTagMirrorSet>(),
        Kind::of::<ImageContentSourcePolicy>(),
    ]
}

/// Any of the [three kinds](mirror_kinds), each of which has one of the lists.
#[derive(PartialEq, Deserialize)]
pub struct MirrorSet {
    #[serde(default)]
    spec: Lists,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Lists {
    image_digest_mirrors: Vec<Mirrors>,
    image_tag_mirrors: Vec<Mirrors>,
    repository_digest_mirrors: Vec<Mirrors>,
}

impl View for MirrorSet {
    type Of = ImageDigestMirrorSet;
}

impl Rules {
    pub fn add_set(&mut self, set: &Object<MirrorSet>) -> Result<(), Remark> {
        self.add_mirrors(&set.id, "imageDigestMirrors", By::Digest, &set.spec.image_digest_mirrors)?;
        self.add_mirrors(&set.id, "imageTagMirrors", By::Tag, &set.spec.image_tag_mirrors)?;
        self.add_mirrors(&set.id, "repositoryDigestMirrors", By::Digest, &set.spec.repository_digest_mirrors)
    }
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ImageRules {
    pub spec: ImageSpec,
    pub status: ImageStatus,
}

impl View for ImageRules {
    type Of = Image;
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Version {
    status: VersionStatus,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct VersionStatus {
    desired: Release,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Release {
    image: String,
}

impl View for Version {
    type Of = ClusterVersion;
}

impl Version {
    pub fn release_image(&self) -> &str {
        &self.status.desired.image
    }
}
