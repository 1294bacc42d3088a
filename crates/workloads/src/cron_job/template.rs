//! The child for one tick.

use k8s_openapi::api::batch::v1::Job;
use serde_json::{Value, json};
use windlass_api::kruise_apps::v1beta1::BroadcastJob;
use windlass_runtime::{Key, Kind, ObjectRef, Timestamp, Write};

use super::SCHEDULED_AT;
use crate::{pods::conditions::rfc3339, revisions::controller_reference};

pub struct Template<'a> {
    pub kind: Kind,
    body: &'a Value,
}

impl<'a> Template<'a> {
    pub fn choose(templates: &'a Value) -> Result<Self, String> {
        match ["jobTemplate", "broadcastJobTemplate", "imageListPullJobTemplate"].map(|key| &templates[key]) {
            [body @ Value::Object(_), Value::Null, Value::Null] => Ok(Self { kind: Kind::of::<Job>(), body }),
            [Value::Null, body @ Value::Object(_), Value::Null] => {
                Ok(Self { kind: Kind::of::<BroadcastJob>(), body })
            }
            [Value::Null, Value::Null, Value::Object(_)] => {
                Err("spec.template.imageListPullJobTemplate: ImageListPullJob is not yet served".into())
            }
            _ => Err("spec.template: must have exactly one of jobTemplate and broadcastJobTemplate".into()),
        }
    }

    pub fn create(&self, owner: &ObjectRef, due: Timestamp) -> Write {
        let name = format!("{}-{}", owner.key.name, due.as_second());
        let mut object = json!({"apiVersion": self.kind.api_version(), "kind": self.kind.name(), "spec": self.body["spec"]});
        let given = &self.body["metadata"];
        let inherited = json!({"labels": given["labels"], "annotations": given["annotations"]});
        let own = json!({"name": name, "annotations": {SCHEDULED_AT: rfc3339(due)}, "ownerReferences": [controller_reference(owner)]});
        json_patch::merge(&mut object["metadata"], &inherited);
        json_patch::merge(&mut object["metadata"], &own);
        let key = Key { namespace: owner.key.namespace.clone(), name: name.into() };
        Write::Create { target: ObjectRef { kind: self.kind.clone(), key, uid: "".into() }, object }
    }
}
