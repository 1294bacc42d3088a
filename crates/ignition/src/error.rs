//! Errors and warnings, and the field paths they name.

use std::fmt;

/// Why a config is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {cause}")]
pub struct Error {
    field: Field,
    cause: String,
    unsupported: bool,
}

impl Error {
    /// The path of the field at fault, such as `spec.config.storage.files["/etc/motd"].mode`.
    pub fn field(&self) -> &str {
        &self.field.path
    }

    /// The path or name of the file, directory, link, unit or user at fault, if it is one.
    pub fn entry(&self) -> Option<&str> {
        self.field.entry.as_deref()
    }

    /// True if the config is well formed but asks for something that cannot be done to a running node.
    pub fn is_unsupported(&self) -> bool {
        self.unsupported
    }
}

/// Something in a document that is accepted but will not do what its author may expect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    field: Field,
    remark: &'static str,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.remark)
    }
}

/// A place in a MachineConfig. Entries go by key, as an index means nothing once documents are merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    path: String,
    entry: Option<String>,
}

impl Field {
    pub fn spec(path: &str) -> Self {
        Self { path: format!("spec.{path}"), entry: None }
    }

    pub fn config(path: &str) -> Self {
        Self { path: format!("spec.config.{path}"), entry: None }
    }

    pub fn child(&self, name: &str) -> Self {
        Self { path: format!("{}.{}", self.path, abridged(name)), entry: self.entry.clone() }
    }

    pub fn index(&self, index: usize) -> Self {
        Self { path: format!("{}[{index}]", self.path), entry: self.entry.clone() }
    }

    pub fn key(&self, key: &str) -> Self {
        // A key too long to be valid is not worth copying into the path of each of its fields.
        let own = || (key.len() <= crate::limits::PATH_BYTES).then(|| key.to_owned());
        Self { path: format!("{}[\"{}\"]", self.path, abridged(key)), entry: self.entry.clone().or_else(own) }
    }

    pub fn invalid(&self, cause: impl Into<String>) -> Error {
        Error { field: self.clone(), cause: cause.into(), unsupported: false }
    }

    pub fn unsupported(&self, cause: impl Into<String>) -> Error {
        Error { unsupported: true, ..self.invalid(cause) }
    }

    pub fn warning(&self, remark: &'static str) -> Warning {
        Warning { field: self.clone(), remark }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

/// A user's text made fit for one line of a status message.
pub(crate) fn abridged(text: &str) -> String {
    let mut rest = text.chars();
    let start: String = rest.by_ref().take(120).flat_map(char::escape_debug).collect();
    if rest.next().is_some() { start + "..." } else { start }
}
