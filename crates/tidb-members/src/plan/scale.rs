//! Changes a StatefulSet's replicas: down past members that `retire` has seen off, up onto clean volumes.

use std::collections::BTreeSet;

use windlass_api::tidb::ScalePolicy;
use windlass_runtime::{Patch, Wait, Write};
use windlass_tidb_children::Component;

use super::{
    Plan,
    course::Course,
    pass::{Pass, minutes},
    roster::{Group, Standing},
    set::Edit,
    volumes::ClaimChange,
};
use crate::keys::{claim::DEFER_DELETING, label::POD_NAME};

pub(super) fn scale(
    pass: &Pass,
    group: &Group,
    course: &Course,
    gone: &BTreeSet<u32>,
    edit: &mut Edit,
    plan: &mut Plan,
) {
    // A member that takes the place of a chosen one comes first.
    match course.missing_from(group).next() {
        Some(_) => scale_out(pass, group, course, edit, plan),
        None => scale_in(pass, group, course, gone, edit, plan),
    }
}

/// How many members may come or go at once.
pub(super) fn parallelism(pass: &Pass, component: Component, choose: fn(&ScalePolicy) -> Option<i32>) -> u32 {
    let policy = match component {
        Component::TiKv => pass.spec.tikv.as_ref().and_then(|spec| spec.scale_policy.as_ref()),
        Component::TiFlash => pass.spec.tiflash.as_ref().and_then(|spec| spec.scale_policy.as_ref()),
        Component::TiDb => pass.spec.tidb.as_ref().and_then(|spec| spec.scale_policy.as_ref()),
        _ => None,
    };
    policy.and_then(choose).unwrap_or(1).max(1).unsigned_abs()
}

fn scale_in(
    pass: &Pass,
    group: &Group,
    course: &Course,
    gone: &BTreeSet<u32>,
    edit: &mut Edit,
    plan: &mut Plan,
) {
    let leavers: Vec<_> =
        course.surplus_of(group).take_while(|member| gone.contains(&member.ordinal)).collect();
    // PD's last member cannot be removed, so its volume stays the cluster's only copy.
    let removed = leavers.iter().filter(|member| !group.component.has_quorum() || member.server.id.is_none());
    plan.write_together(removed.flat_map(|member| {
        let unmarked = member.claims.iter().filter(|claim| !claim.marks.has(DEFER_DELETING));
        unmarked.map(|claim| {
            pass.stamp(Patch::new(claim), DEFER_DELETING)
                .label(POD_NAME, Some(&member.name))
                .annotate(POD_NAME, &member.name)
        })
    }));
    leavers.iter().for_each(|member| edit.scale(|ordinals| ordinals.remove(&member.ordinal)));
}

fn scale_out(pass: &Pass, group: &Group, course: &Course, edit: &mut Edit, plan: &mut Plan) {
    // An empty set takes its new template first, so that no pod starts only to be restarted.
    let is_being_updated =
        course.has_new_template() || course.claims != ClaimChange::None || !edit.set.observed;
    if group.members.is_empty() && is_being_updated {
        return;
    }
    if let Some(wait) = pd_is_not_ready_for_more(pass, group) {
        plan.wait(wait);
        return;
    }
    let step = parallelism(pass, group.component, |policy| policy.scale_out_parallelism);
    for ordinal in course.missing_from(group).take(step as usize) {
        if let Some(wait) = clear_the_way(pass, group, ordinal, plan) {
            plan.wait(wait);
            return;
        }
        edit.scale(|ordinals| ordinals.insert(ordinal));
    }
}

/// Each join raises the quorum before the new member votes, so they happen one at a time.
fn pd_is_not_ready_for_more(pass: &Pass, group: &Group) -> Option<Wait> {
    if !group.component.has_quorum() || !pass.cluster.is_founded() {
        return None;
    }
    let pd = group.component;
    if group.members.last()?.server.standing == Standing::Unknown {
        let why = format!("{pd} cannot grow while it does not answer: {}", pass.servers.silence);
        return Some(group.wait(pass.unreachable(), why));
    }
    let joining = group.members.iter().rfind(|member| {
        let is_new = member.pod.is_none_or(|pod| !pass.has_passed(pod.created, minutes(1)));
        member.server.standing == Standing::Absent
            && is_new
            && group.replicas() > 1
            && !has_failed(pass, &member.name)
    })?;
    Some(joining.wait("Scaling", format!("{pd} grows once {} has joined", joining.name)))
}

fn has_failed(pass: &Pass, pod: &str) -> bool {
    pass.cluster
        .status
        .iter()
        .flat_map(|status| status.pd.failure_members.values())
        .any(|record| record.pod_name == pod)
}

/// Deletes what a scale-in left at an ordinal. Returns what keeps a new member from starting there.
fn clear_the_way(pass: &Pass, group: &Group, ordinal: u32, plan: &mut Plan) -> Option<Wait> {
    let claims = group.objects.claims.get(&ordinal)?;
    let pod = pass.names.pod(group.component, ordinal);
    let left: Vec<_> =
        claims.iter().filter(|claim| claim.marks.has(DEFER_DELETING) || claim.terminating).collect();
    let Some(first) = left.first() else {
        let data = claims
            .iter()
            .find(|claim| claim.name() == format!("tikv-{pod}"))
            .filter(|_| group.component == Component::TiKv)?;
        let advice = format!("delete it, or annotate it with {DEFER_DELETING}");
        return Some(
            Wait::new("OldVolume", format!("{} may hold an earlier store's data: {advice}", data.name()))
                .on(&data.id),
        );
    };
    if let Some(doubt) = group.doubt_about_vacancy(pass, ordinal) {
        return Some(Wait::new("OldVolume", format!("{} is kept, as {doubt}", first.name())).on(&first.id));
    }
    plan.write_together(left.iter().filter(|claim| !claim.terminating).map(|claim| Write::delete(claim)));
    Some(Wait::new("OldVolume", format!("{pod} starts once {} is gone", first.name())).on(&first.id))
}
