//! An Ignition document as declared, and its form as version 3.5.0 JSON.
//!
//! `None` always means "not said", which a merge fills in from the earlier document.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::Secret;
use crate::error::Field;

/// The only user that a config may declare.
pub(crate) const CORE: &str = "core";

/// The parts of an Ignition document that can be applied to a running node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// Files, directories and links by path: they share one key space.
    pub(crate) nodes: IndexMap<String, Node>,
    pub(crate) units: IndexMap<String, Unit>,
    pub(crate) core: Option<User>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub kind: Kind,
    pub overwrite: Option<bool>,
    pub user: Option<Owner>,
    pub group: Option<Owner>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    File { mode: Option<u32>, contents: Contents },
    Directory { mode: Option<u32> },
    Link { target: String, hard: Option<bool> },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contents {
    pub source: Option<Secret<String>>,
    pub gzip: Option<bool>,
    pub hash: Option<String>,
}

/// The user or group that owns a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    Id(u32),
    /// To be looked up on the node.
    Name(String),
}

impl Default for Owner {
    fn default() -> Self {
        Self::Id(0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Unit {
    pub contents: Option<Secret<String>>,
    pub dropins: IndexMap<String, Option<Secret<String>>>,
    pub enabled: Option<bool>,
    pub mask: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct User {
    pub ssh_keys: IndexSet<String>,
    pub password_hash: Option<Secret<String>>,
}

impl Config {
    /// Whether the document has a file, directory, link, unit or user with this path or name.
    pub fn declares(&self, entry: &str) -> bool {
        self.nodes.contains_key(entry)
            || self.units.contains_key(entry)
            || (entry == CORE && self.core.is_some())
    }

    /// The document as Ignition 3.5.0, without empty objects and lists.
    pub fn to_json(&self) -> Value {
        let nodes = |list| {
            let nodes = self.nodes.iter().filter(|(_, node)| node.kind.list() == list);
            (list, nodes.map(|(path, node)| node.to_json(path)).collect())
        };
        let units = self.units.iter().map(|(name, unit)| unit.to_json(name));
        object([
            ("ignition", json!({ "version": "3.5.0" })),
            ("passwd", object([("users", self.core.iter().map(User::to_json).collect())])),
            ("storage", object([nodes("directories"), nodes("files"), nodes("links")])),
            ("systemd", object([("units", units.collect())])),
        ])
    }
}

impl Kind {
    /// The list under `storage` that holds this kind.
    fn list(&self) -> &'static str {
        match self {
            Self::File { .. } => "files",
            Self::Directory { .. } => "directories",
            Self::Link { .. } => "links",
        }
    }
}

impl Node {
    pub fn field(&self, path: &str) -> Field {
        Field::config("storage").child(self.kind.list()).key(path)
    }

    fn to_json(&self, path: &str) -> Value {
        let common = [
            ("path", json!(path)),
            ("overwrite", json!(self.overwrite)),
            ("user", json!(self.user)),
            ("group", json!(self.group)),
        ];
        let particular = match &self.kind {
            Kind::File { mode, contents } => vec![("mode", json!(mode)), ("contents", contents.to_json())],
            Kind::Directory { mode } => vec![("mode", json!(mode))],
            Kind::Link { target, hard } => vec![("target", json!(target)), ("hard", json!(hard))],
        };
        object(common.into_iter().chain(particular))
    }
}

impl Contents {
    fn to_json(&self) -> Value {
        object([
            ("source", json!(self.source.as_deref())),
            ("compression", json!(self.gzip.map(|gzip| if gzip { "gzip" } else { "" }))),
            ("verification", object([("hash", json!(self.hash))])),
        ])
    }
}

impl Unit {
    fn to_json(&self, name: &str) -> Value {
        let dropins = self.dropins.iter();
        let dropins =
            dropins.map(|(name, text)| object([("name", json!(name)), ("contents", json!(text.as_deref()))]));
        object([
            ("name", json!(name)),
            ("contents", json!(self.contents.as_deref())),
            ("dropins", dropins.collect()),
            ("enabled", json!(self.enabled)),
            ("mask", json!(self.mask)),
        ])
    }
}

impl User {
    fn to_json(&self) -> Value {
        object([
            ("name", json!(CORE)),
            ("passwordHash", json!(self.password_hash.as_deref())),
            ("sshAuthorizedKeys", self.ssh_keys.iter().map(String::as_str).collect()),
        ])
    }
}

fn object(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    let said = fields.into_iter().filter(|(_, value)| match value {
        Value::Null => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    });
    Value::Object(said.map(|(name, value)| (name.to_owned(), value)).collect::<Map<_, _>>())
}
