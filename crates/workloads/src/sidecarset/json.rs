//! Reading and extending the lists of a pod that is kept as JSON.

use std::collections::HashSet;

use serde_json::Value;

pub use crate::pods::draft::items;

/// Empty if the field is absent.
pub fn text<'a>(object: &'a Value, field: &str) -> &'a str {
    object[field].as_str().unwrap_or_default()
}

pub fn named<'a>(list: &'a Value, name: &str) -> Option<&'a Value> {
    items(list).iter().find(|item| item["name"] == name)
}

/// Adds to a list of `object` those of `more` whose `key` no earlier item has.
pub fn add_missing<'a>(object: &mut Value, list: &str, key: &str, more: impl IntoIterator<Item = &'a Value>) {
    let present = items(&object[list]);
    let mut taken: HashSet<_> = present.iter().map(|item| text(item, key)).collect();
    let missing: Vec<_> = more.into_iter().filter(|item| taken.insert(text(item, key))).cloned().collect();
    if !missing.is_empty() {
        object[list] = present.iter().cloned().chain(missing).collect();
    }
}
