//! Moves a member's work to the others before it stops.

use std::time::Duration;

use windlass_api::tidb::TidbClusterStatus;
use windlass_runtime::{Event, Patch};
use windlass_tidb_children::{Component, version_of};
use windlass_tidb_client::{StoreState, Url};

use super::{
    Scene, dependable_pd_members, evict_leaders, evictions,
    marks::Marks,
    queue::{Errand, Turn},
    turn_key,
};
use crate::{
    Action, Call,
    keys::{
        cluster::SKIP_FLUSH,
        pod::{DRAIN_HELD, FLUSHED, TICDC_TURN},
    },
    plan::{
        Plan,
        pass::{Pass, duration_or, minutes},
        roster::{Group, Member, is_store_of},
    },
};

const TIKV_SERVER_PORT: i32 = 20160;

/// Returns whether the member may stop now.
pub fn hand_over(
    scene: &Scene,
    turn: &Turn,
    status: &mut TidbClusterStatus,
    marks: &mut Marks,
    plan: &mut Plan,
) -> bool {
    let Scene { pass, group, .. } = scene;
    let (member, key) = (turn.member, turn_key(group.component));
    let mut is_overdue = timeout(pass, group.component, turn.errand)
        .is_some_and(|limit| pass.has_passed(member.marked(key), limit));
    // A mark without its eviction says nothing about how long leaders have had to move. A drain waits no
    // longer for a PD that will not take one.
    let is_timed = |store| {
        (turn.errand == Errand::Drain && evictions::has_begun(pass, store))
            || evictions::is_evicted(pass, store)
    };
    if is_overdue
        && group.component == Component::TiKv
        && member.server.id.is_some_and(|store| !is_timed(store))
    {
        marks.restamp(member, key);
        is_overdue = false;
    }
    let mut work = Plan::new();
    let is_done = match group.component {
        Component::Pd => pd(pass, group, member, &mut work),
        Component::Tso | Component::Scheduling => microservice(pass, group, member, &mut work),
        Component::TiKv => store(scene, member, status, marks, &mut work),
        Component::TiCdc if turn.errand == Errand::Upgrade && !versions_can_hand_over(group, member) => true,
        Component::TiCdc
            if turn.errand == Errand::Upgrade && spares_next_owner(pass, group, member, &mut work) =>
        {
            false
        }
        Component::TiCdc => capture(pass, group, member, &mut work),
        _ => true,
    };
    if !is_done || member.marked(key).is_some() || turn.errand == Errand::Drain {
        marks.keep(member, key);
    }
    if turn.errand == Errand::Drain
        && member.marked(DRAIN_HELD).is_some()
        && super::guard::check(scene, turn).is_err()
    {
        plan.event(Event::warning(
            "DrainHeldTooLong",
            format!("{} is let go though {} cannot spare it", member.name, group.component),
        ));
    }
    let gives_up = !is_done && is_overdue;
    if gives_up {
        plan.event(Event::warning(
            "HandoverTimedOut",
            format!("{} is let go before all its work has moved", member.name),
        ));
    } else if !is_done {
        plan.wait(
            member.wait(
                "MovingLeaders",
                format!("{} hands its work to the others before it stops", member.name),
            ),
        );
    }
    plan.aside(work);
    is_done || gives_up
}

fn timeout(pass: &Pass, component: Component, errand: Errand) -> Option<Duration> {
    match component {
        _ if errand == Errand::Drain => Some(pass.settings.drain_handover_timeout),
        Component::TiKv => {
            Some(duration_or(pass.spec.tikv.as_ref()?.evict_leader_timeout.as_ref(), minutes(1500)))
        }
        Component::TiCdc => Some(capture_timeout(pass)),
        _ => None,
    }
}

/// Above it are the members that an upgrade has been through, so leadership moves at most twice in one.
fn heir<'g, 'a>(group: &'g Group<'a>, member: &Member) -> Option<&'g Member<'a>> {
    let fit = group.others(member).filter(|other| other.is_dependable());
    fit.min_by_key(|other| {
        let place =
            if other.ordinal > member.ordinal { -i64::from(other.ordinal) } else { other.ordinal.into() };
        (other.is_cordoned(), other.ordinal >= group.regular, place)
    })
}

pub fn pd(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let Some(pd) = pass.servers.pd.as_ref().filter(|pd| pd.leader.is_some()) else { return false };
    if !member.server.leads || pd.members.len() == 1 {
        return true;
    }
    let name = heir(group, member)
        .map(|heir| heir.server.name)
        .or_else(|| dependable_pd_members(pass, group, member).next());
    name.into_iter()
        .for_each(|name| _ = plan.call(pass.ask_pd(Component::Pd, Action::TransferLeader(name.into()))));
    name.is_none()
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

fn store(
    scene: &Scene,
    member: &Member,
    status: &mut TidbClusterStatus,
    marks: &mut Marks,
    plan: &mut Plan,
) -> bool {
    let pass = scene.pass;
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

fn capture_timeout(pass: &Pass) -> Duration {
    duration_or(
        pass.spec.ticdc.as_ref().and_then(|spec| spec.graceful_shutdown_timeout.as_ref()),
        minutes(10),
    )
}

/// Captures before 6.3 cannot be drained, and those two majors apart cannot work together.
fn versions_can_hand_over(group: &Group, member: &Member) -> bool {
    let from = member.pod.and_then(|pod| version_of(&pod.image));
    let Some((from, to)) = from.zip(group.set.and_then(|set| version_of(&set.image))) else { return true };
    from == to || ((from.major, from.minor) >= (6, 3) && from.major.abs_diff(to.major) < 2)
}

/// The next capture to restart gives up ownership too, once an updated one can take it. Returns whether it has yet to.
fn spares_next_owner(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let has_heir = group.others(member).any(|other| !other.outdated && other.is_dependable());
    let next = group.members[..member.ordinal as usize]
        .last()
        .filter(|next| has_heir && next.outdated && next.server.leads);
    next.map(|next| plan.call(pass.ask_member(Component::TiCdc, next.ordinal, Action::Resign))).is_some()
}

fn capture(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let Some((answer, capture)) = member.answer.and_then(|answer| Some((answer, answer.capture.as_ref()?)))
    else {
        return member.down;
    };
    if !group.others(member).any(Member::is_dependable) {
        return true;
    }
    if capture.is_owner {
        plan.call(pass.ask_member(Component::TiCdc, member.ordinal, Action::Resign));
        return false;
    }
    if answer.load != Some(0) {
        plan.call(pass.ask_member(
            Component::TiCdc,
            member.ordinal,
            Action::DrainCapture(capture.id.clone()),
        ));
    }
    answer.load == Some(0)
}

/// The same hand-over for a capture that is being scaled in. Returns whether it may stop.
pub fn drain_capture(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let (began, mut work) = (member.marked(TICDC_TURN), Plan::new());
    let Some(pod) = member.live_pod() else { return true };
    if pass.has_passed(began, capture_timeout(pass)) || capture(pass, group, member, &mut work) {
        return true;
    }
    plan.write_together(began.is_none().then(|| pass.stamp(Patch::new(pod), TICDC_TURN))).aside(work).wait(
        member.wait(
            "MovingLeaders",
            format!("{} hands its tables to the others before it is removed", member.name),
        ),
    );
    false
}
