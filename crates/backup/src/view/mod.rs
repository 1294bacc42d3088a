//! What is kept in memory of each object. Finished Backups are the many, so only a summary of them is.

mod backup;
mod cluster;
mod job;

pub use backup::BackupView;
pub use cluster::{Cluster, SqlTls, cluster_key};
pub use job::{Job, JobPod, JobState};
use kube::{Resource, core::ObjectMeta};
use serde::{Deserialize, de::DeserializeOwned};
use windlass_runtime::{View, Wait};

/// A whole object, less the metadata that nothing is decided on.
#[derive(Debug, PartialEq)]
pub struct Whole<K>(K);

impl<K> std::ops::Deref for Whole<K> {
    type Target = K;

    fn deref(&self) -> &K {
        &self.0
    }
}

impl<'de, K: Resource + Deserialize<'de>> Deserialize<'de> for Whole<K> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut object = K::deserialize(deserializer)?;
        trim(object.meta_mut());
        Ok(Self(object))
    }
}

impl<K> View for Whole<K>
where
    K: Resource<DynamicType = (), Scope: 'static> + DeserializeOwned + PartialEq + Send + Sync + 'static,
{
    type Of = K;
}

/// Storing a wait then wakes nobody. kubectl's copy of the spec is large, and must not reach a child.
fn trim(metadata: &mut ObjectMeta) {
    (metadata.managed_fields, metadata.resource_version, metadata.generation) = (None, None, None);
    let matters = |key: &str| {
        !key.starts_with(Wait::ANNOTATION_PREFIX) && key != "kubectl.kubernetes.io/last-applied-configuration"
    };
    metadata.annotations.iter_mut().for_each(|all| all.retain(|key, _| matters(key)));
    metadata.annotations.take_if(|kept| kept.is_empty());
}

/// The UID of an object's controller.
pub fn owner(metadata: &ObjectMeta) -> Option<&str> {
    metadata
        .owner_references
        .iter()
        .flatten()
        .find(|owner| owner.controller == Some(true))
        .map(|owner| &*owner.uid)
}

pub fn label<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.labels.as_ref()?.get(key).map(String::as_str)
}

pub fn is_annotated(metadata: &ObjectMeta, key: &str) -> bool {
    metadata.annotations.as_ref().is_some_and(|all| all.contains_key(key))
}
