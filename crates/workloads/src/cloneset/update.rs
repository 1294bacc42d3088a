//! Moving pods to another revision, in place or by marking them for deletion.

use std::collections::HashMap;

use serde_json::Value;
use windlass_runtime::{Event, Wait};

use super::{Census, Pass};
use crate::{
    encoding::meaning,
    in_place::{Change, Obstacle, Rules},
    pods::{
        actions::{Actions, Outcome},
        lifecycle::State,
        order,
    },
    revisions::{CLAIM_TEMPLATES, UPSTREAM_CLAIMS_HASH, Version},
    view::{Held, Pod},
};

pub const BLOCKED: &str = "NotInPlace";

pub fn step(pass: &Pass, census: &Census, actions: &mut Actions) {
    if census.updates == 0 {
        return;
    }
    if pass.set.spec.update_strategy.paused {
        return actions.wait(Wait::new("Paused", "updateStrategy.paused is true"));
    }
    let target = if census.updates > 0 { &pass.history.update } else { &pass.history.current };
    let (marked, staying): (Vec<_>, Vec<_>) = pass.pods.iter().copied().partition(|pod| pass.is_marked(pod));
    let is_due = |pod: &Pod| {
        pass.is_updated(pod) == (census.updates < 0) && pod.state() != Some(State::PreparingDelete)
    };
    // A marked pod is as good as replaced, and as good as down.
    let on_their_way = marked.iter().filter(|pod| is_due(pod)).count();
    let is_for_target = |pod: &Held<Pod>| pod.revision() == target.hash() || pass.is_marked(pod);
    let broken = pass.pods.iter().filter(|pod| is_for_target(pod) && !pass.is_available(pod)).count();
    let at_once = census.limits.unavailable + pass.pods.len() as i32 - census.limits.replicas;
    let mut room = at_once - broken as i32;
    let mut allowance = census.allowance(pass, staying.iter().copied());
    let mut changes = HashMap::new();

    let due = staying.into_iter().filter(|pod| is_due(pod) && Change::parked_on(pod).is_none()).collect();
    let wanted = (census.updates.unsigned_abs() as usize).saturating_sub(on_their_way);
    for pod in in_order(pass, due).into_iter().take(wanted) {
        // A revision whose pods do not come up takes no more, not even broken ones.
        if room <= 0 || !allowance.covers(pod) {
            return actions.wait(pass.no_room("updateStrategy.maxUnavailable"));
        }
        let change =
            changes.entry(pod.revision()).or_insert_with(|| change_from(pass, pod.revision(), target));
        match change.as_ref().map(|change| change.as_ref().map_err(Clone::clone)?.suits(pod)) {
            Some(Ok(change)) => {
                if actions.update_in_place(pod, change, &pass.revision_labels(target)) == Outcome::Refused {
                    return;
                }
            }
            Some(Err(obstacle)) if !may_recreate(pass, &obstacle) => return refuse(pod, &obstacle, actions),
            _ => actions.mark_for_deletion(pod),
        }
        allowance.spend(pod);
        room -= 1;
    }
}

fn in_order<'a>(pass: &Pass<'a>, due: Vec<&'a Held<Pod>>) -> Vec<&'a Held<Pod>> {
    let strategy = &pass.set.spec.update_strategy;
    let mut pods =
        order::for_update(due, &pass.pods, strategy.priority_strategy.as_ref(), &strategy.scatter_strategy);
    pods.sort_by_key(|pod| pod.state() != Some(State::PreparingUpdate));
    pods
}

/// `None` if the strategy updates nothing in place.
fn change_from(pass: &Pass, revision: &str, target: &Version) -> Option<Result<Change, Obstacle>> {
    let (strategy, gates) = (&pass.set.spec.update_strategy, pass.settings.gates);
    let grace_seconds = strategy.in_place_update_strategy.as_ref().map_or(0, |it| it.grace_period_seconds);
    let source = pass.history.find(revision);
    let has_new_claims =
        gates.recreate_for_claims && source.as_ref().is_some_and(|it| claims_differ(pass, it, target));
    match &*strategy.type_ {
        "InPlaceIfPossible" if has_new_claims => None,
        "InPlaceIfPossible" | "InPlaceOnly" => {
            Some(Change::between(source.as_ref(), target, Rules { gates, grace_seconds }))
        }
        _ => None,
    }
}

/// A false difference would delete volumes, so like is compared only with like, and what is unknown counts as equal.
fn claims_differ(pass: &Pass, source: &Version, target: &Version) -> bool {
    let spelled_out = |version: &Version| {
        let templates = match version.stored {
            Some(_) => serde_json::from_str(version.annotation(CLAIM_TEMPLATES)?).ok()?,
            None => pass.set.claim_templates.clone(),
        };
        let essence = |claim: &Value| (claim["metadata"]["name"].clone(), meaning(claim)["spec"].take());
        Some(Vec::from_iter(templates.iter().map(essence)))
    };
    let hashes = source.annotation(UPSTREAM_CLAIMS_HASH).zip(target.annotation(UPSTREAM_CLAIMS_HASH));
    match spelled_out(source).zip(spelled_out(target)) {
        Some((old, new)) => old != new,
        None => hashes.is_some_and(|(old, new)| old != new),
    }
}

/// Upstream would have kept the pod of a change that needs its daemon, so nobody expects that to delete volumes.
fn may_recreate(pass: &Pass, obstacle: &Obstacle) -> bool {
    pass.set.spec.update_strategy.type_ != "InPlaceOnly"
        && (*obstacle != Obstacle::NoDaemon || pass.observed.claims.is_empty())
}

fn refuse(pod: &Held<Pod>, obstacle: &Obstacle, actions: &mut Actions) {
    let message = format!("pod {} cannot be updated in place: {obstacle}", pod.name());
    actions.event(Event::warning("FailedUpdatePodInPlace", &message));
    actions.wait(Wait::new(BLOCKED, message).on(&pod.id));
}
