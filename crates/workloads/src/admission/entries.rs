//! Which requests the API server sends us. Pure.
//!
//! Pods fail closed, so their entries are as narrow as the existing objects allow: with the webhooks down, a pod that
//! no SidecarSet selects and no budget protects is created and deleted as ever.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use serde::Deserialize;
use serde_json::json;
use windlass_runtime::webhook::{
    Entry,
    Operation::{Create, Delete, Update},
    Registration,
};

use super::{
    kinds::{self, ServedKind},
    rules,
};
use crate::{Gates, names};

pub const MUTATE_POD: &str = "/mutate-pod";
pub const ANNOTATE_POD: &str = "/mutate-pod-budget";
pub const VALIDATE_POD: &str = "/validate-pod";

/// Each entry carries the CA, so more would make a configuration too large to store. One wide entry takes their place.
pub const MOST_ENTRIES: usize = 256;
/// The budget's controller adds an annotation that the webhook could not.
const ANNOTATE_SECONDS: i32 = 2;
const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";
/// As the chart labels the controller's pods and those of its hook.
const OWN_POD_NAMES: [&str; 2] = ["windlass-workloads", "workloads-install"];

const SPEC_CHANGES: &str = "request.operation != 'UPDATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec";
const POD_CHANGES: &str = "request.operation != 'UPDATE' || object.spec != oldObject.spec \
    || object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({})";

/// The pods that a SidecarSet selects.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    pub selector: LabelSelector,
    pub namespace_selector: Option<LabelSelector>,
}

/// What the existing objects need.
#[derive(Clone, Debug, Default)]
pub struct Demand {
    pub selections: Vec<Selection>,
    pub budget_namespaces: BTreeSet<String>,
}

/// What the flags choose.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    pub gates: Gates,
    /// None means all.
    pub namespaces: Vec<String>,
    pub own_namespace: String,
    /// The names of our own pods start with it.
    pub service: Option<String>,
}

impl Reach {
    pub fn registration(&self, controller: &'static str, demand: &Demand) -> Registration {
        let mut all = Registration { controller, ..Registration::default() };
        for kind in kinds::served_by(&[controller]) {
            // In the older version of a kind, a part of the spec is in the metadata.
            let is_converted =
                if kind.is_converted() { "request.kind.version == 'v1alpha1' || " } else { "" };
            let on_changes = |path| {
                self.for_kind(kind, path).when("spec-changes", format!("{is_converted}{SPEC_CHANGES}"))
            };
            all.mutating.extend(kind.mutating_path().map(|path| match controller {
                // It also keeps the hashes, which are annotations.
                names::SIDECAR_SET => self.for_kind(kind, path),
                _ => on_changes(path),
            }));
            all.validating.push(match controller {
                // Its annotations say what it guards.
                names::BUDGET => self.for_kind(kind, kind.validating_path()),
                _ => on_changes(kind.validating_path()),
            });
        }
        let Gates { pod_webhook, gate_every_pod, budget_on_delete, budget_on_update, .. } = self.gates;
        match controller {
            names::POD_READINESS if gate_every_pod => all.mutating.push(self.for_new_pods(MUTATE_POD)),
            names::SIDECAR_SET if pod_webhook => all.mutating.extend(self.injection(&demand.selections)),
            names::BUDGET if budget_on_delete || budget_on_update => {
                let (annotate, guard) = (self.for_new_pods(ANNOTATE_POD), self.guard());
                all.mutating.extend(in_each(
                    annotate.failing_open_after(ANNOTATE_SECONDS),
                    &demand.budget_namespaces,
                ));
                all.validating.extend(in_each(guard, &demand.budget_namespaces));
            }
            _ => {}
        }
        all
    }

    fn entry(&self, path: impl Into<String>) -> Entry {
        match &self.namespaces[..] {
            [] => Entry::new(path),
            some => Entry::new(path).in_namespaces(&term(NAMESPACE_NAME, "In", some)),
        }
    }

