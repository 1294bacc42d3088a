//! Moves a member's work to the others before it stops.

use windlass_runtime::{Event, Patch};
use windlass_tidb_children::{Component, version_of};
use windlass_tidb_client::{StoreState, Url};

use super::{
    Scene, captures, dependable_pd_members, evict_leaders, evictions,
    marks::Marks,
    queue::{Errand, Turn},
    turn_key,
};
use crate::{
    Action, Call,
    keys::{cluster::SKIP_FLUSH, pod::FLUSHED},
    plan::{
        Plan,
        pass::{Pass, duration_or, minutes},
        roster::{Group, Member, is_store_of},
    },
    view::Status,
};

const TIKV_SERVER_PORT: i32 = 20160;

/// Returns whether the member may stop now.
pub fn hand_over(
    scene: &Scene,
    turn: &Turn,
    status: &mut Status,
    marks: &mut Marks,
    plan: &mut Plan,
) -> bool {
    let Scene { pass, group, .. } = scene;
    let (member, key) = (turn.member, turn_key(group.component));
    let mut work = Plan::new();
    let is_done = match group.component {
        Component::Pd | Component::DmMaster => pd(pass, group, member, &mut work),
        Component::Tso | Component::Scheduling => microservice(pass, group, member, &mut work),
        Component::TiKv => store(pass, member, status, marks, &mut work),
        Component::TiCdc if turn.errand == Errand::Upgrade => {
            captures::for_upgrade(pass, group, member, &mut work)
        }
        Component::TiCdc => captures::empty(pass, group, member, &mut work),
        _ => true,
    };
    if !is_done || member.marked(key).is_some() || turn.errand == Errand::Drain {
        marks.keep(member, key);
    }
    let gives_up = !is_done && is_overdue(scene, turn, marks);
    if gives_up {
        let why = format!("{} is let go before all its work has moved", member.name);
        plan.event(Event::warning("HandoverTimedOut", why));
    } else if !is_done {
        let why = format!("{} hands its work to the others before it stops", member.name);
        plan.wait(member.wait("MovingLeaders", why));
    }
    plan.aside(work);
    is_done || gives_up
}

fn is_overdue(Scene { pass, group, .. }: &Scene, turn: &Turn, marks: &mut Marks) -> bool {
    let (member, key, is_drain) = (turn.member, turn_key(group.component), turn.errand == Errand::Drain);
    let for_stores = pass.spec.tikv.as_ref().and_then(|spec| spec.evict_leader_timeout.as_ref());
    let limit = match group.component {
        _ if is_drain => pass.settings.drain_handover_timeout,
        Component::TiKv => duration_or(for_stores, minutes(1500)),
        Component::TiCdc => captures::timeout(pass),
        _ => return false,
    };
    if !pass.has_passed(member.marked(key), limit) {
        return false;
    }
    // A mark without its eviction says nothing about how long leaders have had to move. A drain, though,
    // waits no longer for a PD that will not take one.
    let is_timed =
        |store| evictions::is_evicted(pass, store) || (is_drain && evictions::has_begun(pass, store));
    let is_stale =
        group.component == Component::TiKv && member.server.id.is_some_and(|store| !is_timed(store));
    if is_stale {
        marks.restamp(member, key);
    }
    !is_stale
}

/// Above it are the members that an upgrade has been through, so leadership moves at most twice in one.
fn heir<'g, 'a>(group: &'g Group<'a>, member: &Member) -> Option<&'g Member<'a>> {
    let fit = group.others(member).filter(|other| other.is_dependable());
    fit.min_by_key(|other| {
        let place =
            if other.ordinal > member.ordinal { -i64::from(other.ordinal) } else { other.ordinal.into() };
        (other.is_cordoned(), !other.regular, place)
    })
}

pub fn pd(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let Some(pd) = pass.servers.pd.as_ref().filter(|pd| pd.leader.is_some()) else { return false };
    if !member.server.leads || pd.members.len() == 1 {
        return true;
    }
    let anyone = || dependable_pd_members(pass, group, member).next();
    let Some(name) = heir(group, member).map(|heir| heir.server.name).or_else(anyone) else { return true };
    move_leadership(pass, group, member, name, plan);
    false
}

/// DM cannot name an heir: its leader can only leave the elections. The others are brought back into them first, since
/// hand-overs that were called off would otherwise leave nobody to elect.
pub fn move_leadership(pass: &Pass, group: &Group, leader: &Member, heir: &str, plan: &mut Plan) {
    if group.component == Component::Pd {
        plan.call(pass.ask_pd(Component::Pd, Action::TransferLeader(heir.into())));
        return;
    }
    for other in group.others(leader).filter(|other| other.is_dependable()) {
        plan.call(pass.ask_member(group.component, other.ordinal, Action::StandForElection));
    }
    plan.call(pass.ask_member(group.component, leader.ordinal, Action::Resign));
}

/// Members have names, and so can be named as heir, from 8.3.
fn microservice(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let has_name = |member: &Member| {
        member
            .pod
            .and_then(|pod| version_of(&pod.image))
            .is_none_or(|version| (version.major, version.minor) >= (8, 3))
    };
    let Some(heir) =
        heir(group, member).filter(|heir| member.server.leads && has_name(member) && has_name(heir))
    else {
        return true;
    };
    let spans_domains = pass.spec.across_k8s == Some(true)
        || pass.spec.cluster_domain.as_ref().is_some_and(|domain| !domain.is_empty());
    let host = Url::parse(heir.server.name).ok().and_then(|address| Some(address.host_str()?.to_owned()));
    let to = host.filter(|_| spans_domains).unwrap_or_else(|| heir.name.clone());
    plan.call(pass.ask_member(group.component, member.ordinal, Action::TransferPrimary(to)));
    false
}

fn store(pass: &Pass, member: &Member, status: &mut Status, marks: &mut Marks, plan: &mut Plan) -> bool {
    let (Some(stores), Some(store)) = (&pass.servers.stores, member.server.store) else { return false };
    let mut others =
        stores.all.iter().filter(|other| other.id != store.id && is_store_of(Component::TiKv, other));
    // With one copy of each region, or no other store, leaders have nowhere to go.
    if stores.replication.max_replicas < 2 || !others.any(|other| other.state != StoreState::Tombstone) {
        return true;
    }
    if !evict_leaders(pass, store, status, plan) {
        return false;
    }
    // PD's count lags by a heartbeat, so only the store itself can say that none is left.
    if member.answer.and_then(|answer| answer.load) != Some(0) {
        return false;
    }
    let Some(pod) = member.pod.filter(|_| pass.cluster.annotation(SKIP_FLUSH).is_none()) else { return true };
    if member.marked(FLUSHED).is_some() {
        marks.keep(member, FLUSHED);
        return true;
    }
    // A flush can take minutes, so the stop is decided in a later pass.
    let url = pass.names.server_url_at(Component::TiKv, member.ordinal, TIKV_SERVER_PORT);
    plan.call(Call { url, ..pass.ask_member(Component::TiKv, member.ordinal, Action::FlushLogBackup) })
        .write(pass.stamp(Patch::new(pod), FLUSHED));
    false
}
