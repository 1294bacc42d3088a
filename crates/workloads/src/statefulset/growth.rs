//! Growing claims to the size of their templates.

use serde_json::Value;
use windlass_runtime::{Event, Patch, Wait, quantity};

use super::{Pass, claims};
use crate::{
    pods::{actions::Actions, draft::items},
    view::{Claim, Held, Pod},
};

const OWNED_BY: &str = "apps.kruise.io/owned-by-asts";

/// How a claim compares with its template, from the best case to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Reached,
    Unbound,
    /// The rest takes a restart of its pod.
    AwaitsMount,
    Growing,
    TooSmall,
    /// It differs in what cannot be changed.
    Mismatched,
}

impl Size {
    pub fn of(claim: &Claim, template: &Value) -> Self {
        let (class, modes) =
            (template["spec"]["storageClassName"].as_str(), items(&template["spec"]["accessModes"]));
        let is_alike =
            class.zip(claim.storage_class.as_deref()).is_none_or(|(wanted, actual)| wanted == actual)
                && claim.access_modes.iter().all(|mode| modes.iter().any(|wanted| *wanted == **mode))
                && modes.iter().all(|wanted| claim.access_modes.iter().any(|mode| *wanted == **mode));
        match () {
            () if !is_alike => Self::Mismatched,
            () if u128::from(claim.requested) < bytes(storage(template)) => Self::TooSmall,
            () if claim.capacity >= claim.requested => Self::Reached,
            () if claim.capacity == 0 => Self::Unbound,
            () if claim.awaits_mount => Self::AwaitsMount,
            () => Self::Growing,
        }
    }

    pub fn is_requested(self) -> bool {
        self < Self::TooSmall
    }
}

pub fn storage(template: &Value) -> &Value {
    &template["spec"]["resources"]["requests"]["storage"]
}

/// A template has no schema, so a quantity may be a bare number.
pub fn bytes(amount: &Value) -> u128 {
    let text = amount.as_str().map_or_else(|| amount.to_string(), str::to_owned);
    quantity::millis(&text).unwrap_or(0).div_ceil(1000)
}

/// The pod's claims, if the rollout covers them.
fn sizes<'a>(pass: &Pass<'a>, pod: &Held<Pod>) -> impl Iterator<Item = (Size, &'a Value, &'a Held<Claim>)> {
    let claims = pass.terms.grows_claims.then(|| claims::of(pass, pod.name())).into_iter().flatten();
    claims
        .filter(|(_, claim)| !claim.terminating)
        .map(|(template, claim)| (Size::of(claim, template), template, claim))
}

pub fn is_due(pass: &Pass, pod: &Held<Pod>) -> bool {
    sizes(pass, pod).any(|(size, ..)| !size.is_requested())
}

pub fn is_under_way(pass: &Pass, pod: &Held<Pod>) -> bool {
    sizes(pass, pod).any(|(size, ..)| matches!(size, Size::Growing | Size::AwaitsMount))
}

/// Asks for the missing room, and returns the worst case among the pod's claims.
pub fn step(pass: &Pass, pod: &Held<Pod>, actions: &mut Actions) -> Size {
    let Some((worst, _, claim)) = sizes(pass, pod).max_by_key(|(size, ..)| *size) else {
        return Size::Reached;
    };
    match worst {
        Size::Mismatched => {
            let message = format!(
                "claim {} differs from its template in more than size, and has to be deleted",
                claim.name()
            );
            actions.event(Event::warning("FailedUpdatePVC", &message));
            actions.wait(Wait::new("ClaimMismatched", message).on(&claim.id));
        }
        Size::TooSmall => {
            for (_, template, claim) in sizes(pass, pod).filter(|(size, ..)| *size == Size::TooSmall) {
                let patch = Patch::new(claim).annotate(OWNED_BY, pass.set.name());
                actions.also(patch.set(&["spec", "resources"], &template["spec"]["resources"]));
            }
        }
        Size::Growing => actions.wait(
            Wait::new("ClaimGrowing", format!("claim {} is being resized", claim.name())).on(&claim.id),
        ),
        Size::Reached | Size::Unbound | Size::AwaitsMount => {}
    }
    worst
}
