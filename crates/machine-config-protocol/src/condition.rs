//! A pool's conditions. Three controllers write the one list, each its own entries, and `Degraded` sums them up.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::machine_config::PoolCondition;
use windlass_runtime::Timestamp;

pub const UPDATED: &str = "Updated";
pub const UPDATING: &str = "Updating";
pub const NODE_DEGRADED: &str = "NodeDegraded";
pub const RENDER_DEGRADED: &str = "RenderDegraded";
pub const DEGRADED: &str = "Degraded";
pub const PINNED_IMAGE_SETS_DEGRADED: &str = "PinnedImageSetsDegraded";
/// Present only while some member has no agent.
pub const AGENT_MISSING: &str = "AgentMissing";
/// Present only while some node is selected by this and another custom pool.
pub const MEMBERSHIP_CONFLICT: &str = "MembershipConflict";

/// A message names no more nodes than this, so that it fits however large the pool.
const MOST_LISTED: usize = 10;

pub fn find_true<'a>(conditions: &'a [PoolCondition], kind: &str) -> Option<&'a PoolCondition> {
    conditions.iter().find(|condition| condition.type_ == kind && condition.status == "True")
}

/// Sets one condition in place. Its time moves only when its status flips.
pub fn set(
    conditions: &mut Vec<PoolCondition>,
    kind: &str,
    holds: bool,
    reason: &str,
    message: &str,
    now: Timestamp,
) {
    let mut new = PoolCondition {
        type_: kind.into(),
        status: if holds { "True" } else { "False" }.into(),
        reason: reason.into(),
        message: message.into(),
        last_transition_time: Some(Time(now)),
    };
    match conditions.iter_mut().find(|condition| condition.type_ == kind) {
        Some(old) => {
            if old.status == new.status {
                new.last_transition_time = old.last_transition_time.take();
            }
            *old = new;
        }
        None => conditions.push(new),
    }
}

/// Brings `Degraded` in line with `RenderDegraded` and `NodeDegraded`.
pub fn sum_up(conditions: &mut Vec<PoolCondition>, now: Timestamp) {
    let causes = [RENDER_DEGRADED, NODE_DEGRADED].into_iter().filter_map(|kind| find_true(conditions, kind));
    let messages: Vec<_> = causes.map(|cause| cause.message.clone()).collect();
    set(conditions, DEGRADED, !messages.is_empty(), "", &messages.join("; "), now);
}

pub fn listed(mut items: impl Iterator<Item = String>, separator: &str) -> String {
    let first = items.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(separator);
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_moves_only_when_the_status_flips() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let mut conditions = Vec::new();

        set(&mut conditions, UPDATING, true, "", "first", at(1));
        set(&mut conditions, UPDATING, true, "", "second", at(2));
        assert_eq!(
            (&*conditions[0].message, &conditions[0].last_transition_time),
            ("second", &Some(Time(at(1))))
        );

        set(&mut conditions, UPDATING, false, "", "", at(3));
        assert_eq!(conditions[0].last_transition_time, Some(Time(at(3))));
    }
}
