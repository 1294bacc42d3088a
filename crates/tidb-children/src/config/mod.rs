//! A server's TOML files: the user's settings, and the keys that the controller adds to a copy of them.

mod meaning;
mod read;

use toml::{Table, Value};
use windlass_runtime::{Digest, Labels};

pub(crate) use self::meaning::Meaning;
pub(crate) use self::read::idle_keys;
use crate::{Component, Invalid, Names};

/// The ConfigMap key of most components' only file.
pub(crate) const CONFIG_FILE: &str = "config-file";

pub(crate) enum Config<'a> {
    /// The pods mount no ConfigMap.
    Absent,
    /// The user provides the ConfigMap of this name, script included.
    Unmanaged(String),
    Managed(Vec<File<'a>>),
}

impl Config<'_> {
    pub fn unmanaged(names: Names, component: Component) -> Self {
        let set = names.set(component);
        match names.annotation(&format!("pingcap.com/{}.{set}.sha", component.name())) {
            Some("") | None => Self::Unmanaged(set),
            Some(suffix) => Self::Unmanaged(format!("{set}-{suffix}")),
        }
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Absent => Digest::default(),
            Self::Unmanaged(name) => Digest::of_bytes(name),
            Self::Managed(files) => Meaning::of(files.iter().map(|file| (file.key, &file.table))).digest(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct File<'a> {
    /// In the ConfigMap.
    pub key: &'static str,
    pub table: Table,
    /// Under the component.
    field: &'static str,
    source: Option<&'a serde_json::Value>,
}

impl<'a> File<'a> {
    pub fn read(
        key: &'static str,
        field: &'static str,
        source: Option<&'a serde_json::Value>,
    ) -> Result<Self, Invalid> {
        let table =
            source.map_or(Ok(Table::new()), read::read).map_err(|cause| Invalid::new(field, cause))?;
        Ok(Self { key, table, field, source })
    }

    /// A component's `config`, under the usual key.
    pub fn only(source: Option<&'a serde_json::Value>) -> Result<Self, Invalid> {
        Self::read(CONFIG_FILE, "config", source)
    }

    /// Moves a setting that upstream knows by another name in a map to the path that the server reads.
    pub fn accept_in_map(&mut self, alias: &str, path: &str) -> Result<(), Invalid> {
        if !self.source.is_some_and(serde_json::Value::is_object) {
            return Ok(());
        }
        let mut keys = alias.split('.');
        let last = keys.next_back().unwrap_or(alias);
        let table = keys.try_fold(&mut self.table, |table, key| table.get_mut(key)?.as_table_mut());
        table.and_then(|table| table.remove(last)).map_or(Ok(()), |value| self.set(path, value))
    }

    /// The user's settings alone, if they are TOML text.
    pub fn as_typed(&self) -> Option<Table> {
        read::read(self.source.filter(|source| source.is_string())?).ok()
    }

    pub fn get(&self, path: &str) -> Option<&Value> {
        let mut keys = path.split('.');
        let first = self.table.get(keys.next()?)?;
        keys.try_fold(first, |parent, key| parent.get(key))
    }

    /// A setting that the controller reads too.
    pub fn text(&self, path: &str) -> Result<Option<&str>, Invalid> {
        match self.get(path) {
            Some(Value::String(text)) if !text.contains('\0') => Ok(Some(text)),
            Some(_) => Err(self.refuse(path, "must be a string, with no NUL character")),
            None => Ok(None),
        }
    }

    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<(), Invalid> {
        let (field, mut table) = (self.field, &mut self.table);
        let mut keys = path.split('.');
        let last = keys.next_back().unwrap_or(path);
        for key in keys {
            let refusal =
                || Invalid::new(field, format_args!("{key} must be a table, since {path} is set in it"));
            table = table.entry(key).or_insert(Table::new().into()).as_table_mut().ok_or_else(refusal)?;
        }
        table.insert(last.into(), value.into());
        Ok(())
    }

    pub fn set_default(&mut self, path: &str, value: impl Into<Value>) -> Result<(), Invalid> {
        if self.get(path).is_some() { Ok(()) } else { self.set(path, value) }
    }

    /// Points the keys for a CA, a certificate and its key at a mounted Secret. `None` leaves one out.
    pub fn set_tls(&mut self, folder: &str, ca: Option<&str>, cert: &str, key: &str) -> Result<(), Invalid> {
        for (path, file) in [(ca, "ca.crt"), (Some(cert), "tls.crt"), (Some(key), "tls.key")] {
            if let Some(path) = path {
                self.set(path, format!("{folder}/{file}"))?;
            }
        }
        Ok(())
    }

    pub fn refuse(&self, path: &str, cause: &str) -> Invalid {
        Invalid::new(self.field, format_args!("{path} {cause}"))
    }
}

/// Tables are merged key by key; anything else in `over` replaces.
pub(crate) fn merge(table: &mut Table, over: &Table) {
    for (key, value) in over {
        match (table.get_mut(key), value) {
            (Some(Value::Table(inner)), Value::Table(over)) => merge(inner, over),
            _ => drop(table.insert(key.clone(), value.clone())),
        }
    }
}

/// A component's `config` as TOML text, with `labels` added to the table at `path`.
pub fn with_labels(
    config: Option<&serde_json::Value>,
    path: &str,
    labels: &Labels,
) -> Result<String, Invalid> {
    let mut file = File::only(config)?;
    let mut table = file.get(path).and_then(Value::as_table).cloned().unwrap_or_default();
    table.extend(labels.iter().map(|(key, value)| (key.clone(), value.as_str().into())));
    if !table.is_empty() {
        file.set(path, table)?;
    }
    Ok(file.table.to_string())
}
