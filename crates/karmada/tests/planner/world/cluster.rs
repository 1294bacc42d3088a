//! A stand-in for one API server: JSON objects under `Kind/name` or `Kind/namespace/name`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use windlass_runtime::{ObjectRef, Write};

use super::defaults::{complete, items};

#[derive(Clone, Default)]
pub struct Cluster {
    pub objects: BTreeMap<String, Value>,
    /// A mutating webhook.
    pub admission: Option<fn(&mut Value)>,
    /// The objects that the controller may not write.
    pub forbidden: BTreeSet<String>,
    /// The workloads whose pod template has changed, in that order.
    pub restarts: Vec<String>,
    pub version: u64,
}

#[derive(Debug)]
pub enum Failure {
    Conflict,
    Refused(&'static str),
}

pub fn id_of(target: &ObjectRef) -> String {
    format!("{}/{}", target.kind.name(), target.key)
}

impl Cluster {
    /// `Null` if there is none.
    pub fn get(&self, id: &str) -> &Value {
        self.objects.get(id).unwrap_or(&Value::Null)
    }

    pub fn has(&self, id: &str) -> bool {
        self.objects.contains_key(id)
    }

    pub fn all(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.objects.values().filter(move |object| object["kind"] == kind)
    }

    pub fn put(&mut self, object: Value) {
        self.store(object).unwrap();
    }

    pub fn edit(&mut self, id: &str, change: impl FnOnce(&mut Value)) {
        let mut object = self.objects.get(id).unwrap_or_else(|| panic!("there is no {id}")).clone();
        change(&mut object);
        self.put(object);
    }

    pub fn delete(&mut self, id: &str) {
        self.edit(id, |object| object["metadata"]["deletionTimestamp"] = json!("2030-01-01T00:00:00Z"));
    }

    pub fn write(&mut self, write: &Write) -> Result<(), Failure> {
        let (id, uid) = (id_of(write.target()), &*write.target().uid);
        if self.forbidden.contains(&id) {
            return Err(Failure::Refused("forbidden"));
        }
        let mut object = self.get(&id).clone();
        let is_observed = |version: Option<u64>| {
            let metadata = &self.get(&id)["metadata"];
            metadata["uid"] == uid && version.is_none_or(|it| metadata["resourceVersion"] == *it.to_string())
        };
        match write {
            Write::Create { .. } if self.has(&id) => return Err(Failure::Refused("it already exists")),
            Write::Create { object: new, .. } => json_patch::merge(&mut object, new),
            Write::Apply { json, .. } => json_patch::merge(&mut object, &json.parse().unwrap()),
            Write::Patch(patch) if is_observed(patch.precondition()) => {
                json_patch::merge(&mut object, &patch.body)
            }
            Write::Delete { version, .. } if is_observed(*version) => {
                self.delete(&id);
                return Ok(());
            }
            _ => return Err(Failure::Conflict),
        }
        self.store(object)
    }

    fn store(&mut self, mut object: Value) -> Result<(), Failure> {
        let text = |field: &Value| field.as_str().map(str::to_owned);
        let [kind, namespace, name] =
            [&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]].map(text);
        if namespace.as_ref().is_some_and(|namespace| !self.has(&format!("Namespace/{namespace}"))) {
            return Err(Failure::Refused("there is no such namespace"));
        }
        let id = Vec::from_iter([kind, namespace, name].into_iter().flatten()).join("/");
        self.admission.inspect(|admit| admit(&mut object));
        complete(&mut object, self.version);
        let old = self.get(&id);
        if object == *old {
            return Ok(());
        }
        self.validate(&id, &object)?;
        let is_respecified = object["spec"] != old["spec"]
            || (object["kind"] == "Deployment"
                && object["metadata"]["annotations"] != old["metadata"]["annotations"]);
        let generation = old["metadata"]["generation"].as_i64().unwrap_or(0) + i64::from(is_respecified);
        if old.is_null() {
            object["metadata"]["uid"] = json!(format!("uid-{}", self.version));
        } else if object["spec"]["template"] != old["spec"]["template"] {
            self.restarts.push(id.clone());
        }
        self.version += 1;
        object["metadata"]["resourceVersion"] = json!(self.version.to_string());
        if object["kind"] != "Service" {
            object["metadata"]["generation"] = json!(generation);
        }
        let metadata = &object["metadata"];
        match metadata["deletionTimestamp"].is_string() && metadata["finalizers"][0].is_null() {
            true => self.objects.remove(&id),
            false => self.objects.insert(id, object),
        };
        Ok(())
    }

    fn validate(&self, id: &str, object: &Value) -> Result<(), Failure> {
        let (old, new) = (&self.get(id)["spec"], &object["spec"]);
        let fixed: &[_] = match object["kind"].as_str() {
            Some("Deployment" | "StatefulSet") => &["selector", "volumeClaimTemplates"],
            Some("Service") if old["type"] == new["type"] => &["loadBalancerClass"],
            _ => &[],
        };
        if !old.is_null() && fixed.iter().any(|field| old[field] != new[field]) {
            return Err(Failure::Refused("the field is immutable"));
        }
        let others = self.objects.iter().filter(|(other, _)| *other != id);
        let taken = Vec::from_iter(others.flat_map(|(_, other)| node_ports(other)));
        match node_ports(object).any(|port| new["type"] == "ClusterIP" || taken.contains(&port)) {
            true => Err(Failure::Refused("it cannot have that node port")),
            false => Ok(()),
        }
    }
}

fn node_ports(service: &Value) -> impl Iterator<Item = u64> {
    items(&service["spec"]["ports"]).filter_map(|port| port["nodePort"].as_u64())
}
