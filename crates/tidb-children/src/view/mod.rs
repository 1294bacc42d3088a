//! What is kept in memory of each child other than a StatefulSet: digests in the place of text.

mod config_map;
mod discovery;
mod service;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde::Deserialize;
use windlass_runtime::Digest;
use windlass_runtime::{Labels, Patch};

pub use self::config_map::ConfigMap;
pub(crate) use self::config_map::{FILES, OVERLAY, ScriptStamp, UNDERLAY};
pub(crate) use self::discovery::LAST_APPLIED_POD;
pub use self::discovery::{Deployment, Role, RoleBinding, ServiceAccount};
pub(crate) use self::service::Applied;
pub use self::service::Service;
use crate::Names;
use crate::names::label;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Labels,
    annotations: Labels,
    owner_references: Vec<OwnerReference>,
}

/// Whose child an object is.
#[derive(Debug, PartialEq)]
pub(crate) struct Identity {
    instance: Option<Box<str>>,
    component: Option<Box<str>>,
    owner: Owner,
}

#[derive(Debug, PartialEq)]
enum Owner {
    /// A digest of its UID.
    Controller(Digest),
    /// An orphan, with the other owners that it keeps when it is adopted.
    None(Box<[OwnerReference]>),
}

impl From<&Metadata> for Identity {
    fn from(metadata: &Metadata) -> Self {
        let label = |key: &str| metadata.labels.get(key).map(|value| value.as_str().into());
        let owner = match metadata.owner_references.iter().find(|owner| owner.controller == Some(true)) {
            Some(controller) => Owner::Controller(Digest::of_bytes(&controller.uid)),
            None => Owner::None(metadata.owner_references.as_slice().into()),
        };
        Self { instance: label(label::INSTANCE), component: label(label::COMPONENT), owner }
    }
}

impl Identity {
    /// Takes back an object that was orphaned, as by `kubectl delete --cascade=orphan` or a restore.
    pub fn adopt(&self, patch: Patch, names: Names) -> Patch {
        let Owner::None(others) = &self.owner else { return patch };
        let owner = names.owner();
        let owners: Vec<_> = others.iter().filter(|other| other.uid != owner.uid).chain([&owner]).collect();
        patch.set(&["metadata", "ownerReferences"], owners).if_unchanged()
    }
}

macro_rules! views {
    ($($view:ident of $kind:ty),* $(,)?) => {$(
        impl windlass_runtime::View for $view {
            type Of = $kind;
        }

        impl $view {
            /// The value of the instance label.
            pub fn instance(&self) -> Option<&str> {
                self.identity.instance.as_deref()
            }

            /// The value of the component label.
            pub fn component(&self) -> Option<&str> {
                self.identity.component.as_deref()
            }

            /// Whether its controller has that UID.
            pub fn is_owned_by(&self, uid: &str) -> bool {
                self.identity.owner == Owner::Controller(Digest::of_bytes(uid))
            }
        }
    )*};
}

views! {
    ConfigMap of k8s_openapi::api::core::v1::ConfigMap,
    Service of k8s_openapi::api::core::v1::Service,
    ServiceAccount of k8s_openapi::api::core::v1::ServiceAccount,
    Deployment of k8s_openapi::api::apps::v1::Deployment,
    Role of k8s_openapi::api::rbac::v1::Role,
    RoleBinding of k8s_openapi::api::rbac::v1::RoleBinding,
}
