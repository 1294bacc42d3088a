//! Giving each wanted ordinal a pod, and then removing the other pods.

use windlass_runtime::Wait;

use super::{Pass, creation::Creator};
use crate::{
    pods::{actions::Actions, draft::MOST_PER_PASS, lifecycle::State},
    view::{Held, Pod},
};

/// How far scaling has come. Under `Parallel` no stage waits for the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Progress {
    Filling,
    Trimming,
    Done,
}

pub fn step(pass: &Pass, actions: &mut Actions) -> Progress {
    // Its hook may have drained it, so there is no way back, whatever the spec says by now.
    for pod in pass.pods().filter(|pod| !pod.terminating && is_with_hook(pod)) {
        actions.delete(pod);
    }
    if pass.terms.is_parallel {
        fill_together(pass, actions);
        pass.surplus.iter().rev().for_each(|pod| remove(pod, actions));
        Progress::Done
    } else if !fill_in_order(pass, actions) {
        Progress::Filling
    } else if !trim_in_order(pass, actions) {
        Progress::Trimming
    } else {
        Progress::Done
    }
}

fn is_with_hook(pod: &Pod) -> bool {
    pod.state() == Some(State::PreparingDelete)
}

fn remove(pod: &Held<Pod>, actions: &mut Actions) {
    if !pod.terminating && !is_with_hook(pod) {
        actions.delete(pod);
    }
}

fn fill_together(pass: &Pass, actions: &mut Actions) {
    let (mut creator, mut unavailable, mut created) = (Creator::new(pass), 0, 0);
    let first_down = pass.slots.iter().filter_map(|slot| slot.pod).find(|pod| !pass.is_available(pod));
    for (place, slot) in pass.slots.iter().enumerate() {
        match slot.pod {
            Some(pod) if pod.is_finished() => remove(pod, actions),
            Some(pod) if pass.is_available(pod) => continue,
            Some(_) => {}
            None if unavailable >= pass.terms.max_unavailable_while_scaling => {
                let wait =
                    Wait::new("Unavailable", "scaleStrategy.maxUnavailable leaves no room for another pod");
                actions.wait(first_down.into_iter().fold(wait, |wait, pod| wait.on(&pod.id)));
            }
            None if created < MOST_PER_PASS => created += usize::from(creator.create(place, actions)),
            None => {}
        }
        unavailable += 1;
    }
}

/// Whether every wanted pod is available.
fn fill_in_order(pass: &Pass, actions: &mut Actions) -> bool {
    let Some(place) = pass.slots.iter().position(|slot| slot.pod.is_none_or(|pod| !pass.is_available(pod)))
    else {
        return true;
    };
    match pass.slots[place].pod {
        None => _ = Creator::new(pass).create(place, actions),
        Some(pod) if pod.is_finished() && !pod.terminating => remove(pod, actions),
        // A pod with its hook has a better reason to show.
        Some(pod) if pod.state() == Some(State::PreparingUpdate) => {}
        Some(pod) if holds_up_others(pass, place) => actions.wait(blocked_by(pod)),
        Some(_) => {}
    }
    false
}

/// A wait is a write, so one is stored only if some other work has to wait.
fn holds_up_others(pass: &Pass, place: usize) -> bool {
    !pass.surplus.is_empty()
        || pass.slots[place..].iter().any(|slot| slot.pod.is_none_or(|pod| pod.is_finished()))
        || super::update::has_work(pass)
}

/// Whether no surplus pod is left. Of several that are unavailable none goes, as it is unknown which would recover.
fn trim_in_order(pass: &Pass, actions: &mut Actions) -> bool {
    let Some((highest, lower)) = pass.surplus.split_last() else { return true };
    match lower.iter().find(|pod| !pass.is_available(pod)) {
        _ if highest.terminating => actions.wait(blocked_by(highest)),
        Some(broken) if !pass.is_available(highest) => actions.wait(blocked_by(broken)),
        _ => remove(highest, actions),
    }
    false
}

fn blocked_by(pod: &Held<Pod>) -> Wait {
    let until = if pod.terminating { "has gone" } else { "is available" };
    Wait::new("OrderedReady", format!("nothing else changes until pod {} {until}", pod.name())).on(&pod.id)
}
