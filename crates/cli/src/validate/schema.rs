//! Checks an object against the schema in its CRD, as the API server does. CEL rules are not evaluated.

use std::collections::{HashMap, HashSet};

use anyhow::Context;
use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;
use windlass_runtime::{Kind, yaml};

use crate::{
    json::{fields, items, text},
    product::Product,
};

pub const UNKNOWN: &str = "unknown field";

/// Each CRD is parsed when it is first needed.
#[derive(Default)]
pub struct Schemas {
    versions: HashMap<Kind, Value>,
    patterns: HashMap<String, Regex>,
}

impl Schemas {
    /// The error names the versions that there are.
    fn schema<'a>(
        versions: &'a mut HashMap<Kind, Value>,
        product: &Product,
        kind: &Kind,
        object: &Value,
    ) -> anyhow::Result<Result<&'a Value, String>> {
        if !versions.contains_key(kind) {
            let crd = product.crd(kind).with_context(|| format!("there is no CRD for {}", kind.name()))?;
            let crd = yaml::documents(crd)?.pop().unwrap_or_default();
            versions.insert(kind.clone(), crd["spec"]["versions"].clone());
        }
        let served = items(&versions[kind]).iter().filter(|version| version["served"] == true);
        let asked = text(&object["apiVersion"]).rsplit('/').next().unwrap_or_default();
        let names = || Vec::from_iter(served.clone().map(|version| text(&version["name"]))).join(" or ");
        let version = served.clone().find(|version| version["name"] == asked);
        Ok(version.map(|version| &version["schema"]["openAPIV3Schema"]).ok_or_else(names))
    }

    pub fn faults(&mut self, product: &Product, kind: &Kind, object: &Value) -> anyhow::Result<Vec<String>> {
        let schema = match Self::schema(&mut self.versions, product, kind, object)? {
            Ok(schema) => schema,
            Err(versions) => return Ok(vec![format!("apiVersion: the version must be {versions}")]),
        };
        let mut body = object.clone();
        let given = body.as_object_mut().context("an object is a map")?;
        given.retain(|field, _| !["apiVersion", "kind", "metadata", "status"].contains(&field.as_str()));
        let mut checker = Checker { patterns: &mut self.patterns, faults: Vec::new() };
        checker.fields(&body, schema, "")?;
        checker.faults.retain(|fault| !fault.starts_with("metadata: "));
        Ok(checker.faults)
    }

    pub fn with_defaults(&mut self, product: &Product, kind: &Kind, object: &Value) -> anyhow::Result<Value> {
        let mut completed = object.clone();
        if let Ok(schema) = Self::schema(&mut self.versions, product, kind, object)? {
            complete(&mut completed, schema);
        }
        Ok(completed)
    }
}

fn schema_of<'a>(field: &str, parent: &'a Value) -> Option<&'a Value> {
    parent["properties"].get(field).or(parent.get("additionalProperties"))
}

/// A null is dropped unless the schema keeps it, and then an absent field gets its default.
fn complete(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(given) => {
            given.retain(|field, value| {
                !value.is_null() || schema_of(field, schema).is_none_or(|it| it["nullable"] == true)
            });
            for (field, default) in
                fields(&schema["properties"]).filter_map(|(name, it)| Some((name, it.get("default")?)))
            {
                given.entry(field).or_insert_with(|| default.clone());
            }
            given
                .iter_mut()
                .for_each(|(field, value)| complete(value, schema_of(field, schema).unwrap_or(&Value::Null)));
        }
        Value::Number(number) if number.is_f64() && schema["type"] == "integer" => {
            *value = (number.as_f64().unwrap_or_default() as i64).into();
        }
        Value::Array(all) => all.iter_mut().for_each(|item| complete(item, &schema["items"])),
        _ => {}
    }
}

struct Checker<'a> {
    patterns: &'a mut HashMap<String, Regex>,
    faults: Vec<String>,
}

