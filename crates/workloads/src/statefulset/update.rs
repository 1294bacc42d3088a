//! The rolling update, and the pods that users mark for recreation, within `maxUnavailable`.

use std::collections::HashSet;

use windlass_runtime::{Event, Wait};

use super::{
    Pass,
    growth::{self, Size},
    scale::Progress,
};
use crate::{
    in_place::{Change, Changes, Rules},
    names,
    pods::{
        actions::{Actions, Outcome},
        allowance::Allowance,
        lifecycle::State,
        order,
    },
    view::{Held, Pod},
};

/// Returns the names of the pods that are to get the new revision, now or later.
pub fn step<'a>(pass: &Pass<'a>, progress: Progress, actions: &mut Actions) -> HashSet<&'a str> {
    let (mut due, mut marked) = (due(pass), marked(pass));
    let names = due.iter().filter(|pod| !pass.is_updated(pod)).map(|pod| pod.name()).collect();
    if progress < Progress::Done {
        // A pod that was handed to its hook is unavailable, and so would wait for itself.
        due.retain(|pod| pod.state() == Some(State::PreparingUpdate));
        marked.retain(|pod| pod.state() == Some(State::PreparingUpdate));
    }
    if !pass.terms.rolling.paused {
        let mut room = Room::new(pass);
        recreate(pass, marked, &mut room, actions);
        roll(pass, due, &mut room, actions);
    } else if has_work(pass) {
        actions.wait(Wait::new("Paused", "updateStrategy.rollingUpdate.paused is true"));
    }
    names
}

pub fn has_work(pass: &Pass) -> bool {
    !due(pass).is_empty() || !marked(pass).is_empty()
}

fn marked<'a>(pass: &Pass<'a>) -> Vec<&'a Held<Pod>> {
    let is_marked =
        |pod: &&Held<Pod>| pass.terms.rolls && pod.is_staying() && pod.labels.has(names::SPECIFIED_DELETE);
    pass.wanted_pods().rev().filter(is_marked).collect()
}

/// The pods that the partition lets the rollout reach and that it has yet to change, in its order.
fn due<'a>(pass: &Pass<'a>) -> Vec<&'a Held<Pod>> {
    let terms = pass.terms;
    let reach = if terms.rolls { pass.slots.len().saturating_sub(terms.partition) } else { 0 };
    let is_candidate = |pod: &&Held<Pod>| pod.is_staying() && !pod.labels.has(names::SPECIFIED_DELETE);
    let mut pods = match &terms.rolling.unordered_update {
        None => {
            pass.slots.iter().rev().take(reach).filter_map(|slot| slot.pod).filter(is_candidate).collect()
        }
        Some(unordered) => {
            let (mut pods, mut old): (Vec<_>, Vec<_>) =
                pass.wanted_pods().rev().filter(is_candidate).partition(|pod| pass.is_updated(pod));
            order::by_priority(&mut old, unordered.priority_strategy.as_ref());
            old.sort_by_key(|pod| pod.state() != Some(State::PreparingUpdate));
            old.truncate(old.len().saturating_sub(terms.partition));
            pods.append(&mut old);
            pods.truncate(reach);
            pods
        }
    };
    pods.retain(|pod| {
        (!pass.is_updated(pod) || growth::is_due(pass, pod)) && Change::parked_on(pod).is_none()
    });
    pods
}

fn recreate(pass: &Pass, marked: Vec<&Held<Pod>>, room: &mut Room, actions: &mut Actions) {
    for pod in marked {
        if !room.covers(pass, pod) {
            actions.wait_with(|| no_room(pass));
        } else if actions.delete(pod) != Outcome::Refused {
            room.spend(pass, pod);
        }
    }
}

fn roll<'a>(pass: &Pass<'a>, due: Vec<&'a Held<Pod>>, room: &mut Room, actions: &mut Actions) {
    let (rolling, target) = (&pass.terms.rolling, &pass.history.update);
    let grace_seconds = rolling.in_place_update_strategy.as_ref().map_or(0, |it| it.grace_period_seconds);
    let mut changes = Changes::to(target, pass.history, Rules { gates: pass.settings.gates, grace_seconds });
    for pod in due {
        if !room.covers(pass, pod) {
            return actions.wait(no_room(pass));
        }
        let outcome = match growth::step(pass, pod, actions) {
            Size::Mismatched => Outcome::Refused,
            Size::TooSmall | Size::Growing => Outcome::Held,
            _ => match rolling.pod_update_policy.starts_with("InPlace").then(|| changes.of(pod)) {
                Some(Ok(change)) => actions.update_in_place(pod, change, &[(names::REVISION, &target.name)]),
                Some(Err(obstacle)) if rolling.pod_update_policy == "InPlaceOnly" => {
                    let message = format!("pod {} cannot be updated in place: {obstacle}", pod.name());
                    actions.event(Event::warning("FailedUpdatePodInPlace", &message));
                    return actions.wait(Wait::new("NotInPlace", message).on(&pod.id));
                }
                _ => actions.delete(pod),
            },
        };
        if outcome == Outcome::Refused {
            return;
        }
        room.spend(pass, pod);
    }
}

/// A pod whose claim is growing takes up room in the rollout, yet still serves: stopping it is not free.
struct Room {
    serving: Allowance,
    untouched: Allowance,
}

impl Room {
    fn new(pass: &Pass) -> Self {
        let above = |counts: &dyn Fn(&Held<Pod>) -> bool| {
            let floor = pass.slots.len() as i32 - pass.terms.max_unavailable;
            let pods = pass.wanted_pods().filter(|pod| counts(pod)).map(|pod| &pod.view);
            Allowance::above(floor, pods, pass.terms.min_ready_seconds, pass.now)
        };
        Self { serving: above(&|_| true), untouched: above(&|pod| !growth::is_under_way(pass, pod)) }
    }

    fn covers(&self, pass: &Pass, pod: &Held<Pod>) -> bool {
        self.serving.covers(pod) && (growth::is_under_way(pass, pod) || self.untouched.covers(pod))
    }

    fn spend(&mut self, pass: &Pass, pod: &Held<Pod>) {
        self.serving.spend(pod);
        if !growth::is_under_way(pass, pod) {
            self.untouched.spend(pod);
        }
    }
}

/// Names a pod whose recovery would make room.
fn no_room(pass: &Pass) -> Wait {
    let wait = |until: &str| {
        Wait::new("Unavailable", format!("updateStrategy.rollingUpdate.maxUnavailable leaves no room{until}"))
    };
    let is_busy = |pod: &&Held<Pod>| !pass.is_available(pod) || growth::is_under_way(pass, pod);
    match pass.wanted_pods().find(is_busy) {
        Some(pod) if pass.is_available(pod) => {
            wait(&format!(" until the claims of pod {} have grown", pod.name())).on(&pod.id)
        }
        Some(pod) => wait(&format!(" until pod {} is available", pod.name())).on(&pod.id),
        None => wait(""),
    }
}
