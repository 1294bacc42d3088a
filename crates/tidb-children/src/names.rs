//! Names, labels and addresses. They are upstream's, and can be had for an invalid spec too.

use k8s_openapi::Resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use windlass_api::tidb::{ClusterRef, TidbCluster, TidbClusterSpec};
use windlass_runtime::Labels;

use crate::{Component, Family, Ordinals, Slots, component::Declared, given, is_on};

/// The keys of the labels that every child has.
pub mod label {
    pub const NAME: &str = "app.kubernetes.io/name";
    pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
    pub const INSTANCE: &str = "app.kubernetes.io/instance";
    pub const COMPONENT: &str = "app.kubernetes.io/component";
    /// On some Services only.
    pub const USED_BY: &str = "app.kubernetes.io/used-by";
}

pub(crate) const PD_CLIENT_PORT: i32 = 2379;
pub(crate) const PD_PEER_PORT: i32 = 2380;
pub(crate) const DM_MASTER_PORT: i32 = 8261;
pub(crate) const DM_WORKER_PORT: i32 = 8262;
pub(crate) const NG_MONITORING_PORT: i32 = 12020;
pub(crate) const DASHBOARD_PORT: i32 = 12333;

pub(crate) fn selector(application: &str, instance: &str, component: &str) -> Labels {
    let labels = [
        (label::NAME, application),
        (label::MANAGED_BY, "tidb-operator"),
        (label::INSTANCE, instance),
        (label::COMPONENT, component),
    ];
    labels.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}

/// The headless Service that gives each pod its name.
pub(crate) fn peer_service(cluster: &str, component: &str) -> String {
    match Component::from_name(component) {
        Some(Component::Pump | Component::NgMonitoring) => format!("{cluster}-{component}"),
        Some(Component::Dashboard) => format!("{cluster}-{component}-exposed"),
        _ => format!("{cluster}-{component}-peer"),
    }
}

pub(crate) fn client_secret(cluster: &str) -> String {
    format!("{cluster}-cluster-client-secret")
}

pub(crate) fn scheme(tls: bool) -> &'static str {
    if tls { "https" } else { "http" }
}

#[derive(Clone, Copy)]
pub struct Names<'a> {
    cluster: &'a TidbCluster,
    family: &'a Family,
}

impl<'a> Names<'a> {
    pub fn of(cluster: &'a TidbCluster) -> Self {
        Self::in_family(cluster, &Family::Tidb)
    }

    pub(crate) fn in_family(cluster: &'a TidbCluster, family: &'a Family) -> Self {
        Self { cluster, family }
    }

