//! The status, which describes the pods as they were before this pass's writes.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::kruise_apps::v1alpha1::{CloneSetCondition as Condition, CloneSetStatus as Status};
use windlass_runtime::{Event, Plan, Selector, SignedDuration, Timestamp};

use super::{Census, Pass, update};
use crate::view::{Pod, status_patch};

const PROGRESSING: &str = "Progressing";
const UPDATING: &str = "CloneSetUpdated";
const EXCEEDED: &str = "ProgressDeadlineExceeded";

pub fn report(pass: &Pass, census: &Census, selector: &Selector, plan: &mut Plan) {
    let count = |wanted: &dyn Fn(&Pod) -> bool| pass.pods.iter().filter(|pod| wanted(pod)).count() as i32;
    let (history, limits) = (pass.history, census.limits);
    let (replicas, updated) = (pass.pods.len() as i32, count(&|pod| pass.is_updated(pod)));
    let is_rolled_out = updated == replicas && replicas == limits.replicas;
    let mut status = Status {
        observed_generation: pass.set.generation,
        replicas,
        ready_replicas: count(&Pod::is_ready),
        available_replicas: count(&|pod| pass.is_available(pod)),
        updated_replicas: updated,
        updated_ready_replicas: count(&|pod| pass.is_updated(pod) && pod.is_ready()),
        updated_available_replicas: count(&|pod| pass.is_updated(pod) && pass.is_available(pod)),
        expected_updated_replicas: limits.replicas - limits.partition,
        update_revision: history.update.name.clone(),
        current_revision: if is_rolled_out { &history.update } else { &history.current }.name.clone(),
        collision_count: Some(history.collisions),
        label_selector: selector.to_string(),
        conditions: Vec::new(),
    };
    let (failure, progress) = (failure(pass, plan), progress(pass, limits.replicas, &status, plan));
    status.conditions.extend(failure.into_iter().chain(progress));
    plan.write_together(status_patch(pass.set, &status));
}

fn stored<'a>(pass: &Pass<'a>, name: &str) -> Option<&'a Condition> {
    pass.set.status.as_ref()?.conditions.iter().find(|condition| condition.type_ == name)
}

fn condition(name: &str, is_true: bool, reason: &str, message: String, now: Timestamp) -> Condition {
    let time = Timestamp::from_second(now.as_second()).ok().map(Time);
    Condition {
        type_: name.into(),
        status: if is_true { "True" } else { "False" }.into(),
        reason: reason.into(),
        message,
        last_update_time: time.clone(),
        last_transition_time: time,
    }
}

fn failure(pass: &Pass, plan: &mut Plan) -> Option<Condition> {
    let blocked = plan.waiting.as_ref().filter(|wait| wait.reason == update::BLOCKED);
    let (name, reason, message) = match &pass.observed.failure {
        Some(failure) => {
            let (name, reason) = match &*failure.verb {
                "create" => ("FailedScale", "FailedCreate"),
                "delete" => ("FailedScale", "FailedDelete"),
                _ => ("FailedUpdate", "FailedUpdatePodInPlace"),
            };
            plan.event(Event::warning(reason, &failure.message));
            (name, reason, failure.message.clone())
        }
        None => ("FailedUpdate", update::BLOCKED, blocked?.message.clone()),
    };
    // Messages that differ from try to try, as a quota's do, would each bring a write and another try.
    let same = stored(pass, name).filter(|stored| stored.reason == reason);
    Some(same.cloned().unwrap_or_else(|| condition(name, true, reason, message, pass.now)))
}

fn progress(pass: &Pass, wanted: i32, status: &Status, plan: &mut Plan) -> Option<Condition> {
    let seconds = pass.set.spec.progress_deadline_seconds.filter(|seconds| *seconds != i32::MAX)?;
    let before = stored(pass, PROGRESSING);
    // Each revision gets the whole deadline.
    let same_rollout = before
        .filter(|_| pass.set.status.as_ref().is_some_and(|it| it.update_revision == status.update_revision));
    let began = same_rollout.filter(|it| it.reason == UPDATING).and_then(|it| it.last_update_time.as_ref());
    let deadline =
        began.map_or(pass.now, |time| time.0).checked_add(SignedDuration::from_secs(seconds.into())).ok()?;
    let has_partition =
        status.expected_updated_replicas < wanted && status.current_revision != status.update_revision;
    let (reason, message) = if status.replicas == wanted && status.updated_available_replicas == wanted {
        ("CloneSetAvailable", "every pod is updated and available".into())
    } else if pass.set.spec.update_strategy.paused {
        ("CloneSetPaused", "updateStrategy.paused is true".into())
    } else if has_partition && status.updated_available_replicas >= status.expected_updated_replicas {
        ("ProgressPartitionAvailable", "the pods that the partition allows are updated and available".into())
    } else if deadline <= pass.now || same_rollout.is_some_and(|it| it.reason == EXCEEDED) {
        (EXCEEDED, format!("revision {} did not roll out within {seconds} s", status.update_revision))
    } else {
        plan.recheck_at(deadline);
        (UPDATING, "some pods are not yet updated and available".into())
    };
    if let Some(unchanged) = same_rollout.filter(|it| it.reason == reason) {
        return Some(unchanged.clone());
    }
    let mut condition = condition(PROGRESSING, reason != EXCEEDED, reason, message, pass.now);
    if let Some(before) = before.filter(|before| before.status == condition.status) {
        condition.last_transition_time = before.last_transition_time.clone();
    }
    Some(condition)
}
