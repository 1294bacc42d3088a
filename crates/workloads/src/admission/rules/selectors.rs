//! Whether a label selector is valid, and whether two may select the same thing.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use windlass_runtime::Selector;

use super::Findings;

/// Well-formed, and not empty.
pub fn selector(path: &str, selector: &LabelSelector) -> Vec<String> {
    let mut found = Findings::default();
    found.selector(path, selector);
    found.require(!demands(selector).is_empty(), path, "must not be empty");
    found.faults
}

impl Findings {
    /// Well-formed, though it may be empty.
    pub(super) fn selector(&mut self, path: &str, selector: &LabelSelector) {
        self.faults.extend(Selector::try_from(selector).err().map(|error| format!("{path}.{error}")));
        if let Some(labels) = &selector.match_labels {
            self.labels(format_args!("{path}.matchLabels"), labels);
        }
        for (at, expression) in selector.match_expressions.iter().flatten().enumerate() {
            self.key(format_args!("{path}.matchExpressions[{at}].key"), &expression.key);
            for value in expression.values.iter().flatten() {
                self.label_value(format_args!("{path}.matchExpressions[{at}].values"), value);
            }
        }
    }
}

/// Whether one set of labels can satisfy both, as upstream judges SidecarSets: a key that one only
/// wants to exist, and the other does not ask for, counts as keeping them apart.
pub fn selectors_overlap(one: &LabelSelector, other: &LabelSelector) -> bool {
    let (one, other) = (demands(one), demands(other));
    let stands_apart = |own: &Demands, rest: &Demands| {
        own.iter().any(|(key, demand)| {
            demand.present && demand.among.is_none() && !rest.get(key).is_some_and(|demand| demand.present)
        })
    };
    !stands_apart(&one, &other) && !stands_apart(&other, &one) && agree(&one, &other)
}

/// Whether they test the same keys and one set of labels can satisfy both, as upstream judges budgets.
pub fn selectors_compete(one: &LabelSelector, other: &LabelSelector) -> bool {
    let (one, other) = (demands(one), demands(other));
    one.keys().eq(other.keys()) && agree(&one, &other)
}

type Demands<'a> = BTreeMap<&'a str, Demand<'a>>;

/// All that a selector asks of one key.
#[derive(Clone, Default)]
struct Demand<'a> {
    present: bool,
    absent: bool,
    among: Option<BTreeSet<&'a String>>,
    not_among: BTreeSet<&'a String>,
}

impl<'a> Demand<'a> {
    fn narrow(&mut self, values: BTreeSet<&'a String>) {
        self.present = true;
        self.among.get_or_insert_with(|| values.clone()).retain(|value| values.contains(value));
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let allows = |demand: &Self, value| {
            !demand.not_among.contains(value)
                && demand.among.as_ref().is_none_or(|among| among.contains(value))
        };
        let candidates = self.among.as_ref().or(other.among.as_ref());
        !((self.present || other.present) && (self.absent || other.absent))
            && candidates
                .is_none_or(|values| values.iter().any(|value| allows(self, *value) && allows(other, *value)))
    }
}

fn agree(one: &Demands, other: &Demands) -> bool {
    one.iter().all(|(key, demand)| other.get(key).is_none_or(|other| demand.agrees_with(other)))
}

fn demands(selector: &LabelSelector) -> Demands<'_> {
    let mut demands = Demands::new();
    for (key, value) in selector.match_labels.iter().flatten() {
        demands.entry(key).or_default().narrow([value].into());
    }
    for expression in selector.match_expressions.iter().flatten() {
        let demand = demands.entry(&expression.key).or_default();
        let values = expression.values.iter().flatten();
        match expression.operator.as_str() {
            "In" => demand.narrow(values.collect()),
            "NotIn" => demand.not_among.extend(values),
            "Exists" => demand.present = true,
            _ => demand.absent = true,
        }
    }
    demands
}
