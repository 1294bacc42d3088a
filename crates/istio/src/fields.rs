//! Tells drift from the API server's record of who set which field.
//!
//! Whoever changes or removes a field takes it from its manager. So an object is as it was applied while that
//! manager still has every field of it. No value is compared, and so defaults, respelt quantities and the work of
//! mutating webhooks never look like drift.

use std::collections::BTreeMap;

use serde_json::{Map, Value, value::RawValue};

/// The server records no manager for these.
const IDENTITY: [&str; 4] = [".apiVersion", ".kind", ".metadata.name", ".metadata.namespace"];

/// Whether `fields`, in the format FieldsV1, has every field of the object `json`.
pub fn cover(fields: &str, json: &str) -> bool {
    match (serde_json::from_str::<Map<_, _>>(fields), serde_json::from_str(json)) {
        (Ok(fields), Ok(object)) => has_keys(&fields, object, ""),
        _ => false,
    }
}

/// The object is taken apart only as far as the record goes, which leaves a CRD's schema unread.
fn has_all(owned: &Value, wanted: &RawValue, path: &str) -> bool {
    match owned.as_object().filter(|parts| parts.keys().any(|part| part != ".")) {
        None => true,
        Some(parts) if wanted.get().starts_with('[') => has_items(parts, wanted, path),
        Some(parts) => has_keys(parts, wanted, path),
    }
}

fn has_keys(owned: &Map<String, Value>, wanted: &RawValue, path: &str) -> bool {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(wanted.get()).unwrap_or_default();
    fields.into_iter().all(|(key, field)| {
        let path = format!("{path}.{key}");
        match owned.get(&format!("f:{key}")) {
            Some(owned) => has_all(owned, field, &path),
            None => IDENTITY.contains(&&*path) || leaves_no_record(&parse(field.get())),
        }
    })
}

fn has_items(owned: &Map<String, Value>, wanted: &RawValue, path: &str) -> bool {
    let items: Vec<&RawValue> = serde_json::from_str(wanted.get()).unwrap_or_default();
    let entries: Vec<_> =
        owned.iter().filter_map(|(name, part)| Some((parse(name.get(2..)?), part))).collect();
    items.into_iter().all(|raw| {
        let item = parse(raw.get());
        entries.iter().any(|(name, part)| names(name, &item) && has_all(part, raw, path))
    })
}

fn names(name: &Value, item: &Value) -> bool {
    // A port that gives no protocol is recorded with the default.
    let is_same =
        |(key, value): (&String, &Value)| item.get(key).map_or(value == "TCP", |given| given == value);
    match name {
        Value::Object(keys) => keys.iter().all(is_same),
        scalar => scalar == item,
    }
}

fn leaves_no_record(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => !fields.is_empty() && fields.values().all(leaves_no_record),
        _ => false,
    }
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_field_that_was_taken_away_is_noticed() {
        let service = json!({
            "kind": "Service",
            "metadata": {"name": "edge", "labels": {"name": "edge"}, "finalizers": ["a"]},
            "spec": {"externalIPs": [], "selector": {"app": "edge"}, "ports": [{"port": 443}, {"port": 443, "protocol": "UDP"}]},
        });
        let (tcp, udp) = (r#"k:{"port":443,"protocol":"TCP"}"#, r#"k:{"port":443,"protocol":"UDP"}"#);
        let fields = json!({
            "f:metadata": {"f:labels": {"f:name": {}, "f:other": {}}, "f:finalizers": {r#"v:"a""#: {}, r#"v:"b""#: {}}},
            "f:spec": {
                "f:selector": {},
                "f:ports": {tcp: {".": {}, "f:port": {}}, udp: {".": {}, "f:port": {}, "f:protocol": {}}},
            },
        });
        assert!(cover(&fields.to_string(), &service.to_string()));

        for (parent, lost) in [
            ("/f:metadata/f:labels", "f:name"),
            ("/f:metadata/f:finalizers", r#"v:"a""#),
            ("/f:spec", "f:selector"),
            ("/f:spec/f:ports", udp),
            ("/f:spec/f:ports", tcp),
            ("", "f:spec"),
        ] {
            let mut fewer = fields.clone();
            crate::tree::remove(fewer.pointer_mut(parent).unwrap(), lost).unwrap();
            assert!(!cover(&fewer.to_string(), &service.to_string()), "{lost}");
        }
    }
}
