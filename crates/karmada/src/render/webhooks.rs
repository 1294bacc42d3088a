//! The admission webhooks of the new API.

use k8s_openapi::{
    ByteString,
    api::admissionregistration::v1::{
        MutatingWebhook, MutatingWebhookConfiguration, RuleWithOperations, ValidatingWebhook,
        ValidatingWebhookConfiguration, WebhookClientConfig,
    },
    apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement},
};

use super::{metadata, strings};
use crate::{
    component::Component,
    names::{Names, labels},
    version::Minor,
};

pub const MUTATING: &str = "mutating-config";
pub const VALIDATING: &str = "validating-config";

/// A kind in lower case, the first word of its group, and its scope.
type Subject = (&'static str, &'static str, &'static str);

const NAMESPACED: &str = "Namespaced";
const CLUSTER: &str = "Cluster";
const ANY: &str = "*";

const MUTATED: [Subject; 8] = [
    ("propagationpolicy", "policy", NAMESPACED),
    ("clusterpropagationpolicy", "policy", CLUSTER),
    ("overridepolicy", "policy", NAMESPACED),
    ("resourcebinding", "work", NAMESPACED),
    ("clusterresourcebinding", "work", CLUSTER),
    ("work", "work", NAMESPACED),
    ("federatedhpa", "autoscaling", NAMESPACED),
    ("multiclusterservice", "networking", NAMESPACED),
];

const VALIDATED: [Subject; 13] = [
    ("propagationpolicy", "policy", NAMESPACED),
    ("clusterpropagationpolicy", "policy", CLUSTER),
    ("overridepolicy", "policy", NAMESPACED),
    ("clusteroverridepolicy", "policy", CLUSTER),
    ("resourceinterpreterwebhookconfiguration", "config", CLUSTER),
    ("resourceinterpretercustomization", "config", CLUSTER),
    ("federatedresourcequota", "policy", NAMESPACED),
    ("multiclusteringress", "networking", NAMESPACED),
    ("federatedhpa", "autoscaling", NAMESPACED),
    ("cronfederatedhpa", "autoscaling", NAMESPACED),
    ("multiclusterservice", "networking", NAMESPACED),
    ("resourcedeletionprotection", ANY, ANY),
    ("resourcebinding", "work", NAMESPACED),
];

pub fn mutating(names: &Names, authority: &[u8]) -> MutatingWebhookConfiguration {
    let hook = |subject @ (kind, ..): Subject| {
        let operations =
            if kind.ends_with("binding") { strings(["CREATE"]) } else { strings(["CREATE", "UPDATE"]) };
        MutatingWebhook {
            name: format!("{}.karmada.io", if kind == "federatedhpa" { "autoscaling" } else { kind }),
            client_config: client(names, authority, "mutate", kind),
            rules: Some(vec![rule(subject, operations)]),
            admission_review_versions: strings(["v1"]),
            failure_policy: Some("Fail".into()),
            match_policy: Some("Equivalent".into()),
            namespace_selector: Some(LabelSelector::default()),
            reinvocation_policy: Some("Never".into()),
            side_effects: "None".into(),
            timeout_seconds: Some(3),
            ..MutatingWebhook::default()
        }
    };
    let metadata = metadata(None, MUTATING, labels([("app", Component::Webhook.app())]));
    MutatingWebhookConfiguration { metadata, webhooks: Some(MUTATED.map(hook).into()) }
}

/// Only the hooks that a webhook of `version` serves: each fails closed.
pub fn validating(names: &Names, authority: &[u8], version: Option<Minor>) -> ValidatingWebhookConfiguration {
    let hook = |subject @ (kind, group, _): Subject| {
        let guards_deletion = group == ANY;
        let operations = if guards_deletion { strings(["DELETE"]) } else { strings(["CREATE", "UPDATE"]) };
        let key = "resourcetemplate.karmada.io/deletion-protected".into();
        let protected = LabelSelectorRequirement { key, operator: "Exists".into(), values: None };
        ValidatingWebhook {
            name: format!("{}.karmada.io", if kind.ends_with("configuration") { "config" } else { kind }),
            client_config: client(names, authority, "validate", kind),
            rules: Some(vec![rule(subject, operations)]),
            admission_review_versions: strings(["v1"]),
            failure_policy: Some("Fail".into()),
            match_policy: Some("Equivalent".into()),
            namespace_selector: Some(LabelSelector::default()),
            object_selector: guards_deletion
                .then(|| LabelSelector { match_expressions: Some(vec![protected]), match_labels: None }),
            side_effects: if kind == "resourcebinding" { "NoneOnDryRun" } else { "None" }.into(),
            timeout_seconds: Some(if kind.ends_with("customization") { 10 } else { 3 }),
            ..ValidatingWebhook::default()
        }
    };
    let is_served =
        |(kind, ..): &Subject| *kind != "resourcebinding" || version.is_none_or(|it| it >= Minor(1, 14));
    let metadata = metadata(None, VALIDATING, labels([("app", Component::Webhook.app())]));
    ValidatingWebhookConfiguration {
        metadata,
        webhooks: Some(VALIDATED.into_iter().filter(is_served).map(hook).collect()),
    }
}

fn client(names: &Names, authority: &[u8], verb: &str, kind: &str) -> WebhookClientConfig {
    let url =
        format!("https://{}.{}.svc:443/{verb}-{kind}", names.workload(Component::Webhook), names.namespace);
    WebhookClientConfig { url: Some(url), ca_bundle: Some(ByteString(authority.into())), service: None }
}

fn rule((kind, group, scope): Subject, operations: Vec<String>) -> RuleWithOperations {
    let plural = match kind.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with('s') => format!("{kind}es"),
        None => format!("{kind}s"),
    };
    let (group, plural) =
        if group == ANY { (ANY.into(), ANY.into()) } else { (format!("{group}.karmada.io"), plural) };
    RuleWithOperations {
        api_groups: Some(vec![group]),
        api_versions: Some(strings([ANY])),
        resources: Some(vec![plural]),
        scope: Some(scope.into()),
        operations: Some(operations),
    }
}
