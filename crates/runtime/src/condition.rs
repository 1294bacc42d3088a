//! Kubernetes' standard conditions.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

/// A status of `None` is `Unknown`. The time is that of the `earlier` one of its type, unless the status has flipped.
pub fn continuing(
    earlier: &[Condition],
    type_: &str,
    holds: Option<bool>,
    (reason, message): (&str, String),
    now: Timestamp,
) -> Condition {
    let status = holds.map_or("Unknown", |holds| if holds { "True" } else { "False" });
    let same = earlier.iter().find(|it| it.type_ == type_ && it.status == status);
    Condition {
        type_: type_.into(),
        status: status.into(),
        reason: reason.into(),
        message,
        last_transition_time: same.map_or(Time(now), |it| it.last_transition_time.clone()),
        observed_generation: None,
    }
}

/// In the place of the one of its type, or else last.
pub fn put(all: &mut Vec<Condition>, condition: Condition) {
    match all.iter_mut().find(|it| it.type_ == condition.type_) {
        Some(stored) => *stored = condition,
        None => all.push(condition),
    }
}
