//! Who wants to stop, and whose turn it is.

use windlass_runtime::Wait;
use windlass_tidb_children::Component;

use super::{Request, Scene, guard, turn_key};
use crate::{
    keys::pod::{DRAIN_HELD, PASSED_OVER, RELEASED},
    plan::{
        budget, roll,
        roster::{Member, Standing},
    },
    view::Strategy,
};

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Errand {
    /// Its node is cordoned.
    Drain,
    /// An annotation asks for its pod to be deleted.
    Restart,
    /// An annotation asks for new volumes.
    Replace,
    Upgrade,
}

#[derive(Clone, Copy)]
pub struct Turn<'s, 'a> {
    pub member: &'s Member<'a>,
    pub errand: Errand,
}

#[derive(Default)]
pub struct Line<'s, 'a> {
    /// The one working member that may go ahead.
    pub turn: Option<Turn<'s, 'a>>,
    /// Members that are down, and so may stop out of turn.
    pub idle: Vec<(&'s Member<'a>, Errand)>,
    /// It is first for a drain, and the others cannot spare it.
    pub held: Option<&'s Member<'a>>,
    /// It has just lost a turn that it made no use of.
    pub passed_over: Option<&'s Member<'a>>,
    pub blocked: Option<Wait>,
}

/// Nothing is wrong, under way or asked for, cordons aside.
pub fn is_calm(scene: &Scene) -> bool {
    !(scene.course.is_changing() && scene.pass.manages())
        && scene.departures.is_empty()
        && scene.group.members.iter().all(|member| {
            member.is_healthy()
                && !member.pod.is_some_and(|pod| pod.released)
                && requested(scene, member).is_none()
        })
}

pub fn line_up<'s, 'a>(scene: &Scene<'s, 'a>) -> Line<'s, 'a> {
    let Scene { pass, group, course, .. } = *scene;
    let mut line = Line::default();
    let next_to_update = next_to_update(scene).map_err(|wait| line.blocked = Some(wait)).ok().flatten();
    let mut waiting = Vec::new();
    for member in group.members.iter().filter(|member| member.live_pod().is_some()) {
        let drain = (member.is_cordoned() && budget::serves_drains(pass, group)).then_some(Errand::Drain);
        let upgrade = (next_to_update == Some(member.ordinal)).then_some(Errand::Upgrade);
        let ours = requested(scene, member).or(upgrade);
        if member.down {
            line.idle.extend(drain.into_iter().chain(ours).map(|errand| (member, errand)));
            continue;
        }
        // A cordon that no drain followed must not keep its pod from being restarted.
        let errand = if member.marked(PASSED_OVER).is_some() { ours.or(drain) } else { drain.or(ours) };
        waiting.extend(errand.map(|errand| Turn { member, errand }));
    }
    if let Some(member) = roll::out_of_order(pass, group, course) {
        line.idle.push((member, Errand::Upgrade));
    }
    choose(scene, waiting, &mut line);
    line
}

fn requested(scene: &Scene, member: &Member) -> Option<Errand> {
    let Scene { pass, group, course, departures } = scene;
    if departures.contains_key(&member.ordinal) {
        return None;
    }
    // A store or PD member is known by its ID, and without one nothing says that its data may go.
    let is_known = member.server.id.is_some() || group.component == Component::TiDb;
    let is_alone = departures.is_empty() && group.replicas() == course.replicas && course.behind.is_none();
    if Request::replaces_volumes(member) && pass.manages() && is_known && is_alone {
        return Some(Errand::Replace);
    }
    Request::of(scene, member).filter(|request| request.deletes_pod).map(|_| Errand::Restart)
}

