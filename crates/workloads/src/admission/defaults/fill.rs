//! Edits to JSON that nothing has checked yet. A value of the wrong type is left for validation to name.

use serde_json::{Value, json};

/// Sets `key` if it is missing, null or `""`.
pub fn fill(object: &mut Value, key: &str, default: impl Into<Value>) {
    if object.is_object() && (object[key].is_null() || object[key] == "") {
        object[key] = default.into();
    }
}

/// The object at `key`, which is made if it is unset.
pub fn part<'a>(object: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    if object[key].is_null() {
        fill(object, key, json!({}));
    }
    object.get_mut(key).filter(|part| part.is_object())
}

/// The items of the list at `key`.
pub fn each<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Like [`fill`], in the object at the JSON pointer `path`, if there is one.
pub(super) fn fill_at(root: &mut Value, path: &str, key: &str, default: impl Into<Value>) {
    if let Some(object) = root.pointer_mut(path) {
        fill(object, key, default);
    }
}
