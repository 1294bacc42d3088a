//! Who wants to stop, and whose turn it is.

use windlass_runtime::Wait;
use windlass_tidb_children::Component;

use super::{Drains, Request, Scene, drains, guard, turn_key};
use crate::{
    keys::pod::RELEASED,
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
    /// Members on cordoned nodes that the others cannot spare.
    pub held: Vec<&'s Member<'a>>,
    /// It has just lost a release that nobody made use of.
    pub passed_over: Option<&'s Member<'a>>,
    pub blocked: Option<Wait>,
}

/// Nothing is wrong, under way or asked for, cordons aside.
pub fn is_calm(scene: &Scene) -> bool {
    let is_quiet = |member: &Member| {
        member.is_healthy()
            && !member.pod.is_some_and(|pod| pod.released)
            && requested(scene, member).is_none()
    };
    !(scene.course.is_changing() && scene.pass.manages())
        && scene.course.departures.is_empty()
        && scene.group.members.iter().all(is_quiet)
}

pub fn line_up<'s, 'a>(scene: &Scene<'s, 'a>, drains: &Drains) -> Line<'s, 'a> {
    let Scene { pass, group, course } = *scene;
    let mut line = Line::default();
    let next_to_update = next_to_update(scene).map_err(|wait| line.blocked = Some(wait)).ok().flatten();
    let mut waiting = Vec::new();
    for member in group.members.iter().filter(|member| member.live_pod().is_some()) {
        let drain = (member.is_cordoned() && budget::serves_drains(pass, group)).then_some(Errand::Drain);
        let upgrade = (next_to_update == Some(member.ordinal)).then_some(Errand::Upgrade);
        let errands = drain.into_iter().chain(requested(scene, member).or(upgrade));
        if member.down {
            line.idle.extend(errands.map(|errand| (member, errand)));
        } else {
            waiting.extend(errands.map(|errand| Turn { member, errand }));
        }
    }
    line.idle.extend(roll::out_of_order(pass, group, course).map(|member| (member, Errand::Upgrade)));
    let is_queued = |turn: &Turn| turn.errand == Errand::Drain && !drains.admits(scene, turn.member);
    let has_admitted = waiting.iter().any(|turn| turn.errand == Errand::Drain && !is_queued(turn));
    waiting.sort_by_key(|turn| (has_admitted && is_queued(turn), rank(scene, turn)));
    choose(scene, drains, &waiting, &mut line);
    line
}

fn requested(scene: &Scene, member: &Member) -> Option<Errand> {
    let Scene { pass, group, course } = scene;
    if course.departures.contains_key(&member.ordinal) {
        return None;
    }
    // A store or PD member is known by its ID, and without one nothing says that its data may go.
    let is_known = member.server.id.is_some() || group.component == Component::TiDb;
    let is_alone = course.departures.is_empty() && course.is_reached_by(group) && course.behind.is_none();
    if Request::replaces_volumes(member) && pass.manages() && is_known && is_alone {
        return Some(Errand::Replace);
    }
    Request::of(scene, member).filter(|request| request.deletes_pod).map(|_| Errand::Restart)
}

/// The highest outdated ordinal, once those that have been updated have proved the new revision good.
fn next_to_update(scene: &Scene) -> Result<Option<u32>, Wait> {
    let Scene { pass, group, course } = scene;
    let is_partitioned = group.set.is_some_and(|set| matches!(set.strategy, Strategy::Partition(_)));
    if !roll::may_restart(pass, group, course) || !is_partitioned {
        return Ok(None);
    }
    let next = group.members.iter().rfind(|member| member.outdated);
    if let Some(member) = next.filter(|member| member.server.standing == Standing::Unknown) {
        let is_pd = group.component.has_quorum();
        if is_pd || !member.down {
            let advice = if is_pd {
                "; the annotation tidb.pingcap.com/force-upgrade restarts it regardless"
            } else {
                ""
            };
            return Err(member.wait(
                pass.unreachable(),
                format!("{} is not updated {}{advice}", member.name, pass.while_silent()),
            ));
        }
    }
    guard::check_updated(scene, next).map(|()| next.map(|member| member.ordinal))
}

/// Drains come first, as they hold up a whole node, unless their cordon has already proved idle.
fn rank(scene: &Scene, turn: &Turn) -> impl Ord + use<> {
    let (member, is_drain) = (turn.member, turn.errand == Errand::Drain);
    let is_under_way = member.condemned && member.pod.is_some_and(|pod| pod.released) == is_drain;
    let has_begun = member.marked(turn_key(scene.group.component)).is_some();
    (!is_under_way, is_drain && drains::is_passed_over(scene.pass, member), turn.errand, !has_begun)
}

fn choose<'s, 'a>(scene: &Scene<'s, 'a>, drains: &Drains, waiting: &[Turn<'s, 'a>], line: &mut Line<'s, 'a>) {
    let pass = scene.pass;
    let cordoned = waiting.iter().filter(|turn| turn.errand == Errand::Drain);
    line.held =
        cordoned.clone().filter(|turn| guard::check(scene, turn).is_err()).map(|turn| turn.member).collect();
    let Some((first, rest)) = waiting.split_first() else { return };

    // A cordon may never be followed by an eviction.
    let is_rival = |turn: &Turn| turn.errand != Errand::Drain || !drains::is_passed_over(pass, turn.member);
    let has_lapsed = pass.has_passed(first.member.marked(RELEASED), pass.settings.drain_turn);
    if first.errand == Errand::Drain && has_lapsed && (drains.is_contested || rest.iter().any(is_rival)) {
        line.passed_over = Some(first.member);
        return;
    }
    let Err(wait) = may_go(scene, drains, first) else {
        line.turn = Some(*first);
        return;
    };
    line.blocked = Some(wait);
    // Its restart may be the cure for what blocks the first. Failing that, a drain has waited long enough.
    let is_ailing = |turn: &&Turn| turn.errand != Errand::Drain && !turn.member.is_healthy();
    let is_overdue = |turn: &&Turn| turn.errand == Errand::Drain && drains.is_overdue(scene, turn.member);
    let exceptions = rest.iter().filter(is_ailing).chain(rest.iter().filter(is_overdue));
    line.turn = exceptions.copied().find(|turn| may_go(scene, drains, turn).is_ok());
}

fn may_go(scene: &Scene, drains: &Drains, turn: &Turn) -> Result<(), Wait> {
    if turn.errand != Errand::Drain {
        return guard::check(scene, turn);
    }
    drains.check(scene, turn.member)?;
    if drains.admits(scene, turn.member) { Ok(()) } else { Err(drains.wait(turn.member)) }
}
