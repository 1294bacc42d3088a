//! Whether a component can spare a member. Each refusal names who is in the way.

use std::time::Duration;

use windlass_runtime::Wait;
use windlass_tidb_children::Component;
use windlass_tidb_client::{Store, StoreState};

use super::{
    Scene, evictions,
    queue::{Errand, Turn},
};
use crate::{
    keys::cluster,
    plan::{
        pass::{Pass, minutes},
        roster::{Group, Member, Standing, is_store_of},
    },
};

/// PD calls a store Offline whether or not it runs, so its heartbeats must tell.
const HEARTBEAT_LAPSE: Duration = Duration::from_secs(20);

pub fn check(scene: &Scene, turn: &Turn) -> Result<(), Wait> {
    let Scene { pass, group, .. } = scene;
    let member = turn.member;
    if let Some(other) = group.others(member).find(|other| is_in_flight(scene, other)) {
        return Err(in_the_way(member, other));
    }
    let is_waived =
        |annotation| turn.errand == Errand::Upgrade && pass.cluster.annotation(annotation) == Some("false");
    match group.component {
        Component::Pd | Component::DmMaster | Component::TiKv | Component::TiFlash
            if member.server.standing == Standing::Unknown =>
        {
            let why = format!("{} stays {}: {}", member.name, pass.while_silent(), pass.servers.silence);
            Err(member.wait(pass.unreachable(), why))
        }
        Component::Pd if is_waived(cluster::CHECK_QUORUM) => Ok(()),
        Component::Pd | Component::DmMaster => check_quorum(scene, member),
        Component::TiKv if is_waived(cluster::CHECK_STORES) => evictions::check_leaders(scene, member),
        Component::TiKv => check_stores(scene, member).and_then(|()| evictions::check_leaders(scene, member)),
        Component::TiFlash => check_stores(scene, member),
        _ => check_servers(scene, member),
    }
}

/// It works now, and is about to stop.
fn is_in_flight(scene: &Scene, member: &Member) -> bool {
    let is_leaving = scene.course.departures.contains_key(&member.ordinal) && !scene.group.has_stores();
    (member.condemned || is_leaving) && !member.down
}

fn in_the_way(member: &Member, other: &Member) -> Wait {
    let trouble = if other.is_dependable() { "is being removed".into() } else { other.trouble() };
    other.wait("MemberUnavailable", format!("{} stays, as {} {trouble}", member.name, other.name))
}

/// The names of the PD members that can be counted on without `member`: ours by ordinal, then the peers.
pub fn dependable_pd_members<'a>(
    pass: &Pass<'a>,
    group: &Group<'a>,
    member: &Member,
) -> impl Iterator<Item = &'a str> {
    let ours = group.others(member).filter(|other| other.is_dependable()).map(|other| other.server.name);
    let all = pass.servers.pd.iter().flat_map(|pd| &pd.members);
    let peers =
        all.filter(|peer| peer.healthy && pass.names.ordinal_of(group.component, &peer.client_url).is_none());
    ours.chain(peers.map(|peer| &*peer.name))
}

/// With one or two members any stop costs the quorum, and all that can be asked is that the other is well.
fn check_quorum(scene: &Scene, member: &Member) -> Result<(), Wait> {
    let Scene { pass, group, .. } = scene;
    let listed = pass.servers.pd.as_ref().map_or(0, |pd| pd.members.len());
    let is_joining = |other: &&Member| {
        other.server.standing == Standing::Absent && other.live_pod().is_some_and(|pod| pod.is_running())
    };
    let total = listed + group.others(member).filter(is_joining).count();
    let (dependable, needed) =
        (dependable_pd_members(pass, group, member).count(), (total / 2 + 1).min(total.saturating_sub(1)));
    if dependable >= needed {
        return Ok(());
    }
    let culprit = group.others(member).find(|other| !other.is_dependable());
    let cause = culprit.map_or("a member elsewhere is not healthy".into(), |other| {
        format!("{} {}", other.name, other.trouble())
    });
    Err(culprit.unwrap_or(member).wait(
        "QuorumAtRisk",
        format!("{} stays, as {} would lose its quorum: {cause}", member.name, group.component),
    ))
}

/// Any other store may hold a copy of the same region, even one of another TidbCluster.
pub fn check_stores(scene: &Scene, member: &Member) -> Result<(), Wait> {
    let Scene { pass, group, .. } = scene;
    let holds_data = |store: &&Store| match store.state {
        StoreState::Tombstone => false,
        StoreState::Down => store.region_count > 0,
        _ => true,
    };
    let all = pass.servers.stores.iter().flat_map(|stores| &stores.all);
    for store in all
        .filter(|store| is_store_of(group.component, store) && Some(store.id) != member.server.id)
        .filter(holds_data)
    {
        let is_beating = store.last_heartbeat.is_some_and(|heartbeat| pass.age(heartbeat) < HEARTBEAT_LAPSE);
        let is_alive = store.state == StoreState::Up || (store.state == StoreState::Offline && is_beating);
        match group.members.iter().find(|other| other.server.id == Some(store.id)) {
            Some(other) if !other.is_dependable() || !is_alive => return Err(in_the_way(member, other)),
            None if !is_alive => {
                let why = format!(
                    "{} stays, as store {} at {} is {}",
                    member.name, store.id, store.address, store.state
                );
                return Err(member.wait("MemberUnavailable", why));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Servers without a quorum: one that has been away for long is done without, as long as another serves.
fn check_servers(scene: &Scene, member: &Member) -> Result<(), Wait> {
    let Scene { pass, group, .. } = scene;
    let another_serves = group.others(member).any(Member::is_dependable);
    let is_missed = |other: &&Member| {
        let since = other.pod.map(|pod| other.server.since.unwrap_or(pod.ready_changed));
        let is_done_without = another_serves && pass.has_passed(since, minutes(5));
        !other.is_dependable() && !is_done_without
    };
    group.others(member).find(is_missed).map_or(Ok(()), |other| Err(in_the_way(member, other)))
}

/// The updated members must be well before another follows them. Spares that never joined prove nothing.
pub fn check_updated(scene: &Scene, next: Option<&Member>) -> Result<(), Wait> {
    let Scene { pass, group, .. } = scene;
    let annotation = match group.component {
        Component::Pd => Some(cluster::PD_MIN_READY),
        Component::TiKv => Some(cluster::TIKV_MIN_READY),
        Component::TiDb => Some(cluster::TIDB_MIN_READY),
        Component::TiProxy => Some(cluster::TIPROXY_MIN_READY),
        _ => None,
    };
    let seconds = annotation.and_then(|key| pass.cluster.annotation(key)?.trim().parse().ok());
    let is_joined = |member: &&Member| member.regular || member.server.id.is_some();
    let above = group.members.iter().filter(|member| next.is_none_or(|next| member.ordinal > next.ordinal));
    for member in above.filter(is_joined) {
        if !member.is_healthy() && member.server.standing != Standing::Leaving {
            return Err(member
                .wait("Upgrading", format!("the update waits, as {} {}", member.name, member.trouble())));
        }
        if let Some(seconds) = seconds
            && !pass.has_passed(member.pod.map(|pod| pod.ready_changed), Duration::from_secs(seconds))
        {
            return Err(member.wait(
                "Upgrading",
                format!("the update waits until {} has been ready for {seconds} s", member.name),
            ));
        }
    }
    Ok(())
}
