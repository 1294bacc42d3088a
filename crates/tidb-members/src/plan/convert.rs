//! Turns a native StatefulSet into an Advanced one, and restarts no pod.
//!
//! The set is saved, deleted without its pods and made again, as for a change of its volumes. The two controllers may name
//! one template's revision differently, so the new set notes the old name, and is left alone until the pods bear the new.

use windlass_runtime::{Event, Object, Patch};

use super::{Plan, course::Course, pass::Pass, roster::Group, status::Phase};
use crate::{
    keys::{label::REVISION, set::FORMER_REVISION},
    view::Set,
};

/// A roll or a scaling under way is finished first, on the set that began it.
pub(super) fn is_due(pass: &Pass, group: &Group, course: &Course) -> bool {
    pass.settings.advanced_sets
        && group.set.is_some_and(|set| !set.advanced)
        && course.phase == Phase::Normal
        && !course.rolling
        && !course.has_new_template()
}

pub(super) fn finish(group: &Group, set: &Object<Set>) -> Plan {
    let mut plan = Plan::new();
    let Some(latest) = set.status.update_revision.as_deref().filter(|_| set.observed) else {
        let why = format!("no Advanced StatefulSet controller has taken up {}", set.name());
        plan.wait(group.wait("Converting", why));
        return plan;
    };
    let pods =
        group.objects.pods.values().filter(|pod| *pod.revision != *latest && !set.outdates(&pod.revision));
    plan.write_together(pods.map(|pod| Patch::new(pod).label(REVISION, Some(latest))))
        .write(Patch::new(set).remove_annotation(FORMER_REVISION))
        .event(Event::normal("Converted", format!("Advanced StatefulSet {} has its pods", set.name())));
    plan
}