    pub fn family(self) -> &'a Family {
        self.family
    }

    pub fn is_dm(self) -> bool {
        matches!(self.family, Family::Dm(_))
    }

    /// The component that knows who the cluster's members are.
    pub fn coordinator(self) -> Component {
        if self.is_dm() { Component::DmMaster } else { Component::Pd }
    }

    /// `None` for a component that is not in the spec.
    pub fn replicas(self, component: Component) -> Option<u32> {
        Declared::by(self, component).map(|declared| declared.replicas.try_into().unwrap_or(0))
    }

    pub fn slots_annotation(component: Component) -> String {
        format!("{}.tidb.pingcap.com/delete-slots", component.name())
    }

    pub fn slots(self, component: Component) -> Slots {
        self.annotation(&Self::slots_annotation(component)).and_then(Slots::parse).unwrap_or_default()
    }

    /// Those of the replicas in the spec.
    pub fn regular_ordinals(self, component: Component) -> Ordinals {
        self.slots(component).ordinals(self.replicas(component).unwrap_or_default())
    }

    pub fn cluster(self) -> &'a str {
        self.cluster.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn namespace(self) -> &'a str {
        self.cluster.metadata.namespace.as_deref().unwrap_or("default")
    }

    /// The value of the children's instance label: a TidbCluster's own label if it has one, or else its name.
    pub fn instance(self) -> &'a str {
        let own = self.cluster.metadata.labels.as_ref().and_then(|labels| labels.get(label::INSTANCE));
        own.filter(|_| *self.family == Family::Tidb).map_or(self.cluster(), String::as_str)
    }

    pub fn set(self, component: Component) -> String {
        format!("{}-{}", self.cluster(), component.name())
    }

    pub fn pod(self, component: Component, ordinal: u32) -> String {
        format!("{}-{}-{ordinal}", self.cluster(), component.name())
    }

    pub fn peer_service(self, component: Component) -> String {
        peer_service(self.cluster(), component.name())
    }

    /// The name of all of discovery's objects.
    pub fn discovery(self) -> String {
        format!("{}{}-discovery", self.cluster(), if self.is_dm() { "-dm" } else { "" })
    }

    /// A DMCluster's differs, as a TidbCluster may have the same name.
    pub fn discovery_instance(self) -> String {
        format!("{}{}", self.instance(), if self.is_dm() { "-dm" } else { "" })
    }

    /// The Secret with the certificate that clients of the cluster present, this controller included.
    pub fn client_secret(self) -> String {
        if self.is_dm() {
            format!("{}-dm-client-secret", self.cluster())
        } else {
            client_secret(self.cluster())
        }
    }

    pub fn selector(self, component: Component) -> Labels {
        self.labels(self.instance(), component.name())
    }

    pub fn labels(self, instance: &str, component: &str) -> Labels {
        selector(self.family.application(), instance, component)
    }

    pub fn owner(self) -> OwnerReference {
        OwnerReference {
            api_version: TidbCluster::API_VERSION.into(),
            kind: self.family.kind().into(),
            name: self.cluster().into(),
            uid: self.cluster.metadata.uid.clone().unwrap_or_default(),
            controller: Some(true),
            block_owner_deletion: Some(true),
        }
    }

    pub fn has_tls(self) -> bool {
        self.spec().tls_cluster.as_ref().is_some_and(|tls| is_on(tls.enabled))
    }

    pub fn scheme(self) -> &'static str {
        scheme(self.has_tls())
    }

    /// One member's administrative endpoint, as the controller dials it.
    pub fn server_url(self, component: Component, ordinal: u32) -> String {
        let port = match component {
            Component::Tso | Component::Scheduling | Component::Pd => PD_CLIENT_PORT,
            Component::TiProxy => 3080,
            Component::TiFlash => 20292,
            Component::TiKv => 20180,
            Component::Pump => 8250,
            Component::TiDb => 10080,
            Component::TiCdc => 8301,
            Component::DmMaster => DM_MASTER_PORT,
            Component::DmWorker => DM_WORKER_PORT,
            Component::NgMonitoring => NG_MONITORING_PORT,
            Component::Dashboard => DASHBOARD_PORT,
        };
        self.server_url_at(component, ordinal, port)
    }

    pub fn server_url_at(self, component: Component, ordinal: u32, port: i32) -> String {
        let host = format!("{}.{}", self.pod(component, ordinal), self.peer_service(component));
        self.url(&host, self.namespace(), self.domain(), port)
    }

    /// The Service of the cluster's own PD, or of the one that it joins if it has none. Of a DMCluster, its masters'.
    pub fn pd_url(self) -> String {
        if self.is_dm() {
            return self.url(&self.set(Component::DmMaster), self.namespace(), None, DM_MASTER_PORT);
        }
        let Some(joined) = self.joined().filter(|_| self.spec().pd.is_none()) else {
            return self.url(&self.set(Component::Pd), self.namespace(), self.domain(), PD_CLIENT_PORT);
        };
        // A cluster IP does not route from one Kubernetes cluster to another.
        let service = format!("{}-{}", joined.name, if self.is_across_k8s() { "pd-peer" } else { "pd" });
        let namespace = given(&joined.namespace).unwrap_or(self.namespace());
        self.url(&service, namespace, given(&joined.cluster_domain), PD_CLIENT_PORT)
    }

    /// The ordinal of the pod behind an address or URL, if it is one of this cluster's. A cluster of the
    /// same name in another Kubernetes cluster is told apart by its domain.
    pub fn ordinal_of(self, component: Component, address: &str) -> Option<u32> {
        let authority = address.split_once("://").map_or(address, |(_, rest)| rest);
        let (pod, rest) = authority.split([':', '/']).next()?.split_once('.')?;
        let ordinal = pod.rsplit_once('-')?.1.parse().ok()?;
        let service = self.peer_service(component);
        let is_local = rest == format!("{service}.{}.svc", self.namespace())
            || rest == self.pod_domain(component)
            || ((component == Component::Pump || self.is_dm()) && rest == service);
        (is_local && pod == self.pod(component, ordinal)).then_some(ordinal)
    }

    pub(crate) fn spec(self) -> &'a TidbClusterSpec {
        &self.cluster.spec
    }

    pub(crate) fn annotation(self, key: &str) -> Option<&'a str> {
        self.cluster.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }

    pub(crate) fn domain(self) -> Option<&'a str> {
        given(&self.spec().cluster_domain)
    }

    pub(crate) fn joined(self) -> Option<&'a ClusterRef> {
        self.spec().cluster.as_ref().filter(|joined| !joined.name.is_empty())
    }

    pub(crate) fn is_across_k8s(self) -> bool {
        is_on(self.spec().across_k8s)
    }

    pub(crate) fn has_discovery_tls(self) -> bool {
        !self.is_dm()
            && self.has_tls()
            && self.spec().tls_cluster.as_ref().is_some_and(|tls| is_on(tls.enable_discovery_mtls))
    }

    /// What follows the pod's name in the address that a member advertises.
    pub(crate) fn pod_domain(self, component: Component) -> String {
        qualified(&self.peer_service(component), self.namespace(), self.domain())
    }

    pub fn child(self, name: String, labels: Labels) -> ObjectMeta {
        ObjectMeta {
            name: Some(name),
            namespace: Some(self.namespace().into()),
            labels: Some(labels),
            owner_references: Some(vec![self.owner()]),
            ..Default::default()
        }
    }

    fn url(self, host: &str, namespace: &str, domain: Option<&str>, port: i32) -> String {
        match domain {
            Some(_) => format!("{}://{}:{port}", self.scheme(), qualified(host, namespace, domain)),
            None => format!("{}://{host}.{namespace}:{port}", self.scheme()),
        }
    }
}

pub(crate) fn qualified(service: &str, namespace: &str, domain: Option<&str>) -> String {
    match domain {
        Some(domain) => format!("{service}.{namespace}.svc.{domain}"),
        None => format!("{service}.{namespace}.svc"),
    }
}
