//! Prunes what a resource no longer renders, and removes what a deleted one leaves, which needs no valid spec.

use std::cmp::Reverse;

use windlass_runtime::{Event, Patch, Plan, Timestamp, Wait, Write};

use super::{
    RETRY,
    leftovers::{Item, Leftovers},
    report::{Report, State},
};
use crate::{keys, observe::Observed, problem::some_of};

/// Nothing is deleted until all that is wanted is healthy.
pub fn prune(observed: &Observed, mut leftovers: Leftovers, report: &mut Report, work: &mut Plan) {
    hand_over(&leftovers, work);
    for (revision, user) in leftovers.in_use() {
        report.warn(format!("an earlier control plane is kept: {user}"));
        leftovers.spare(revision);
    }
    if leftovers.doomed.is_empty() {
        return;
    }
    let names = some_of(leftovers.doomed.iter().map(|(id, _)| id));
    report.announce(Event::normal(
        "Pruning",
        format!("no longer rendered, and deleted once all is healthy: {names}"),
    ));
    match leftovers.awaited_peer() {
        _ if !report.is_healthy() => {}
        Some((state, wait)) => report.note(None, state, wait),
        None => {
            report.note(
                None,
                State::Reconciling,
                Wait::new("Pruning", "deleting what is no longer rendered"),
            );
            remove(observed, leftovers.doomed, report, work);
        }
    }
}

pub fn delete(observed: &Observed, now: Timestamp) -> Plan {
    let (resource, mut work) = (&observed.resource, Plan::new());
    let (mut report, manner) = (Report::continuing(resource), resource.annotation(keys::DELETION));
    if let Some(unknown) = manner.filter(|manner| !["orphan", "force"].contains(manner)) {
        let message =
            format!("annotation {}: expected orphan or force, and found {unknown:?}", keys::DELETION);
        report.note(None, State::Error, Wait::new("InvalidSpec", message));
        return report.into_plan(work);
    }
    let leftovers = Leftovers::of_deletion(observed);
    hand_over(&leftovers, &mut work);
    let in_use = || Some((State::ActionRequired, Wait::new("RevisionInUse", leftovers.in_use().pop()?.1)));
    if let Some((state, mut wait)) =
        leftovers.awaited_peer().or_else(in_use).filter(|_| manner != Some("force"))
    {
        wait.message += &format!("; to delete all the same, set the annotation {}=force", keys::DELETION);
        report.note(None, state, wait);
        work.recheck = observed.proxies.is_err().then(|| now + RETRY);
        return report.into_plan(work);
    }
    remove(observed, leftovers.doomed, &mut report, &mut work);
    let others: Vec<_> = resource.metadata.finalizers.iter().filter(|it| *it != keys::FINALIZER).collect();
    work.write(Patch::new(resource).set(&["metadata", "finalizers"], others).if_unchanged());
    if report.is_healthy() { work } else { report.into_plan(work) }
}

fn hand_over(leftovers: &Leftovers, work: &mut Plan) {
    work.write_together(leftovers.bequests.iter().map(|(child, heir)| {
        let patch = Patch::new(child).label(keys::OWNER, Some(&heir.name));
        patch.label(keys::OWNER_NAMESPACE, heir.namespace.as_deref())
    }));
}

/// Webhooks go first, since one whose istiod is gone refuses pods. The rest go in the reverse of their making.
fn remove(observed: &Observed, mut doomed: Vec<Item>, report: &mut Report, work: &mut Plan) {
    let turn = |(id, _): &Item| (!id.class.is_webhook(), Reverse(id.class.stage()));
    doomed.sort_by_key(turn);
    for together in doomed.chunk_by(|one, next| turn(one) == turn(next)) {
        work.write_together(together.iter().map(|(_, child)| Write::delete_if_unchanged(child)));
    }
    if let Some((id, cause)) = doomed.iter().find_map(|(id, _)| observed.refusals.get_key_value(id)) {
        let wait = Wait::new("Refused", format!("cannot delete {id}: {cause}"));
        report.note(None, State::Error, wait.on(&id.to_ref()));
    }
}
