//! Writes to the API. Each is bound to the incarnation that was observed, and none replaces an object.

use std::{collections::HashMap, fmt};

use kube::api::{DeleteParams, PatchParams, PostParams, Preconditions};
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use crate::{ApiError, Key, Object, ObjectRef, client::Request};

#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    /// The name is always fixed, so that a lost reply cannot lead to a second object.
    Create {
        target: ObjectRef,
        object: Value,
    },
    /// The same, from text: for an object whose bytes matter, or of which a plan makes hundreds.
    CreateRaw {
        target: ObjectRef,
        json: String,
    },
    Patch(Patch),
    /// Server-side apply, forced: creates the object, or sets these fields of it whoever set them before.
    Apply {
        target: ObjectRef,
        manager: &'static str,
        /// As text, which for a large object is a fraction of its size as a tree.
        json: String,
    },
    /// Succeeds if the object is already gone.
    Delete {
        target: ObjectRef,
        version: Option<u64>,
        manner: Deletion,
    },
    /// Succeeds if the pod is gone. A refusal, as by a PodDisruptionBudget, becomes an Event and no failure.
    Evict {
        target: ObjectRef,
    },
}

/// How an object is deleted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deletion {
    /// It goes first, and what it owns follows.
    Background,
    /// It stays until what it owns has gone.
    Foreground,
    /// What it owns stays.
    Orphan,
    /// A pod goes without its kubelet having confirmed that it stopped.
    Forced,
}

impl Write {
    pub fn create<K: kube::Resource<DynamicType = (), Scope: 'static> + Serialize>(object: &K) -> Self {
        let meta = object.meta();
        let name = meta.name.as_deref().unwrap_or_default().into();
        let key = Key { namespace: meta.namespace.as_deref().map(Into::into), name };
        Self::Create { target: ObjectRef::named::<K>(key), object: json!(object) }
    }

    pub fn create_raw<K: kube::Resource<DynamicType = (), Scope: 'static>>(key: Key, json: String) -> Self {
        Self::CreateRaw { target: ObjectRef::named::<K>(key), json }
    }

    pub fn apply(target: ObjectRef, manager: &'static str, object: &Value) -> Self {
        Self::Apply { target, manager, json: object.to_string() }
    }

    pub fn delete<V>(object: &Object<V>) -> Self {
        Self::delete_as(object, Deletion::Background)
    }

    pub fn delete_as<V>(object: &Object<V>, manner: Deletion) -> Self {
        Self::Delete { target: object.id.clone(), version: None, manner }
    }

    pub fn delete_if_unchanged<V>(object: &Object<V>) -> Self {
        Self::Delete {
            target: object.id.clone(),
            version: Some(object.version),
            manner: Deletion::Background,
        }
    }

    pub fn evict<V>(pod: &Object<V>) -> Self {
        Self::Evict { target: pod.id.clone() }
    }

    pub fn target(&self) -> &ObjectRef {
        match self {
            Self::Create { target, .. } | Self::CreateRaw { target, .. } | Self::Apply { target, .. } => {
                target
            }
            Self::Delete { target, .. } | Self::Evict { target } => target,
            Self::Patch(patch) => &patch.target,
        }
    }

    pub fn verb(&self) -> &'static str {
        match self {
            Self::Create { .. } | Self::CreateRaw { .. } => "create",
            Self::Patch(_) => "patch",
            Self::Apply { .. } => "apply",
            Self::Delete { .. } => "delete",
            Self::Evict { .. } => "evict",
        }
    }

    pub(crate) fn to_request(&self) -> Result<Request, ApiError> {
        self.request(false)
    }

    /// With `dry_run`, the server checks the write and answers as usual, but stores nothing.
    pub(crate) fn request(&self, dry_run: bool) -> Result<Request, ApiError> {
        let ObjectRef { kind, key, uid } = self.target();
        let (collection, name) = (kind.collection(key.namespace.as_deref()), &*key.name);
        let post = PostParams { dry_run, ..PostParams::default() };
        Ok(match self {
            Self::Create { object, .. } => collection.create(&post, serde_json::to_vec(object)?)?,
            Self::CreateRaw { json, .. } => collection.create(&post, json.clone().into_bytes())?,
            Self::Patch(patch) => {
                let form =
                    if patch.strategic { kube::api::Patch::Strategic } else { kube::api::Patch::Merge };
                let params = PatchParams { dry_run, ..PatchParams::default() };
                let body = form(patch.with_preconditions());
                match patch.subresource {
                    Some(subresource) => collection.patch_subresource(subresource, name, &params, &body)?,
                    None => collection.patch(name, &params, &body)?,
                }
            }
            Self::Apply { manager, json, .. } => {
                let object: &RawValue = serde_json::from_str(json)?;
                collection.patch(
                    name,
                    &PatchParams { dry_run, ..PatchParams::apply(manager).force() },
                    &kube::api::Patch::Apply(object),
                )?
            }
            Self::Delete { version, manner, .. } => {
                let resource_version = version.map(|version| version.to_string());
                let preconditions = Preconditions { uid: Some(uid.to_string()), resource_version };
                let params = match manner {
                    Deletion::Background => DeleteParams::background(),
                    Deletion::Foreground => DeleteParams::foreground(),
                    Deletion::Orphan => DeleteParams::orphan(),
                    Deletion::Forced => DeleteParams::background().grace_period(0),
                };
                collection.delete(name, &DeleteParams { dry_run, ..params.preconditions(preconditions) })?
            }
            Self::Evict { .. } => {
                let eviction = json!({
                    "apiVersion": "policy/v1",
                    "kind": "Eviction",
                    "metadata": {"name": name},
                    "deleteOptions": {"preconditions": {"uid": uid}},
                });
                collection.create_subresource("eviction", name, &post, serde_json::to_vec(&eviction)?)?
            }
        })
    }
}

