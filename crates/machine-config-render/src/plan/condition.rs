//! The pool's `RenderDegraded` condition. Events go out only when it changes, so a restart is silent.

use windlass_api::machine_config::MachineConfigPoolStatus;
use windlass_machine_config_protocol::condition::{self, RENDER_DEGRADED};
use windlass_runtime::{Event, Patch, Plan, Timestamp, Wait};

use super::Observed;
use super::target::Failure;

/// Warnings stay in the condition's message, as an Event is gone within the hour.
pub fn report_success(plan: &mut Plan, observed: &Observed, warnings: &[String], now: Timestamp) {
    let message =
        if warnings.is_empty() { String::new() } else { format!("Warnings: {}", warnings.join("; ")) };
    if set(plan, observed, false, &message, now) {
        for warning in warnings {
            plan.event(Event::warning("RenderWarning", warning));
        }
    }
}

pub fn report_failure(plan: &mut Plan, observed: &Observed, failure: &Failure, now: Timestamp) {
    plan.rejected = true;
    let message = format!("Cannot render pool {}: {failure}", observed.pool.name());
    plan.wait(Wait::new(RENDER_DEGRADED, &message));
    if set(plan, observed, true, &message, now) {
        let reason = if matches!(failure, Failure::SelectingAll) { "SelectingAll" } else { RENDER_DEGRADED };
        plan.event(Event::warning(reason, message));
    }
}

/// Returns whether the condition changes.
fn set(plan: &mut Plan, observed: &Observed, degraded: bool, message: &str, now: Timestamp) -> bool {
    let pool = &observed.pool;
    let mut conditions = pool.status.conditions.clone();
    condition::set(&mut conditions, RENDER_DEGRADED, degraded, "", message, now);
    if conditions == pool.status.conditions {
        return false;
    }
    condition::sum_up(&mut conditions, now);
    plan.write(Patch::status(pool, MachineConfigPoolStatus { conditions, ..Default::default() }));
    true
}
