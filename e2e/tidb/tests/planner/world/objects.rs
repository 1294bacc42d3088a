//! The objects of the world, and what writes do to them.

use std::{any::Any, cell::RefCell, collections::BTreeMap, sync::Arc};

use json_patch::merge;
use serde_json::{Value, json};
use windlass_runtime::{Deletion, Object, Timestamp, View, Write};

type Name = (String, String);

#[derive(Default)]
pub struct Objects {
    all: BTreeMap<Name, Value>,
    version: u64,
    /// Decoding is most of a test's time.
    views: RefCell<BTreeMap<Name, Arc<dyn Any + Send + Sync>>>,
}

fn name((kind, name): (&str, &str)) -> Name {
    (kind.into(), name.into())
}

impl Objects {
    /// `Null` if there is none.
    pub fn get(&self, object: (&str, &str)) -> &Value {
        self.all.get(&name(object)).unwrap_or(&Value::Null)
    }

    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.all.iter().filter(move |((its, _), _)| its == kind).map(|((_, name), object)| (name, object))
    }

    pub fn names(&self, kind: &str) -> Vec<String> {
        self.all(kind).map(|(name, _)| name.clone()).collect()
    }

    pub fn view<V: View>(&self, object: (&str, &str)) -> Option<Arc<Object<V>>> {
        let json = self.all.get(&name(object))?;
        let mut views = self.views.borrow_mut();
        let view =
            views.entry(name(object)).or_insert_with(|| Arc::new(Object::<V>::from_json(json).unwrap()));
        view.clone().downcast().ok()
    }

    pub fn create(&mut self, kind: &str, mut object: Value, now: Timestamp) {
        let metadata =
            json!({"uid": format!("uid-{}", self.version), "creationTimestamp": now, "generation": 1});
        merge(&mut object["metadata"], &metadata);
        if !["Node", "PersistentVolume"].contains(&kind) {
            object["metadata"]["namespace"] = json!("ns");
        }
        self.store(name((kind, object["metadata"]["name"].as_str().unwrap())), object);
    }

    pub fn patch(&mut self, object: (&str, &str), patch: &Value) {
        let Some(old) = self.all.get(&name(object)) else { return };
        let mut new = old.clone();
        merge(&mut new, patch);
        if new["spec"] != old["spec"] {
            new["metadata"]["generation"] = json!(old["metadata"]["generation"].as_u64().unwrap() + 1);
        }
        if new != *old {
            self.store(name(object), new);
        }
    }

    pub fn remove(&mut self, object: (&str, &str)) {
        self.all.remove(&name(object));
        self.views.borrow_mut().remove(&name(object));
    }

    pub fn terminate(&mut self, object: (&str, &str), now: Timestamp) {
        if !is_terminating(self.get(object)) {
            self.patch(object, &json!({"metadata": {"deletionTimestamp": now}}));
        }
    }

    fn store(&mut self, name: Name, mut object: Value) {
        self.version += 1;
        object["metadata"]["resourceVersion"] = json!(self.version.to_string());
        self.views.borrow_mut().remove(&name);
        self.all.insert(name, object);
    }

    /// Returns whether it was accepted.
    pub fn write(&mut self, write: &Write, now: Timestamp) -> bool {
        let target = write.target();
        let object = (target.kind.name(), &*target.key.name);
        let stored = &self.get(object)["metadata"];
        match write {
            Write::Create { object: new, .. } if stored.is_null() => self.create(object.0, new.clone(), now),
            Write::Patch(patch) if stored["uid"] == *target.uid => {
                if patch
                    .precondition()
                    .is_some_and(|version| stored["resourceVersion"].as_str() != Some(&version.to_string()))
                {
                    return false;
                }
                self.patch(object, &patch.body);
            }
            Write::Delete { manner, .. } if stored["uid"] == *target.uid => match (object.0, manner) {
                ("Pod" | "PersistentVolumeClaim", Deletion::Background) | (_, Deletion::Foreground) => {
                    self.terminate(object, now)
                }
                _ => self.remove(object),
            },
            _ => return false,
        }
        true
    }
}

pub fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}