    fn for_kind(&self, kind: &ServedKind, path: String) -> Entry {
        self.entry(path).on(&[Create, Update], kind.group, kind.versions, kind.plural)
    }

    /// Leaves out the pods without which neither the cluster nor we could come back. `is_ours` is CEL.
    fn for_pods(&self, path: &str, is_ours: &str) -> Entry {
        self.entry(path)
            .in_namespaces(&term(NAMESPACE_NAME, "NotIn", &["kube-system"]))
            .in_namespaces(&term("control-plane", "NotIn", &["openkruise"]))
            .when(
                "not-our-own",
                format!("request.namespace != {} || !({is_ours})", json!(self.own_namespace)),
            )
    }

    fn for_new_pods(&self, path: &str) -> Entry {
        self.for_pods(path, &has_our_label("object")).on(&[Create], "", &["v1"], "pods")
    }

    fn injection(&self, selections: &[Selection]) -> Vec<Entry> {
        // The API server would refuse the whole configuration for one bad selector, which selects nothing anyway.
        let is_sound = |selector: &LabelSelector| rules::selector("", selector).is_empty();
        let wide = self.for_new_pods(MUTATE_POD);
        let narrow = selections.iter().filter_map(|selection| {
            let namespaces = selection.namespace_selector.clone().unwrap_or_default();
            let selects_all = namespaces.match_labels.iter().flatten().next().is_none()
                && namespaces.match_expressions.iter().flatten().next().is_none();
            let pods = Some(&selection.selector).filter(|pods| is_sound(pods))?;
            (selects_all || is_sound(&namespaces))
                .then(|| wide.clone().in_namespaces(&namespaces).for_objects(pods))
        });
        collapse(&wide, narrow)
    }

    /// An eviction is the only CREATE here, and shows nothing of the pod but its name.
    fn guard(&self) -> Entry {
        let has_our_name = match &self.service {
            Some(service) => format!("request.name.startsWith({})", json!(format!("{service}-"))),
            None => "false".into(),
        };
        let is_ours =
            format!("request.operation == 'CREATE' ? {has_our_name} : {}", has_our_label("oldObject"));
        let is_protected = format!(
            "request.operation == 'CREATE' || (!has(oldObject.metadata.deletionTimestamp) \
                && {} in oldObject.metadata.?annotations.orValue({{}}))",
            json!(names::RELATED_BUDGET)
        );
        let mut entry = self.for_pods(VALIDATE_POD, &is_ours).when("protected", is_protected);
        if self.gates.budget_on_delete {
            entry = entry.on(&[Delete], "", &["v1"], "pods").on(&[Create], "", &["v1"], "pods/eviction");
        }
        if self.gates.budget_on_update {
            entry = entry.on(&[Update], "", &["v1"], "pods").when("pod-changes", POD_CHANGES);
        }
        entry
    }
}

fn has_our_label(pod: &str) -> String {
    format!("{pod}.metadata.?labels[?'app.kubernetes.io/name'].orValue('') in {}", json!(OWN_POD_NAMES))
}

fn in_each(wide: Entry, namespaces: &BTreeSet<String>) -> Vec<Entry> {
    collapse(
        &wide,
        namespaces.iter().map(|name| wide.clone().in_namespaces(&term(NAMESPACE_NAME, "In", &[name]))),
    )
}

fn collapse(wide: &Entry, narrow: impl Iterator<Item = Entry>) -> Vec<Entry> {
    let mut distinct = BTreeMap::new();
    for entry in narrow {
        distinct.insert(entry.name(), entry);
        if distinct.len() > MOST_ENTRIES {
            return vec![wide.clone()];
        }
    }
    distinct.into_values().collect()
}

fn term(key: &str, operator: &str, values: &[impl ToString]) -> LabelSelector {
    let values = Some(values.iter().map(ToString::to_string).collect());
    let term = LabelSelectorRequirement { key: key.into(), operator: operator.into(), values };
    LabelSelector { match_expressions: Some(vec![term]), match_labels: None }
}
