//! Members' volumes: their reclaim policy, what scale-ins leave, and changes to their size or class.

mod recreate;
mod replace;
mod resize;

pub(super) use recreate::{recreate, saved_set};
pub(super) use replace::{outgrown, review_replacement, spares};
use windlass_runtime::{Object, Patch, Write};
use windlass_tidb_children::{Component, Member as Blueprint};

use super::{Plan, course::Course, independent, pass::Pass, roster::Group};
use crate::{
    keys::claim::DEFER_DELETING,
    view::{Claim, ClaimShape, Set, Status, Volume},
};

/// How the claim templates of the spec differ from the set's, which cannot be changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ClaimChange {
    None,
    /// Sizes or classes.
    Shapes,
    /// Volumes were added or taken away.
    Volumes,
}

fn shapes(blueprint: &Blueprint) -> Vec<ClaimShape> {
    blueprint.claims().into_iter().map(Into::into).collect()
}

fn compare(set: &Set, wanted: &[ClaimShape]) -> ClaimChange {
    let pairs: Vec<_> = set
        .claims
        .iter()
        .filter_map(|live| Some((live, wanted.iter().find(|shape| shape.name == live.name)?)))
        .collect();
    if pairs.len() != set.claims.len() || pairs.len() != wanted.len() {
        ClaimChange::Volumes
    } else if pairs.iter().all(|(live, wanted)| live.is_like(wanted)) {
        ClaimChange::None
    } else {
        ClaimChange::Shapes
    }
}

pub(crate) fn has_wanted_claims(set: &Set, blueprint: &Blueprint) -> bool {
    compare(set, &shapes(blueprint)) == ClaimChange::None
}

pub(super) fn claim_change(group: &Group) -> ClaimChange {
    group
        .set
        .zip(group.blueprint)
        .map_or(ClaimChange::None, |(set, blueprint)| compare(set, &shapes(blueprint)))
}

/// The claim that a pod has from a template.
fn claim_of<'a>(member: &super::roster::Member<'a>, template: &ClaimShape) -> Option<&'a Object<Claim>> {
    let is_its = |name: &str| {
        name.strip_prefix(&template.name).and_then(|rest| rest.strip_prefix('-')) == Some(&member.name)
    };
    member.claims.iter().map(|claim| &**claim).find(|claim| is_its(claim.name()))
}

/// The volume that is bound to this very claim.
pub(super) fn volume_of<'a>(pass: &Pass<'a>, claim: &Object<Claim>) -> Option<&'a Object<Volume>> {
    pass.observed
        .volumes
        .get(&claim.volume)
        .map(|volume| &**volume)
        .filter(|volume| *volume.spec.claim.uid == *claim.id.uid)
}

pub(super) fn tend(pass: &Pass, group: &Group, course: &Course, status: &mut Status) -> Plan {
    let mut plan = Plan::new();
    let Some(blueprint) = group.blueprint else { return plan };
    let wanted = shapes(blueprint);
    // Its StatefulSet makes the pod and the claim anew.
    let stranded = group.objects.stranded.iter().filter_map(|ordinal| group.objects.pods.get(ordinal));
    plan.aside(independent(stranded.map(|pod| Write::delete_if_unchanged(pod)).collect()))
        .aside(reclaim(pass, group))
        .aside(independent(Vec::from_iter(recreate::forget_saved(pass, group, course).map(Into::into))))
        .aside(replace::request_next(pass, group, course, &wanted))
        .aside(resize::resize(pass, group, course, &wanted, status));
    plan
}

/// Whether what a scale-in leaves is deleted.
pub(super) fn reclaims(pass: &Pass, group: &Group) -> bool {
    pass.spec.enable_pv_reclaim == Some(true)
        && (group.has_stores() || group.component == Component::Pd || pass.names.is_dm())
}

fn is_reclaimed(pass: &Pass, group: &Group, claim: &Claim) -> bool {
    reclaims(pass, group) && claim.marks.has(DEFER_DELETING)
}

fn set_policy(volume: &Object<Volume>, policy: &str) -> Option<Write> {
    let patch = Patch::new(volume).set(&["spec", "persistentVolumeReclaimPolicy"], policy).if_unchanged();
    (*volume.spec.reclaim_policy != *policy).then(|| patch.into())
}

pub(super) fn keep_policy(pass: &Pass, group: &Group) -> Vec<Write> {
    let policy = pass.spec.pv_reclaim_policy.as_deref().unwrap_or("Retain");
    let is_covered = pass.names.is_dm()
        || group.has_stores()
        || matches!(group.component, Component::Pd | Component::TiDb | Component::Pump);
    let claims = group
        .objects
        .claims
        .values()
        .flatten()
        .filter(|claim| is_covered && !is_reclaimed(pass, group, claim));
    claims.filter_map(|claim| set_policy(volume_of(pass, claim)?, policy)).collect()
}

/// Deletes what a scale-in left, with its data.
fn reclaim(pass: &Pass, group: &Group) -> Plan {
    let mut plan = Plan::new();
    let vacated =
        group.objects.vacated.iter().filter(|ordinal| group.doubt_about_vacancy(pass, **ordinal).is_none());
    let claims = vacated.filter_map(|ordinal| group.objects.claims.get(ordinal)).flatten();
    for claim in claims.filter(|claim| is_reclaimed(pass, group, claim) && !claim.terminating) {
        plan.write_together(volume_of(pass, claim).and_then(|volume| set_policy(volume, "Delete")))
            .write(Write::delete_if_unchanged(claim));
    }
    plan
}