/// A JSON merge patch: fields that it does not name are kept, and a list is replaced whole.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Patch {
    pub target: ObjectRef,
    pub body: Value,
    pub subresource: Option<&'static str>,
    observed: u64,
    conditional: bool,
    strategic: bool,
}

impl Patch {
    pub fn new<V>(object: &Object<V>) -> Self {
        let (target, observed) = (object.id.clone(), object.version);
        Self { target, body: json!({}), subresource: None, observed, conditional: false, strategic: false }
    }

    /// Writes to the status subresource, and only if the object is unchanged: a status describes what was
    /// observed, and its conditions may have other writers.
    pub fn status<V>(object: &Object<V>, status: impl Serialize) -> Self {
        Self { subresource: Some("status"), ..Self::new(object) }.set(&["status"], status).if_unchanged()
    }

    /// Fails with a conflict if anyone has written the object since it was observed. That includes an
    /// earlier step of the same plan. The pass then runs again on the newer object.
    pub fn if_unchanged(self) -> Self {
        Self { conditional: true, ..self }
    }

    /// Merges lists by their items' keys, as containers by name. Only Kubernetes' own kinds can.
    pub fn strategic(self) -> Self {
        Self { strategic: true, ..self }
    }

    pub fn is_strategic(&self) -> bool {
        self.strategic
    }

    pub fn on(self, subresource: &'static str) -> Self {
        Self { subresource: Some(subresource), ..self }
    }

    /// `None` removes the field.
    pub fn set(mut self, path: &[&str], value: impl Serialize) -> Self {
        *path.iter().fold(&mut self.body, |parent, field| &mut parent[field]) = json!(value);
        self
    }

    /// Turns `from` into `to` at `path`: names only what differs, and removes what `to` lacks.
    pub fn change(self, path: &[&str], from: &impl Serialize, to: &impl Serialize) -> Self {
        match difference(&json!(from), &json!(to)) {
            Some(difference) => self.set(path, difference),
            None => self,
        }
    }

