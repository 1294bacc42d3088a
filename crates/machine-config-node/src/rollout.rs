//! The budget, the order, and which nodes start next.

use std::sync::Arc;

use serde_json::Value;
use windlass_runtime::Object;

use crate::{
    goal::Goal,
    view::{Cordon, Node, Stage},
};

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

/// Those that ask to go first. Then one zone after another, with unzoned nodes last; within a zone, the oldest first.
pub fn order(node: &Member) -> impl Ord {
    (node.wishes.place, node.zone.is_none(), node.zone.as_deref(), node.created.as_ref(), node.name())
}

/// Whether it takes the one turn that control-plane nodes share, across all pools. A failure ends the
/// turn only once the node has a new target to be healed by.
pub fn holds_turn(node: &Node, goal: Option<&Goal>) -> bool {
    node.is_unavailable() || (node.stage == Stage::Failing && !goal.is_some_and(|goal| goal.admits(node)))
}

/// What all pools share.
#[derive(Debug, Default)]
pub struct Commons {
    /// The control-plane nodes that are out of service or have failed.
    pub turn_holders: Vec<Member>,
    /// How many nodes of the cluster can take evicted pods, and are not about to stop doing so.
    pub in_service: usize,
    /// Some node of the cluster that is being updated.
    pub updating: Option<Member>,
}

impl Commons {
    /// How many more nodes may start. Evicted pods, ours among them, need one that stays. The last goes
    /// only if no update would bring another back.
    pub fn room(&self) -> usize {
        self.in_service.saturating_sub(1).max(usize::from(self.updating.is_none()))
    }
}

/// The nodes to point at the goal now.
pub fn next<'a>(
    members: &'a [Member],
    goal: &Goal,
    budget: usize,
    is_control_plane: impl Fn(&Node) -> bool,
    commons: &Commons,
) -> Vec<&'a Member> {
    // A node that failed and is also out of service counts twice, as upstream has it.
    let cost = |node: &Member| {
        usize::from(node.is_unavailable()) + usize::from(node.stage == Stage::Failing && !goal.admits(node))
    };
    let capacity = budget.saturating_sub(members.iter().map(cost).sum()).min(commons.room());
    let has_turn = |node: &Member| commons.turn_holders.iter().all(|holder| holder.id == node.id);
    let waiting =
        members.iter().filter(|node| goal.admits(node) && (!is_control_plane(node) || has_turn(node)));

    // A node that we have already taken out costs no more to redirect, and may be stuck without it.
    let mut chosen: Vec<_> = waiting.clone().filter(|node| node.cordon == Cordon::Ours).collect();
    if capacity > 0 {
        // One that failed goes first: its agent could resume at any moment, outside the budget.
        let rank = |node: &&'a Member| (node.stage != Stage::Failing, order(node));
        let (control_plane, mut candidates): (Vec<_>, Vec<_>) =
            waiting.filter(|node| node.is_ready()).partition(|node| is_control_plane(node));
        candidates.extend(control_plane.into_iter().min_by_key(rank));
        if candidates.len() > capacity {
            candidates.select_nth_unstable_by_key(capacity, rank);
        }
        chosen.extend(candidates.into_iter().take(capacity));
    }
    chosen
}
