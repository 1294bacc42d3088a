//! The status, which describes the nodes as they were before this pass's writes.

use windlass_api::kruise_apps::v1beta1::DaemonSetStatus as Status;
use windlass_runtime::{Event, Plan};

use super::Pass;
use crate::view::{Pod, status_patch};

pub fn report(pass: &Pass, plan: &mut Plan) {
    let pods = || pass.survey.desired().filter_map(|site| site.pods.first());
    let count = |wanted: &dyn Fn(&Pod) -> bool| pods().filter(|pod| wanted(pod)).count() as i32;
    let (desired, available) = (pass.survey.desired().count() as i32, count(&|pod| pass.is_available(pod)));
    let stored = pass.set.status.clone().unwrap_or_default();
    let status = Status {
        observed_generation: pass.set.generation,
        desired_number_scheduled: desired,
        current_number_scheduled: count(&|_| true),
        number_misscheduled: pass.survey.sites.len() as i32 - desired,
        number_ready: count(&Pod::is_ready),
        updated_number_scheduled: count(&|pod| pass.is_updated(pod)),
        number_available: available,
        number_unavailable: desired - available,
        update_revision: pass.history.update.hash().into(),
        collision_count: Some(pass.history.collisions).filter(|count| *count != 0).or(stored.collision_count),
        conditions: stored.conditions,
    };
    if let Some(failure) = &pass.observed.failure {
        plan.event(Event::warning(failure.reason(), &failure.message));
    }
    plan.write_together(status_patch(pass.set, &status));
}
