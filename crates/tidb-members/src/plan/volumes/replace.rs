//! With `enablePVCReplace`, volumes that differ from the spec are replaced: a spare is added, and one member
//! after another is asked, by the annotation that users set too, to retire and come back on new volumes.

use windlass_runtime::Patch;
use windlass_tidb_children::Component;

use super::{ClaimChange, claim_of, shapes};
use crate::{
    keys::request::REPLACE_VOLUME,
    plan::{
        Plan,
        course::Course,
        pass::Pass,
        roster::{Group, Member},
        turn::Request,
    },
    view::{ClaimShape, Status},
};

/// With fewer, a store could not be emptied.
const FEWEST_STORES: u32 = 3;

pub fn spares(pass: &Pass, component: Component) -> u32 {
    let asked = match component {
        Component::Pd => pass.spec.pd.as_ref().map(|spec| spec.spare_vol_replace_replicas),
        Component::TiKv => pass.spec.tikv.as_ref().map(|spec| spec.spare_vol_replace_replicas),
        _ => None,
    };
    asked.map_or(0, |asked| asked.unwrap_or(1).max(0).unsigned_abs())
}

/// Keeps `volReplaceInProgress`, and returns it.
pub fn review_replacement(pass: &Pass, group: &Group, status: &mut Status) -> bool {
    let in_progress = match group.component {
        Component::Pd => &mut status.pd.vol_replace_in_progress,
        Component::TiKv => &mut status.tikv.storage.vol_replace_in_progress,
        Component::TiDb => &mut status.tidb.vol_replace_in_progress,
        _ => return false,
    };
    let (Some(blueprint), Some(_)) = (group.blueprint.filter(|_| pass.manages()), group.set) else {
        return *in_progress;
    };
    let is_enabled = pass.spec.enable_pvc_replace == Some(true) || pass.settings.tidb.replaces_volumes;
    if !is_enabled || (group.component == Component::TiKv && group.regular < FEWEST_STORES) {
        *in_progress = false;
        return false;
    }
    let wanted = shapes(blueprint);
    // The spare stays until the last member is back.
    *in_progress = group.regulars().any(|member| is_outgrown(group, member, &wanted))
        || (*in_progress && !group.is_whole());
    *in_progress
}

/// The members whose volumes are yet to be replaced, in their order.
pub fn outgrown<'g, 'a>(group: &'g Group<'a>) -> Vec<&'g Member<'a>> {
    let wanted = group.blueprint.map(shapes).unwrap_or_default();
    group.regulars().filter(|member| is_outgrown(group, member, &wanted)).collect()
}

fn is_outgrown(group: &Group, member: &Member, wanted: &[ClaimShape]) -> bool {
    let differs = |shape: &ClaimShape| match claim_of(member, shape) {
        Some(claim) => {
            claim.shape.bytes() != shape.bytes()
                || (shape.class.is_some() && shape.class != claim.shape.class)
        }
        None => member.live_pod().is_some_and(|pod| pod.is_scheduled() && pod.claims < wanted.len()),
    };
    let is_dropped = |live: &ClaimShape| !wanted.iter().any(|shape| shape.name == live.name);
    wanted.iter().any(differs)
        || member.live_pod().is_some_and(|pod| pod.claims > wanted.len())
        || group.set.is_some_and(|set| set.claims.iter().any(is_dropped))
}

pub fn request_next(pass: &Pass, group: &Group, course: &Course, wanted: &[ClaimShape]) -> Plan {
    let mut plan = Plan::new();
    if !course.replacing || !pass.manages() {
        return plan;
    }
    let is_prepared = course.claims == ClaimChange::None
        && course.update.is_some()
        && !course.has_new_template()
        && course.is_reached_by(group)
        && group.members.iter().all(|member| member.is_healthy() && !Request::replaces_volumes(member));
    let next = group.regulars().find(|member| is_outgrown(group, member, wanted)).filter(|_| is_prepared);
    plan.write_together(
        next.and_then(Member::live_pod).map(|pod| Patch::new(pod).annotate(REPLACE_VOLUME, "true")),
    )
    .wait(
        group.wait(
            "ReplacingVolumes",
            format!("{} moves to new volumes, one member at a time", group.component),
        ),
    );
    plan
}
