//! The two readiness gates. Their conditions are merged in by type, so those of other writers stay.

use serde::{Deserialize, Serialize};
use windlass_runtime::{Object, Patch, Timestamp};

use crate::{
    names,
    view::{Gate, Pod},
};

const LIFECYCLE_AGENT: &str = "Lifecycle";

/// A `None` clears what the condition said before.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    pub r#type: &'static str,
    pub status: &'static str,
    pub reason: Option<&'static str>,
    pub message: Option<String>,
    pub last_transition_time: String,
}

impl Condition {
    pub fn new(name: &'static str, is_true: bool, now: Timestamp) -> Self {
        let status = if is_true { "True" } else { "False" };
        Self { r#type: name, status, reason: None, message: None, last_transition_time: rfc3339(now) }
    }

    /// Sent with a gate that shuts, so that traffic stops without waiting for the kubelet.
    pub fn unready(pod: &Pod, now: Timestamp) -> Option<Self> {
        pod.ready_since
            .map(|_| Self { reason: Some("ReadinessGatesNotReady"), ..Self::new("Ready", false, now) })
    }
}

/// In whole seconds, as Kubernetes writes times.
pub fn rfc3339(time: Timestamp) -> String {
    format!("{time:.0}")
}

pub fn patch(pod: &Object<Pod>, conditions: Vec<Condition>) -> Patch {
    Patch::new(pod).strategic().on("status").set(&["status", "conditions"], conditions)
}

/// Someone's reason to keep `KruisePodReady` false.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hold {
    user_agent: String,
    key: String,
}

fn holds(pod: &Pod) -> Vec<Hold> {
    pod.holds.as_deref().and_then(|message| serde_json::from_str(message).ok()).unwrap_or_default()
}

pub fn is_held_by(pod: &Pod, hook: &str) -> bool {
    holds(pod).iter().any(|hold| hold.user_agent == LIFECYCLE_AGENT && hold.key == hook)
}

/// The write that brings both gates up to date, if one is needed. `hook` is the lifecycle hook that should hold the pod.
pub fn upkeep(pod: &Object<Pod>, hook: Option<&str>, now: Timestamp) -> Option<Patch> {
    let mut conditions = Vec::new();
    if matches!(pod.in_place_gate, Gate::Unset | Gate::Shut) && !pod.is_updating {
        conditions.push(Condition::new(names::IN_PLACE_GATE, true, now));
    }
    let before = holds(pod);
    let mut after = before.clone();
    after.retain(|hold| hold.user_agent != LIFECYCLE_AGENT || Some(&*hold.key) == hook);
    let missing = hook.filter(|hook| !is_held_by(pod, hook));
    after.extend(missing.map(|hook| Hold { user_agent: LIFECYCLE_AGENT.into(), key: hook.into() }));
    let edits_holds = pod.kruise_gate != Gate::Absent && after != before;
    if edits_holds || pod.kruise_gate == Gate::Unset {
        let message = edits_holds.then(|| serde_json::json!(after).to_string());
        conditions.push(Condition { message, ..Condition::new(names::KRUISE_GATE, after.is_empty(), now) });
        conditions.extend(Condition::unready(pod, now).filter(|_| !after.is_empty()));
    }
    let patch = (!conditions.is_empty()).then(|| patch(pod, conditions))?;
    // Others keep their holds in the same message.
    Some(if edits_holds { patch.if_unchanged() } else { patch })
}
