//! A TidbCluster or a DMCluster, without the metadata that changes on every write.

use std::ops::Deref;

use k8s_openapi::{
    Resource,
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};
use windlass_api::tidb::{
    ComponentSpec, DmCluster, DmClusterSpec, DmClusterStatus, TidbCluster, TidbClusterStatus,
};
use windlass_runtime::{Labels, View};
use windlass_tidb_children::{Component, Family, Names, Owner, Wanted};

use super::{Marks, Status};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(try_from = "Raw")]
pub struct Cluster {
    owner: Owner,
    pub status: Option<Status>,
    /// Why the spec does not decode. Only as much of it is then held as is needed to find the members.
    fault: Option<Box<str>>,
}

/// The kind is chosen when the cache is opened.
impl View for Cluster {
    type Of = TidbCluster;
}

impl Deref for Cluster {
    type Target = TidbCluster;

    fn deref(&self) -> &TidbCluster {
        &self.owner.shared
    }
}

impl Cluster {
    pub fn names(&self) -> Names<'_> {
        self.owner.names()
    }

    /// `None` for a TidbCluster.
    pub fn dm(&self) -> Option<&DmClusterSpec> {
        if let Family::Dm(spec) = &self.owner.family { Some(spec) } else { None }
    }

    /// Its members have formed a cluster at some time. DM has no ID to show for that.
    pub fn is_founded(&self) -> bool {
        self.status.as_ref().is_some_and(|status| {
            !status.cluster_id.is_empty() || (self.dm().is_some() && !status.pd.members.is_empty())
        })
    }

    /// What the spec asks for, or what is wrong with it.
    pub fn wanted(&self) -> Result<Wanted<'_>, String> {
        match &self.fault {
            Some(fault) => Err(fault.to_string()),
            None => Wanted::of(self.names()).map_err(|invalid| invalid.to_string()),
        }
    }

    /// Only part of its spec could be decoded.
    pub fn is_garbled(&self) -> bool {
        self.fault.is_some()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }

    pub fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }
}

#[derive(Deserialize)]
struct Raw {
    #[serde(default)]
    kind: String,
    metadata: RawMetadata,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawMetadata {
    name: Option<String>,
    namespace: Option<String>,
    uid: Option<String>,
    labels: Option<Labels>,
    annotations: Option<Labels>,
    deletion_timestamp: Option<Time>,
}

impl TryFrom<Raw> for Cluster {
    type Error = String;

    fn try_from(Raw { kind, metadata, spec, status }: Raw) -> Result<Self, String> {
        let RawMetadata { name, namespace, uid, labels, mut annotations, deletion_timestamp } = metadata;
        annotations.iter_mut().for_each(|all| all.retain(|key, _| Marks::keeps(key)));
        let annotations = annotations.filter(|kept| !kept.is_empty());
        let metadata = ObjectMeta {
            name,
            namespace,
            uid,
            labels,
            annotations,
            deletion_timestamp,
            ..ObjectMeta::default()
        };
        let spec = spec.as_deref().map_or("{}", RawValue::get);
        let (shared, fault) = decode(spec);
        let (family, fault, status) = if kind == DmCluster::KIND {
            let (own, fault) = decode(spec);
            (Family::Dm(own), fault, decode_status::<DmClusterStatus>(status)?)
        } else {
            (Family::Tidb, fault, decode_status::<TidbClusterStatus>(status)?)
        };
        Ok(Self {
            owner: Owner { shared: TidbCluster { metadata, spec: shared, status: None }, family },
            status,
            fault,
        })
    }
}

fn decode<T: Default + DeserializeOwned>(spec: &str) -> (T, Option<Box<str>>) {
    serde_json::from_str(spec).map_or_else(|_| salvage(spec), |spec| (spec, None))
}

fn decode_status<T: DeserializeOwned + Into<Status>>(
    status: Option<Box<RawValue>>,
) -> Result<Option<Status>, String> {
    let Some(status) = status else { return Ok(None) };
    serde_json::from_str::<T>(status.get()).map(|status| Some(status.into())).map_err(|error| {
        let tree = serde_json::from_str(status.get()).unwrap_or_default();
        fault_in::<T>("status", &tree).map_or_else(|| error.to_string(), Into::into)
    })
}

fn is_component(key: &str) -> bool {
    matches!(key, "pdms" | "master" | "worker") || Component::from_name(key).is_some()
}

/// The CRD leaves embedded Kubernetes types open, so a number in place of a string gets this far. Such a
/// cluster must still report it, and let drains through.
fn salvage<T: Default + DeserializeOwned>(spec: &str) -> (T, Option<Box<str>>) {
    let mut spec: Value = serde_json::from_str(spec).unwrap_or_default();
    let mut fault = None;
    for (key, field) in spec.as_object_mut().into_iter().flatten() {
        let components = match field {
            _ if !is_component(key) => continue,
            Value::Array(components) => &mut components[..],
            component => std::slice::from_mut(component),
        };
        for component in components {
            // The path into a flattened struct is lost, so the common part is tried by itself.
            fault = fault.or(fault_in::<ComponentSpec>(&format!("spec.{key}"), component));
        }
    }
    let fault = fault.or_else(|| fault_in::<T>("spec", &spec));
    keep_essentials(&mut spec);
    (T::deserialize(spec).unwrap_or_default(), Some(fault.unwrap_or_else(|| "spec: cannot be read".into())))
}

fn fault_in<T: DeserializeOwned>(place: &str, value: &Value) -> Option<Box<str>> {
    let error = serde_path_to_error::deserialize::<_, T>(value).err()?;
    Some(format!("{place}.{}: {}", error.path(), error.inner()).into())
}

fn keep_essentials(value: &mut Value) {
    const ESSENTIAL: [&str; 11] = [
        "acrossK8s",
        "cluster",
        "clusterDomain",
        "enabled",
        "mode",
        "name",
        "namespace",
        "pdAddresses",
        "replicas",
        "tlsClient",
        "tlsCluster",
    ];
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| ESSENTIAL.contains(&&**key) || is_component(key));
            fields.values_mut().for_each(keep_essentials);
        }
        Value::Array(items) => items.iter_mut().for_each(keep_essentials),
        _ => {}
    }
}
