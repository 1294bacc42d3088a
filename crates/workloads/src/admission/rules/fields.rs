//! Rules for the sorts of field that several kinds have.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use windlass_api::kruise_apps::{Lifecycle, PriorityStrategy, ScatterTerm};
use windlass_runtime::is_dns_subdomain;

use super::{Findings, selector};
use crate::amount::{self, Round};
use crate::encoding::meaning;

impl Findings {
    pub(crate) fn refuse(&mut self, path: impl Display, cause: impl Display) {
        self.faults.push(format!("{path}: {cause}"));
    }

    pub(crate) fn require(&mut self, holds: bool, path: impl Display, cause: impl Display) {
        if !holds {
            self.refuse(path, cause);
        }
    }

    /// An empty value stands for the default.
    pub(crate) fn one_of(&mut self, path: impl Display, value: &str, allowed: &[&str]) {
        if !value.is_empty() && !allowed.contains(&value) {
            self.refuse(path, format!("must be {}, not {value:?}", allowed.join(" or ")));
        }
    }

    pub(super) fn not_negative(&mut self, path: impl Display, number: Option<impl Into<i64>>) {
        self.require(number.is_none_or(|number| number.into() >= 0), path, "must not be negative");
    }

    pub(crate) fn distinct<'a>(&mut self, path: impl Display, names: impl IntoIterator<Item = &'a str>) {
        let mut seen = BTreeSet::new();
        for name in names.into_iter().filter(|name| !seen.insert(*name)) {
            self.refuse(&path, format!("{name:?} is there twice"));
        }
    }

    pub(super) fn labels(&mut self, path: impl Display, labels: &BTreeMap<String, String>) {
        for (key, value) in labels {
            self.key(&path, key);
            self.label_value(format_args!("{path}[{key}]"), value);
        }
    }

    pub(crate) fn key(&mut self, path: impl Display, key: &str) {
        let name =
            key.split_once('/').filter(|(prefix, _)| is_dns_subdomain(prefix)).map_or(key, |(_, name)| name);
        let cause = format_args!(
            "{key:?} is not a name of up to 63 letters, digits, '-', '_' and '.', after an optional DNS prefix"
        );
        self.require(!name.is_empty() && is_label_value(name), path, cause);
    }

    pub(super) fn label_value(&mut self, path: impl Display, value: &str) {
        let cause =
            format_args!("{value:?} is not up to 63 letters and digits, with '-', '_' and '.' between them");
        self.require(is_label_value(value), path, cause);
    }

    /// The controller puts these marks back on pods.
    pub(super) fn lifecycle(&mut self, lifecycle: Option<&Lifecycle>) {
        if let Some(hook) = lifecycle.and_then(|lifecycle| lifecycle.in_place_update.as_ref()) {
            self.labels("spec.lifecycle.inPlaceUpdate.labelsHandler", &hook.labels_handler);
        }
    }

    pub(super) fn unchanged(&mut self, spec: &Value, old: &Value, fields: &[&str]) {
        let gist =
            |value: &Value| meaning(&json!({ "field": if value == "" { &Value::Null } else { value } }));
        for field in fields {
            self.require(
                gist(&spec[field]) == gist(&old[field]),
                format_args!("spec.{field}"),
                "cannot be changed",
            );
        }
    }

    /// Refuses what does not decode, naming the field.
    pub(super) fn decode<T: DeserializeOwned>(&mut self, path: &str, value: &Value) -> Option<T> {
        let refuse = |error: serde_path_to_error::Error<serde_json::Error>| {
            let inner = error.path().to_string();
            let dot = if inner.starts_with('[') { "" } else { "." };
            self.refuse(format!("{path}{dot}{inner}").trim_end_matches('.'), error.inner());
        };
        serde_path_to_error::deserialize(value).map_err(refuse).ok()
    }
}

pub fn is_label_value(text: &str) -> bool {
    let is_inner = |c: char| matches!(c, '-' | '_' | '.');
    text.len() <= 63
        && !text.starts_with(is_inner)
        && !text.ends_with(is_inner)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || is_inner(c))
}

/// A number from 0 up, or a percentage.
pub fn amount(path: &str, value: Option<&IntOrString>) -> Vec<String> {
    amount::read(path, value, 0, Round::Up).err().into_iter().collect()
}

/// An [`amount`] that is no more than 100%.
pub fn share(path: &str, value: Option<&IntOrString>) -> Vec<String> {
    match value {
        Some(IntOrString::String(text)) if amount::percent(text) > Some(100.0) => {
            vec![format!("{path}: must not be above 100%")]
        }
        _ => amount(path, value),
    }
}

/// Whether it is given, and is neither 0 nor 0%.
pub(super) fn is_positive(value: Option<&IntOrString>) -> bool {
    value.and_then(|value| amount::of(value, 1, Round::Up)) > Some(0)
}

pub fn priority(path: &str, strategy: Option<&PriorityStrategy>) -> Vec<String> {
    let Some(PriorityStrategy { order_priority, weight_priority }) = strategy else { return Vec::new() };
    let mut found = Findings::default();
    found.require(
        order_priority.is_empty() || weight_priority.is_empty(),
        path,
        "give orderPriority or weightPriority, not both",
    );
    for (at, term) in order_priority.iter().enumerate() {
        found.require(
            !term.ordered_key.is_empty(),
            format_args!("{path}.orderPriority[{at}].orderedKey"),
            "must not be empty",
        );
    }
    for (at, term) in weight_priority.iter().enumerate() {
        let path = format!("{path}.weightPriority[{at}]");
        found.require(
            (0..=100).contains(&term.weight),
            format_args!("{path}.weight"),
            "must be from 0 to 100",
        );
        found.faults.extend(selector(&format!("{path}.matchSelector"), &term.match_selector));
    }
    found.faults
}

pub fn scatter(path: &str, terms: &[ScatterTerm]) -> Vec<String> {
    let mut found = Findings::default();
    for (at, term) in terms.iter().enumerate() {
        found.require(!term.key.is_empty(), format_args!("{path}[{at}].key"), "must not be empty");
    }
    let pairs: Vec<_> = terms.iter().map(|term| format!("{}={}", term.key, term.value)).collect();
    found.distinct(path, pairs.iter().map(String::as_str));
    found.faults
}
