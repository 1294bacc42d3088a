//! Children that are only kept equal to what was rendered: ConfigMaps, Secrets, RBAC and Ingresses. Of each, a digest is held.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use windlass_runtime::{Digest, Labels, Object, Patch, View, Write, kube::Resource};
use windlass_tidb_children::label;

/// Lists the annotations that came from a spec, so that they go when the spec drops them.
const OWN_ANNOTATIONS: &str = "windlass.dev/annotations";

/// All that is compared and replaced.
const CONTENT: [&[&str]; 5] =
    [&["data"], &["subjects"], &["automountServiceAccountToken"], &["spec", "rules"], &["spec", "tls"]];

pub trait Kind: Resource<DynamicType = (), Scope: 'static> + Serialize + 'static {}

impl<K: Resource<DynamicType = (), Scope: 'static> + Serialize + 'static> Kind for K {}

#[derive(Deserialize)]
#[serde(from = "Value", bound = "")]
pub struct Child<K>(pub Outline, PhantomData<fn() -> K>);

#[derive(PartialEq)]
pub struct Outline {
    pub instance: Box<str>,
    is_orphan: bool,
    content: Digest,
    keys: Box<[String]>,
    /// Of a role. Upstream adds a second rule on OpenShift, which is left there.
    first_rule: Digest,
    /// Of an Ingress.
    annotations: Labels,
}

impl<K> PartialEq for Child<K> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K: Kind> View for Child<K> {
    type Of = K;
}

impl<K> From<Value> for Child<K> {
    fn from(object: Value) -> Self {
        Self(Outline::of(&object), PhantomData)
    }
}

fn at<'v>(object: &'v Value, path: &[&str]) -> &'v Value {
    path.iter().fold(object, |parent, key| &parent[key])
}

impl Outline {
    fn of(object: &Value) -> Self {
        let metadata = &object["metadata"];
        let annotations = Some(&metadata["annotations"]).filter(|_| object["spec"].is_object());
        let content = Value::from_iter(CONTENT.map(|path| (path.join("."), at(object, path).clone())));
        Self {
            instance: metadata["labels"][label::INSTANCE].as_str().unwrap_or_default().into(),
            is_orphan: metadata["ownerReferences"][0].is_null(),
            content: Digest::of(&content),
            keys: object["data"].as_object().into_iter().flat_map(|data| data.keys().cloned()).collect(),
            first_rule: Digest::of(&object["rules"][0]),
            annotations: annotations.and_then(|all| Labels::deserialize(all).ok()).unwrap_or_default(),
        }
    }
}

/// Adds to an Ingress's annotations the list of them.
pub fn listed(mut annotations: Labels) -> Option<Labels> {
    let keys = Vec::from_iter(annotations.keys().cloned()).join(",");
    annotations.extend((!keys.is_empty()).then(|| (OWN_ANNOTATIONS.into(), keys)));
    Some(annotations)
}

pub fn keep<K: Kind>(wanted: &K, live: Option<&Object<Child<K>>>) -> Option<Write> {
    let Some(live) = live else { return Some(Write::create(wanted)) };
    let object = json!(wanted);
    let (old, new, mut patch) = (&live.view.0, Outline::of(&object), Patch::new(live));
    if old.content != new.content {
        let is_there = |path: &&[&str]| path.len() == 1 || object["spec"].is_object();
        patch = CONTENT
            .into_iter()
            .filter(is_there)
            .fold(patch, |patch, path| patch.set(path, at(&object, path)));
        for key in old.keys.iter().filter(|key| !new.keys.is_empty() && !new.keys.contains(key)) {
            patch = patch.set(&["data", key], ());
        }
    }
    if old.first_rule != new.first_rule {
        patch = patch.set(&["rules"], &object["rules"]);
    }
    let ours = old
        .annotations
        .get(OWN_ANNOTATIONS)
        .into_iter()
        .flat_map(|keys| keys.split(',').chain([OWN_ANNOTATIONS]));
    patch = ours.filter(|key| !new.annotations.contains_key(*key)).fold(patch, Patch::remove_annotation);
    for (key, value) in new.annotations.iter().filter(|(key, value)| old.annotations.get(*key) != Some(value))
    {
        patch = patch.annotate(key, value);
    }
    if old.is_orphan && !new.is_orphan {
        patch = patch
            .set(&["metadata", "ownerReferences"], &object["metadata"]["ownerReferences"])
            .if_unchanged();
    }
    (!patch.is_empty()).then(|| patch.into())
}
