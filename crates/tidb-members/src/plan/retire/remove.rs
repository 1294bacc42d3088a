//! How each component lets a member go for good.

use windlass_runtime::{Event, Object, Patch};
use windlass_tidb_children::Component;
use windlass_tidb_client::{Store, StoreState};

use super::{Departure, Departures, mark, workers};
use crate::{
    Action,
    keys::{
        claim::DEFER_DELETING,
        pod::{NO_STORE, SCALING_IN},
    },
    plan::{
        Plan,
        pass::{Pass, minutes},
        roster::{Group, Member, Standing, is_store_of},
        turn,
    },
    view::{Pod, Status},
};

/// Returns whether the cluster has let the member go.
pub fn remove(
    pass: &Pass,
    group: &Group,
    member: &Member,
    departures: &Departures,
    status: &mut Status,
    plan: &mut Plan,
) -> bool {
    let keeps_data = pass.names.is_dm()
        || matches!(group.component, Component::Pd | Component::TiKv | Component::TiFlash | Component::Pump);
    if keeps_data && member.server.standing == Standing::Unknown {
        let why =
            format!("{} cannot be removed {}: {}", member.name, pass.while_silent(), pass.servers.silence);
        plan.wait(member.wait(pass.unreachable(), why));
        return false;
    }
    match (group.component, member.server.store) {
        (Component::Pd | Component::DmMaster, _) if member.server.id.is_none() => {
            will_not_join(pass, member, plan)
        }
        (Component::Pd | Component::DmMaster, _) => pd_member(pass, group, member, plan),
        (Component::TiKv | Component::TiFlash, None) => has_no_store_for_sure(pass, member, plan),
        (Component::TiKv | Component::TiFlash, Some(live)) => {
            store(pass, group, member, live, departures, status, plan);
            false
        }
        (Component::DmWorker, _) => workers::can_be_spared(pass, group, member, plan),
        (Component::Pump, _) => pump(pass, member, plan),
        (Component::TiCdc, _) => turn::drain_capture(pass, group, member, plan),
        _ => true,
    }
}

/// One that joined just as its pod went would count against the quorum.
fn will_not_join(pass: &Pass, member: &Member, plan: &mut Plan) -> bool {
    let is_new = |pod: &Object<Pod>| pod.is_scheduled() && !pass.has_passed(pod.created, minutes(1));
    let may_join = member.retiring().is_none() && member.live_pod().is_some_and(is_new);
    if may_join {
        plan.wait(member.wait(
            "Scaling",
            format!(
                "{} may be joining {}, and is removed once it has",
                member.name,
                pass.names.coordinator()
            ),
        ));
    }
    !may_join
}

fn pd_member(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let (Some(id), Some(pd)) = (member.server.id, &pass.servers.pd) else { return true };
    let (component, remaining) = (group.component, pd.members.len() - 1);
    if remaining == 0 && group.regular == 0 {
        return true;
    }
    let (dependable, needed) = (turn::dependable_pd_members(pass, group, member).count(), remaining / 2 + 1);
    if dependable < needed {
        let why = format!(
            "without {}, {component} would need {needed} healthy members and have {dependable}",
            member.name
        );
        plan.wait(member.wait("QuorumAtRisk", why));
    } else if member.server.leads {
        // The lowest ordinal is the last to go, so leadership moves only once.
        let heir = turn::dependable_pd_members(pass, group, member).next().unwrap_or_default();
        turn::move_leadership(pass, group, member, heir, plan);
        plan.wait(member.wait(
            "MovingLeaders",
            format!("{} hands on {component}'s leadership before it is removed", member.name),
        ));
    } else {
        mark(member, id, plan);
        plan.call(pass.ask_pd(group.component, Action::DeleteMember(id))).wait(
            member.wait("RemovingMember", format!("{} is being removed from {component}", member.name)),
        );
    }
    false
}

/// A pod that was still joining when a scale-in took it can leave a member behind, which counts against the quorum.
pub fn remove_ghosts(pass: &Pass, group: &Group) -> Plan {
    let mut plan = Plan::new();
    let Some(pd) = pass.servers.pd.as_ref().filter(|_| group.component.has_quorum()) else { return plan };
    let ghost = pd.members.iter().filter(|member| !member.healthy).find(|member| {
        pass.names.ordinal_of(group.component, &member.client_url).is_some_and(|ordinal| {
            let mut claims = group.objects.claims.get(&ordinal).into_iter().flatten();
            group.at(ordinal).is_none()
                && !group.objects.pods.contains_key(&ordinal)
                && claims.any(|claim| claim.marks.has(DEFER_DELETING))
        })
    });
    if let Some(ghost) = ghost {
        plan.call(pass.ask_pd(group.component, Action::DeleteMember(ghost.id)));
    }
    plan
}

