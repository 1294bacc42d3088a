//! The pool's `RenderDegraded` condition. Events go out only when it changes, so a restart is silent.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::machine_config::{MachineConfigPoolStatus, PoolCondition};
use windlass_runtime::{Event, Patch, Plan, Timestamp};

use super::Observed;
use super::target::Failure;
use crate::views::RENDER_DEGRADED;

/// Warnings stay in the condition's message, as an Event is gone within the hour.
pub fn report_success(plan: &mut Plan, observed: &Observed, warnings: &[String], now: Timestamp) {
    let message =
        if warnings.is_empty() { String::new() } else { format!("Warnings: {}", warnings.join("; ")) };
    if set(plan, observed, "False", message, now) {
        for warning in warnings {
            plan.event(Event::warning("RenderWarning", warning));
        }
    }
}

pub fn report_failure(plan: &mut Plan, observed: &Observed, failure: &Failure, now: Timestamp) {
    plan.rejected = true;
    let message = format!("Cannot render pool {}: {failure}", observed.pool.name());
    if set(plan, observed, "True", message.clone(), now) {
        let reason = if matches!(failure, Failure::SelectingAll) { "SelectingAll" } else { RENDER_DEGRADED };
        plan.event(Event::warning(reason, message));
    }
}

/// Returns whether the condition changes.
fn set(plan: &mut Plan, observed: &Observed, status: &str, message: String, now: Timestamp) -> bool {
    let pool = &observed.pool;
    let same_status = pool.render_condition().filter(|present| present.status == status);
    if same_status.is_some_and(|present| present.message == message) {
        return false;
    }
    let condition = PoolCondition {
        type_: RENDER_DEGRADED.into(),
        status: status.into(),
        reason: String::new(),
        message,
        last_transition_time: same_status
            .and_then(|present| present.last_transition_time.clone())
            .or(Some(Time(now))),
    };
    let mut conditions = pool.status.conditions.clone();
    match conditions.iter_mut().find(|present| present.type_ == RENDER_DEGRADED) {
        Some(present) => *present = condition,
        None => conditions.push(condition),
    }
    plan.write(Patch::status(pool, MachineConfigPoolStatus { conditions, ..Default::default() }));
    true
}