/// The highest outdated ordinal, once those that have been updated have proved the new revision good.
fn next_to_update(scene: &Scene) -> Result<Option<u32>, Wait> {
    let Scene { pass, group, course, .. } = scene;
    let is_partitioned = group.set.is_some_and(|set| matches!(set.strategy, Strategy::Partition(_)));
    if !roll::may_restart(pass, group, course) || !is_partitioned {
        return Ok(None);
    }
    let next = group.members.iter().rfind(|member| member.outdated);
    if next.is_some_and(|member| member.condemned && !member.pod.is_some_and(|pod| pod.released)) {
        return Ok(next.map(|member| member.ordinal));
    }
    if let Some(member) = next.filter(|member| member.server.standing == Standing::Unknown) {
        let advice = if group.component == Component::Pd {
            "; the annotation tidb.pingcap.com/force-upgrade restarts it regardless"
        } else {
            ""
        };
        let why = format!("{} is not updated while PD does not answer{advice}", member.name);
        return Err(member.wait("PDUnreachable", why));
    }
    guard::check_updated(scene, next).map(|()| next.map(|member| member.ordinal))
}

fn choose<'s, 'a>(scene: &Scene<'s, 'a>, mut waiting: Vec<Turn<'s, 'a>>, line: &mut Line<'s, 'a>) {
    let Scene { pass, group, .. } = scene;
    // The partition has passed it, and cannot be raised in time. Its leaders must stay away.
    let committed = group.members.iter().rfind(|member| is_committed(scene, member));
    if let Some(member) = committed {
        let is_ours = waiting
            .iter()
            .any(|turn| turn.member.ordinal == member.ordinal && turn.errand == Errand::Upgrade);
        let turn = Turn { member, errand: Errand::Upgrade };
        line.turn = Some(turn).filter(|turn| is_ours && guard::check(scene, turn).is_ok());
        return;
    }
    let has_begun =
        |turn: &Turn| turn.member.marked(turn_key(group.component)).is_some() || turn.member.condemned;
    waiting.sort_by_key(|turn| (!has_begun(turn), turn.member.marked(PASSED_OVER), turn.errand));
    let Some(first) = waiting.first() else { return };
    if (waiting.len() > 1 || has_other_errand(scene, first)) && has_lapsed(scene, first) {
        line.passed_over = Some(first.member);
        return;
    }
    let Err(wait) = guard::check(scene, first) else {
        line.turn = Some(*first);
        return;
    };
    line.blocked = Some(wait);
    // Whatever is stuck ahead of it, a drain is not held for ever. One that has begun steps back first.
    let drain = waiting.iter().find(|turn| turn.errand == Errand::Drain);
    line.held = drain.map(|turn| turn.member);
    let limit = pass.settings.drain_hold_limit;
    let is_overdue =
        |turn: &&Turn| !limit.is_zero() && pass.has_passed(turn.member.marked(DRAIN_HELD), limit);
    let is_alone = |turn: &&Turn| !group.others(turn.member).any(|other| guard::is_in_flight(scene, other));
    line.turn = drain.filter(is_overdue).filter(is_alone).copied();
}

/// Kubernetes is about to restart it.
pub fn is_committed(scene: &Scene, member: &Member) -> bool {
    let rolls = scene.group.set.is_some_and(|set| match set.strategy {
        Strategy::Partition(from) => member.ordinal >= from,
        Strategy::All => true,
        Strategy::OnDelete => false,
    });
    rolls && member.outdated && !member.down && member.live_pod().is_some()
}

fn has_other_errand(scene: &Scene, turn: &Turn) -> bool {
    let is_next = next_to_update(scene).ok().flatten() == Some(turn.member.ordinal);
    turn.errand == Errand::Drain && (is_next || requested(scene, turn.member).is_some())
}

/// A cordon may never be followed by an eviction, and leaders may never finish moving.
fn has_lapsed(scene: &Scene, turn: &Turn) -> bool {
    let (pass, settings) = (scene.pass, scene.pass.settings);
    match turn.errand {
        Errand::Drain => pass.has_passed(turn.member.marked(RELEASED), settings.drain_turn),
        _ if settings.drain_hold_limit.is_zero() => false,
        _ => pass.has_passed(turn.member.marked(turn_key(scene.group.component)), settings.drain_hold_limit),
    }
}
