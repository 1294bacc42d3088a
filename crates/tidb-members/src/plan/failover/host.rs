//! Failures of the node under a member, with `--detect-node-failure`.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_runtime::{Deletion, Event, Write};

use crate::{
    keys::cluster::AUTO_RECOVERY,
    plan::{
        Plan,
        pass::{Pass, minutes},
        roster::Member,
    },
};

/// Whether the node is to blame for a failure that was recorded at `recorded`.
pub fn is_at_fault(pass: &Pass, member: &Member, recorded: Option<&Time>) -> bool {
    let period = pass.settings.tidb.pod_hard_recovery_period;
    let has_lasted = !period.is_zero() && pass.has_passed(recorded.map(|time| time.0), period);
    pass.settings.tidb.detect_node_failure
        && (has_lasted || member.node.is_some_and(|node| node.unready || node.read_only_disk))
}

pub fn recovers(pass: &Pass) -> bool {
    pass.settings.auto_failover && pass.settings.tidb.detect_node_failure && pass.is_set(AUTO_RECOVERY)
}

/// Gives the member one more chance, in a new pod that may land on another node.
pub fn restart(member: &Member, recorded: Option<&Time>, plan: &mut Plan) {
    if let Some(pod) = member.pod.filter(|pod| recorded.is_some_and(|recorded| pod.created < recorded.0)) {
        plan.write(Write::delete_as(pod, Deletion::Forced)).event(Event::warning(
            "ForceDeleted",
            format!("{} was deleted without its node's consent", member.name),
        ));
    }
}

pub fn has_had_its_chance(pass: &Pass, member: &Member, recorded: Option<&Time>) -> bool {
    let restarted = member
        .pod
        .map(|pod| pod.created)
        .filter(|created| recorded.is_some_and(|recorded| *created >= recorded.0));
    pass.has_passed(restarted, minutes(10))
}
