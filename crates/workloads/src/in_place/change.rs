//! What differs between two revisions, if a pod can be taken from one to the other in place.
//!
//! It comes from the revisions alone: a live pod also has what webhooks and the API server added.

use std::{collections::BTreeMap, fmt};

use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use windlass_runtime::quantity;

use super::record;
use crate::{
    Gates,
    budget::ledger::Operation,
    encoding::meaning,
    names,
    pods::draft::items,
    revisions::Version,
    view::{Gate, Pod},
};

const RESIZABLE: [&str; 2] = ["cpu", "memory"];
const BOUNDS: [&str; 2] = ["requests", "limits"];

/// Also the form in which a change waits out its grace period on the pod. Its maps are by container name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Change {
    pub revision: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub container_images: BTreeMap<String, String>,
    /// Labels and annotations that feed a container's environment.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub container_ref_metadata: BTreeMap<String, ObjectMeta>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub container_resources: BTreeMap<String, Value>,
    /// The rest of the metadata, as a strategic merge patch in base64.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub meta_data_patch: String,
    #[serde(skip_serializing_if = "record::is_false")]
    pub update_env_from_metadata: bool,
    pub grace_seconds: i32,
    #[serde(skip)]
    pub resize_restarts: bool,
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub gates: Gates,
    pub grace_seconds: i32,
}

/// Why a pod cannot be updated in place.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    RevisionGone,
    Field(String),
    QualityOfService,
    NoGate,
    NoDaemon,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::RevisionGone => f.write_str("its revision no longer exists"),
            Self::Field(path) => write!(f, "{path} has changed"),
            Self::QualityOfService => f.write_str("its QoS class would change"),
            Self::NoGate => write!(f, "it has no readiness gate {}", names::IN_PLACE_GATE),
            Self::NoDaemon => f.write_str("only kruise-daemon can restart a container for a new environment"),
        }
    }
}

impl Change {
    pub fn between(from: Option<&Version>, to: &Version, rules: Rules) -> Result<Self, Obstacle> {
        let (old, new) = (from.ok_or(Obstacle::RevisionGone)?.snapshot.content(), to.snapshot.content());
        let mut change =
            Self { revision: to.name.clone(), grace_seconds: rules.grace_seconds, ..Self::default() };
        // What can change in place is copied over the old spec. Any difference that is left cannot.
        let mut reachable = json!({"spec": old["spec"]});
        let containers = reachable.pointer_mut("/spec/containers").and_then(Value::as_array_mut);
        for (container, target) in containers.into_iter().flatten().zip(items(&new["spec"]["containers"])) {
            change.take_image(container, target);
            if rules.gates.resize_workloads {
                change.take_resources(container, target);
            }
        }
        let [reachable, target] =
            [reachable, json!({"spec": new["spec"]})].map(|template| meaning(&template));
        if let Some(difference) = json_patch::diff(&reachable, &target).first() {
            return Err(Obstacle::Field(difference.path().as_str().replace('/', ".").replacen(
                '.',
                "template.",
                1,
            )));
        }
        if !change.container_resources.is_empty() && is_guaranteed(&old) != is_guaranteed(&new) {
            return Err(Obstacle::QualityOfService);
        }
        change.take_metadata(&old["metadata"], &new, rules.gates.env_from_metadata);
        Ok(change)
    }

    /// Whether this pod can take a change that its revision can.
    pub fn suits(&self, pod: &Pod) -> Result<&Self, Obstacle> {
        let mut readers = self.container_ref_metadata.keys();
        match pod.in_place_gate {
            Gate::Absent => Err(Obstacle::NoGate),
            _ if !pod.has_daemon && readers.any(|name| !self.container_images.contains_key(name)) => {
                Err(Obstacle::NoDaemon)
            }
            _ => Ok(self),
        }
    }

    pub fn parked_on(pod: &Pod) -> Option<Self> {
        record::read(pod, names::IN_PLACE_GRACE)
    }

    /// What it is to a PodUnavailableBudget.
    pub fn operation(&self) -> Operation {
        if self.is_gentle() { Operation::Resize } else { Operation::Update }
    }

    /// A resize that restarts nothing.
    pub(super) fn is_gentle(&self) -> bool {
        !self.container_resources.is_empty()
            && self.container_images.is_empty()
            && !self.update_env_from_metadata
            && !self.resize_restarts
    }