    /// `None` removes the label.
    pub fn label(self, key: &str, value: Option<&str>) -> Self {
        self.set(&["metadata", "labels", key], value)
    }

    pub fn annotate(self, key: &str, value: impl AsRef<str>) -> Self {
        self.set(&["metadata", "annotations", key], value.as_ref())
    }

    pub fn remove_annotation(self, key: &str) -> Self {
        self.set(&["metadata", "annotations", key], Value::Null)
    }

    pub fn is_empty(&self) -> bool {
        self.body == json!({})
    }

    pub fn changes_pod_template(&self) -> bool {
        self.body.pointer("/spec/template").is_some()
    }

    /// Does to `object` what the API server would, preconditions aside.
    pub fn apply_to(&self, object: &mut Value) {
        match self.strategic {
            true => super::merge_strategically(object, &self.body),
            false => json_patch::merge(object, &self.body),
        }
    }

    /// The version that the object must still have.
    pub fn precondition(&self) -> Option<u64> {
        self.conditional.then_some(self.observed)
    }

    fn with_preconditions(&self) -> Value {
        let mut body = self.body.clone();
        body["metadata"]["uid"] = json!(self.target.uid);
        if let Some(version) = self.precondition() {
            body["metadata"]["resourceVersion"] = json!(version.to_string());
        }
        body
    }
}

pub(super) fn coalesce(writes: impl Iterator<Item = Write>) -> Vec<Write> {
    let (mut all, mut places) = (Vec::new(), HashMap::new());
    for write in writes {
        // Joining strategic patches would take each list's key.
        if let Write::Patch(patch @ Patch { strategic: false, .. }) = &write {
            let ObjectRef { kind, key, uid } = patch.target.clone();
            let place =
                *places.entry((kind, key, uid, patch.observed, patch.subresource)).or_insert(all.len());
            if let Some(Write::Patch(first)) = all.get_mut(place) {
                first.conditional |= patch.conditional;
                add_fields(&mut first.body, &patch.body);
                continue;
            }
        }
        all.push(write);
    }
    all
}

/// Unlike applying a merge patch, this keeps the nulls that remove fields.
fn add_fields(body: &mut Value, more: &Value) {
    match (body, more) {
        (Value::Object(body), Value::Object(more)) => {
            more.iter().for_each(|(key, value)| add_fields(body.entry(key).or_insert(Value::Null), value));
        }
        (body, more) => *body = more.clone(),
    }
}

fn difference(from: &Value, to: &Value) -> Option<Value> {
    let (Value::Object(from), Value::Object(to)) = (from, to) else {
        return (from != to).then(|| to.clone());
    };
    let field = |key: &String| {
        let [from, to] = [from, to].map(|side| side.get(key).unwrap_or(&Value::Null));
        Some((key.clone(), difference(from, to)?))
    };
    let removed = from.keys().filter(|key| !to.contains_key(*key));
    let fields: serde_json::Map<_, _> = to.keys().chain(removed).filter_map(field).collect();
    (!fields.is_empty()).then_some(Value::Object(fields))
}

impl From<Patch> for Write {
    fn from(patch: Patch) -> Self {
        Self::Patch(patch)
    }
}

/// Shows no created object, no value of a Secret or ConfigMap, no pod template that is kept as text, and
/// nothing inside a list, where embedded files and environments live.
impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.verb(), self.target())?;
        let Self::Patch(patch) = self else { return Ok(()) };
        let mut fields = Vec::new();
        describe(&patch.body, "", patch.target.kind.name() == "Secret", &mut fields);
        write!(f, ": {}", fields.join(", "))
    }
}

