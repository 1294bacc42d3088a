//! One pass over a pool: the next nodes, status and taints.

mod forecast;

use std::{collections::BTreeMap, sync::Arc};

use k8s_openapi::api::core::v1::Taint;
use windlass_machine_config_protocol::annotation::DESIRED_CONFIG;
use windlass_runtime::{Event, Object, Patch, Plan, SignedDuration, Timestamp, Wait};

pub use self::forecast::{Rollout, forecast};
use crate::{
    blocker::{LAST_NODE, blocker},
    membership::{self, Claims, MASTER, Membership},
    rollout::{self, Commons, Member},
    status,
    view::{Node, Pool, Stage},
};

/// Marks nodes that have their update ahead of them, so that evicted pods prefer the finished ones.
const WAITING_TAINT: &str = "UpdateInProgress";
/// A large pool is tainted over several passes, so that its rollout and other pools go on meanwhile.
const TAINTS_PER_PASS: usize = 200;

pub struct Observed {
    pub pool: Arc<Object<Pool>>,
    pub members: Vec<Member>,
    /// Nodes that this and another custom pool both select, each with those pools.
    pub contested: Vec<(Member, String)>,
    /// Nodes that left all pools while they had our taint.
    pub strays: Vec<Member>,
    pub commons: Commons,
}

impl Observed {
    /// Sorts the cluster's nodes by what they mean to `pool`.
    pub fn new(pool: Arc<Object<Pool>>, claims: &Claims, nodes: Vec<Member>) -> Self {
        let (mut members, mut contested, mut strays) = (Vec::new(), Vec::new(), Vec::new());
        let mut commons = Commons::default();
        for node in nodes {
            let membership = claims.of(&node);
            let home = membership.pool();
            // Where no agent is expected, only the node's own health matters.
            let holds_turn = || match home {
                Some(home) => rollout::holds_turn(&node, (home == pool.name()).then(|| pool.target())),
                None => !node.is_ready() || node.stage == Stage::Busy,
            };
            if (node.control_plane || home == Some(MASTER)) && holds_turn() {
                commons.turn_holders.push(node.clone());
            }
            if node.stage == Stage::Busy && node.error.is_none() {
                commons.updating.get_or_insert_with(|| node.clone());
            } else {
                commons.in_service += usize::from(node.is_ready());
            }
            match membership {
                _ if home == Some(pool.name()) => members.push(node),
                Membership::Contested(pools) if pools.contains(&pool.name()) => {
                    contested.push((node, pools.join(", ")))
                }
                Membership::Unmanaged if is_tainted(&node) => strays.push(node),
                _ => {}
            }
        }
        Self { pool, members, contested, strays, commons }
    }
}

pub fn plan(observed: &Observed, now: Timestamp) -> Plan {
    let (pool, mut plan) = (&observed.pool, Plan::new());
    for (node, pools) in &observed.contested {
        let message = format!("It is not updated, because several custom pools select it: {pools}");
        plan.event(Event::warning("MembershipConflict", message).about(&node.id));
    }
    // From here on, what the members will be once this pass has written to them.
    let mut members = observed.members.clone();
    let (wait, rolling) = match (budget(observed), hold(pool, &members)) {
        (Err((reason, message)), _) => {
            plan.reject(reason, &message);
            (Some(Wait::new(reason, message)), false)
        }
        (Ok(_), Some(hold)) => (Some(hold), false),
        (Ok(budget), None) => {
            start_next(&mut plan, observed, &mut members, budget);
            (blocker(pool, &members, &observed.commons), true)
        }
    };
    let status = status::of(pool, &members, &observed.contested, wait.as_ref(), now);
    if status != pool.status {
        plan.write(Patch::status(pool, status::owned_part(status)));
    }
    // Taints only advise the scheduler, so one that cannot be written holds up nothing else.
    if rolling {
        let wanted = members.iter().map(|node| (node, node.awaits(pool.target())));
        let wanted = wanted.chain(observed.strays.iter().map(|node| (node, false)));
        let wrong = wanted.filter(|(node, wanted)| is_tainted(node) != *wanted);
        plan.write_together(wrong.take(TAINTS_PER_PASS).map(|(node, wanted)| tainted(node, wanted)));
    }
    // Other pools' nodes do not wake this one, as every step of a large rollout would then wake them all.
    if wait.as_ref().is_some_and(|wait| wait.reason == LAST_NODE) {
        plan.recheck_at(now + SignedDuration::from_secs(1));
    }
    plan.waiting = wait;
    plan
}

pub(crate) fn budget(Observed { pool, members, .. }: &Observed) -> Result<usize, (&'static str, String)> {
    match membership::node_selector(pool) {
        Err(error) => Err(("InvalidSpec", format!("spec.nodeSelector.{error}"))),
        Ok(None) if pool.spec.node_selector.is_some() => {
            Err(("SelectingAll", "spec.nodeSelector is empty, so the pool takes no node".into()))
        }
        Ok(_) => rollout::budget(&pool.spec.max_unavailable, members.len())
            .map_err(|error| ("InvalidSpec", error.to_string())),
    }
}

/// Why no node may start, whatever the budget.
fn hold(pool: &Pool, members: &[Member]) -> Option<Wait> {
    if pool.target().is_empty() {
        Some(Wait::new("NoTarget", "No config has been rendered for the pool"))
    } else if status::is_complete(pool, members) {
        None
    } else if pool.metadata.deletion_timestamp.is_some() {
        Some(Wait::new("Deleting", "The pool is being deleted"))
    } else {
        pool.spec
            .paused
            .then(|| Wait::new("Paused", format!("The pool is paused short of {}", pool.target())))
    }
}

/// Points the next nodes at the target, in the plan and in `members`.
fn start_next(plan: &mut Plan, observed: &Observed, members: &mut [Member], budget: usize) {
    let (pool, target) = (&observed.pool, observed.pool.target());
    let control_plane = |node: &Node| node.control_plane || pool.name() == MASTER;
    let chosen = rollout::next(&observed.members, target, budget, control_plane, &observed.commons);
    let chosen: BTreeMap<_, _> = chosen.into_iter().map(|node| (node.name(), node)).collect();
    if chosen.is_empty() {
        return;
    }
    let names = status::listed(chosen.keys().map(ToString::to_string), ", ");
    plan.write_together(chosen.values().map(|node| tainted(node, false).annotate(DESIRED_CONFIG, target)))
        .event(Event::normal("SetDesiredConfig", format!("Pointed {names} at {target}")));
    for node in members.iter_mut().filter(|node| chosen.contains_key(node.name())) {
        let node = &mut Arc::make_mut(node).view;
        node.desired_config = target.into();
        node.stage = if node.stage == Stage::Failing { Stage::Failing } else { Stage::Busy };
        node.taints.retain(|taint| taint.key != WAITING_TAINT);
    }
}

fn is_tainted(node: &Node) -> bool {
    node.taints.iter().any(|taint| taint.key == WAITING_TAINT)
}

/// Conditional, since it replaces the list of taints, and since a node cordoned a moment ago must not start.
fn tainted(node: &Member, wanted: bool) -> Patch {
    let patch = Patch::new(node).if_unchanged();
    if is_tainted(node) == wanted {
        return patch;
    }
    let ours = Taint { key: WAITING_TAINT.into(), effect: "PreferNoSchedule".into(), ..Taint::default() };
    let others = node.taints.iter().filter(|taint| taint.key != WAITING_TAINT);
    patch.set(&["spec", "taints"], others.chain(wanted.then_some(&ours)).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests;
