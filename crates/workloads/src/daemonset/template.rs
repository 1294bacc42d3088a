//! A daemon's pod before it has a node, and what it asks of one.

use serde_json::{Value, json};

use crate::{
    names,
    pods::{
        draft::{Draft, items},
        placement::Placement,
    },
    revisions::Version,
    view::{DaemonSet, Held},
};

/// Trouble that a daemon outlasts, as it may be what mends it.
const TOLERATED: [(&str, &str); 6] = [
    ("not-ready", "NoExecute"),
    ("unreachable", "NoExecute"),
    ("disk-pressure", "NoSchedule"),
    ("memory-pressure", "NoSchedule"),
    ("pid-pressure", "NoSchedule"),
    ("unschedulable", "NoSchedule"),
];
const TOLERATED_ON_HOST_NETWORK: (&str, &str) = ("network-unavailable", "NoSchedule");

pub fn draft(set: &Held<DaemonSet>, version: &Version) -> Result<(Draft, Placement), String> {
    let template = version.snapshot.content();
    let placement = |pod| Placement::of(pod).map_err(|fault| format!("spec.template.{fault}"));
    placement(&template)?;
    let mut tolerations = items(&template["spec"]["tolerations"]).to_vec();
    let on_host_network = (template["spec"]["hostNetwork"] == true).then_some(TOLERATED_ON_HOST_NETWORK);
    for (name, effect) in TOLERATED.into_iter().chain(on_host_network) {
        let standard =
            json!({"key": format!("node.kubernetes.io/{name}"), "operator": "Exists", "effect": effect});
        // One with a time limit would still get the pod evicted.
        tolerations.retain(|own: &Value| {
            ["key", "operator", "effect"].iter().any(|field| own[field] != standard[field])
        });
        tolerations.push(standard);
    }
    let draft = Draft::new(&set.id, &template)
        .label(names::REVISION, version.hash())
        .set(&["spec", "tolerations"], tolerations);
    let placement = placement(&draft.pod)?;
    Ok((draft, placement))
}
