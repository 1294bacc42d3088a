//! One pass over a pool: the next nodes, status and taints.

mod forecast;

use std::{collections::BTreeMap, sync::Arc};

use k8s_openapi::api::core::v1::Taint;
use windlass_machine_config_protocol::{
    annotation::{DESIRED_CONFIG, DESIRED_IMAGE, DESIRED_REBOOT},
    condition::listed,
    membership::{self, Claims, MASTER, Membership},
};
use windlass_runtime::{Event, Patch, Plan, SignedDuration, Wait};

pub use self::forecast::{Rollout, forecast};
use crate::{
    blocker::{LAST_NODE, blocker},
    goal::Goal,
    os_image::OsImage,
    rollout::{self, Commons, Member},
    status,
    view::{Node, Stage},
    wishes::{REBOOT, Reboot},
};

/// Marks nodes that have their update ahead of them, so that evicted pods prefer the finished ones.
const WAITING_TAINT: &str = "UpdateInProgress";
/// A large pool is tainted over several passes, so that its rollout and other pools go on meanwhile.
const TAINTS_PER_PASS: usize = 200;

pub struct Observed {
    pub goal: Goal,
    pub members: Vec<Member>,
    /// Nodes that this and another custom pool both select, each with those pools.
    pub contested: Vec<(Member, String)>,
    /// Nodes that left all pools while they had our taint.
    pub strays: Vec<Member>,
    pub commons: Commons,
}

