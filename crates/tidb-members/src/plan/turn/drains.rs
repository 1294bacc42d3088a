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

/// The working members with state on each cordoned node.
type Cordoned<'s, 'a> = BTreeMap<&'a str, Vec<(Scene<'s, 'a>, &'s Member<'a>)>>;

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
        let (nodes, node) = (cordoned(pass, groups), pass.cluster.annotation(DRAINING_NODE));
        let is_contested = nodes
            .iter()
            .any(|(other, members)| Some(*other) != node && passed_over_at(pass, members).is_none());
        if node.and_then(|node| nodes.get(node)).is_some_and(|members| keeps_admission(pass, members)) {
            return (Self { node, is_contested }, None);
        }
        let drains = Self { node: None, is_contested };
        let patch = match drains.next_node(pass, &nodes) {
            Some(next) => {
                Some(pass.stamp(Patch::new(pass.cluster).annotate(DRAINING_NODE, next), DRAINING_SINCE))
            }
            None => spent_annotation(pass, &nodes).map(|key| Patch::new(pass.cluster).remove_annotation(key)),
        };
        (drains, patch.filter(|patch| !patch.is_empty()))
    }

    /// Of the nodes whose members can all be spared, one that was not passed over, or else longest ago.
    fn next_node(&self, pass: &Pass, nodes: &Cordoned<'_, 'a>) -> Option<&'a str> {
        let (node, passed_over) = nodes
            .iter()
            .filter(|(_, members)| members.iter().all(|(scene, member)| self.check(scene, member).is_ok()))
            .map(|(node, members)| (*node, passed_over_at(pass, members)))
            .min_by_key(|(_, passed_over)| *passed_over)?;
        // One that is passed over does not slip in ahead of one that only waits for its leaders to return.
        (!self.is_contested || passed_over.is_none()).then_some(node)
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

fn admitted_at(pass: &Pass) -> Option<Timestamp> {
    pass.cluster.annotation(DRAINING_SINCE)?.parse().ok()
}

/// When the last of a node's members that still give way was passed over.
fn passed_over_at(pass: &Pass, members: &[(Scene, &Member)]) -> Option<Timestamp> {
    let giving_way = members.iter().filter(|(_, member)| is_passed_over(pass, member));
    giving_way.filter_map(|(_, member)| member.marked(PASSED_OVER)).max()
}

/// A node stays admitted until one of its members is passed over anew.
fn keeps_admission(pass: &Pass, members: &[(Scene, &Member)]) -> bool {
    passed_over_at(pass, members).is_none_or(|at| Some(at) < admitted_at(pass))
}

/// The next annotation to remove while no node is admitted.
fn spent_annotation(pass: &Pass, nodes: &Cordoned) -> Option<&'static str> {
    if pass.cluster.annotation(DRAINING_NODE).is_some() {
        Some(DRAINING_NODE)
    } else if !nodes.is_empty() {
        None
    } else if admitted_at(pass).is_some() {
        Some(DRAINING_SINCE)
    } else {
        let forced_at = last_forced(pass).map(|(at, _)| at);
        pass.has_passed(forced_at, pass.settings.drain_hold_limit).then_some(DRAIN_FORCED)
    }
}

fn cordoned<'s, 'a>(pass: &'s Pass<'a>, groups: &'s [(Group<'a>, Course)]) -> Cordoned<'s, 'a> {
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
