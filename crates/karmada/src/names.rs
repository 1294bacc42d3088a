//! The names of an installation's objects, and every label and annotation.

use windlass_runtime::{Key, Labels};

use crate::component::Component;

pub const FINALIZER: &str = "operator.karmada.io/finalizer";
/// Upstream's name as manager of the children and of the CRDs' fields. Keeping it lets either take over.
pub const MANAGER: &str = "karmada-operator";
/// The namespace that Karmada's components use inside the new API.
pub const SYSTEM_NAMESPACE: &str = "karmada-system";
pub const KUBECONFIG_KEY: &str = "karmada.config";
pub const API_PORT: i32 = 5443;

pub mod label {
    pub const NAME: &str = "app.kubernetes.io/name";
    pub const INSTANCE: &str = "app.kubernetes.io/instance";
    pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
    pub const NO_CASCADE: &str = "operator.karmada.io/disable-cascading-deletion";
    /// On Karmada's own ClusterRoles.
    pub const SYSTEM: &str = "karmada.io/system";
}

/// What users set on the resource.
pub mod option {
    pub const APPLY_ALL_FIELDS: &str = "windlass.dev/apply-all-fields";
    pub const CERTIFICATE_LIFETIME: &str = "windlass.dev/certificate-lifetime";
    pub const ALLOW_VERSION_SKEW: &str = "windlass.dev/allow-version-skew";
    pub const ALLOW_ETCD_DATA_LOSS: &str = "windlass.dev/allow-etcd-data-loss";
    pub const ETCD_PEER_TLS: &str = "windlass.dev/etcd-peer-tls";
}

/// What the controller records on the children.
pub mod record {
    /// What a workload, Service or CRD was last brought in line with.
    pub const APPLIED: &str = "windlass.dev/applied";
    /// On a Secret, when pods last came to need a restart for it; on a pod template, the latest such time it has seen.
    pub const RENEWED_AT: &str = "windlass.dev/renewed-at";
    /// On the PKI and the workloads of an installation that Windlass made. Upstream removes it when it takes over.
    pub const INSTALLED: &str = "windlass.dev/installed";
    /// On the resource: how its etcd was founded, for when the StatefulSet is gone and the data is not.
    pub const ETCD_FOUNDING: &str = "windlass.dev/etcd-founding";
    /// On our copy of an external etcd's Secret.
    pub const COPIED_FROM: &str = "windlass.dev/copied-from";
}

#[derive(Clone, Debug, PartialEq)]
pub struct Names {
    pub instance: String,
    pub namespace: String,
    prefix: String,
}

impl Names {
    pub fn of(resource: &Key) -> Self {
        let instance = resource.name.to_string();
        let prefix =
            if instance.contains("karmada") { instance.clone() } else { format!("{instance}-karmada") };
        Self { instance, namespace: resource.namespace.as_deref().unwrap_or_default().into(), prefix }
    }

    pub fn key(&self, name: &str) -> Key {
        Key::namespaced(&self.namespace, name)
    }

    fn with(&self, suffix: &str) -> String {
        format!("{}-{suffix}", self.prefix)
    }

    /// Also the name of its Service and its budget.
    pub fn workload(&self, component: Component) -> String {
        self.with(component.app().trim_start_matches("karmada-"))
    }

    pub fn etcd_client(&self) -> String {
        self.with("etcd-client")
    }

    pub fn pki(&self) -> String {
        self.with("cert")
    }

    pub fn etcd_cert(&self) -> String {
        self.with("etcd-cert")
    }

    pub fn webhook_cert(&self) -> String {
        self.with("webhook-cert")
    }

    pub fn admin_config(&self) -> String {
        self.with("admin-config")
    }

    pub fn kubeconfig(&self, component: Component) -> String {
        format!("{}-config", self.workload(component))
    }

    /// The administrator's comes last.
    pub fn kubeconfigs(&self) -> impl Iterator<Item = String> {
        let users = Component::ALL.into_iter().filter(|component| component.has_kubeconfig());
        users.map(|component| self.kubeconfig(component)).chain([self.admin_config()])
    }

    pub fn secrets(&self) -> impl Iterator<Item = String> {
        [self.pki(), self.webhook_cert(), self.etcd_cert()].into_iter().chain(self.kubeconfigs())
    }

    pub fn services_of(&self, component: Component) -> impl Iterator<Item = String> {
        let own = component.has_service().then(|| self.workload(component));
        own.into_iter().chain((component == Component::Etcd).then(|| self.etcd_client()))
    }

    /// Of every child that it may have, whatever its kind.
    fn all(&self) -> impl Iterator<Item = String> {
        let workloads = Component::ALL.into_iter().map(|component| self.workload(component));
        workloads.chain([self.etcd_client()]).chain(self.secrets())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let are_related = self.prefix.starts_with(&other.prefix) || other.prefix.starts_with(&self.prefix);
        are_related && self.all().any(|name| other.all().any(|theirs| theirs == name))
    }

    /// The resources in its namespace that could have a child of this name.
    pub fn claimants(child: &Key) -> impl Iterator<Item = Key> {
        let cuts = child.name.match_indices('-').map(|(at, _)| &child.name[..at]);
        cuts.map(|name| Key { namespace: child.namespace.clone(), name: name.into() })
    }

    pub fn selector(&self, component: Component) -> Labels {
        let mut selector = labels([(label::NAME, component.app()), (label::INSTANCE, &self.instance)]);
        if component == Component::Search {
            selector.insert("apiserver".into(), "true".into());
        }
        selector
    }

    /// Of a workload or a Service.
    pub fn labels(&self, component: Component) -> Labels {
        self.selector(component).into_iter().chain(managed()).collect()
    }
}

pub fn managed() -> Labels {
    labels([(label::MANAGED_BY, MANAGER)])
}

pub fn labels<const N: usize>(pairs: [(&str, &str); N]) -> Labels {
    pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}