impl Observed {
    /// Sorts the cluster's nodes by what they mean to the goal's pool.
    pub fn new(goal: Goal, claims: &Claims, nodes: Vec<Member>) -> Self {
        let pool = &goal.pool;
        let (mut members, mut contested, mut strays) = (Vec::new(), Vec::new(), Vec::new());
        let mut commons = Commons::default();
        for node in nodes {
            let membership = node.membership(claims);
            let home = membership.pool();
            // Where no agent is expected, only the node's own health matters.
            let holds_turn = || match home {
                Some(home) => rollout::holds_turn(&node, (home == pool.name()).then_some(&goal)),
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
        Self { goal, members, contested, strays, commons }
    }
}

pub fn plan(observed: &Observed) -> Plan {
    let (goal, mut plan) = (&observed.goal, Plan::new());
    let (pool, now) = (&goal.pool, goal.now);
    // Each of these writes brings the next pass.
    plan.write_together(observed.members.iter().filter_map(|node| amended_request(node, goal)));
    if !plan.steps.is_empty() {
        return Plan { waiting: pool.stored_wait(crate::NAME).cloned(), ..plan };
    }
    for node in &observed.members {
        if let Some(fault) = &node.wishes.fault {
            plan.event(Event::warning("InvalidAnnotation", fault).about(&node.id));
        }
        goal.next_time(node).into_iter().for_each(|time| _ = plan.recheck_at(time));
    }
    for (node, pools) in &observed.contested {
        let message = format!("It is not updated, because several custom pools select it: {pools}");
        plan.event(Event::warning("MembershipConflict", message).about(&node.id));
    }
    // From here on, what the members will be once this pass has written to them.
    let mut members = observed.members.clone();
    let (wait, rolling) = match (budget(observed), hold(goal, &members)) {
        (Err((reason, message)), _) => {
            plan.reject(reason, &message);
            (Some(Wait::new(reason, message)), false)
        }
        (Ok(_), Some(hold)) => (Some(hold), false),
        (Ok(budget), None) => {
            start_next(&mut plan, observed, &mut members, budget);
            (blocker(goal, &members, &observed.commons), true)
        }
    };
    let status = status::of(goal, &members, &observed.contested, wait.as_ref());
    if status != pool.status {
        plan.write(Patch::status(pool, status::owned_part(status)));
    }
    // Taints only advise the scheduler, so one that cannot be written holds up nothing else.
    if rolling {
        let wanted = members.iter().map(|node| (node, goal.admits(node)));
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

/// A request counts by its time, so that it is served once. One that is taken back takes its turn along.
fn amended_request(node: &Member, goal: &Goal) -> Option<Patch> {
    let patch = || Patch::new(node).if_unchanged();
    match node.wishes.reboot {
        Some(Reboot::Now) => Some(patch().annotate(REBOOT, goal.now.to_string())),
        _ => goal.has_needless_turn(node).then(|| patch().remove_annotation(DESIRED_REBOOT)),
    }
}

pub(crate) fn budget(Observed { goal, members, .. }: &Observed) -> Result<usize, (&'static str, String)> {
    let (pool, wishes) = (&goal.pool, goal.pool.wishes());
    if let Some(fault) = wishes.fault_on_a_pool() {
        return Err(("InvalidSpec", fault));
    }
    match membership::node_selector(pool.spec.node_selector.as_ref()) {
        Err(error) => Err(("InvalidSpec", format!("spec.nodeSelector.{error}"))),
        Ok(None) if pool.spec.node_selector.is_some() => {
            Err(("SelectingAll", "spec.nodeSelector is empty, so the pool takes no node".into()))
        }
        Ok(_) => rollout::budget(&pool.spec.max_unavailable, members.len())
            .map_err(|error| ("InvalidSpec", error.to_string())),
    }
}

/// Why no node may start, whatever the budget.
fn hold(goal: &Goal, members: &[Member]) -> Option<Wait> {
    let (pool, target) = (&goal.pool, goal.config());
    match &goal.image {
        _ if target.is_empty() => Some(Wait::new("NoTarget", "No config has been rendered for the pool")),
        OsImage::Awaited(wait) if status::is_complete(goal, members) => Some(wait.clone()),
        _ if status::is_complete(goal, members) => None,
        _ if pool.metadata.deletion_timestamp.is_some() => {
            Some(Wait::new("Deleting", "The pool is being deleted"))
        }
        _ if pool.spec.paused => Some(Wait::new("Paused", format!("The pool is paused short of {target}"))),
        OsImage::Awaited(wait) => Some(wait.clone()),
        _ => None,
    }
}

/// Points the next nodes at the goal, in the plan and in `members`.
fn start_next(plan: &mut Plan, observed: &Observed, members: &mut [Member], budget: usize) {
    let goal = &observed.goal;
    let control_plane = |node: &Node| node.control_plane || goal.pool.name() == MASTER;
    let chosen = rollout::next(&observed.members, goal, budget, control_plane, &observed.commons);
    let chosen: BTreeMap<_, _> = chosen.into_iter().map(|node| (node.name(), node)).collect();
    plan.write_together(chosen.values().map(|node| pointed(node, goal)));
    let names = |test: &dyn Fn(&Node) -> bool| {
        let names = chosen.iter().filter(|(_, node)| test(node)).map(|(name, _)| name.to_string());
        Some(listed(names, ", ")).filter(|names| !names.is_empty())
    };
    if let Some(names) = names(&|node| goal.has_new_target(node)) {
        plan.event(Event::normal("SetDesiredConfig", format!("Pointed {names} at {}", goal.config())));
    }
    if let Some(names) = names(&|node| goal.reboots(node)) {
        plan.event(Event::normal("RebootGranted", format!("Gave {names} the turn to reboot")));
    }
    for node in members.iter_mut().filter(|node| chosen.contains_key(node.name())) {
        let node = &mut Arc::make_mut(node).view;
        node.reboot_granted = if goal.reboots(node) { Some(goal.now) } else { node.reboot_granted };
        node.desired_image = goal.new_image(node).unwrap_or(&node.desired_image).into();
        node.desired_config = goal.config().into();
        node.stage = if node.stage == Stage::Failing { Stage::Failing } else { Stage::Busy };
        node.taints.retain(|taint| taint.key != WAITING_TAINT);
    }
}

/// All in one write, so that one reboot serves it all.
fn pointed(node: &Member, goal: &Goal) -> Patch {
    let mut patch = tainted(node, false).annotate(DESIRED_CONFIG, goal.config());
    if goal.reboots(node) {
        patch = patch.annotate(DESIRED_REBOOT, goal.now.to_string());
    }
    match goal.new_image(node) {
        Some("") => patch.remove_annotation(DESIRED_IMAGE),
        Some(image) => patch.annotate(DESIRED_IMAGE, image),
        None => patch,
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