fn store(
    pass: &Pass,
    group: &Group,
    member: &Member,
    store: &Store,
    departures: &Departures,
    status: &mut Status,
    plan: &mut Plan,
) {
    if store.state != StoreState::Offline
        && let Some(why) = too_few_would_remain(pass, group, member, departures)
    {
        plan.event(Event::warning("FailedScaleIn", &why)).wait(member.wait("ScaleInRefused", why));
        return;
    }
    mark(member, store.id, plan);
    let draining = member.wait(
        "DrainingStore",
        format!("store {} of {} is moving its data to the others", store.id, member.name),
    );
    if store.state == StoreState::Offline {
        plan.wait(draining);
        return;
    }
    let scaled_in =
        member.live_pod().filter(|_| departures.get(&member.ordinal) == Some(&Departure::ScaleIn));
    let began = member.marked(SCALING_IN);
    plan.write_together(
        scaled_in.filter(|_| began.is_none()).map(|pod| pass.stamp(Patch::new(pod), SCALING_IN)),
    );
    let leads =
        group.component == Component::TiKv && scaled_in.is_some() && !member.down && store.leader_count > 0;
    if leads && !pass.has_passed(began, minutes(5)) {
        turn::evict_leaders(pass, store, status, plan);
        plan.wait(member.wait(
            "MovingLeaders",
            format!("store {} of {} gives up its leaders before it is removed", store.id, member.name),
        ));
    } else {
        plan.call(pass.ask_pd(group.component, Action::DeleteStore(store.id))).wait(draining);
    }
}

/// Counts as gone the stores that leave ahead of this one.
fn too_few_would_remain(
    pass: &Pass,
    group: &Group,
    member: &Member,
    departures: &Departures,
) -> Option<String> {
    let stores = pass.servers.stores.as_ref().filter(|_| group.component == Component::TiKv)?;
    let remains = |store: &&Store| {
        let ordinal = pass.names.ordinal_of(Component::TiKv, &store.address);
        let goes =
            ordinal.is_some_and(|ordinal| ordinal >= member.ordinal && departures.contains_key(&ordinal));
        store.state == StoreState::Up && is_store_of(Component::TiKv, store) && !goes
    };
    let (remaining, needed) =
        (stores.all.iter().filter(remains).count() as u32, stores.replication.max_replicas);
    (remaining < needed).then(|| {
        format!(
            "without {}, {remaining} stores would be Up, and PD keeps {needed} copies of the data",
            member.name
        )
    })
}

/// The server that a pod's label names, if PD has removed it.
pub fn buried_server(pass: &Pass, member: &Member) -> Option<u64> {
    let identity = &member.pod?.identity;
    if let Ok(id) = identity.member_id.parse() {
        return pass.servers.pd.as_ref()?.members.iter().all(|member| member.id != id).then_some(id);
    }
    let id = identity.store_id.parse().ok()?;
    let mut stores = pass.servers.stores.as_ref()?.all.iter();
    stores.any(|store| store.id == id && store.state == StoreState::Tombstone).then_some(id)
}

/// A pod without a live store may be just about to register one.
fn has_no_store_for_sure(pass: &Pass, member: &Member, plan: &mut Plan) -> bool {
    let Some(pod) = member.pod.filter(|pod| pod.is_scheduled()) else { return true };
    let patience = 5 * pass.settings.poll_period;
    let since = if pod.ready { member.marked(NO_STORE) } else { Some(pod.created) };
    if member.retiring().is_some()
        || buried_server(pass, member).is_some()
        || pass.has_passed(since, patience)
    {
        return true;
    }
    plan.write_together(since.is_none().then(|| pass.stamp(Patch::new(pod), NO_STORE))).wait(
        member.wait("NoStore", format!("{} has no store, and gets some time to register one", member.name)),
    );
    false
}

fn pump(pass: &Pass, member: &Member, plan: &mut Plan) -> bool {
    if member.server.standing == Standing::Absent {
        return true;
    }
    if member.server.standing != Standing::Leaving {
        mark(member, 0, plan);
        plan.call(pass.ask_member(
            Component::Pump,
            member.ordinal,
            Action::ClosePump(member.server.name.into()),
        ));
    }
    plan.wait(member.wait("DrainingPump", format!("{} goes once its binlog has been read", member.name)));
    false
}
