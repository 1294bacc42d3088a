//! Whether an object is doing its job.

use crate::{class::Class, view::Child};

/// Why it is not, to follow its name. No count is given, since each new text is a write.
pub fn unready(class: Class, child: &Child) -> Option<String> {
    let status = &child.status;
    let is_unseen = status.observed_generation.as_i64() < Some(child.generation);
    let cause = match class {
        _ if child.is_deleted => "is being deleted",
        Class::Crd if status.holding("Established").is_none() => "is not established",
        Class::Deployment | Class::DaemonSet if is_unseen => "is rolling out",
        Class::Deployment if !is_rolled_out(child) => match status.holding("ReplicaFailure") {
            Some(failure) => return Some(format!("cannot make pods ({})", failure.reason)),
            None if status.updated_replicas < status.replicas => "is rolling out",
            None => "has too few ready pods",
        },
        Class::DaemonSet if status.updated_number_scheduled < status.desired_number_scheduled => {
            "is rolling out"
        }
        Class::DaemonSet if status.number_ready == 0 => "has no ready pod",
        _ => return None,
    };
    Some(cause.into())
}

/// Once a rollout is over, Kubernetes' own measure counts, so that scaling up does not look like a fault.
fn is_rolled_out(deployment: &Child) -> bool {
    let status = &deployment.status;
    let has_finished = status.holding("Progressing").is_some_and(|it| it.reason == "NewReplicaSetAvailable");
    let is_serving = has_finished && status.holding("Available").is_some() && status.available_replicas > 0;
    status.updated_replicas == status.replicas
        && (status.available_replicas >= deployment.replicas || is_serving)
}
