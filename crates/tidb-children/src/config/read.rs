//! Reads a `config` field, which is TOML text or a map.

use serde_json::Value as Json;
use toml::{Table, Value};

const MAX_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 16;

/// On its way to the API server `1.0` becomes `1`, and the servers refuse an integer for these settings.
const FLOATS: [&str; 13] = [
    "admission-max-result-mb",
    "capacity-mb",
    "discardable-ratio",
    "feedback-probability",
    "high-pri-pool-ratio",
    "high-space-ratio",
    "low-space-ratio",
    "memory-guard-ratio",
    "overlap_threshold",
    "param",
    "pseudo-estimate-ratio",
    "sample-ratio",
    "tolerant-size-ratio",
];

/// A message names a key or a place, but quotes no value: configs hold credentials at times.
#[derive(Debug, thiserror::Error)]
pub(super) enum ReadError {
    #[error("must be TOML text or a map")]
    Neither,
    #[error("is not valid TOML: line {line}, column {column}: {message}")]
    Syntax { line: usize, column: usize, message: String },
    #[error("is larger than {} KiB", MAX_BYTES >> 10)]
    TooLarge,
    #[error("is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("{0} holds a null in a list, which TOML cannot express")]
    NullItem(String),
    #[error("{0} is too large for an integer of TOML")]
    Overflow(String),
}

pub(super) fn read(source: &Json) -> Result<Table, ReadError> {
    let table = match source {
        Json::String(text) if text.len() > MAX_BYTES => return Err(ReadError::TooLarge),
        Json::String(text) => {
            // The parser would keep a carriage return inside a string of several lines.
            let text = text.replace("\r\n", "\n");
            text.parse().map_err(|error| syntax_error(&text, &error))?
        }
        Json::Object(map) => table_of(map.iter().filter(|(key, _)| !is_idle(key)))?,
        _ => return Err(ReadError::Neither),
    };
    let mut room = MAX_BYTES;
    table.iter().try_for_each(|(key, value)| measure(value, key.len(), 1, &mut room))?;
    Ok(table)
}

/// The top-level keys of a map that are left out.
pub(crate) fn idle_keys(source: &Json) -> impl Iterator<Item = &String> {
    source.as_object().into_iter().flat_map(|map| map.keys()).filter(|key| is_idle(key))
}

/// Upstream drops a key such as `log.level`. To read it as a path would switch on, at a takeover, a setting that
/// the servers have never run with.
fn is_idle(key: &str) -> bool {
    key.contains('.')
}

fn syntax_error(text: &str, error: &toml::de::Error) -> ReadError {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    let line = before.matches('\n').count() + 1;
    // Text copied from a web page has these, and no editor shows them.
    let is_odd_space = |c: &char| c.is_whitespace() && !c.is_ascii();
    let message = match text.lines().nth(line - 1).and_then(|line| line.chars().find(is_odd_space)) {
        Some(space) => format!("{} (the line has the space U+{:04X})", error.message(), u32::from(space)),
        None => error.message().into(),
    };
    ReadError::Syntax { line, column, message }
}

/// A null is a key that is not set.
fn table_of<'j>(entries: impl Iterator<Item = (&'j String, &'j Json)>) -> Result<Table, ReadError> {
    let set = entries.filter(|(_, value)| !value.is_null());
    set.map(|(key, value)| Ok((key.clone(), value_of(key, value)?))).collect()
}

fn value_of(key: &str, json: &Json) -> Result<Value, ReadError> {
    Ok(match json {
        Json::Null => return Err(ReadError::NullItem(key.into())),
        Json::Bool(switch) => (*switch).into(),
        Json::String(text) => text.as_str().into(),
        Json::Number(number) => {
            let is_float = number.is_f64() || FLOATS.contains(&key);
            let value =
                if is_float { number.as_f64().map(Value::from) } else { number.as_i64().map(Value::from) };
            value.ok_or_else(|| ReadError::Overflow(key.into()))?
        }
        Json::Array(items) => {
            Value::Array(items.iter().map(|item| value_of(key, item)).collect::<Result<_, _>>()?)
        }
        Json::Object(map) => table_of(map.iter())?.into(),
    })
}

/// Each setting counts with its whole path, since the header of each table repeats that.
fn measure(value: &Value, path: usize, depth: usize, room: &mut usize) -> Result<(), ReadError> {
    if depth > MAX_DEPTH {
        return Err(ReadError::TooDeep);
    }
    *room = room.checked_sub(path + value.as_str().map_or(1, str::len)).ok_or(ReadError::TooLarge)?;
    match value {
        Value::Table(table) => {
            table.iter().try_for_each(|(key, value)| measure(value, path + key.len(), depth + 1, room))
        }
        Value::Array(items) => items.iter().try_for_each(|item| measure(item, path, depth + 1, room)),
        _ => Ok(()),
    }
}
