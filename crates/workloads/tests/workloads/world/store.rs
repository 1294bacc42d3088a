//! What the API server and the garbage collector do with writes.

use serde_json::{Value, json};
use windlass_runtime::{Patch, Write};
use windlass_workloads::pods::draft::items;

use super::{NAMESPACE, World};

impl World {
    /// Creates or replaces an object, which needs a `kind` and a name.
    pub fn put(&mut self, mut object: Value) {
        let text = |field: &Value| field.as_str().unwrap().to_owned();
        let key = (text(&object["kind"]), text(&object["metadata"]["name"]));
        let old = self.get(&key.0, &key.1).clone();
        if old == object {
            return;
        }
        self.version += 1;
        let generation =
            old["metadata"]["generation"].as_i64().unwrap_or(0) + i64::from(old["spec"] != object["spec"]);
        let metadata = &mut object["metadata"];
        if old.is_null() {
            metadata["uid"] = json!(format!("uid-{}", self.version));
            metadata["creationTimestamp"] = json!(self.now);
        }
        if !["Node", "Namespace", "SidecarSet"].contains(&&*key.0) && metadata["namespace"].is_null() {
            metadata["namespace"] = json!(NAMESPACE);
        }
        (metadata["resourceVersion"], metadata["generation"]) =
            (json!(self.version.to_string()), json!(generation));
        self.objects.insert(key, object);
    }

    /// As any client's deletion. Pods and claims linger until the kubelet has run.
    pub fn delete(&mut self, kind: &str, name: &str) {
        match kind {
            "Pod" | "PersistentVolumeClaim" => {
                self.edit(kind, name, json!({"metadata": {"deletionTimestamp": self.now}}))
            }
            _ => self.remove(kind, name),
        }
    }

    /// Removes an object at once, and deletes what it alone owned.
    pub fn remove(&mut self, kind: &str, name: &str) {
        let Some(gone) = self.objects.remove(&(kind.into(), name.into())) else { return };
        self.version += 1;
        let is_dependant = |object: &Value| {
            let owners = items(&object["metadata"]["ownerReferences"]);
            matches!(owners, [owner] if owner["uid"] == gone["metadata"]["uid"])
        };
        let dependants =
            self.objects.iter().filter(|(_, object)| is_dependant(object)).map(|(key, _)| key.clone());
        Vec::from_iter(dependants).iter().for_each(|(kind, name)| self.delete(kind, name));
    }

    /// Whether it took effect.
    pub fn apply(&mut self, write: &Write) -> bool {
        let target = write.target();
        let (kind, name) = (target.kind.name(), &*target.key.name);
        let old = self.get(kind, name).clone();
        let is_observed = |version: Option<u64>| {
            old["metadata"]["uid"] == *target.uid
                && version.is_none_or(|version| old["metadata"]["resourceVersion"] == *version.to_string())
        };
        match write {
            Write::Create { object, .. } if old.is_null() => self.put(object.clone()),
            Write::CreateRaw { json, .. } if old.is_null() => self.put(json.parse().unwrap()),
            Write::Patch(patch) if is_observed(patch.precondition()) => self.put(patched(old, patch)),
            Write::Delete { version, .. } if is_observed(*version) => self.delete(kind, name),
            Write::Delete { .. } => return old.is_null(),
            _ => return false,
        }
        true
    }
}

fn patched(mut object: Value, patch: &Patch) -> Value {
    let changes_status = patch.body.get("status").is_some();
    assert_eq!(
        changes_status,
        patch.subresource == Some("status"),
        "status has a subresource: {}",
        patch.body
    );
    patch.apply_to(&mut object);
    object
}
