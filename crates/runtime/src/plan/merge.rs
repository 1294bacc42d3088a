//! A strategic merge patch, for the lists of a pod that controllers patch.

use serde_json::{Value, json};

pub fn merge_strategically(object: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else { return *object = patch.clone() };
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    for (field, change) in fields {
        let key = match &**field {
            "containers" | "initContainers" => Some("name"),
            "conditions" => Some("type"),
            "ownerReferences" => Some("uid"),
            _ => None,
        };
        match (key, &**field) {
            _ if change.is_null() => _ = object.as_object_mut().map(|object| object.remove(field)),
            (Some(key), _) => object[field] = merge_by(key, items(&object[field]), &items(change)).into(),
            (_, "finalizers" | "$deleteFromPrimitiveList/finalizers") => {
                let (mut names, named) = (items(&object["finalizers"]), items(change));
                names.retain(|name| !named.contains(name));
                names.extend(named.into_iter().filter(|_| field == "finalizers"));
                object["finalizers"] = names.into();
            }
            _ => merge_strategically(&mut object[field], change),
        }
    }
}

fn merge_by(key: &str, mut list: Vec<Value>, changes: &[Value]) -> Vec<Value> {
    for change in changes {
        let place = list.iter().position(|item| item[key] == change[key]).unwrap_or_else(|| {
            list.push(json!({}));
            list.len() - 1
        });
        match change["$patch"] == "delete" {
            true => _ = list.remove(place),
            false => merge_strategically(&mut list[place], change),
        }
    }
    list
}
