//! JSON text as Go writes it.

use serde_json::Value;

use super::form::Shape;

/// Compact, with keys sorted at every depth: what Go makes of maps.
pub fn go_json(value: &Value) -> String {
    in_order(value, &[])
}

/// Compact, with the fields of `shape` in their declared order and any others sorted after them.
pub(super) fn in_order(value: &Value, shape: Shape) -> String {
    let mut text = String::new();
    write(&mut text, value, shape);
    text
}

fn write(text: &mut String, value: &Value, shape: Shape) {
    match value {
        Value::Object(fields) => {
            let place = |key: &str| shape.iter().position(|(name, _)| *name == key).unwrap_or(shape.len());
            let mut fields: Vec<_> = fields.iter().map(|(key, value)| (place(key), key, value)).collect();
            fields.sort_unstable_by_key(|&(place, key, _)| (place, key));
            text.push('{');
            for (index, (place, key, value)) in fields.into_iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write_string(text, key);
                text.push(':');
                write(text, value, shape.get(place).map_or(&[], |(_, field)| field.shape()));
            }
            text.push('}');
        }
        Value::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write(text, item, shape);
            }
            text.push(']');
        }
        Value::String(string) => write_string(text, string),
        scalar => text.push_str(&scalar.to_string()),
    }
}

/// Go also escapes what could end a script in a web page.
fn write_string(text: &mut String, string: &str) {
    for character in Value::from(string).to_string().chars() {
        match character {
            '<' => text.push_str(r"\u003c"),
            '>' => text.push_str(r"\u003e"),
            '&' => text.push_str(r"\u0026"),
            '\u{2028}' => text.push_str(r"\u2028"),
            '\u{2029}' => text.push_str(r"\u2029"),
            other => text.push(other),
        }
    }
}
