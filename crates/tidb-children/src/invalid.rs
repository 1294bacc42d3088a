//! Why a spec is refused.

use std::fmt::Display;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {cause}")]
pub struct Invalid {
    pub field: String,
    pub cause: String,
}

impl Invalid {
    pub fn new(field: impl Display, cause: impl Display) -> Self {
        Self { field: field.to_string(), cause: cause.to_string() }
    }

    /// Puts the path of the parent before the field's. Paths are built only for a spec that is refused.
    pub fn under(self, path: impl FnOnce(String) -> String) -> Self {
        Self { field: path(self.field), ..self }
    }
}

pub fn require(holds: bool, field: impl Display, cause: impl Display) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(field, cause)) }
}
