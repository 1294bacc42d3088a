//! What a value looks like after Go has decoded it into its structs and encoded it again.

use json_patch::jsonptr::PointerBuf;
use serde_json::{Map, Value, json};

use super::Quantity;
use super::shapes::{CLAIM, CLAIM_SPEC, POD_SPEC, POD_TEMPLATE};

pub(super) type Shape = &'static [(&'static str, Field)];

/// How Go writes a field.
#[derive(Clone, Copy)]
pub(super) enum Field {
    /// Left out if it is zero, false or empty.
    Plain,
    /// Left out only if it is unset.
    Pointer,
    /// `""` if unset.
    Text,
    /// 0 if unset.
    Number,
    /// `null` if unset.
    Nullable,
    Quantity,
    /// A quantity that is `"0"` if unset.
    Divisor,
    /// Quantities by name.
    Quantities,
    /// Written even if unset.
    Struct(Shape),
    Optional(Shape),
    /// `null` if unset.
    Required(Shape),
    /// Left out if empty.
    List(Shape),
    /// `null` if unset.
    RequiredList(Shape),
}

type Spelling = fn(Quantity) -> String;

/// A pod template, a claim, the spec of a pod or a SidecarSet, or a list of any of these, as Go would write it.
pub fn go_form(value: Value) -> Value {
    reshape_root(value, |quantity| quantity.to_string())
}

/// A form of the same things that is equal for two spellings of one thing. Defaults are not taken out.
pub fn meaning(value: &Value) -> Value {
    let mut value = reshape_root(value.clone(), |quantity| quantity.in_decimal().to_string());
    drop_empty(&mut value);
    value
}

/// The fields of a pod template that upstream's Go would drop, as JSON pointers.
pub fn unknown_fields(template: &Value) -> Vec<PointerBuf> {
    let mut found = Vec::new();
    find_unknown(template, POD_TEMPLATE, &PointerBuf::new(), &mut found);
    found
}

fn find_unknown(value: &Value, shape: Shape, at: &PointerBuf, found: &mut Vec<PointerBuf>) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        find_unknown(item, shape, &at.with_trailing_token(index), found);
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        match shape.iter().find(|(name, _)| name == key).map(|(_, field)| field.shape()) {
            None => found.push(at.with_trailing_token(key)),
            Some([]) => {}
            Some(inner) => find_unknown(member, inner, &at.with_trailing_token(key), found),
        }
    }
}

fn reshape_root(value: Value, spell: Spelling) -> Value {
    if ["containers", "initContainers", "volumes"].iter().any(|key| value.get(key).is_some()) {
        let lists_containers = value.get("containers").is_some();
        let mut value = reshape(value, POD_SPEC, spell);
        if let Some(fields) = value.as_object_mut().filter(|_| !lists_containers) {
            fields.remove("containers");
        }
        value
    } else if is_claim(&value) {
        reshape(value, CLAIM, spell)
    } else {
        match value {
            Value::Array(items) => items.into_iter().map(|item| reshape_root(item, spell)).collect(),
            Value::Object(_) => reshape(value, POD_TEMPLATE, spell),
            other => other,
        }
    }
}

fn is_claim(value: &Value) -> bool {
    let has = |key: &str| value["spec"].get(key).is_some();
    !has("containers") && (value.get("status").is_some() || CLAIM_SPEC.iter().any(|(key, _)| has(key)))
}

/// A value of the wrong type is left as it is, for validation to name.
fn reshape(value: Value, shape: Shape, spell: Spelling) -> Value {
    let mut fields = match value {
        Value::Object(fields) => fields,
        Value::Null => Map::new(),
        other => return other,
    };
    for &(name, field) in shape {
        let (key, value) = fields.remove_entry(name).unzip();
        if let Some(value) = field.written(value.unwrap_or_default(), spell) {
            fields.insert(key.unwrap_or_else(|| name.into()), value);
        }
    }
    Value::Object(fields)
}

impl Field {
    fn written(self, value: Value, spell: Spelling) -> Option<Value> {
        let respell = |value: Value| match value {
            Value::Null => json!("0"),
            value => Quantity::read(&value).map_or(value, |quantity| spell(quantity).into()),
        };
        Some(match (self, value) {
            (Self::Struct(shape), value) => reshape(value, shape, spell),
            (Self::Divisor, value) => respell(value),
            (Self::Text, Value::Null) => json!(""),
            (Self::Number, Value::Null) => json!(0),
            (Self::Nullable | Self::Required(_) | Self::RequiredList(_), Value::Null) => Value::Null,
            (_, Value::Null) => return None,
            (Self::Plain | Self::Quantities | Self::List(_), value) if is_zero(&value) => return None,
            (Self::Plain, value) => {
                map_members(value, |member| if member.is_null() { json!("") } else { member })
            }
            (Self::Quantity, value) => respell(value),
            (Self::Quantities, value) => map_members(value, respell),
            (Self::Optional(shape) | Self::Required(shape), value) => reshape(value, shape, spell),
            (Self::List(shape) | Self::RequiredList(shape), value) => {
                map_members(value, |item| reshape(item, shape, spell))
            }
            (Self::Pointer | Self::Text | Self::Number | Self::Nullable, value) => value,
        })
    }

    /// The shape of the structs in this field.
    pub(super) fn shape(self) -> Shape {
        match self {
            Self::Struct(shape)
            | Self::Optional(shape)
            | Self::Required(shape)
            | Self::List(shape)
            | Self::RequiredList(shape) => shape,
            _ => &[],
        }
    }
}

fn map_members(mut value: Value, change: impl Fn(Value) -> Value) -> Value {
    let apply = |member: &mut Value| *member = change(member.take());
    match &mut value {
        Value::Array(items) => items.iter_mut().for_each(apply),
        Value::Object(fields) => fields.values_mut().for_each(apply),
        _ => {}
    }
    value
}

fn is_zero(value: &Value) -> bool {
    is_empty(value) || *value == false || *value == 0 || *value == ""
}

fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

fn drop_empty(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        Value::Object(fields) => fields.retain(|key, field| {
            drop_empty(field);
            // An empty selector matches everything, and a missing one nothing.
            let is_selector = matches!(key.as_str(), "labelSelector" | "namespaceSelector" | "selector")
                && field.is_object();
            is_selector || !is_empty(field)
        }),
        _ => {}
    }
}
