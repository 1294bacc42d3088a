//! Typed access to one JSON object that remembers where it is and which keys were never asked for.
//!
//! serde would do most of this, but its errors quote the offending value, which here may be a secret.

use std::cell::RefCell;

use serde_json::Value;

use crate::error::{Error, Field, Warning};
use crate::limits;

pub struct Reader<'a> {
    pub field: Field,
    unread: Vec<(&'a str, &'a Value)>,
    warnings: &'a RefCell<Vec<Warning>>,
}

impl<'a> Reader<'a> {
    /// Null reads as an empty object.
    pub fn new(value: &'a Value, field: Field, warnings: &'a RefCell<Vec<Warning>>) -> Result<Self, Error> {
        let unread = match value {
            Value::Object(fields) => fields.iter().map(|(key, value)| (key.as_str(), value)).collect(),
            Value::Null => Vec::new(),
            other => return Err(wrong_type(&field, "an object", other)),
        };
        Ok(Self { field, unread, warnings })
    }

    /// Keys match in any case, as they do in Ignition itself: `dropIns` is in use.
    fn take(&mut self, key: &str) -> Result<Option<&'a Value>, Error> {
        let mut found = self.unread.extract_if(.., |(name, _)| name.eq_ignore_ascii_case(key));
        match (found.next(), found.next()) {
            (Some((one, _)), Some((other, _))) => {
                Err(self.field.child(key).invalid(format!("is given twice, as {one} and as {other}")))
            }
            (first, _) => Ok(first.map(|(_, value)| value).filter(|value| !value.is_null())),
        }
    }

    fn typed<T>(
        &mut self,
        key: &str,
        wanted: &str,
        get: fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let Some(value) = self.take(key)? else { return Ok(None) };
        get(value).map(Some).ok_or_else(|| wrong_type(&self.field.child(key), wanted, value))
    }

    pub fn string(&mut self, key: &str) -> Result<Option<&'a str>, Error> {
        self.typed(key, "a string", Value::as_str)
    }

    pub fn required(&mut self, key: &str) -> Result<&'a str, Error> {
        self.string(key)?
            .filter(|text| !text.is_empty())
            .ok_or_else(|| self.field.child(key).invalid("is missing"))
    }

    pub fn boolean(&mut self, key: &str) -> Result<Option<bool>, Error> {
        self.typed(key, "true or false", Value::as_bool)
    }

    pub fn integer(&mut self, key: &str) -> Result<Option<i64>, Error> {
        self.typed(key, "a whole number", Value::as_i64)
    }

    fn list(&mut self, key: &str) -> Result<&'a [Value], Error> {
        let items = self.typed(key, "a list", Value::as_array)?.map_or(&[][..], Vec::as_slice);
        if items.len() > limits::ENTRIES {
            let cause = format!("has {} entries; the limit is {}", items.len(), limits::ENTRIES);
            return Err(self.field.child(key).invalid(cause));
        }
        Ok(items)
    }

    pub fn strings(&mut self, key: &str) -> Result<Vec<&'a str>, Error> {
        let items = self.list(key)?.iter().enumerate();
        let not_a_string = |index, item| wrong_type(&self.field.child(key).index(index), "a string", item);
        items.map(|(index, item)| item.as_str().ok_or_else(|| not_a_string(index, item))).collect()
    }

    pub fn object(&mut self, key: &str) -> Result<Self, Error> {
        Self::new(self.take(key)?.unwrap_or(&Value::Null), self.field.child(key), self.warnings)
    }

    /// Visits each object of a list with the value of its `id` key, by which messages then name it.
    pub fn each(
        &mut self,
        key: &str,
        id: &str,
        mut visit: impl FnMut(&'a str, &mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let list = self.field.child(key);
        for (index, item) in self.list(key)?.iter().enumerate() {
            let mut entry = Self::new(item, list.index(index), self.warnings)?;
            let id = entry.required(id)?;
            entry.field = list.key(id);
            visit(id, &mut entry)?;
        }
        Ok(())
    }

    /// Whether `key` holds anything other than empty values.
    pub fn is_set(&mut self, key: &str) -> Result<bool, Error> {
        Ok(self.take(key)?.is_some_and(says_something))
    }

    /// Refuses the first of `keys` that is set.
    pub fn refuse(&mut self, keys: &[&str], cause: &str) -> Result<(), Error> {
        for key in keys {
            if self.is_set(key)? {
                return Err(self.field.child(key).unsupported(cause));
            }
        }
        Ok(())
    }

    pub fn warn(&self, key: &str, remark: &'static str) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < limits::WARNINGS {
            warnings.push(self.field.child(key).warning(remark));
        }
    }
}

/// Reporting here means that no reader can forget to.
impl Drop for Reader<'_> {
    fn drop(&mut self) {
        for (key, _) in &self.unread {
            self.warn(key, "is not a key of this Ignition version and is ignored");
        }
    }
}

fn says_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(_) => true,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(says_something),
    }
}

fn wrong_type(field: &Field, wanted: &str, found: &Value) -> Error {
    let found = match found {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "this number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    };
    field.invalid(format!("must be {wanted}, not {found}"))
}
