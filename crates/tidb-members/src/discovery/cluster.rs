//! The little that discovery needs of its cluster. A mistake elsewhere in the spec does not stop a member from joining.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use windlass_api::tidb::{ClusterRef, PdMember, TlsCluster};
use windlass_tidb_children::{Component, Names, Ordinals, Slots};

use super::caller::Home;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Cluster {
    pub metadata: Metadata,
    pub spec: Spec,
    pub status: Status,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub uid: String,
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    #[serde(alias = "master")]
    pub pd: Option<PdSpec>,
    pub cluster: Option<ClusterRef>,
    pub pd_addresses: Vec<String>,
    pub cluster_domain: String,
    pub across_k8s: bool,
    pub tls_cluster: TlsCluster,
}

#[derive(Clone, Debug, Deserialize)]
pub struct PdSpec {
    pub replicas: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Status {
    #[serde(rename = "clusterID")]
    pub cluster_id: String,
    pub pd: PdStatus,
    pub master: MasterStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PdStatus {
    pub peer_members: BTreeMap<String, PdMember>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct MasterStatus {
    pub members: BTreeMap<String, IgnoredAny>,
}

impl Cluster {
    /// Those of the members that the spec asks for. The lowest is the founder.
    pub fn ordinals(&self, component: Component) -> Ordinals {
        let slots = self
            .metadata
            .annotations
            .get(&Names::slots_annotation(component))
            .and_then(|text| Slots::parse(text));
        slots.unwrap_or_default().ordinals(self.spec.pd.as_ref().map_or(1, |pd| pd.replicas.min(1000)))
    }

    /// Everywhere that a DM-master may answer.
    pub fn master_urls(&self, Home { name, namespace }: &Home) -> Vec<String> {
        let ordinals = self.ordinals(Component::DmMaster).into_iter().take(3);
        let hosts = ordinals.map(|ordinal| format!("{name}-dm-master-{ordinal}.{name}-dm-master-peer"));
        hosts
            .chain([format!("{name}-dm-master")])
            .map(|host| format!("{}://{host}.{namespace}:8261", self.scheme()))
            .collect()
    }

    pub fn has_tls(&self) -> bool {
        self.spec.tls_cluster.enabled == Some(true)
    }

    pub fn scheme(&self) -> &'static str {
        if self.has_tls() { "https" } else { "http" }
    }

    /// The host of a Service of the cluster that this one joins. `suffix` is `pd` or `pd-peer`.
    pub fn referenced_host(&self, suffix: &str, home: &Home) -> Option<String> {
        let other = self.spec.cluster.as_ref().filter(|other| !other.name.is_empty())?;
        let namespace =
            other.namespace.as_deref().filter(|namespace| !namespace.is_empty()).unwrap_or(&home.namespace);
        Some(format!(
            "{}-{suffix}.{namespace}.svc{}",
            other.name,
            dotted(other.cluster_domain.as_deref().unwrap_or_default())
        ))
    }

    /// Everywhere that a PD of this cluster may answer.
    pub fn pd_urls(&self, home: &Home) -> Vec<String> {
        let (Home { name, namespace }, domain) = (home, dotted(&self.spec.cluster_domain));
        let service = format!("{name}-pd.{namespace}{}{domain}", if domain.is_empty() { "" } else { ".svc" });
        // The Service also leads to the members that are still waiting for us, so the founder is asked by name too.
        let first = self.ordinals(Component::Pd).pop_first().unwrap_or_default();
        let founder = format!("{name}-pd-{first}.{name}-pd-peer.{namespace}.svc{domain}");
        let referenced = self.referenced_host(if self.spec.across_k8s { "pd-peer" } else { "pd" }, home);
        let hosts = [service, founder].into_iter().chain(referenced);
        let peers = self.status.pd.peer_members.values().map(|peer| peer.client_url.clone());
        // With no ID on record there is nothing to check them against, and they are handed out as they are.
        let listed = self.spec.pd_addresses.iter().filter(|_| !self.status.cluster_id.is_empty()).cloned();
        hosts.map(|host| format!("{}://{host}:2379", self.scheme())).chain(peers).chain(listed).collect()
    }

    /// An address that was left in the spec after a migration may since have passed to another cluster.
    pub fn may_have_id(&self, id: u64) -> bool {
        self.status.cluster_id.is_empty() || self.status.cluster_id == id.to_string()
    }
}

fn dotted(domain: &str) -> String {
    if domain.is_empty() { String::new() } else { format!(".{domain}") }
}
