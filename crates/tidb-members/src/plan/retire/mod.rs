//! Takes members out of the cluster for good, calls that off, and wipes the volumes of those that come back.
//!
//! A member's claims are marked with its server's ID before the cluster is asked to remove it. No claim
//! is deleted without that mark, nor while the cluster lists a live server at its address.

mod remove;
mod workers;

use std::collections::{BTreeMap, BTreeSet};

use windlass_runtime::{Event, Patch, Write};
use windlass_tidb_children::microservices_are_retired;
use windlass_tidb_client::StoreState;

use super::{
    Plan,
    course::{Course, is_microservice},
    failover,
    pass::Pass,
    roster::{Group, Member, Standing},
    scale,
    turn::Request,
};
use crate::{
    Action,
    keys::{
        claim::{DEFER_DELETING, RETIRING},
        pod::{NO_STORE, SCALING_IN},
    },
    view::Status,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Departure {
    ScaleIn,
    /// It comes back on new volumes.
    Renewal,
}

/// By ordinal.
pub(super) type Departures = BTreeMap<u32, Departure>;

pub(super) fn departures(pass: &Pass, group: &Group, course: &Course, status: &Status) -> Departures {
    let at_once = scale::parallelism(pass, group.component, |policy| policy.scale_in_parallelism);
    let at_once = if course.missing_from(group).next().is_some() { 0 } else { at_once as usize };
    // With delete slots, those that stay may be new, and have yet to take its place.
    let is_needed = |member: &Member| {
        group.set.is_some_and(|set| set.advanced) && member.is_healthy() && !group.is_whole()
    };
    let going = course.surplus_of(group).take(at_once).filter(|member| !is_needed(member));
    let going = BTreeSet::from_iter(going.map(|member| member.ordinal));
    let is_held =
        group.blueprint.is_none() && (course.behind.is_some() || is_still_needed_by_pd(pass, group));
    let departure = |member: &Member| match member.ordinal {
        _ if !pass.manages() || is_held => None,
        ordinal if going.contains(&ordinal) => Some(Departure::ScaleIn),
        _ if member.retiring().is_some() && Request::replaces_volumes(member) => Some(Departure::Renewal),
        _ => failover::gives_up_on(pass, group, member, status).then_some(Departure::Renewal),
    };
    group.members.iter().filter_map(|member| Some((member.ordinal, departure(member)?))).collect()
}

/// PD leaves microservice mode only when it restarts, and until then lists the services that do its work.
fn is_still_needed_by_pd(pass: &Pass, group: &Group) -> bool {
    let servers = pass.servers;
    let may_be_listed =
        servers.pd.is_none() || servers.services.contains_key(&group.component) || servers.doubts_services;
    is_microservice(group.component)
        && microservices_are_retired(pass.spec)
        && may_be_listed
        && !group.members.is_empty()
}

/// Also returns the ordinals whose pods a scale-in may now take.
pub(super) fn retire(
    pass: &Pass,
    group: &Group,
    course: &Course,
    all: &[(Group, Course)],
    status: &mut Status,
) -> (Plan, BTreeSet<u32>) {
    let (mut plan, mut gone) = (Plan::new(), BTreeSet::new());
    for member in group.members.iter().rev() {
        let mut steps = Plan::new();
        match course.departures.get(&member.ordinal) {
            Some(Departure::ScaleIn) if is_last_pd_in_use(group, all) => {
                let why =
                    format!("{} cannot go to zero replicas while other components run", group.component);
                steps.event(Event::warning("FailedScaleIn", &why)).wait(group.wait("ScaleInRefused", why));
            }
            Some(&departure)
                if remove::remove(pass, group, member, &course.departures, status, &mut steps) =>
            {
                match departure {
                    Departure::ScaleIn => _ = gone.insert(member.ordinal),
                    Departure::Renewal => wipe(pass, group, member, &mut steps),
                }
            }
            None if course.ordinals.contains(&member.ordinal) => stay(pass, group, member, &mut steps),
            _ => {}
        }
        plan.aside(steps);
    }
    if is_still_needed_by_pd(pass, group) {
        plan.wait(
            group.wait(
                "StillInUse",
                format!("{} stays until PD has restarted in its new mode", group.component),
            ),
        );
    }
    plan.aside(remove::remove_ghosts(pass, group)).aside(workers::forget_departed(pass, group));
    (plan, gone)
}

fn is_last_pd_in_use(group: &Group, all: &[(Group, Course)]) -> bool {
    let others_run = all.iter().any(|(other, _)| other.component != group.component && other.replicas() > 0);
    group.component.has_quorum() && group.replicas() == 1 && others_run
}

/// Records on a member's claims that the server with this ID is being removed. Returns whether they all said so already.
pub(super) fn mark(member: &Member, id: u64, plan: &mut Plan) -> bool {
    let id = id.to_string();
    let unmarked: Vec<_> =
        member.claims.iter().filter(|claim| claim.marks.get(RETIRING) != Some(&id)).collect();
    plan.write_together(unmarked.iter().map(|claim| Patch::new(claim).annotate(RETIRING, &id)));
    unmarked.is_empty()
}

/// A member that is wanted, though its removal may have begun.
fn stay(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) {
    let was_scaling_in = member.marks().is_some_and(|marks| marks.has(SCALING_IN));
    let is_asked = was_scaling_in || Request::replaces_volumes(member);
    match (member.server.standing, member.server.store) {
        (Standing::Unknown, _) => {}
        (_, Some(store)) if store.state == StoreState::Offline => {
            if member.retiring() == Some(store.id) || was_scaling_in {
                plan.call(pass.ask_pd(group.component, Action::RestoreStore(store.id))).event(Event::normal(
                    "RemovalCancelled",
                    format!("store {} of {} stays", store.id, member.name),
                ));
            }
        }
        // A Pump cannot stop closing.
        (Standing::Leaving, None) => {}
        (Standing::Absent, _) if member.retiring().is_some() => wipe(pass, group, member, plan),
        // Upstream began this removal, and marks only the pod.
        (Standing::Absent, _) if is_asked && let Some(id) = remove::buried_server(pass, member) => {
            if member.claims.iter().all(|claim| member.pod.is_some_and(|pod| claim.created <= pod.created)) {
                mark(member, id, plan);
            }
        }
        _ if member.claims.iter().any(|claim| claim.terminating) && member.retiring().is_some() => {
            wipe(pass, group, member, plan);
        }
        (standing, _) => forget_marks(member, standing, plan),
    }
}

fn forget_marks(member: &Member, standing: Standing, plan: &mut Plan) {
    let on_claims = member.claims.iter().map(|claim| {
        let present =
            [RETIRING, DEFER_DELETING].into_iter().filter(|key| claim.marks.has(key) && !claim.terminating);
        present.fold(Patch::new(claim), Patch::remove_annotation)
    });
    let on_pod = member.live_pod().map(|pod| {
        let stale = [SCALING_IN, NO_STORE]
            .into_iter()
            .filter(|key| pod.marks.has(key) && standing != Standing::Absent);
        stale.fold(Patch::new(pod), Patch::remove_annotation)
    });
    plan.write_together(on_claims.chain(on_pod).filter(|patch| !patch.is_empty()));
}

/// Deletes the marked claims of a member that the cluster has let go, then the pod that holds them.
fn wipe(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) {
    let retired: Vec<_> = member.claims.iter().filter(|claim| claim.marks.has(RETIRING)).collect();
    // An ID that lives on elsewhere, or a PD that knows no stores at all, is not what the mark meant.
    let is_buried = !group.has_stores()
        || pass.servers.stores.as_ref().is_some_and(|stores| {
            let mut marked = stores.all.iter().filter(|store| Some(store.id) == member.retiring());
            stores.bootstrapped && marked.all(|store| store.state == StoreState::Tombstone)
        });
    if retired.is_empty() || member.server.id.is_some() || !is_buried {
        return;
    }
    plan.write_together(retired.iter().filter(|claim| !claim.terminating).map(|claim| Write::delete(claim)))
        .write_together(member.live_pod().filter(|pod| pod.is_scheduled()).map(Write::delete))
        .wait(member.wait(
            "ReplacingVolumes",
            format!("{} starts afresh once its old volumes are gone", member.name),
        ));
}