    pub(super) fn metadata(&self) -> Map<String, Value> {
        let patch = BASE64_STANDARD.decode(&self.meta_data_patch).unwrap_or_default();
        let patch: Value = serde_json::from_slice(&patch).unwrap_or_default();
        patch["metadata"].as_object().cloned().unwrap_or_default()
    }

    fn take_image(&mut self, container: &mut Value, target: &Value) {
        if let (Some(name), Some(old), Some(new)) =
            (container["name"].as_str(), container["image"].as_str(), target["image"].as_str())
            && old != new
        {
            self.container_images.insert(name.into(), new.into());
            container["image"] = new.into();
        }
    }

    fn take_resources(&mut self, container: &mut Value, target: &Value) {
        let name = container["name"].as_str().unwrap_or_default().to_owned();
        for (bound, resource) in
            BOUNDS.into_iter().flat_map(|bound| RESIZABLE.map(|resource| (bound, resource)))
        {
            let (old, new) = (amount(container, bound, resource), amount(target, bound, resource));
            if old.is_some() && new.is_some() && old != new {
                let new = &target["resources"][bound][resource];
                container["resources"][bound][resource] = new.clone();
                self.container_resources.entry(name.clone()).or_default()[bound][resource] = new.clone();
                let restarts =
                    |it: &Value| it["resourceName"] == resource && it["restartPolicy"] == "RestartContainer";
                self.resize_restarts |= items(&target["resizePolicy"]).iter().any(restarts);
            }
        }
    }

    fn take_metadata(&mut self, old: &Value, template: &Value, follows_environment: bool) {
        let (new, mut patch) = (&template["metadata"], json!({}));
        for field in ["labels", "annotations"] {
            let keys = [old, new].into_iter().filter_map(|side| side[field].as_object()).flat_map(Map::keys);
            for key in keys.filter(|key| old[field][*key] != new[field][*key]) {
                let value = new[field][key].as_str();
                let readers = Vec::from_iter(readers(template, field, key).filter(|_| follows_environment));
                match value.filter(|_| !readers.is_empty()) {
                    Some(value) => {
                        readers.into_iter().for_each(|reader| self.feed(reader, field, key, value))
                    }
                    None => patch[field][key] = json!(value),
                }
            }
        }
        let [old, new] = [old, new].map(|side| items(&side["finalizers"]));
        for (field, from, other) in
            [("finalizers", new, old), ("$deleteFromPrimitiveList/finalizers", old, new)]
        {
            let only = Vec::from_iter(from.iter().filter(|name| !other.contains(name)));
            if !only.is_empty() {
                patch[field] = json!(only);
            }
        }
        if patch != json!({}) {
            self.meta_data_patch = BASE64_STANDARD.encode(json!({"metadata": patch}).to_string());
        }
    }

    fn feed(&mut self, container: &str, field: &str, key: &str, value: &str) {
        let metadata = self.container_ref_metadata.entry(container.into()).or_default();
        let map = if field == "labels" { &mut metadata.labels } else { &mut metadata.annotations };
        map.get_or_insert_default().insert(key.into(), value.into());
        self.update_env_from_metadata = true;
    }
}

/// The containers whose environment reads a label or an annotation.
fn readers<'a>(template: &'a Value, field: &str, key: &str) -> impl Iterator<Item = &'a str> {
    let path = format!("metadata.{field}['{key}']");
    let reads = move |variable: &Value| variable["valueFrom"]["fieldRef"]["fieldPath"] == path;
    let containers = items(&template["spec"]["containers"]).iter();
    containers.filter(move |it| items(&it["env"]).iter().any(&reads)).filter_map(|it| it["name"].as_str())
}

fn amount(container: &Value, bound: &str, resource: &str) -> Option<u128> {
    quantity::millis(container["resources"][bound][resource].as_str()?)
}

/// No resource is added or removed, so this is the only class that a change can enter or leave.
fn is_guaranteed(template: &Value) -> bool {
    let mut containers =
        ["containers", "initContainers"].into_iter().flat_map(|list| items(&template["spec"][list]));
    containers.all(|container| {
        RESIZABLE.into_iter().all(|resource| {
            let [request, limit] = BOUNDS.map(|bound| amount(container, bound, resource));
            limit.is_some() && request.or(limit) == limit
        })
    })
}
