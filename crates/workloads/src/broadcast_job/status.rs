//! Where a job stands, and how its status says so.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::kruise_apps::v1beta1::{BroadcastJobStatus as Status, JobCondition};
use windlass_runtime::{Event, SignedDuration, Timestamp, Wait};

use super::census::{Nodes, Pods};
use crate::view::BroadcastJob;

const COMPLETE: &str = "Complete";
const FAILED: &str = "Failed";

pub enum Stage {
    Running,
    Paused(Wait),
    Completed,
    Failed { reason: &'static str, message: String },
}

impl Stage {
    pub fn of(job: &BroadcastJob, pods: &Pods, nodes: &Nodes, now: Timestamp) -> Self {
        let is_done = nodes.desired > 0 && nodes.served == nodes.desired;
        match (pods.failed.first(), &*job.spec.failure_policy.type_) {
            _ if job.spec.paused => Self::Paused(Wait::new("Paused", "spec.paused is true")),
            (Some(pod), "Pause") => {
                let message = format!("pod {} has failed; delete it to try its node again", pod.name());
                Self::Paused(Wait::new("PodFailed", message).on(&pod.id))
            }
            (Some(pod), "" | "FailFast") => {
                Self::Failed { reason: "PodFailed", message: format!("pod {} has failed", pod.name()) }
            }
            _ if is_done && can_end(job) => Self::Completed,
            _ if deadline(job, now).is_some_and(|deadline| deadline <= now) => Self::Failed {
                reason: "DeadlineExceeded",
                message: "the job has run for longer than its deadline".into(),
            },
            _ => Self::Running,
        }
    }

    /// With the Event for a job that ends.
    pub fn status(
        &self,
        job: &BroadcastJob,
        pods: &Pods,
        nodes: &Nodes,
        now: Timestamp,
    ) -> (Status, Option<Event>) {
        let mut status = Status {
            start_time: Some(Time(start(job, now))),
            active: pods.active.len() as i32,
            succeeded: pods.succeeded.len() as i32,
            failed: pods.failed.len() as i32,
            desired: nodes.desired as i32,
            ..job.status.clone().unwrap_or_default()
        };
        let (phase, ending) = match self {
            Self::Running => ("running", None),
            Self::Paused(_) => ("paused", None),
            Self::Completed => {
                let message = format!("{} pods succeeded and {} failed", status.succeeded, status.failed);
                ("completed", Some((COMPLETE, Event::normal("JobComplete", message))))
            }
            Self::Failed { reason, message } => {
                status.failed += status.active;
                ("failed", Some((FAILED, Event::warning(reason, message))))
            }
        };
        status.phase = phase.into();
        let Some((outcome, event)) = ending else { return (status, None) };
        status.active = 0;
        status.completion_time = Some(Time(now));
        status.conditions.push(JobCondition {
            type_: outcome.into(),
            status: "True".into(),
            reason: outcome.into(),
            message: event.message.clone(),
            last_transition_time: Some(Time(now)),
            last_probe_time: Some(Time(now)),
        });
        (status, Some(event))
    }
}

/// From then on the status stays as it is.
pub fn has_ended(job: &BroadcastJob) -> bool {
    let mut conditions = job.status.iter().flat_map(|status| &status.conditions);
    conditions.any(|it| it.status == "True" && (it.type_ == FAILED || (it.type_ == COMPLETE && can_end(job))))
}

fn can_end(job: &BroadcastJob) -> bool {
    job.spec.completion_policy.type_ != "Never"
}

fn start(job: &BroadcastJob, now: Timestamp) -> Timestamp {
    job.status.as_ref().and_then(|status| status.start_time.as_ref()).map_or(now, |time| time.0)
}

pub fn deadline(job: &BroadcastJob, now: Timestamp) -> Option<Timestamp> {
    let seconds = job.spec.completion_policy.active_deadline_seconds.filter(|_| can_end(job))?;
    start(job, now).checked_add(SignedDuration::from_secs(seconds)).ok()
}

/// When a job that has ended is to be deleted.
pub fn expiry(job: &BroadcastJob) -> Option<Timestamp> {
    let seconds = job.spec.completion_policy.ttl_seconds_after_finished.filter(|_| can_end(job))?;
    job.status
        .as_ref()?
        .completion_time
        .as_ref()?
        .0
        .checked_add(SignedDuration::from_secs(seconds.into()))
        .ok()
}
