//! The rounds in which a pool's nodes will go, if each comes back well.

use std::{collections::VecDeque, sync::Arc};

use windlass_machine_config_protocol::membership::{Claims, MASTER};
use windlass_runtime::Wait;

use super::{Observed, budget, hold, start_next};
use crate::{
    blocker::{blocker, deferred},
    goal::Goal,
    rollout::{self, Member},
    view::{Cordon, Node, Stage},
};

#[derive(Debug, Default)]
pub struct Rollout {
    /// Each node as it is now. The nodes that are on their way already are a round of their own.
    pub rounds: Vec<Vec<Member>>,
    /// What keeps the rest from going.
    pub waiting: Option<Wait>,
    /// The nodes that are to go and do not, for that reason.
    pub held: Vec<Member>,
    /// What comes before the first node that is outside its window. The rounds count in those that wait for the pool's.
    pub window: Option<Wait>,
}

/// `nodes` are all of the cluster's. The error says why the pool is refused.
pub fn forecast(at_present: &Goal, claims: &Claims, nodes: &[Member]) -> Result<Rollout, String> {
    let (goal, pool) = (&at_present.clone().in_due_course(), &at_present.pool);
    let mut rollout = Rollout::default();
    let is_under_way = |node: &Node| node.stage == Stage::Busy && node.error.is_none();
    let arrive = |node: &Member| if is_under_way(node) { arrived(node) } else { node.clone() };
    let mut observed = Observed::new(goal.clone(), claims, nodes.iter().map(arrive).collect());
    let budget = budget(&observed).map_err(|(_, fault)| fault)?;
    let is_arriving = |node: &&Member| is_under_way(node) && !goal.admits(node);
    let arriving =
        nodes.iter().filter(is_arriving).filter(|node| node.membership(claims).pool() == Some(pool.name()));
    rollout.rounds.extend(Some(Vec::from_iter(arriving.cloned())).filter(|round| !round.is_empty()));
    rollout.waiting = hold(goal, &observed.members);
    rollout.window = deferred(at_present, &observed.members).filter(|wait| wait.reason == "OutsideWindow");

    // Healthy workers differ only in their order, so a round need look at no more of them than it could take.
    let is_plain =
        |node: &Member| !node.is_unavailable() && node.stage == Stage::Done && goal.deferral(node).is_none();
    let is_worker = |node: &Member| !node.control_plane && pool.name() != MASTER;
    let (mut line, special): (Vec<_>, Vec<_>) =
        observed.members.into_iter().partition(|node| is_plain(node) && is_worker(node));
    line.retain(|node| goal.admits(node));
    line.sort_by(|one, other| rollout::order(one).cmp(&rollout::order(other)));
    let mut line = VecDeque::from(line);
    observed.members = special;

    while rollout.waiting.is_none() {
        let in_view = observed.members.iter().filter(|node| is_plain(node) && is_worker(node)).count();
        observed.members.extend(line.drain(..budget.saturating_sub(in_view).min(line.len())));
        let mut after = observed.members.clone();
        start_next(&mut Default::default(), &observed, &mut after, budget);
        let (mut round, mut staying) = (Vec::new(), Vec::new());
        for (before, after) in observed.members.iter().zip(&after) {
            if Arc::ptr_eq(before, after) { staying.push(before.clone()) } else { round.push(before.clone()) }
        }
        if round.is_empty() {
            let is_left = !line.is_empty() || staying.iter().any(|node| !goal.is_reached_by(node));
            rollout.waiting = blocker(goal, &staying, &observed.commons).filter(|_| is_left);
            break;
        }
        observed.commons.in_service += round.iter().filter(|node| !node.is_ready()).count();
        observed.commons.turn_holders.retain(|holder| round.iter().all(|node| node.id != holder.id));
        observed.members = staying;
        round.sort_by(|one, other| rollout::order(one).cmp(&rollout::order(other)));
        rollout.rounds.push(round);
    }
    // One that has no agent yet is pointed at the target once it has.
    let is_behind = |node: &Member| goal.awaits(node) || node.stage == Stage::NoAgent;
    rollout.held = observed.members.into_iter().chain(line).filter(is_behind).collect();
    Ok(rollout)
}

fn arrived(node: &Member) -> Member {
    let cordon = if node.cordon == Cordon::Ours { Cordon::None } else { node.cordon };
    Arc::new(node.with_view(Node { stage: Stage::Done, fault: None, cordon, ..node.view.clone() }))
}
