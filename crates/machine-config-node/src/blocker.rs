//! Names the node that a pool is waiting for.

use windlass_runtime::Wait;

use crate::{
    goal::Goal,
    rollout::{self, Commons, Member},
    status,
    view::{Cordon, Fault, Node, Stage},
};

pub const LAST_NODE: &str = "LastNodeInService";

/// What stands between the pool and being updated. Whatever needs a person comes first.
pub fn blocker(goal: &Goal, members: &[Member], commons: &Commons) -> Option<Wait> {
    let stored = goal.pool.stored_wait(crate::NAME).and_then(|wait| wait.on.as_ref()).map(|on| &*on.name);
    // Among equals the one already named stays, and otherwise the one likely to finish last: fewer writes.
    let troubled = members.iter().filter_map(|node| Some((Trouble::of(node)?, node)));
    let worst =
        troubled.max_by_key(|&(trouble, node)| (trouble, stored == Some(node.name()), rollout::order(node)));
    if let Some((trouble, node)) = worst {
        return Some(trouble.wait(node));
    }
    if status::is_complete(goal, members) {
        return None;
    }
    if !members.iter().any(|node| goal.admits(node)) {
        return deferred(goal, members);
    }
    if let Some(other) = commons.updating.as_ref().filter(|_| commons.room() == 0) {
        let message =
            format!("Evicted pods need one node to stay in service while {} is updating", other.name());
        return Some(Wait::new(LAST_NODE, message).on(&other.id));
    }
    let holder = commons.turn_holders.first()?;
    let message = format!(
        "Control-plane nodes go one at a time, and {} is out of service or has failed",
        holder.name()
    );
    Some(Wait::new("ControlPlaneBusy", message).on(&holder.id))
}

/// Why the next of the nodes that may not start now does not.
pub fn deferred(goal: &Goal, members: &[Member]) -> Option<Wait> {
    let deferred = members.iter().filter_map(|node| Some((goal.deferral(node)?, node)));
    deferred.min_by_key(|&(why, node)| (why, node.name())).map(|(why, node)| why.wait(node))
}

/// From least to most serious.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trouble {
    Updating,
    Unhealthy(Fault),
    Cordoned,
    NoAgent,
    Degraded,
}

impl Trouble {
    fn of(node: &Node) -> Option<Self> {
        match node.stage {
            _ if node.error.is_some() => Some(Self::Degraded),
            Stage::NoAgent => Some(Self::NoAgent),
            Stage::Busy | Stage::Failing => Some(Self::Updating),
            Stage::Done if node.cordon != Cordon::None => Some(Self::Cordoned),
            Stage::Done => node.fault.map(Self::Unhealthy),
        }
    }

    fn wait(self, node: &Member) -> Wait {
        let (reason, state) = match self {
            Self::Updating => ("NodeUpdating", "is updating".into()),
            Self::Unhealthy(Fault::NotReady) => ("NodeNotReady", "is not Ready".into()),
            Self::Unhealthy(Fault::NoNetwork) => ("NodeNotReady", "has no network".into()),
            Self::Unhealthy(Fault::DiskPressure) => ("NodeNotReady", "has disk pressure".into()),
            Self::Cordoned => ("NodeCordoned", "is cordoned, and counts against the budget".into()),
            Self::NoAgent => ("AgentMissing", "has no agent, and counts against the budget".into()),
            Self::Degraded => ("NodeDegraded", format!("reports: {}", status::error_of(node))),
        };
        Wait::new(reason, format!("Node {} {state}", node.name())).on(&node.id)
    }
}
