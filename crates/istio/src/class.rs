//! The kinds of object that an installation is made of. Each is watched, applied and pruned.

use std::fmt;

use windlass_runtime::{Key, Kind, ObjectRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Crd,
    ServiceAccount,
    ClusterRole,
    Role,
    ClusterRoleBinding,
    RoleBinding,
    Validator,
    AdmissionPolicy,
    AdmissionPolicyBinding,
    ConfigMap,
    Secret,
    Quota,
    NetworkPolicy,
    NetworkAttachment,
    Deployment,
    DaemonSet,
    Budget,
    EnvoyFilter,
    Autoscaler,
    Service,
    Endpoints,
    EndpointSlice,
    Injector,
}

struct Served {
    class: Class,
    api_version: &'static str,
    kind: &'static str,
    plural: &'static str,
    is_namespaced: bool,
}

const fn namespaced(
    class: Class,
    api_version: &'static str,
    kind: &'static str,
    plural: &'static str,
) -> Served {
    Served { class, api_version, kind, plural, is_namespaced: true }
}

const fn global(class: Class, api_version: &'static str, kind: &'static str, plural: &'static str) -> Served {
    Served { class, api_version, kind, plural, is_namespaced: false }
}

const ADMISSION: &str = "admissionregistration.k8s.io/v1";
const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// In the order of [`Class`].
#[rustfmt::skip]
const SERVED: [Served; 23] = [
    global(Class::Crd, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions"),
    namespaced(Class::ServiceAccount, "v1", "ServiceAccount", "serviceaccounts"),
    global(Class::ClusterRole, RBAC, "ClusterRole", "clusterroles"),
    namespaced(Class::Role, RBAC, "Role", "roles"),
    global(Class::ClusterRoleBinding, RBAC, "ClusterRoleBinding", "clusterrolebindings"),
    namespaced(Class::RoleBinding, RBAC, "RoleBinding", "rolebindings"),
    global(Class::Validator, ADMISSION, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations"),
    global(Class::AdmissionPolicy, ADMISSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies"),
    global(Class::AdmissionPolicyBinding, ADMISSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"),
    namespaced(Class::ConfigMap, "v1", "ConfigMap", "configmaps"),
    namespaced(Class::Secret, "v1", "Secret", "secrets"),
    namespaced(Class::Quota, "v1", "ResourceQuota", "resourcequotas"),
    namespaced(Class::NetworkPolicy, "networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"),
    namespaced(Class::NetworkAttachment, "k8s.cni.cncf.io/v1", "NetworkAttachmentDefinition", "network-attachment-definitions"),
    namespaced(Class::Deployment, "apps/v1", "Deployment", "deployments"),
    namespaced(Class::DaemonSet, "apps/v1", "DaemonSet", "daemonsets"),
    namespaced(Class::Budget, "policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
    namespaced(Class::EnvoyFilter, "networking.istio.io/v1alpha3", "EnvoyFilter", "envoyfilters"),
    namespaced(Class::Autoscaler, "autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
    namespaced(Class::Service, "v1", "Service", "services"),
    namespaced(Class::Endpoints, "v1", "Endpoints", "endpoints"),
    namespaced(Class::EndpointSlice, "discovery.k8s.io/v1", "EndpointSlice", "endpointslices"),
    global(Class::Injector, ADMISSION, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"),
];

impl Class {
    pub fn all() -> impl Iterator<Item = Self> {
        SERVED.iter().map(|served| served.class)
    }

    pub fn find(api_version: &str, kind: &str) -> Option<Self> {
        let found = SERVED.iter().find(|served| (served.api_version, served.kind) == (api_version, kind));
        found.map(|served| served.class)
    }

    fn served(self) -> &'static Served {
        &SERVED[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.served().kind
    }

    pub fn is_namespaced(self) -> bool {
        self.served().is_namespaced
    }

    pub fn kind(self) -> Kind {
        let Served { api_version, kind, plural, is_namespaced, .. } = *self.served();
        Kind::new(api_version, kind, plural, is_namespaced)
    }

    /// Objects of one stage are applied together, and only after those of the stages before.
    pub fn stage(self) -> u8 {
        match self {
            Self::Crd => 0,
            Self::ServiceAccount | Self::ClusterRole | Self::Role => 1,
            Self::ClusterRoleBinding | Self::RoleBinding => 2,
            Self::Validator | Self::AdmissionPolicy | Self::AdmissionPolicyBinding => 3,
            Self::ConfigMap | Self::Secret | Self::Quota | Self::NetworkPolicy | Self::NetworkAttachment => 3,
            Self::Deployment | Self::DaemonSet | Self::Budget => 4,
            Self::Autoscaler | Self::Service | Self::Endpoints | Self::EndpointSlice => 5,
            Self::Injector => 6,
            // istiod may have to admit it.
            Self::EnvoyFilter => 7,
        }
    }

    pub fn is_workload(self) -> bool {
        matches!(self, Self::Deployment | Self::DaemonSet)
    }

    pub fn is_webhook(self) -> bool {
        matches!(self, Self::Validator | Self::Injector)
    }

    /// A cluster may lack its CRD.
    pub fn is_custom(self) -> bool {
        matches!(self, Self::EnvoyFilter | Self::NetworkAttachment)
    }
}

/// Names an object, whether or not it exists.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub class: Class,
    pub key: Key,
}

impl Id {
    pub fn of(object: &ObjectRef) -> Option<Self> {
        Some(Self {
            class: Class::find(object.kind.api_version(), object.kind.name())?,
            key: object.key.clone(),
        })
    }

    pub fn to_ref(&self) -> ObjectRef {
        ObjectRef { kind: self.class.kind(), key: self.key.clone(), uid: "".into() }
    }
}

/// `status.shared` stores this form.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.class.name(), self.key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_finds_its_own_row() {
        assert!(Class::all().all(|class| class.served().class == class));
    }
}
