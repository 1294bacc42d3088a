//! What a pod asks for, against what an empty node could give.

use std::collections::BTreeMap;

use serde_json::Value;
use windlass_runtime::quantity::millis;

use crate::{pods::draft::items, view::Node};

/// By resource, in thousandths.
#[derive(Clone, Default)]
pub struct Requests(BTreeMap<String, u128>);

impl Requests {
    /// Init containers run one by one, beside the sidecars that came before them.
    pub fn of(spec: &Value) -> Self {
        let (mut lasting, mut peak) = (Self::default(), Self::default());
        for container in items(&spec["initContainers"]) {
            let meanwhile = lasting.clone().plus(Self::of_container(container));
            if container["restartPolicy"] == "Always" {
                lasting = meanwhile.clone();
            }
            peak = peak.join(meanwhile, u128::max);
        }
        let running = items(&spec["containers"]).iter().map(Self::of_container).fold(lasting, Self::plus);
        running.join(peak, u128::max).plus(Self::listed(&spec["overhead"]))
    }

    pub fn fit(&self, node: &Node) -> bool {
        self.0
            .iter()
            .all(|(resource, amount)| *amount <= node.allocatable.get(resource).and_then(millis).unwrap_or(0))
    }

    /// A limit stands in for a request that is not given.
    fn of_container(container: &Value) -> Self {
        let [limits, requests] =
            ["limits", "requests"].map(|list| Self::listed(&container["resources"][list]));
        limits.join(requests, |_, request| request)
    }

    fn listed(list: &Value) -> Self {
        let amount = |value: &Value| value.as_str().map_or_else(|| millis(&value.to_string()), millis);
        Self(
            list.as_object()
                .into_iter()
                .flatten()
                .filter_map(|(name, value)| Some((name.clone(), amount(value)?)))
                .collect(),
        )
    }

    fn plus(self, other: Self) -> Self {
        self.join(other, u128::saturating_add)
    }

    fn join(mut self, other: Self, both: fn(u128, u128) -> u128) -> Self {
        for (resource, amount) in other.0 {
            let known = self.0.entry(resource).or_default();
            *known = both(*known, amount);
        }
        self
    }
}
