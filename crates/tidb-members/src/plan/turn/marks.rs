//! The labels and annotations in which turns are kept. They live on the pod, and so end with it.

use std::collections::BTreeMap;

use windlass_runtime::Patch;

use super::{
    Scene,
    queue::{Errand, Line},
    turn_key,
};
use crate::{
    keys::{label::MAY_EVICT, pod},
    plan::roster::Member,
};

/// What each pod should carry after this pass. Whatever is not asked for goes.
pub struct Marks<'s, 'a> {
    scene: &'s Scene<'s, 'a>,
    wanted: BTreeMap<u32, Vec<&'static str>>,
    restamped: Vec<(u32, &'static str)>,
}

impl<'s, 'a> Marks<'s, 'a> {
    pub fn new(scene: &'s Scene<'s, 'a>, line: &Line) -> Self {
        let mut marks = Self { scene, wanted: BTreeMap::new(), restamped: Vec::new() };
        let drained = line.idle.iter().filter(|(_, errand)| *errand == Errand::Drain);
        drained.for_each(|(member, _)| marks.keep(member, pod::RELEASED));
        line.held.iter().for_each(|member| marks.keep(member, pod::DRAIN_HELD));
        line.passed_over.iter().for_each(|member| marks.restamp(member, pod::PASSED_OVER));
        let cordoned = scene.group.members.iter().filter(|member| member.is_cordoned());
        cordoned
            .filter(|member| member.marked(pod::PASSED_OVER).is_some())
            .for_each(|member| marks.keep(member, pod::PASSED_OVER));
        marks
    }

    /// Stamps the annotation if it is not there yet.
    pub fn keep(&mut self, member: &Member, annotation: &'static str) {
        self.wanted.entry(member.ordinal).or_default().push(annotation);
    }

    pub fn restamp(&mut self, member: &Member, annotation: &'static str) {
        self.keep(member, annotation);
        self.restamped.push((member.ordinal, annotation));
    }

    pub fn patches(&self) -> Vec<Patch> {
        let Scene { pass, group, course } = self.scene;
        let turn = turn_key(group.component);
        let patch = |member: &Member| {
            let pod = member.live_pod()?;
            let wanted = self.wanted.get(&member.ordinal).map_or(&[][..], Vec::as_slice);
            let mut patch = Patch::new(pod);
            for key in [turn, pod::FLUSHED, pod::RELEASED, pod::PASSED_OVER, pod::DRAIN_HELD] {
                let is_stale =
                    pod.marks.time(key).is_none() || self.restamped.contains(&(member.ordinal, key));
                // A capture that is being scaled in is timed by the same annotation.
                let is_borrowed = key == pod::TICDC_TURN && course.departures.contains_key(&member.ordinal);
                if wanted.contains(&key) && is_stale {
                    patch = pass.stamp(patch, key);
                } else if !wanted.contains(&key) && pod.marks.has(key) && !is_borrowed {
                    patch = patch.remove_annotation(key);
                }
            }
            let is_released = wanted.contains(&pod::RELEASED);
            if is_released != pod.released {
                patch = patch.label(MAY_EVICT, is_released.then_some("true"));
            }
            Some(patch).filter(|patch| !patch.is_empty())
        };
        group.members.iter().filter_map(patch).collect()
    }
}
