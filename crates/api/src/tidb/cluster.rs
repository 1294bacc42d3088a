//! The TidbCluster object.
//!
//! It has a status but no status subresource, which kube's derive cannot express, so the traits are written out.

use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::core::object::{HasSpec, HasStatus};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::{TidbClusterSpec, TidbClusterStatus};

/// A TiDB database: its servers, their volumes and their configuration.
///
/// Status is written through the object itself, so `metadata.generation` rises with every change of status too.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct TidbCluster {
    /// The standard metadata.
    #[serde(default)]
    pub metadata: ObjectMeta,
    /// What is asked for.
    pub spec: TidbClusterSpec,
    /// What is known.
    pub status: Option<TidbClusterStatus>,
}

impl TidbCluster {
    /// A cluster with this name, no namespace and no status.
    pub fn new(name: &str, spec: TidbClusterSpec) -> Self {
        let metadata = ObjectMeta { name: Some(name.to_owned()), ..Default::default() };
        Self { metadata, spec, status: None }
    }
}

impl k8s_openapi::Resource for TidbCluster {
    const API_VERSION: &'static str = "pingcap.com/v1alpha1";
    const GROUP: &'static str = "pingcap.com";
    const KIND: &'static str = "TidbCluster";
    const VERSION: &'static str = "v1alpha1";
    const URL_PATH_SEGMENT: &'static str = "tidbclusters";
    type Scope = NamespaceResourceScope;
}

impl k8s_openapi::Metadata for TidbCluster {
    type Ty = ObjectMeta;

    fn metadata(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn metadata_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

impl HasSpec for TidbCluster {
    type Spec = TidbClusterSpec;

    fn spec(&self) -> &TidbClusterSpec {
        &self.spec
    }

    fn spec_mut(&mut self) -> &mut TidbClusterSpec {
        &mut self.spec
    }
}

impl HasStatus for TidbCluster {
    type Status = TidbClusterStatus;

    fn status(&self) -> Option<&TidbClusterStatus> {
        self.status.as_ref()
    }

    fn status_mut(&mut self) -> &mut Option<TidbClusterStatus> {
        &mut self.status
    }
}

impl Serialize for TidbCluster {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("apiVersion", <Self as k8s_openapi::Resource>::API_VERSION)?;
        object.serialize_entry("kind", <Self as k8s_openapi::Resource>::KIND)?;
        object.serialize_entry("metadata", &self.metadata)?;
        object.serialize_entry("spec", &self.spec)?;
        if let Some(status) = &self.status {
            object.serialize_entry("status", status)?;
        }
        object.end()
    }
}
