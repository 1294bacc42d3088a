//! A pool's counts and conditions.

use windlass_api::machine_config::{MachineConfigPoolStatus, PoolCondition};
use windlass_machine_config_protocol::{
    annotation::MAX_REASON_LENGTH,
    condition::{self, AGENT_MISSING, MEMBERSHIP_CONFLICT, NODE_DEGRADED, UPDATED, UPDATING, listed},
};
use windlass_runtime::{Timestamp, Wait};

use crate::{
    goal::Goal,
    rollout::Member,
    view::{Node, Stage},
};

/// Waits during which no node will start until someone makes a change, or a window opens.
const STANDSTILLS: &[&str] = &[
    "Deleting",
    "ImageBuildFailed",
    "InvalidNodeAnnotation",
    "InvalidSpec",
    "NoTarget",
    "NodeHeld",
    "OutsideWindow",
    "Paused",
    "RebootUnsupported",
    "SelectingAll",
];

pub fn is_complete(goal: &Goal, members: &[Member]) -> bool {
    members.iter().all(|node| goal.is_reached_by(node) && node.is_ready())
}

pub fn of(
    goal: &Goal,
    members: &[Member],
    contested: &[(Member, String)],
    wait: Option<&Wait>,
) -> MachineConfigPoolStatus {
    let (pool, target, now) = (&goal.pool, goal.config(), goal.now);
    let count =
        |test: &dyn Fn(&Node) -> bool| members.iter().filter(|node| test(node)).count().try_into().ok();
    let mut status = MachineConfigPoolStatus {
        observed_generation: Some(pool.metadata.generation),
        machine_count: count(&|_| true),
        updated_machine_count: count(&|node| goal.is_reached_by(node)),
        ready_machine_count: count(&|node| goal.is_reached_by(node) && node.is_ready()),
        unavailable_machine_count: count(&Node::is_unavailable),
        degraded_machine_count: count(&|node| node.error.is_some()),
        ..pool.status.clone()
    };
    let conditions = &mut status.conditions;
    match wait {
        None => {
            status.configuration = Some(pool.spec.configuration.clone());
            condition::set(conditions, UPDATED, true, "", &format!("Every node has {target}"), now);
            condition::set(conditions, UPDATING, false, "", "", now);
        }
        Some(Wait { reason, message, .. }) => {
            condition::set(conditions, UPDATED, false, "", "", now);
            condition::set(conditions, UPDATING, !STANDSTILLS.contains(&&**reason), reason, message, now);
        }
    }

    let degraded = members.iter().filter(|node| node.error.is_some());
    let reason = match degraded.clone().count() {
        0 => String::new(),
        count => format!("{count} of {} nodes degraded", members.len()),
    };
    let reports = listed(degraded.map(|node| format!("Node {}: {}", node.name(), error_of(node))), "; ");
    condition::set(conditions, NODE_DEGRADED, !reports.is_empty(), &reason, &reports, now);
    condition::sum_up(conditions, now);

    let agentless = members.iter().filter(|node| node.stage == Stage::NoAgent).map(|node| node.name().into());
    report(conditions, AGENT_MISSING, "No agent has reported for", agentless, now);
    let contested = contested.iter().map(|(node, pools)| format!("{} ({pools})", node.name()));
    report(
        conditions,
        MEMBERSHIP_CONFLICT,
        "Not updated, because several custom pools select them:",
        contested,
        now,
    );
    status
}

/// Leaves out the fields that other controllers write, so that a merge patch keeps them as they are.
pub fn owned_part(status: MachineConfigPoolStatus) -> MachineConfigPoolStatus {
    MachineConfigPoolStatus { cert_expirys: Vec::new(), pool_synchronizers_status: Vec::new(), ..status }
}

/// Keeps a condition only while it has nodes to name.
fn report(
    conditions: &mut Vec<PoolCondition>,
    kind: &str,
    lead: &str,
    nodes: impl Iterator<Item = String>,
    now: Timestamp,
) {
    match listed(nodes, ", ") {
        names if names.is_empty() => conditions.retain(|condition| condition.type_ != kind),
        names => condition::set(conditions, kind, true, "", &format!("{lead} {names}"), now),
    }
}

pub fn error_of(node: &Node) -> &str {
    let error = node.error.as_deref().unwrap_or_default();
    &error[..error.floor_char_boundary(MAX_REASON_LENGTH)]
}
