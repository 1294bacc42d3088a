//! Finds misspelt keys and wrong types in `values` and `meshConfig`, which the charts would take in silence.

use std::{collections::HashMap, sync::LazyLock};

use serde_json::{Map, Value};
use windlass_api::istio::IstioOperatorSpec;
use windlass_runtime::parse_duration;

use super::{Findings, Setting};
use crate::component::is_operator_era;

struct Key {
    name: &'static str,
    kind: &'static str,
    is_new: bool,
    is_retired: bool,
}

static TYPES: LazyLock<HashMap<&str, Vec<Key>>> = LazyLock::new(|| {
    let (mut types, mut current) = (HashMap::<_, Vec<_>>::new(), "");
    for line in include_str!("keys.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_whitespace();
        if !line.starts_with(' ') {
            current = words.next().unwrap_or_default();
        }
        types.entry(current).or_default().extend(words.map(|word| {
            let (name, kind) = word.split_once(':').unwrap_or((word, "text"));
            Key {
                name: name.trim_end_matches(['+', '-']),
                kind,
                is_new: name.ends_with('+'),
                is_retired: name.ends_with('-'),
            }
        }));
    }
    types
});

pub fn check(spec: &IstioOperatorSpec, setting: &Setting, findings: &mut Findings) {
    let mut checker = Checker { setting, findings };
    checker.keys(&spec.values, "Values", "spec.values", &setting.chart_defaults);
    checker.keys(&spec.mesh_config, "Mesh", "spec.meshConfig", &setting.chart_defaults["meshConfig"]);
}

struct Checker<'a> {
    setting: &'a Setting<'a>,
    findings: &'a mut Findings,
}

impl Checker<'_> {
    fn keys(&mut self, fields: &Map<String, Value>, kind: &str, path: &str, defaults: &Value) {
        let (known, version) = (TYPES.get(kind).map_or(&[][..], Vec::as_slice), self.setting.version);
        for (name, value) in fields {
            let (path, default) = (format!("{path}.{name}"), defaults.get(name));
            let Some(key) = known
                .iter()
                .find(|key| key.name == name || (is_mesh(&path) && is_snake_case_of(key.name, name)))
            else {
                if default.is_none() {
                    self.findings.errors.push(format!("{path}: unknown key{}", suggestion(name, known)));
                }
                continue;
            };
            let is_unused =
                if is_operator_era(version) { key.is_new } else { key.is_retired && version.minor >= 30 };
            if is_unused && default.is_none() {
                self.findings.warnings.push(format!("{path} is not a key of Istio {version}"));
            }
            self.value(value, key.kind, &path, default.unwrap_or(&Value::Null));
        }
    }

    fn value(&mut self, value: &Value, kind: &str, path: &str, defaults: &Value) {
        let inner = |open, close| kind.strip_prefix(open).and_then(|rest: &str| rest.strip_suffix(close));
        let expected = match (kind, value) {
            ("any", _) | (_, Value::Null) | ("bool", Value::Bool(_)) | ("number", Value::Number(_)) => return,
            ("text", Value::String(_)) => return,
            ("text", Value::Number(_) | Value::Bool(_)) if !is_mesh(path) => return,
            ("number", Value::String(text)) if text.parse::<f64>().is_ok() => return,
            ("duration", Value::String(text)) if parse_duration(text).is_ok() => return,
            ("bool", _) => "true or false, without quotes".into(),
            ("number", _) => "a number".into(),
            ("text", _) => "text, in quotes".into(),
            ("duration", _) => "a duration such as 5s".into(),
            _ => match (inner('(', ')'), inner('[', ']'), inner('{', '}'), value) {
                (Some(choices), ..) if value.is_u64() || choices.split('|').any(|choice| value == choice) => {
                    return;
                }
                (Some(choices), ..) => format!("one of {}", choices.replace('|', ", ")),
                (_, Some(kind), _, Value::Array(items)) => {
                    for (index, item) in items.iter().enumerate() {
                        self.value(item, kind, &format!("{path}[{index}]"), &Value::Null);
                    }
                    return;
                }
                (_, Some(_), ..) => "a list".into(),
                (.., Some(kind), Value::Object(entries)) => {
                    for (name, entry) in entries {
                        self.value(entry, kind, &format!("{path}.{name}"), &Value::Null);
                    }
                    return;
                }
                (.., Value::Object(fields)) => return self.keys(fields, kind, path, defaults),
                _ => "a map".into(),
            },
        };
        self.findings.errors.push(format!("{path}: expected {expected}"));
    }
}

/// The mesh configuration is read by istiod as protobuf, which is strict about types but takes `trust_domain` too.
fn is_mesh(path: &str) -> bool {
    path.contains(".meshConfig.")
}

fn is_snake_case_of(known: &str, given: &str) -> bool {
    given.contains('_') && known.eq_ignore_ascii_case(&given.replace('_', ""))
}

fn suggestion(name: &str, known: &[Key]) -> String {
    let (name, most_edits) = (name.to_lowercase(), if name.len() > 5 { 2 } else { 1 });
    let close = known.iter().filter(|key| key.name.len().abs_diff(name.len()) <= most_edits);
    let nearest = close.map(|key| (strsim::osa_distance(&name, &key.name.to_lowercase()), key.name)).min();
    let nearest = nearest.filter(|(edits, _)| *edits <= most_edits);
    nearest.map(|(_, name)| format!(" (did you mean {name}?)")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_that_the_table_names_is_in_it() {
        for key in TYPES.values().flatten() {
            let kind = key.kind.trim_matches(['[', ']', '{', '}']);
            let is_plain =
                ["text", "bool", "number", "duration", "any"].contains(&kind) || kind.starts_with('(');
            assert!(is_plain || TYPES.contains_key(kind), "{}: {kind}", key.name);
        }
    }
}
