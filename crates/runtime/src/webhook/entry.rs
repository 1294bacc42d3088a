//! The entries of a webhook configuration.

use k8s_openapi::{
    api::admissionregistration::v1::{MatchCondition, RuleWithOperations, ValidatingWebhook},
    apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement as Term},
};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Endpoint, Operation};

/// The entries of one controller.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Registration {
    pub controller: &'static str,
    pub mutating: Vec<Entry>,
    pub validating: Vec<Entry>,
}

/// Which requests go to one path. Unless it says otherwise, they fail when the webhook does.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[must_use]
pub struct Entry {
    pub path: String,
    pub rules: Vec<RuleWithOperations>,
    pub namespaces: LabelSelector,
    pub objects: LabelSelector,
    pub conditions: Vec<MatchCondition>,
    pub fails_open: bool,
    pub timeout_seconds: i32,
}

impl Entry {
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), timeout_seconds: 10, ..Self::default() }
    }

    pub fn on(mut self, operations: &[Operation], group: &str, versions: &[&str], resource: &str) -> Self {
        self.rules.push(RuleWithOperations {
            operations: Some(operations.iter().map(|verb| format!("{verb:?}").to_uppercase()).collect()),
            api_groups: Some(vec![group.into()]),
            api_versions: Some(versions.iter().map(ToString::to_string).collect()),
            resources: Some(vec![resource.into()]),
            scope: Some("*".into()),
        });
        self
    }

    /// Narrows it further.
    pub fn in_namespaces(self, selector: &LabelSelector) -> Self {
        Self { namespaces: both(self.namespaces, selector), ..self }
    }

    /// Narrows it further.
    pub fn for_objects(self, selector: &LabelSelector) -> Self {
        Self { objects: both(self.objects, selector), ..self }
    }

    /// Narrows it by a CEL expression.
    pub fn when(mut self, name: &str, expression: impl Into<String>) -> Self {
        self.conditions.push(MatchCondition { name: name.into(), expression: expression.into() });
        self
    }

    pub fn failing_open_after(self, timeout_seconds: i32) -> Self {
        Self { fails_open: true, timeout_seconds, ..self }
    }

    /// From its content, so that every replica gives it the same name, and a changed entry can stand beside the old.
    pub fn name(&self) -> String {
        let digest = Sha256::digest(json!(self).to_string());
        let digest: String = digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{}.{digest}.windlass.dev", self.path.trim_start_matches('/'))
    }

    /// With every default spelled out, so that it equals what the server stores. A mutating entry has the same fields.
    pub(super) fn render(&self, endpoint: &Endpoint, bundle: &[u8]) -> ValidatingWebhook {
        ValidatingWebhook {
            name: self.name(),
            client_config: endpoint.client_config(&self.path, bundle),
            rules: Some(self.rules.clone()),
            namespace_selector: Some(self.namespaces.clone()),
            object_selector: Some(self.objects.clone()),
            match_conditions: some(self.conditions.clone()),
            match_policy: Some("Equivalent".into()),
            failure_policy: Some(if self.fails_open { "Ignore" } else { "Fail" }.into()),
            side_effects: "NoneOnDryRun".into(),
            timeout_seconds: Some(self.timeout_seconds),
            admission_review_versions: vec!["v1".into()],
        }
    }
}

/// The server stores no empty list.
fn some<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}

/// All as expressions, as two selectors may ask different things of one label.
fn both(first: LabelSelector, second: &LabelSelector) -> LabelSelector {
    let exact = |(key, value)| Term { key, operator: "In".into(), values: Some(vec![value]) };
    let stored = |term: Term| Term { values: term.values.and_then(some), ..term };
    let terms = [first, second.clone()].into_iter().flat_map(|selector| {
        let labels = selector.match_labels.into_iter().flatten().map(exact);
        labels.chain(selector.match_expressions.into_iter().flatten().map(stored))
    });
    LabelSelector { match_labels: None, match_expressions: some(terms.collect()) }
}