fn describe(value: &Value, path: &str, secret: bool, fields: &mut Vec<String>) {
    let name = path.trim_start_matches('.').trim_start_matches("metadata.annotations.");
    match value {
        Value::Object(children) => {
            children
                .iter()
                .for_each(|(key, child)| describe(child, &format!("{path}.{key}"), secret, fields));
        }
        Value::Null => fields.push(format!("{name} removed")),
        Value::Array(items) => fields.push(format!("{name}=[{} items]", items.len())),
        _ if secret => fields.push(format!("{name}=<redacted>")),
        Value::String(text) if path.starts_with(".data.") || text.contains(r#""env":"#) => {
            fields.push(format!("{name}=<{} bytes>", text.len()));
        }
        scalar => fields.push(format!("{name}={scalar}")),
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Secret;

    use super::*;

    #[derive(PartialEq, serde::Deserialize)]
    struct AnySecret {}

    impl crate::View for AnySecret {
        type Of = Secret;
    }

    fn secret() -> Object<AnySecret> {
        let metadata = json!({"namespace": "db", "name": "root", "uid": "u1", "resourceVersion": "7"});
        Object::from_json(&json!({"metadata": metadata})).unwrap()
    }

    fn sent(write: impl Into<Write>) -> Value {
        serde_json::from_slice(write.into().to_request().unwrap().body()).unwrap()
    }

    #[test]
    fn every_change_to_an_object_names_its_uid() {
        let secret = secret();

        assert_eq!(sent(Patch::new(&secret))["metadata"], json!({"uid": "u1"}));
        assert_eq!(
            sent(Patch::new(&secret).if_unchanged())["metadata"],
            json!({"uid": "u1", "resourceVersion": "7"})
        );
        assert_eq!(sent(Write::delete(&secret))["preconditions"], json!({"uid": "u1"}));
        assert_eq!(sent(Write::evict(&secret))["deleteOptions"]["preconditions"], json!({"uid": "u1"}));
    }

    #[test]
    fn patches_of_one_object_that_are_sent_together_become_one() {
        let secret = secret();
        let patches = [
            Patch::new(&secret).label("kept", Some("yes")),
            Patch::status(&secret, 1),
            Patch::new(&secret).label("gone", None).if_unchanged(),
        ];

        let [both, status] = coalesce(patches.into_iter().map(Write::from)).try_into().unwrap();

        let metadata = json!({"labels": {"kept": "yes", "gone": null}, "uid": "u1", "resourceVersion": "7"});
        assert_eq!(sent(both), json!({"metadata": metadata}));
        assert_eq!(status, Patch::status(&secret, 1).into());
    }

    #[test]
    fn a_change_names_only_what_differs() {
        let from = json!({"same": {"a": 1}, "gone": 1, "list": [1, 2], "map": {"gone": 1, "same": 2}});
        let to = json!({"same": {"a": 1}, "new": {}, "list": [1], "map": {"same": 2}});

        assert_eq!(
            Patch::new(&secret()).change(&["status"], &from, &to).body,
            json!({"status": {"gone": null, "new": {}, "list": [1], "map": {"gone": null}}})
        );
        assert!(Patch::new(&secret()).change(&["status"], &to, &to).is_empty());
    }

    #[test]
    fn config_text_and_stored_pod_templates_are_not_shown() {
        let mut fields = Vec::new();
        let template = r#"{"env":[{"value":"hunter2"}]}"#;
        let body =
            json!({"data": {"file": "key = 'hunter2'"}, "metadata": {"annotations": {"last": template}}});
        describe(&body, "", false, &mut fields);

        assert_eq!(fields, ["data.file=<15 bytes>", "last=<29 bytes>"]);
    }

    #[test]
    fn a_shown_write_gives_no_secret_away() {
        let patch =
            Patch::new(&secret()).set(&["data", "password"], "aHVudGVyMg==").set(&["list"], ["hunter2"]);

        assert_eq!(
            Write::from(patch).to_string(),
            "patch Secret db/root: data.password=<redacted>, list=[1 items]"
        );
    }
}
