//! The budget, the order, and which nodes start next.

use std::sync::Arc;

use serde_json::Value;
use windlass_runtime::Object;

use crate::view::{Cordon, Node, Stage};

pub type Member = Arc<Object<Node>>;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("spec.maxUnavailable: {0} is neither a count such as 2 nor a percentage such as \"10%\"")]
pub struct BadBudget(Value);

/// How many of `members` nodes may be unavailable. A percentage rounds down, and the least is one.
pub fn budget(max_unavailable: &Value, members: usize) -> Result<usize, BadBudget> {
    let count = match max_unavailable {
        Value::Null => Some(1),
        Value::String(text) => {
            let percent = text.strip_suffix('%').and_then(|number| number.parse::<usize>().ok());
            percent.map(|percent| members.saturating_mul(percent) / 100)
        }
        number => number.as_u64().and_then(|count| count.try_into().ok()),
    };
    count.map(|count| count.max(1)).ok_or_else(|| BadBudget(max_unavailable.clone()))
}

/// One zone after another, with unzoned nodes last; within a zone, the oldest first.
pub fn order(node: &Member) -> impl Ord {
    (node.zone.is_none(), node.zone.as_deref(), node.created.as_ref(), node.name())
}

/// Whether it takes the one turn that control-plane nodes share, across all pools. A failure ends the
/// turn only once the node has a new target to be healed by.
pub fn holds_turn(node: &Node, target: Option<&str>) -> bool {
    node.is_unavailable()
        || (node.stage == Stage::Failing && !target.is_some_and(|target| node.awaits(target)))
}

/// The nodes to point at `target` now. At most one of `control_plane` nodes is taken, and none unless
/// `turn_is_free`.
pub fn next<'a>(
    members: &'a [Member],
    target: &str,
    budget: usize,
    control_plane: impl Fn(&Node) -> bool,
    turn_is_free: bool,
) -> Vec<&'a Member> {
    // A node that failed and is also out of service counts twice, as upstream has it.
    let cost = |node: &Member| {
        usize::from(node.is_unavailable()) + usize::from(node.stage == Stage::Failing && !node.awaits(target))
    };
    let capacity = budget.saturating_sub(members.iter().map(cost).sum());
    let waiting = members.iter().filter(|node| node.awaits(target));

    // A node that we have already taken out costs no more to redirect, and may be stuck without it.
    let mut chosen: Vec<_> = waiting.clone().filter(|node| node.cordon == Cordon::Ours).collect();
    if capacity > 0 {
        // One that failed goes first: its agent could resume at any moment, outside the budget.
        let rank = |node: &&'a Member| (node.stage != Stage::Failing, order(node));
        let (control_plane, mut candidates): (Vec<_>, Vec<_>) =
            waiting.filter(|node| node.is_ready()).partition(|node| control_plane(node));
        candidates.extend(control_plane.into_iter().min_by_key(rank).filter(|_| turn_is_free));
        if candidates.len() > capacity {
            candidates.select_nth_unstable_by_key(capacity, rank);
        }
        chosen.extend(candidates.into_iter().take(capacity));
    }
    chosen
}
