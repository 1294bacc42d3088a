//! A TidbCluster, without the metadata that changes on every write.

use std::ops::Deref;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};
use windlass_api::tidb::{ComponentSpec, TidbCluster, TidbClusterSpec, TidbClusterStatus};
use windlass_runtime::{Labels, View};
use windlass_tidb_children::{Component, Wanted};

use super::Marks;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Raw")]
pub struct Cluster {
    object: TidbCluster,
    /// Why the spec does not decode. Only as much of it is then held as is needed to find the members.
    fault: Option<Box<str>>,
}

impl View for Cluster {
    type Of = TidbCluster;
}

impl Deref for Cluster {
    type Target = TidbCluster;

    fn deref(&self) -> &TidbCluster {
        &self.object
    }
}

impl Cluster {
    /// What the spec asks for, or what is wrong with it.
    pub fn wanted(&self) -> Result<Wanted<'_>, String> {
        match &self.fault {
            Some(fault) => Err(fault.to_string()),
            None => Wanted::new(self).map_err(|invalid| invalid.to_string()),
        }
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
    metadata: RawMetadata,
    spec: Option<Box<RawValue>>,
    status: Option<TidbClusterStatus>,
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

impl From<Raw> for Cluster {
    fn from(Raw { metadata, spec, status }: Raw) -> Self {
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
        let (spec, fault) = serde_json::from_str(spec).map_or_else(|_| salvage(spec), |spec| (spec, None));
        Self { object: TidbCluster { metadata, spec, status }, fault }
    }
}

/// The CRD leaves embedded Kubernetes types open, so a number in place of a string gets this far. Such a
/// cluster must still report it, and let drains through.
fn salvage(spec: &str) -> (TidbClusterSpec, Option<Box<str>>) {
    let mut spec: Value = serde_json::from_str(spec).unwrap_or_default();
    let mut fault = None;
    for (key, field) in spec.as_object_mut().into_iter().flatten() {
        let is_component = key == "pdms" || Component::from_name(key).is_some();
        let components = match field {
            _ if !is_component => continue,
            Value::Array(components) => &mut components[..],
            component => std::slice::from_mut(component),
        };
        for component in components {
            // The path into a flattened struct is lost, so the common part is tried by itself.
            fault = fault.or(fault_in::<ComponentSpec>(&format!("spec.{key}"), component));
        }
    }
    let fault = fault.or_else(|| fault_in::<TidbClusterSpec>("spec", &spec));
    keep_essentials(&mut spec);
    (
        TidbClusterSpec::deserialize(spec).unwrap_or_default(),
        Some(fault.unwrap_or_else(|| "spec: cannot be read".into())),
    )
}

fn fault_in<T: DeserializeOwned>(place: &str, value: &Value) -> Option<Box<str>> {
    let error = serde_path_to_error::deserialize::<_, T>(value).err()?;
    Some(format!("{place}.{}: {}", error.path(), error.inner()).into())
}

fn keep_essentials(value: &mut Value) {
    const ESSENTIAL: [&str; 12] = [
        "acrossK8s",
        "cluster",
        "clusterDomain",
        "enabled",
        "mode",
        "name",
        "namespace",
        "pdAddresses",
        "pdms",
        "replicas",
        "tlsClient",
        "tlsCluster",
    ];
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| ESSENTIAL.contains(&&**key) || Component::from_name(key).is_some());
            fields.values_mut().for_each(keep_essentials);
        }
        Value::Array(items) => items.iter_mut().for_each(keep_essentials),
        _ => {}
    }
}