impl Checker<'_> {
    fn refuse(&mut self, path: &str, cause: impl std::fmt::Display) {
        self.faults.push(format!("{}: {cause}", path.trim_start_matches('.')));
    }

    fn value(&mut self, value: &Value, schema: &Value, path: &str) -> anyhow::Result<()> {
        if let Some(cause) = wrong_type(value, schema).or_else(|| out_of_range(value, schema)) {
            self.refuse(path, cause);
            return Ok(());
        }
        match value {
            Value::Object(_) => self.fields(value, schema, path)?,
            Value::Array(all) => self.items(all, schema, path)?,
            Value::String(given) => {
                if let Some(pattern) = schema["pattern"].as_str()
                    && !self.pattern(pattern)?.is_match(given.as_bytes())
                {
                    let is_quantity = schema["x-kubernetes-int-or-string"] == true;
                    let form = if is_quantity {
                        "be a quantity such as 500m or 10Gi".into()
                    } else {
                        format!("match {pattern}")
                    };
                    self.refuse(path, format!("must {form}"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn pattern(&mut self, pattern: &str) -> anyhow::Result<&Regex> {
        if !self.patterns.contains_key(pattern) {
            self.patterns.insert(pattern.into(), RegexBuilder::new(pattern).unicode(false).build()?);
        }
        Ok(&self.patterns[pattern])
    }

    fn fields(&mut self, object: &Value, schema: &Value, path: &str) -> anyhow::Result<()> {
        for field in items(&schema["required"]).iter().map(text) {
            let own = &schema["properties"][field];
            let is_given = object.get(field).is_some_and(|value| !value.is_null() || own["nullable"] == true);
            if !is_given && own.get("default").is_none() {
                self.refuse(&format!("{path}.{field}"), "is required");
            }
        }
        for (field, value) in fields(object) {
            let path = format!("{path}.{field}");
            match schema_of(field, schema) {
                Some(own) if !value.is_null() => self.value(value, own, &path)?,
                None if schema["type"] == "object"
                    && schema["x-kubernetes-preserve-unknown-fields"] != true =>
                {
                    let known = fields(&schema["properties"]).map(|(name, _)| name);
                    let distance =
                        |name: &&String| strsim::osa_distance(&name.to_lowercase(), &field.to_lowercase());
                    let near = known.min_by_key(distance).filter(|name| distance(name) <= field.len() / 3);
                    let hint = near.map(|name| format!("; did you mean {name}?")).unwrap_or_default();
                    self.refuse(&path, format!("{UNKNOWN}{hint}"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn items(&mut self, all: &[Value], schema: &Value, path: &str) -> anyhow::Result<()> {
        let (keys, mut seen) = (items(&schema["x-kubernetes-list-map-keys"]), HashSet::new());
        for (at, item) in all.iter().enumerate() {
            let path = format!("{path}[{at}]");
            self.value(item, &schema["items"], &path)?;
            if !keys.is_empty()
                && !seen.insert(Vec::from_iter(keys.iter().map(|key| item[text(key)].to_string())))
            {
                self.refuse(&path, format!("an earlier item has the same {}", text(&keys[0])));
            }
        }
        Ok(())
    }
}

fn wrong_type(value: &Value, schema: &Value) -> Option<String> {
    let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let (fits, wanted) = match text(&schema["type"]) {
        _ if schema["x-kubernetes-int-or-string"] == true => {
            (is_whole || value.is_string(), "a whole number, or text")
        }
        "object" => (value.is_object(), "a map"),
        "array" => (value.is_array(), "a list"),
        "string" => (value.is_string(), "text"),
        "integer" => (is_whole, "a whole number"),
        "number" => (value.is_number(), "a number"),
        "boolean" => (value.is_boolean(), "true or false"),
        _ => return None,
    };
    let hint = match value {
        Value::Number(_) | Value::Bool(_) if wanted.ends_with("text") => "; put it in quotes",
        Value::String(given) if given.parse::<f64>().is_ok() || given.parse::<bool>().is_ok() => {
            ", with no quotes"
        }
        _ => "",
    };
    (!fits).then(|| format!("must be {wanted}{hint}"))
}

fn out_of_range(value: &Value, schema: &Value) -> Option<String> {
    if let Some(choices) = schema["enum"].as_array().filter(|choices| !choices.contains(value)) {
        return Some(format!(
            "must be one of {}",
            Vec::from_iter(choices.iter().map(Value::to_string)).join(", ")
        ));
    }
    let (size, least, most, verb, unit) = match value {
        Value::Number(number) => (number.as_f64()?, "minimum", "maximum", "be", ""),
        Value::String(given) => {
            (given.chars().count() as f64, "minLength", "maxLength", "have", " characters")
        }
        Value::Array(all) => (all.len() as f64, "minItems", "maxItems", "have", " items"),
        _ => return None,
    };
    let widest = (schema["format"] == "int32").then_some(f64::from(i32::MAX));
    let too_small = schema[least].as_f64().filter(|least| size < *least).map(|limit| ("least", limit));
    let too_large = schema[most].as_f64().or(widest).filter(|most| size > *most).map(|limit| ("most", limit));
    too_small.or(too_large).map(|(side, limit)| format!("must {verb} at {side} {limit}{unit}"))
}
