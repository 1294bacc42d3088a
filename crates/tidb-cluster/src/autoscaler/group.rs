//! A group: a TidbCluster with one component, made in the likeness of the base.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde::Deserialize;
use serde_json::{Value, json};
use windlass_api::tidb::TidbCluster;
use windlass_runtime::{Key, Labels, Object, ObjectRef, Timestamp, View, Write};
use windlass_tidb_children::{Component, Invalid, require, with_labels};

use super::{Scaler, advice::Advised};

/// The name of the one group that an outside service advises. It has no group label.
pub const EXTERNAL: &str = "external";
pub const SCALER: &str = "tidb.pingcap.com/auto-instance";
const COMPONENT: &str = "tidb.pingcap.com/auto-component";
const GROUP: &str = "tidb.pingcap.com/autoscaling-group";
const BASE: &str = "tidb.pingcap.com/base-tc";
const SCALER_NAMESPACE: &str = "windlass.dev/autoscaler-namespace";
/// Written with the replicas, so that no crash cuts a cool-down short.
pub const SCALED_AT: &str = "windlass.dev/scaled-at";

#[derive(PartialEq, Deserialize)]
#[serde(from = "Raw")]
pub struct Group {
    labels: Labels,
    pub terminating: bool,
    pub scaled_at: Option<Timestamp>,
    pub replicas: u32,
    /// By its own status, no store of it is left.
    pub is_emptied: bool,
    /// Its controller hears from a PD.
    pub has_pd: bool,
    pub owners: Vec<OwnerReference>,
}

impl View for Group {
    type Of = TidbCluster;
}

#[derive(Deserialize)]
struct Raw {
    metadata: Value,
    spec: Value,
    #[serde(default)]
    status: Value,
}

impl From<Raw> for Group {
    fn from(Raw { metadata, spec, status }: Raw) -> Self {
        let labels = Labels::deserialize(&metadata["labels"]).unwrap_or_default();
        let (replicas, stores) =
            (&spec[labels.get(COMPONENT).map_or("", String::as_str)]["replicas"], &status["tikv"]);
        Self {
            terminating: metadata["deletionTimestamp"].is_string(),
            scaled_at: metadata["annotations"][SCALED_AT].as_str().and_then(|time| time.parse().ok()),
            replicas: u32::deserialize(replicas).unwrap_or_default(),
            is_emptied: stores["statefulSet"]["replicas"].as_u64().unwrap_or_default() == 0
                && stores["stores"].as_object().is_none_or(|it| it.is_empty()),
            has_pd: stores["synced"] == true,
            owners: Vec::deserialize(&metadata["ownerReferences"]).unwrap_or_default(),
            labels,
        }
    }
}

impl Group {
    fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn group(&self) -> &str {
        self.label(GROUP).unwrap_or(EXTERNAL)
    }

    pub fn component(&self) -> Option<Component> {
        Component::from_name(self.label(COMPONENT)?)
    }

    pub fn has_stores(&self) -> bool {
        self.component() == Some(Component::TiKv)
    }
}

pub fn is_of(group: &Object<Group>, scaler: &Object<Scaler>) -> bool {
    let base = scaler.base().key;
    group.key().namespace == base.namespace
        && group.label(SCALER) == Some(scaler.name())
        && group.label(BASE).is_none_or(|name| *name == *base.name)
        && group.label(SCALER_NAMESPACE).is_none_or(|namespace| Some(namespace) == scaler.namespace())
}

pub fn create(
    scaler: &Object<Scaler>,
    base: &Value,
    component: Component,
    advised: &Advised,
    now: Timestamp,
) -> Result<Write, Invalid> {
    let (name, base_key) = (component.name(), scaler.base().key);
    let namespace = base_key.namespace.as_deref().unwrap_or_default();
    let mut spec = base["spec"].clone();
    require(
        spec[name].is_object(),
        format_args!("spec.{name}"),
        "the cluster has no such component to copy",
    )?;
    if spec["pd"].is_object() {
        spec["cluster"] =
            json!({"name": *base_key.name, "namespace": namespace, "clusterDomain": spec["clusterDomain"]});
    }
    let others = Component::ALL.map(Component::name).into_iter().filter(|other| *other != name);
    remove(&mut spec, others.chain(["pdms", "paused", "suspendAction"]));
    shape(&mut spec[name], component, advised)
        .map_err(|invalid| invalid.under(|field| format!("the cluster's spec.{name}.{field}")))?;

    let mut labels = json!({BASE: *base_key.name, SCALER: scaler.name(), SCALER_NAMESPACE: scaler.namespace(), COMPONENT: name});
    if advised.group != EXTERNAL {
        labels[GROUP] = json!(advised.group);
    }
    // The garbage collector would take stores without emptying them, and knows no owners in other namespaces.
    let owners = Vec::from_iter(
        (component == Component::TiDb && scaler.namespace() == Some(namespace)).then(|| scaler.id.as_owner()),
    );
    let metadata = json!({
        "name": advised.name,
        "namespace": namespace,
        "labels": labels,
        "annotations": {SCALED_AT: format!("{now:.0}")},
        "ownerReferences": owners,
    });
    let target = ObjectRef::named::<TidbCluster>(Key::namespaced(namespace, &advised.name));
    let object = json!({"apiVersion": target.kind.api_version(), "kind": target.kind.name(), "metadata": metadata, "spec": spec});
    Ok(Write::Create { target, object })
}

fn shape(own: &mut Value, component: Component, advised: &Advised) -> Result<(), Invalid> {
    own["replicas"] = advised.replicas.into();
    let table = if component == Component::TiKv { "server.labels" } else { "labels" };
    own["config"] =
        with_labels(own.get("config").filter(|it| !it.is_null()), table, &advised.server_labels)?.into();
    if let Some(size) = &advised.size {
        own["limits"] = json!({"cpu": size.cpu, "memory": size.memory});
        own["requests"] = own["limits"].clone();
        if component == Component::TiKv {
            own["requests"]["storage"] = json!(size.storage);
        }
    }
    // What is done once for a cluster, and addresses that only one Service can have.
    remove(own, ["initializer", "suspendAction"]);
    if let Some(service) = own.get_mut("service") {
        remove(service, ["clusterIP", "loadBalancerIP", "mysqlNodePort", "statusNodePort"]);
    }
    Ok(())
}

fn remove<'k>(object: &mut Value, keys: impl IntoIterator<Item = &'k str>) {
    if let Some(fields) = object.as_object_mut() {
        keys.into_iter().for_each(|key| drop(fields.remove(key)));
    }
}
