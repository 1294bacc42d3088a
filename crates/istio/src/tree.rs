//! Merging and editing free-form JSON.

use std::collections::{HashMap, VecDeque};

use serde_json::{Map, Value, json};

pub fn at<'a>(tree: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(tree, |parent, key| &parent[key])
}

/// Empty if it is not text.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Text without its quotes, and anything else as JSON.
pub fn printed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn items_mut(value: Option<&mut Value>) -> &mut [Value] {
    value.and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

/// Makes maps of whatever is in the way.
pub fn entry<'a>(tree: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(tree, |parent, key| {
        if !parent.is_object() {
            *parent = Value::Object(Map::new());
        }
        &mut parent[key]
    })
}

pub fn set(tree: &mut Value, path: &[&str], value: impl serde::Serialize) {
    *entry(tree, path) = json!(value);
}

pub fn remove(tree: &mut Value, key: &str) -> Option<Value> {
    tree.as_object_mut()?.remove(key)
}

pub fn drop_nulls(tree: &mut Value) {
    match tree {
        Value::Object(fields) => fields.retain(|_, field| {
            drop_nulls(field);
            !field.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Maps are merged, a null removes its key, and anything else replaces.
pub fn merge(base: &mut Value, patch: &Value) {
    merge_by(base, patch, |_| None);
}

/// Gives the field that identifies the items of the list at a path, if they are merged.
pub type ListKeys = fn(&[&str]) -> Option<&'static str>;

/// As [`merge`], but for the lists that have a key.
pub fn merge_by(base: &mut Value, patch: &Value, keys: ListKeys) {
    merge_at(base, patch, &mut Vec::new(), keys);
}

fn merge_at<'a>(base: &mut Value, patch: &'a Value, path: &mut Vec<&'a str>, keys: ListKeys) {
    match (patch, keys(path)) {
        (Value::Object(fields), _) => {
            if !base.is_object() {
                *base = json!({});
            }
            for (key, field) in fields {
                if field.is_null() {
                    remove(base, key);
                } else {
                    path.push(key);
                    merge_at(&mut base[key], field, path, keys);
                    path.pop();
                }
            }
        }
        (Value::Array(patches), Some(key)) if base.is_array() => {
            *base =
                merge_list(items(base), patches, key, |item, patch| merge_at(item, patch, path, keys)).into();
        }
        _ => {
            *base = patch.clone();
            drop_nulls(base);
        }
    }
}

/// Merges items that have the same `key`, in the order of a strategic merge patch: that of `patches`, with each
/// untouched item ahead of the first patched one that it preceded. Another order would restart adopted pods.
pub fn merge_list<'a>(
    base: &[Value],
    patches: &'a [Value],
    key: &str,
    mut merge_item: impl FnMut(&mut Value, &'a Value),
) -> Vec<Value> {
    let places: HashMap<_, _> =
        base.iter().enumerate().rev().map(|(place, item)| (&item[key], place)).collect();
    let (mut patched, mut seen) = (Vec::new(), HashMap::new());
    for patch in patches {
        let index = *seen.entry(&patch[key]).or_insert_with(|| {
            let place = places.get(&patch[key]).copied();
            patched.push((place, place.map_or(Value::Null, |place| base[place].clone())));
            patched.len() - 1
        });
        merge_item(&mut patched[index].1, patch);
    }
    let mut untouched: VecDeque<_> =
        base.iter().enumerate().filter(|(_, item)| !seen.contains_key(&item[key])).collect();
    let mut merged = Vec::new();
    for (place, item) in patched {
        while let Some((_, earlier)) = untouched.pop_front_if(|(before, _)| Some(*before) < place) {
            merged.push(earlier.clone());
        }
        merged.push(item);
    }
    merged.extend(untouched.into_iter().map(|(_, item)| item.clone()));
    merged
}
