//! Which cordoned node is being drained. A cluster gives up its members on one node at a time, and only
//! when every component can spare those on it.
//!
//! An evicted pod with a local volume stays Pending until its node is back. If PD let one node go and
//! TiKV another, each drain would wait for the other's end.

use std::collections::BTreeMap;

use windlass_runtime::{Patch, Timestamp, Wait};

use super::{
    Scene, guard,
    queue::{Errand, Turn},
};
use crate::{
    keys::{
        cluster::{DRAIN_FORCED, DRAINING_NODE, DRAINING_SINCE},
        pod::{DRAIN_HELD, PASSED_OVER},
    },
    plan::{
        budget,
        course::Course,
        pass::Pass,
        roster::{Group, Member},
    },
};

/// A member that was passed over gives way for this many turns. Two idle cordons then swap places seldom,
/// and a drain that starts late on one of them is still served.
const TURNS_OF_PATIENCE: u32 = 12;

pub struct Drains<'a> {
    /// Only what is stored counts, so that a successor serves the same node.
    node: Option<&'a str>,
    /// Another node is waiting, and has not been passed over.
    pub is_contested: bool,
}

pub fn is_passed_over(pass: &Pass, member: &Member) -> bool {
    member
        .marked(PASSED_OVER)
        .is_some_and(|at| !pass.has_passed(at, pass.settings.drain_turn * TURNS_OF_PATIENCE))
}

fn last_forced<'a>(pass: &Pass<'a>) -> Option<(Timestamp, &'a str)> {
    let (at, node) = pass.cluster.annotation(DRAIN_FORCED)?.split_once(' ')?;
    Some((at.parse().ok()?, node))
}

/// The write that starts the next node's wait, unless this hold has been noted already.
pub fn note_forced(pass: &Pass, member: &Member) -> Option<Patch> {
    let pod = member.pod?;
    let is_noted = last_forced(pass)
        .is_some_and(|(at, node)| *node == *pod.node && Some(at) >= member.marked(DRAIN_HELD));
    (!is_noted)
        .then(|| Patch::new(pass.cluster).annotate(DRAIN_FORCED, format!("{} {}", pass.time().0, pod.node)))
}

impl<'a> Drains<'a> {
    /// Also returns the write that admits another node, or none.
    pub fn review(pass: &Pass<'a>, groups: &[(Group<'a>, Course)]) -> (Self, Option<Patch>) {
        let since: Option<Timestamp> =
            pass.cluster.annotation(DRAINING_SINCE).and_then(|time| time.parse().ok());
        let mut drains = Self { node: pass.cluster.annotation(DRAINING_NODE), is_contested: false };
        let nodes = cordoned(pass, groups);
        let passed_over = |members: &[(Scene, &Member)]| {
            members
                .iter()
                .filter(|(_, member)| is_passed_over(pass, member))
                .filter_map(|(_, member)| member.marked(PASSED_OVER))
                .max()
        };
        let others = nodes.iter().filter(|(node, _)| Some(**node) != drains.node);
        drains.is_contested = others.into_iter().any(|(_, members)| passed_over(members).is_none());
        let admitted = drains.node.and_then(|node| nodes.get(node));
        if admitted.is_some_and(|members| passed_over(members).is_none_or(|at| Some(at) < since)) {
            return (drains, None);
        }
        let was_admitted = drains.node.take().is_some();
        let ready = nodes
            .iter()
            .filter(|(_, members)| members.iter().all(|(scene, member)| drains.check(scene, member).is_ok()));
        let next = ready.min_by_key(|(_, members)| passed_over(members));
        // One that is passed over does not slip in ahead of one that only waits for its leaders to return.
        let next = next.filter(|(_, members)| !drains.is_contested || passed_over(members).is_none());
        let is_forgiven =
            pass.has_passed(last_forced(pass).map(|(at, _)| at), pass.settings.drain_hold_limit);
        let mut patch = Patch::new(pass.cluster);
        match next {
            Some((node, _)) => patch = pass.stamp(patch.annotate(DRAINING_NODE, node), DRAINING_SINCE),
            None if was_admitted => patch = patch.remove_annotation(DRAINING_NODE),
            None if nodes.is_empty() && since.is_some() => patch = patch.remove_annotation(DRAINING_SINCE),
            None if nodes.is_empty() && is_forgiven => patch = patch.remove_annotation(DRAIN_FORCED),
            None => {}
        }
        (drains, Some(patch).filter(|patch| !patch.is_empty()))
    }

    /// Servers without state move to other nodes, and hold no drain up by being away.
    pub(super) fn admits(&self, scene: &Scene, member: &Member) -> bool {
        budget::is_stateless(scene.group.component)
            || member.pod.is_some_and(|pod| Some(&*pod.node) == self.node)
    }

    /// Whether the component can spare the member, or has held its drain for as long as it may.
    pub(super) fn check(&self, scene: &Scene, member: &Member) -> Result<(), Wait> {
        // A pod on a dead node stays terminating for ever.
        let is_going = |other: &Member| {
            let works = !other.down && !other.node.is_some_and(|node| node.unready);
            works && other.pod.is_some_and(|pod| pod.released || pod.terminating)
        };
        let is_excused = self.is_overdue(scene, member) && !scene.group.others(member).any(is_going);
        if is_excused { Ok(()) } else { guard::check(scene, &Turn { member, errand: Errand::Drain }) }
    }

    /// Each node waits the whole limit after the last one that was forced out.
    pub(super) fn is_overdue(&self, scene: &Scene, member: &Member) -> bool {
        let (pass, limit) = (scene.pass, scene.pass.settings.drain_hold_limit);
        let earlier = last_forced(pass).filter(|(_, node)| member.pod.is_some_and(|pod| *pod.node != **node));
        !limit.is_zero()
            && pass.has_passed(member.marked(DRAIN_HELD), limit)
            && earlier.is_none_or(|(at, _)| pass.has_passed(at, limit))
    }

    pub(super) fn wait(&self, member: &Member) -> Wait {
        let until = match self.node {
            Some(node) => format!("node {node} has been drained"),
            None => "every component can spare its members on that node".into(),
        };
        member.wait("DrainQueued", format!("{} stays until {until}", member.name))
    }
}

/// The working members with state on each cordoned node.
fn cordoned<'s, 'a>(
    pass: &'s Pass<'a>,
    groups: &'s [(Group<'a>, Course)],
) -> BTreeMap<&'a str, Vec<(Scene<'s, 'a>, &'s Member<'a>)>> {
    let mut nodes = BTreeMap::<_, Vec<_>>::new();
    for (group, course) in groups {
        if course.is_abandoned || budget::is_stateless(group.component) || !budget::serves_drains(pass, group)
        {
            continue;
        }
        for member in group.members.iter().filter(|member| member.is_cordoned() && !member.down) {
            if let Some(pod) = member.live_pod() {
                nodes.entry(&*pod.node).or_default().push((Scene { pass, group, course }, member));
            }
        }
    }
    nodes
}
