//! The whole of what a spec will do to a running cluster, from the functions that plan each pass.

use windlass_runtime::Timestamp;
use windlass_tidb_children::Component;

use super::{Plan, course::UPGRADE_ORDER, pass::Pass, refusals, status::Phase, survey};
use crate::{Settings, observe::Observed};

/// Pods by name. Each list is in the order in which it will happen.
#[derive(Debug, Default, PartialEq)]
pub struct Forecast {
    pub added: Vec<String>,
    /// Scaled in, or suspended.
    pub removed: Vec<String>,
    pub restarted: Vec<String>,
}

/// The error says why the spec is refused.
pub fn forecast(observed: &Observed, settings: &Settings, now: Timestamp) -> Result<Forecast, String> {
    let wanted = refusals::wanted(observed)?;
    let pass = &Pass::new(observed, Some(&wanted), settings, now);
    let mut groups = survey(pass, &mut observed.cluster.status.clone().unwrap_or_default(), &mut Plan::new());
    groups.sort_by_key(|(group, _)| {
        UPGRADE_ORDER.iter().position(|component: &Component| *component == group.component)
    });
    let mut forecast = Forecast::default();
    for (group, course) in groups.iter().filter(|(_, course)| pass.manages() && !course.is_abandoned) {
        let is_suspended = course.phase == Phase::Suspend
            || group.blueprint.is_some_and(|blueprint| blueprint.is_suspended());
        let (has, keeps) = (group.replicas(), if is_suspended { 0 } else { course.replicas });
        let pod = |ordinal| pass.names.pod(group.component, ordinal);
        forecast.added.extend((has..keeps).map(pod));
        forecast.removed.extend((keeps..has).rev().map(pod));
        let is_ours_to_roll = group.blueprint.is_some_and(|blueprint| !blueprint.updates_on_delete());
        let is_outdated = |ordinal: &u32| {
            course.has_new_template()
                || group.members.get(*ordinal as usize).is_some_and(|member| member.outdated)
        };
        // Scaling comes first, so new members start on the old template too.
        let staying = if has == 0 { 0 } else { keeps };
        forecast
            .restarted
            .extend((0..staying).rev().filter(|ordinal| is_ours_to_roll && is_outdated(ordinal)).map(pod));
    }
    Ok(forecast)
}
