//! What TOML files say, apart from how they are written.

use std::fmt::Write as _;

use toml::{Table, Value};
use windlass_runtime::Digest;

/// A digest of each setting's path and of its value, in order. An empty table says nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Meaning(Box<[(Digest, Digest)]>);

impl Meaning {
    pub fn of<'t>(files: impl IntoIterator<Item = (&'t str, &'t Table)>) -> Self {
        let mut settings = Vec::new();
        for (file, table) in files {
            // The file counts even if it is empty: a pod does not start without it.
            settings.push((Digest::of_bytes(file), Digest::default()));
            collect(table, Digest::of_bytes(file), &mut settings);
        }
        settings.sort_unstable();
        Self(settings.into())
    }

    /// How [`settings`](Self::settings) knows a dotted path in a file.
    pub fn path(file: &str, path: &str) -> Digest {
        path.split('.').fold(Digest::of_bytes(file), |parent, key| parent.and(Digest::of_bytes(key)))
    }

    pub fn settings(&self) -> impl Iterator<Item = (Digest, Digest)> {
        self.0.iter().copied()
    }

    pub fn get(&self, path: Digest) -> Option<Digest> {
        self.0.binary_search_by_key(&path, |(path, _)| *path).ok().map(|found| self.0[found].1)
    }

    pub fn has_file(&self, file: &str) -> bool {
        self.get(Digest::of_bytes(file)).is_some()
    }

    pub fn digest(&self) -> Digest {
        self.settings().fold(Digest::default(), |sum, (path, value)| sum.and(path).and(value))
    }
}

fn collect(table: &Table, parent: Digest, settings: &mut Vec<(Digest, Digest)>) {
    for (key, value) in table {
        let path = parent.and(Digest::of_bytes(key));
        match value {
            Value::Table(table) => collect(table, path, settings),
            value => {
                let mut spelling = String::new();
                spell(value, &mut spelling);
                settings.push((path, Digest::of_bytes(spelling)));
            }
        }
    }
}

/// Not the toml crate's spelling, which a new release of it may change.
fn spell(value: &Value, out: &mut String) {
    let _infallible = match value {
        Value::String(text) => write!(out, "s{}:{text}", text.len()),
        Value::Integer(integer) => write!(out, "i{integer};"),
        Value::Float(float) => write!(out, "f{};", float.to_bits()),
        Value::Boolean(switch) => write!(out, "b{switch};"),
        Value::Datetime(time) => write!(out, "d{time};"),
        Value::Table(table) => write!(out, "t{};", Meaning::of([("", table)]).digest()),
        Value::Array(items) => {
            items.iter().for_each(|item| spell(item, out));
            write!(out, "a{};", items.len())
        }
    };
}
