//! `resourcesPolicy`: a sidecar's requests and limits, computed from those of the pod's own containers.

use regex::bytes::{Regex, RegexBuilder};
use serde_json::{Value, json};
use windlass_api::kruise_apps::v1beta1::ResourcesPolicy;

use super::{
    expression::{Expression, units},
    json::text,
};
use crate::encoding::{Quantity, canonical_quantity};

const LARGEST_COMPILED_PATTERN: usize = 1 << 20;
/// A petabyte. Up to here an `f64` holds every whole number.
const LARGEST_RESULT: f64 = 1e15;

/// A regular expression that matches anywhere in a text, in time linear in it.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Pattern {
    /// Names and keys are ASCII, and so are the classes `\w`, `\d` and `\s`, as in Go.
    pub fn compile(source: &str) -> Result<Self, String> {
        let compiled = RegexBuilder::new(source).unicode(false).size_limit(LARGEST_COMPILED_PATTERN).build();
        compiled.map(Self).map_err(|error| {
            let explanation = error.to_string();
            let cause = explanation.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("is no regular expression: {cause}")
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    targets: Pattern,
    sums: bool,
    formulas: Vec<Formula>,
}

#[derive(Clone, Debug, PartialEq)]
struct Formula {
    /// `limits` or `requests`.
    list: &'static str,
    resource: &'static str,
    expression: Expression,
}

impl Policy {
    /// A fault starts with the name of its field.
    pub fn compile(policy: &ResourcesPolicy) -> Result<Self, String> {
        let targets = Pattern::compile(&policy.target_containers_name_regex)
            .map_err(|cause| format!("targetContainersNameRegex: {cause}"))?;
        let lists =
            [("limits", &policy.resources_expr.limits), ("requests", &policy.resources_expr.requests)];
        if lists.iter().all(|(_, sources)| sources.is_none()) {
            return Err("resourcesExpr: must have limits or requests".into());
        }
        let mut formulas = Vec::new();
        for (list, sources) in lists {
            let sources =
                sources.iter().flat_map(|sources| [("cpu", &sources.cpu), ("memory", &sources.memory)]);
            for (resource, source) in sources.filter(|(_, source)| !source.is_empty()) {
                let fault = |cause| format!("resourcesExpr.{list}.{resource}: {cause}");
                let expression = Expression::parse(source, resource).map_err(fault)?;
                if [1.0, LARGEST_RESULT].iter().all(|amount| expression.value(*amount) < 0.0) {
                    return Err(fault("must not be negative".into()));
                }
                formulas.push(Formula { list, resource, expression });
            }
        }
        Ok(Self { targets, sums: policy.target_containers_mode != "max", formulas })
    }

    /// The `resources` of a sidecar beside these containers.
    pub fn resources(&self, containers: &[&Value]) -> Result<Value, String> {
        let mut targets = containers.to_vec();
        targets.retain(|container| self.targets.matches(text(container, "name")));
        if targets.is_empty() {
            return Err(format!(
                "targetContainersNameRegex: no containers match {:?}",
                self.targets.0.as_str()
            ));
        }
        let mut resources = json!({});
        for Formula { list, resource, expression } in &self.formulas {
            let amount =
                |target: &&Value| Quantity::read(&target["resources"][list][resource]).map(|it| units(&it));
            // One target without a limit leaves the sidecar without one.
            if *list == "limits" && targets.iter().any(|target| amount(target).is_none()) {
                continue;
            }
            let total =
                targets.iter().filter_map(amount).fold(0.0, |a, b| if self.sums { a + b } else { b.max(a) });
            let result = expression.value(total);
            if !(-ROUNDING_ERROR..=LARGEST_RESULT).contains(&result) {
                return Err(format!(
                    "resourcesExpr.{list}.{resource}: the result, {result:.3}, is out of range"
                ));
            }
            resources[list][resource] = json!(canonical_quantity(&spell(resource, result)));
        }
        Ok(resources)
    }
}

/// What binary fractions lose of a decimal one must not cost a whole millicore, or add a byte.
const ROUNDING_ERROR: f64 = 1e-6;

/// Processor time is rounded down to millicores, and memory up to bytes.
fn spell(resource: &str, amount: f64) -> String {
    if resource == "cpu" {
        return format!("{}m", (amount * 1000.0 + ROUNDING_ERROR) as u64);
    }
    let bytes = (amount - ROUNDING_ERROR).ceil() as u64;
    let is_binary =
        bytes.is_multiple_of(1 << 20) || (bytes.is_multiple_of(1024) && !bytes.is_multiple_of(1_000_000));
    if is_binary { format!("{}Ki", bytes / 1024) } else { bytes.to_string() }
}
