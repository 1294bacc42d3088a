//! PD's evict-leader scheduler, from adding a store to it until the store has its leaders back.
//!
//! A store's `leaderCountBeforeUpgrade` is written before it is added, and says that the eviction is ours
//! to end. It outlives pods and controllers. Evictions without it are somebody else's, and are left alone.

use std::time::Duration;

use windlass_runtime::{Patch, Wait};
use windlass_tidb_children::Component;
use windlass_tidb_client::{Store, StoreState};

use super::{Request, Scene};
use crate::{
    Action,
    keys::pod::{EVICTION_ENDED, SCALING_IN, TIKV_TURN},
    plan::{
        Plan,
        pass::{Pass, duration_or},
        roster::Member,
        status::{self, Phase},
    },
    view::Status,
};

/// Fewer leaders than this are not worth waiting for.
const MANY_LEADERS: i32 = 200;

/// Returns whether PD is already keeping leaders off the store.
pub fn evict_leaders(pass: &Pass, store: &Store, status: &mut Status, plan: &mut Plan) -> bool {
    if let Some(entry) = status.tikv.storage.stores.get_mut(&store.id.to_string()) {
        entry.leader_count_before_upgrade.get_or_insert(entry.leader_count);
    }
    let is_evicted = is_evicted(pass, store.id);
    if !is_evicted {
        plan.call(pass.ask_pd(Component::TiKv, Action::EvictLeaders(store.id)));
    }
    is_evicted
}

pub fn is_evicted(pass: &Pass, store: u64) -> bool {
    pass.servers.stores.as_ref().is_some_and(|stores| stores.evicts(store))
}

fn recorded(status: &Status, store: u64) -> Option<i32> {
    status.tikv.storage.stores.get(&store.to_string())?.leader_count_before_upgrade
}

/// Whether an earlier pass asked for the store's leaders to be moved.
pub fn has_begun(pass: &Pass, store: u64) -> bool {
    pass.cluster.status.as_ref().is_some_and(|status| recorded(status, store).is_some())
}

/// Whether its leaders are meant to be away, turns aside.
fn stays_leaderless(scene: &Scene, member: &Member) -> bool {
    scene.course.departures.contains_key(&member.ordinal)
        || Request::of(scene, member).is_some_and(|request| !request.deletes_pod)
}

/// The last store to stop must have its leaders back, and no other TidbCluster may be stopping one.
pub fn check_leaders(scene: &Scene, member: &Member) -> Result<(), Wait> {
    let Scene { pass, group, .. } = scene;
    let mut others =
        group.others(member).filter(|other| other.is_healthy() && !stays_leaderless(scene, other));
    if let Some(other) = others.find(|other| other.server.id.is_some_and(|id| has_begun(pass, id))) {
        return Err(other.wait(
            "LeadersReturning",
            format!("{} stays until {} has its leaders back", member.name, other.name),
        ));
    }
    // Where two clusters began at once, the lower ID goes on.
    let goes_first = |other: u64| member.server.id.is_some_and(|id| id < other && is_evicted(pass, id));
    let all = pass.servers.stores.iter().flat_map(|stores| &stores.all);
    let mut peers = all.filter(|store| {
        store.state == StoreState::Up && pass.names.ordinal_of(Component::TiKv, &store.address).is_none()
    });
    peers.find(|peer| is_evicted(pass, peer.id) && !goes_first(peer.id)).map_or(Ok(()), |peer| {
        let why =
            format!("{} stays while leaders are kept off store {} at {}", member.name, peer.id, peer.address);
        Err(member.wait("PeerEvicting", why))
    })
}

/// Ends each eviction of ours that has served its purpose. `holder` has the turn.
pub fn settle(scene: &Scene, holder: Option<u32>, status: &mut Status) -> Plan {
    let Scene { pass, group, .. } = scene;
    let mut plan = Plan::new();
    let Some(stores) = pass.servers.stores.as_ref().filter(|stores| stores.evicted.is_some()) else {
        return plan;
    };
    let buried =
        stores.all.iter().filter(|store| store.state == StoreState::Tombstone && is_evicted(pass, store.id));
    for store in buried.filter(|store| pass.names.ordinal_of(Component::TiKv, &store.address).is_some()) {
        plan.call(pass.ask_pd(Component::TiKv, Action::StopEvicting(store.id)));
    }
    for (member, store) in group.members.iter().filter_map(|member| Some((member, member.server.store?))) {
        if is_evicted(pass, store.id) && is_upstreams(scene, member) {
            evict_leaders(pass, store, status, &mut plan);
        }
        let is_needed = holder == Some(member.ordinal) || member.condemned || stays_leaderless(scene, member);
        if let Some(before) = recorded(status, store.id).filter(|_| !is_needed && member.is_healthy()) {
            plan.aside(end(pass, member, store, before, status));
        }
    }
    let is_evicting =
        status.tikv.storage.stores.values().any(|store| store.leader_count_before_upgrade.is_some());
    let why = match is_evicting {
        true => ("LeaderEvicting", "Leaders are kept off a store, or are returning to one"),
        false => ("NoLeaderEviction", "No store has its leaders kept away"),
    };
    status::set_condition(pass, &mut status.tikv.common.conditions, "LeaderEvicting", is_evicting, why);
    plan
}

/// Upstream leaves other traces, and ends the evictions of all its stores after an upgrade.
fn is_upstreams(scene: &Scene, member: &Member) -> bool {
    let Some(tikv) = scene.pass.cluster.status.as_ref().map(|status| &status.tikv) else { return false };
    let is_first_sight = scene.group.set.is_some_and(|set| set.fingerprint.is_none());
    (is_first_sight && tikv.common.phase.as_deref() == Some(Phase::Upgrade.name()))
        || tikv.evict_leader.contains_key(&member.name)
        || member.marks().is_some_and(|marks| marks.has(TIKV_TURN) || marks.has(SCALING_IN))
}

fn end(pass: &Pass, member: &Member, store: &Store, before: i32, status: &mut Status) -> Plan {
    let mut plan = Plan::new();
    let Some(pod) = member.pod else { return plan };
    let returning = member.wait("LeadersReturning", format!("{} is getting its leaders back", member.name));
    let ended = member.marked(EVICTION_ENDED);
    if is_evicted(pass, store.id) {
        plan.write(pass.stamp(Patch::new(pod), EVICTION_ENDED))
            .call(pass.ask_pd(Component::TiKv, Action::StopEvicting(store.id)))
            .wait(returning);
        return plan;
    }
    let timeout = pass.spec.tikv.as_ref().and_then(|spec| spec.wait_leader_transfer_back_timeout.as_ref());
    let is_overdue =
        ended.is_none() || pass.has_passed(ended, duration_or(timeout, Duration::from_secs(400)));
    let Some(entry) = status.tikv.storage.stores.get_mut(&store.id.to_string()) else { return plan };
    if before < MANY_LEADERS || entry.leader_count >= before / 3 * 2 || is_overdue {
        entry.leader_count_before_upgrade = None;
    } else {
        plan.wait(returning);
    }
    plan
}
