//! Which nodes take a pod, by the scheduler's rules, and pinning a new pod to one of them.

use k8s_openapi::api::core::v1::{
    NodeSelector, NodeSelectorRequirement, NodeSelectorTerm, Taint, Toleration,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use windlass_runtime::{Labels, Object};

use super::draft::Draft;
use crate::view::Node;

const REQUIRED: [&str; 4] =
    ["spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"];
const NAME_FIELD: &str = "metadata.name";

/// What a pod asks of its node.
#[derive(Clone, Debug)]
pub struct Placement {
    node_name: String,
    labels: Labels,
    affinity: Option<NodeSelector>,
    tolerations: Vec<Toleration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    Fits,
    /// A `NoSchedule` taint keeps new pods off, and lets those that are there stay.
    Closed,
    Unfit,
}

impl Placement {
    /// From a pod or its template. The error names a field from `spec` on.
    pub fn of(pod: &Value) -> Result<Self, String> {
        Ok(Self {
            node_name: field(pod, &["spec", "nodeName"])?,
            labels: field(pod, &["spec", "nodeSelector"])?,
            affinity: field(pod, &REQUIRED)?,
            tolerations: field(pod, &["spec", "tolerations"])?,
        })
    }

    /// For a pod that has been [pinned](Draft::pin).
    pub fn without_affinity(&self) -> Self {
        Self { affinity: None, ..self.clone() }
    }

    pub fn on(&self, node: &Object<Node>) -> Fit {
        let repels =
            |effect| node.taints.iter().any(|taint| taint.effect == effect && !self.tolerates(taint));
        if !self.selects(node) || repels("NoExecute") {
            Fit::Unfit
        } else if repels("NoSchedule") {
            Fit::Closed
        } else {
            Fit::Fits
        }
    }

    /// For a node whose taint has yet to follow its `spec.unschedulable`.
    pub fn tolerates_cordon(&self) -> bool {
        let key = "node.kubernetes.io/unschedulable".into();
        self.tolerates(&Taint { key, effect: "NoSchedule".into(), ..Taint::default() })
    }

    fn selects(&self, node: &Object<Node>) -> bool {
        (self.node_name.is_empty() || self.node_name == node.name())
            && self.labels.iter().all(|(key, value)| node.labels.get(key) == Some(value))
            && self.affinity.iter().all(|any| any.node_selector_terms.iter().any(|term| matches(term, node)))
    }

    fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|Toleration { key, operator, value, effect, .. }| {
            let [key, operator, value, effect, tainted] =
                [key, operator, value, effect, &taint.value].map(|text| text.as_deref().unwrap_or_default());
            (effect.is_empty() || effect == taint.effect)
                && (key.is_empty() || key == taint.key)
                && match operator {
                    "" | "Equal" => value == tainted,
                    other => other == "Exists",
                }
        })
    }
}

fn field<T: DeserializeOwned + Default>(pod: &Value, path: &[&str]) -> Result<T, String> {
    let value = path.iter().fold(pod, |parent, field| &parent[field]);
    let read = <Option<T> as serde::Deserialize>::deserialize(value);
    read.map(Option::unwrap_or_default).map_err(|cause| format!("{}: {cause}", path.join(".")))
}

/// An empty term matches no node.
fn matches(term: &NodeSelectorTerm, node: &Object<Node>) -> bool {
    let labels = term.match_expressions.iter().flatten().map(|it| holds(it, node.labels.get(&it.key)));
    let fields =
        term.match_fields.iter().flatten().map(|it| it.key == NAME_FIELD && holds(it, Some(node.name())));
    labels.chain(fields).reduce(|all, next| all && next).unwrap_or(false)
}

fn holds(requirement: &NodeSelectorRequirement, actual: Option<&str>) -> bool {
    let values = requirement.values.as_deref().unwrap_or_default();
    let is_listed = actual.is_some_and(|actual| values.iter().any(|value| value == actual));
    let order = || match values {
        [bound] => Some(actual?.parse::<i64>().ok()?.cmp(&bound.parse().ok()?)),
        _ => None,
    };
    match requirement.operator.as_str() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => actual.is_some(),
        "DoesNotExist" => actual.is_none(),
        "Gt" => order().is_some_and(|order| order.is_gt()),
        "Lt" => order().is_some_and(|order| order.is_lt()),
        _ => false,
    }
}

impl Draft {
    /// Leaves the scheduler only this node to choose, or else binds the pod to it at once.
    pub fn pin(self, node: &str, by_scheduler: bool) -> Self {
        if !by_scheduler {
            return self.set(&["spec", "nodeName"], node);
        }
        let only = json!({"key": NAME_FIELD, "operator": "In", "values": [node]});
        self.set(&REQUIRED, json!({"nodeSelectorTerms": [{"matchFields": [only]}]}))
    }
}
