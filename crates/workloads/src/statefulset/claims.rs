//! Making claims, and choosing their owners. We delete none: the garbage collector does, when a claim's owner goes.

use std::collections::HashSet;

use serde_json::{Value, json};
use windlass_runtime::{Key, ObjectRef, Patch, Wait, Write};

use super::{Pass, ordinals::claim_name, scale::Progress};
use crate::{
    pods::{actions::Actions, draft},
    view::{Claim, Held, Owner, Pod},
};

/// The claims that exist for the pod of this name, each with its template.
pub fn of<'a>(pass: &Pass<'a>, pod: &str) -> impl Iterator<Item = (&'a Value, &'a Held<Claim>)> {
    let templates = pass.set.claim_templates.iter();
    templates.filter_map(move |template| Some((template, *pass.claims.get(&*claim_name(template, pod))?)))
}

/// The writes that make the others.
pub fn missing(pass: &Pass, pod: &str) -> impl Iterator<Item = Write> {
    let named = pass.set.claim_templates.iter().map(move |template| (template, claim_name(template, pod)));
    named.filter(|(_, name)| !pass.claims.contains_key(&**name)).map(|(template, name)| {
        let owners = lasting_owner(pass).map(|set| [reference(set)]);
        let labels = pass.set.spec.selector.match_labels.clone().unwrap_or_default();
        let key = Key::namespaced(pass.set.namespace().unwrap_or_default(), &name);
        draft::claim(template, key, &labels, json!({"ownerReferences": owners}))
    })
}

/// Why no pod of this name may be made yet: it would mount a claim that is about to go.
pub fn obstacle(pass: &Pass, pod: &str) -> Option<Wait> {
    of(pass, pod).find_map(|(_, claim)| {
        let why = match claim.terminating {
            true => "is being deleted",
            false if is_bequeathed(claim, pod, None) => "is to be deleted with an earlier pod of that name",
            false => return None,
        };
        Some(
            Wait::new("ClaimLeaving", format!("pod {pod} cannot be made while claim {} {why}", claim.name()))
                .on(&claim.id),
        )
    })
}

/// Whether it belongs to a pod of this name that has gone.
fn is_bequeathed(claim: &Claim, name: &str, present: Option<&Held<Pod>>) -> bool {
    let is_present = |owner: &Owner| present.is_some_and(|pod| *pod.id.uid == *owner.uid);
    claim.owners.iter().any(|owner| owner.kind == *"Pod" && owner.name == *name && !is_present(owner))
}

pub fn upkeep(pass: &Pass, progress: Progress, actions: &mut Actions) {
    for pod in pass.wanted_pods().filter(|pod| pod.is_active() && !pod.claims.is_empty()) {
        // The scheduler would wait for ever for a claim that was deleted as the pod was made.
        let mounted = missing(pass, pod.name())
            .filter(|claim| pod.claims.iter().any(|name| **name == *claim.target().key.name));
        if !actions.stops(pod) {
            mounted.for_each(|claim| actions.also(claim));
        }
    }
    let Some(retention) = pass.terms.retention else { return };
    // The claims of someone else's pod are not ours to doom.
    let taken: HashSet<_> = pass.observed.strangers.iter().map(|pod| pod.name()).collect();
    for slot in pass.slots.iter().filter(|slot| !taken.contains(&*slot.name)) {
        assign(pass, &slot.name, slot.pod, lasting_owner(pass), actions);
    }
    for pod in &pass.surplus {
        // A pod whose turn to go has not come keeps its data through an eviction, as the edit may yet be undone.
        let is_going = progress > Progress::Filling || pod.terminating || actions.stops(pod);
        match retention.goes_at_scale_in {
            true if is_going => assign(pass, pod.name(), Some(pod), Some(&pod.id), actions),
            true => {}
            false => assign(pass, pod.name(), Some(pod), lasting_owner(pass), actions),
        }
    }
    if !retention.goes_with_set {
        release_retired(pass, actions);
    }
}

/// Those of ordinals and templates that the spec no longer has.
fn release_retired(pass: &Pass, actions: &mut Actions) {
    let pods = pass.slots.iter().map(|slot| &*slot.name).chain(pass.surplus.iter().map(|pod| pod.name()));
    let in_use: HashSet<_> = pods.flat_map(|pod| of(pass, pod)).map(|(_, claim)| claim.name()).collect();
    for claim in
        pass.observed.claims.iter().filter(|it| owns(&pass.set.id, it) && !in_use.contains(it.name()))
    {
        actions.also(
            Patch::new(claim).strategic().set(&["metadata", "ownerReferences"], [removal(&pass.set.id)]),
        );
    }
}

fn lasting_owner<'a>(pass: &Pass<'a>) -> Option<&'a ObjectRef> {
    pass.terms.retention.filter(|retention| retention.goes_with_set).map(|_| &pass.set.id)
}

/// Makes `owner` the only one, of the set and the pod, that owns the pod's claims. Other owners are kept.
fn assign(
    pass: &Pass,
    name: &str,
    pod: Option<&Held<Pod>>,
    owner: Option<&ObjectRef>,
    actions: &mut Actions,
) {
    for (_, claim) in
        of(pass, name).filter(|(_, claim)| !claim.terminating && !is_bequeathed(claim, name, pod))
    {
        let candidates = [&pass.set.id].into_iter().chain(pod.map(|pod| &pod.id));
        let edits = Vec::from_iter(candidates.filter_map(|candidate| {
            match (owns(candidate, claim), owner == Some(candidate)) {
                (false, true) => Some(reference(candidate)),
                (true, false) => Some(removal(candidate)),
                _ => None,
            }
        }));
        if edits.is_empty() {
            continue;
        }
        let patch = Patch::new(claim).strategic().set(&["metadata", "ownerReferences"], edits);
        match pod.is_some_and(|pod| actions.stops(pod)) {
            true => actions.before.push(patch.into()),
            false => actions.also(patch),
        }
    }
}

pub fn owns(owner: &ObjectRef, claim: &Claim) -> bool {
    claim.owners.iter().any(|known| *known.uid == *owner.uid)
}

/// Not as its controller, so that a claim can have one of its own.
fn reference(owner: &ObjectRef) -> Value {
    json!({"apiVersion": owner.kind.api_version(), "kind": owner.kind.name(), "name": *owner.key.name, "uid": *owner.uid})
}

fn removal(owner: &ObjectRef) -> Value {
    json!({"$patch": "delete", "uid": *owner.uid})
}
