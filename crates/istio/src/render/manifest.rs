//! One rendered object, labelled and ready to apply.

use semver::Version;
use serde_json::Value;
use windlass_runtime::{Digest, Key, is_dns_label};

use crate::{
    class::{Class, Id},
    component::Component,
    keys, tree,
};

#[derive(Debug)]
pub struct Manifest {
    pub id: Id,
    /// The revision tag that it is part of.
    pub tag: Option<Box<str>>,
    pub digest: Digest,
    /// As text, which is a fraction of its size as a tree.
    pub json: Box<str>,
}

pub struct Stamp<'a> {
    pub owner: &'a Key,
    pub component: Component,
    pub version: &'a Version,
    pub revision: &'a str,
    pub namespace: &'a str,
}

impl Manifest {
    pub(super) fn new(mut object: Value, stamp: &Stamp) -> Result<Self, String> {
        tree::drop_nulls(&mut object);
        tree::remove(&mut object, "status");
        let id = identify(&object, stamp.namespace)?;
        match &id.key.namespace {
            Some(namespace) => tree::set(&mut object, &["metadata", "namespace"], namespace),
            None => _ = tree::remove(&mut object["metadata"], "namespace"),
        }
        for (key, value) in [
            (keys::OWNER, &*stamp.owner.name),
            (keys::OWNER_NAMESPACE, stamp.owner.namespace.as_deref().unwrap_or_default()),
            (keys::COMPONENT, &stamp.component.to_string()),
            (keys::MANAGED, keys::RECONCILE),
            (keys::INSTALLED_VERSION, &stamp.version.to_string()),
            (keys::REVISION, stamp.revision),
        ] {
            tree::set(&mut object, &["metadata", "labels", key], value);
        }
        let digest = Digest::of_bytes(object.to_string());
        tree::set(&mut object, &["metadata", "annotations", keys::RENDERED], digest.to_string());
        let tag = object["metadata"]["labels"][keys::TAG].as_str().map(Into::into);
        Ok(Self { id, tag, digest, json: object.to_string().into() })
    }

    pub fn object(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    /// A tag's webhook follows the injector that it switches off, so that no pod is injected twice.
    pub fn stage(&self) -> (u8, bool) {
        (self.id.class.stage(), self.id.class == Class::Injector && self.tag.is_some())
    }
}

fn identify(object: &Value, default_namespace: &str) -> Result<Id, String> {
    let [api_version, kind] = ["apiVersion", "kind"].map(|key| tree::text(&object[key]));
    let [name, namespace] = ["name", "namespace"].map(|key| tree::text(&object["metadata"][key]));
    let class = Class::find(api_version, kind).ok_or_else(|| {
        format!("its chart renders {name:?} as {api_version} {kind}, a kind that Windlass does not manage")
    })?;
    // Values can put any text here, and it becomes part of a URL.
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._:".contains(c);
    if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || !name.chars().all(is_allowed) {
        return Err(format!("{name:?} cannot be the name of a {kind}"));
    }
    let namespace = if namespace.is_empty() { default_namespace } else { namespace };
    match class.is_namespaced() {
        true if !is_dns_label(namespace) => {
            Err(format!("{namespace:?} cannot be the namespace of {kind} {name}"))
        }
        true => Ok(Id { class, key: Key::namespaced(namespace, name) }),
        false => Ok(Id { class, key: name.into() }),
    }
}
