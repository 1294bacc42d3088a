//! Creating and deleting pods. A pass takes the first of these steps that has something to do.

use std::collections::HashSet;

use serde_json::Value;
use windlass_runtime::{Event, Wait};

use super::{Census, Pass, claims, scale_in};
use crate::{
    names,
    pods::{
        actions::{Actions, Outcome},
        draft::{self, Creation, Draft},
        lifecycle::State,
    },
    revisions::Version,
    view::{Held, Pod},
};

/// Returns the pods that it deletes.
pub fn step<'a>(pass: &Pass<'a>, census: &Census, actions: &mut Actions) -> Vec<&'a Held<Pod>> {
    let (preparing, others): (Vec<_>, Vec<_>) =
        pass.pods.iter().copied().partition(|pod| pod.state() == Some(State::PreparingDelete));
    reprieve(pass, census, &preparing, actions);
    if !actions.changes_pods() && census.missing.all > 0 {
        create(pass, census, actions);
    }
    let marked = others.into_iter().filter(|pod| pass.is_marked(pod)).collect();
    let spare = if census.leaving == 0 { scale_in::choose(pass, census.surplus) } else { Vec::new() };
    for pods in [preparing, marked, spare] {
        if !actions.changes_pods() {
            let deleted = delete(pass, census, pods, actions);
            if !deleted.is_empty() {
                return deleted;
            }
        }
    }
    Vec::new()
}

/// Takes back from their hook the pods that are needed again. One whose traffic was stopped is not trusted to return.
fn reprieve(pass: &Pass, census: &Census, preparing: &[&Held<Pod>], actions: &mut Actions) {
    let needed = census.limits.replicas - (pass.pods.len() as i32 - census.leaving);
    if !pass.hooks.stop_traffic() {
        let unmarked = preparing.iter().filter(|pod| !pass.is_marked(pod));
        unmarked.take(needed.max(0) as usize).for_each(|pod| actions.move_to(pod, State::PreparingNormal));
    }
}

fn delete<'a>(
    pass: &Pass,
    census: &Census,
    pods: Vec<&'a Held<Pod>>,
    actions: &mut Actions,
) -> Vec<&'a Held<Pod>> {
    if pods.is_empty() {
        return pods;
    }
    let (mut allowance, mut deleted) = (census.allowance(pass, pass.pods.iter().copied()), Vec::new());
    for pod in pods {
        if !allowance.covers(pod) {
            actions.wait_with(|| pass.no_room("updateStrategy.maxUnavailable"));
            continue;
        }
        match actions.delete(pod) {
            Outcome::Refused => continue,
            Outcome::Done => deleted.push(pod),
            Outcome::Held => {}
        }
        allowance.spend(pod);
    }
    deleted
}

fn create(pass: &Pass, census: &Census, actions: &mut Actions) {
    let room = (census.limits.unavailable_while_scaling - census.unavailable).max(0);
    if room < census.missing.all {
        let message = format!("scaleStrategy.maxUnavailable allows {room} more pods for now");
        actions.event(Event::warning("ScaleUpLimited", message));
        actions.wait(pass.no_room("scaleStrategy.maxUnavailable"));
    }
    let count = (room.min(census.missing.all) as usize).min(draft::MOST_PER_PASS);
    let [old, new] = [&pass.history.current, &pass.history.update].map(|version| Mould::new(pass, version));
    let existing: HashSet<_> = pass.observed.claims.iter().map(|claim| claim.name()).collect();
    for (number, slot) in slots(pass).take(count).enumerate() {
        let mould = if (number as i32) < census.missing.old { &old } else { &new };
        match slot {
            Slot::Free(id) => {
                actions.create(&claims::pod_name(pass.set, &id), mould.cast(pass, &id, &existing))
            }
            Slot::Vacating(pod) => {
                let message = format!("pod {} must be gone before its claims get a new pod", pod.name());
                actions.wait(Wait::new("Terminating", message).on(&pod.id));
            }
        }
    }
}

enum Slot<'a> {
    Free(String),
    /// Its successor needs the same name.
    Vacating(&'a Held<Pod>),
}

/// First the instances whose claims have lost their pod, then new ones without end.
fn slots<'a>(pass: &Pass<'a>) -> impl Iterator<Item = Slot<'a>> {
    let observed = pass.observed;
    let mut inherited =
        Vec::from_iter(claims::instances(observed).into_iter().filter_map(|instance| match instance.pod {
            _ if pass.set.spec.scale_strategy.disable_pvc_reuse || instance.is_spent() => None,
            None => Some(Slot::Free(instance.id.into())),
            Some(pod) => pod.terminating.then_some(Slot::Vacating(pod)),
        }));
    inherited.sort_by_key(|slot| matches!(slot, Slot::Vacating(_)));
    let of_pods = observed.pods.iter().filter_map(|pod| pod.labels.get(names::INSTANCE_ID));
    let of_claims = observed.claims.iter().filter_map(|claim| claim.instance_id.as_deref());
    let mut taken: HashSet<String> = of_pods.chain(of_claims).map(Into::into).collect();
    let mut random = fastrand::Rng::with_seed(observed.seed);
    let fresh = std::iter::repeat_with(move || draft::random_suffix(&mut random));
    inherited.into_iter().chain(fresh.filter(move |id| taken.insert(id.clone())).map(Slot::Free))
}

/// All that the new pods of one revision have in common.
struct Mould {
    draft: Draft,
    claims: Vec<Value>,
}

impl Mould {
    fn new(pass: &Pass, version: &Version) -> Self {
        let template = version.snapshot.content();
        let draft = Draft::new(&pass.set.id, &template).gate(names::IN_PLACE_GATE);
        let draft = pass
            .revision_labels(version)
            .into_iter()
            .fold(draft, |draft, (key, value)| draft.label(key, value));
        Self {
            draft: draft.in_state(State::PreparingNormal, pass.now),
            claims: claims::templates(pass, version, &template),
        }
    }

    fn cast(&self, pass: &Pass, id: &str, existing: &HashSet<&str>) -> Creation {
        let (mut draft, mut claims) = (self.draft.clone().label(names::INSTANCE_ID, id), Vec::new());
        for template in &self.claims {
            let name = claims::claim_name(pass.set, template, id);
            draft = draft.mount(draft::claim_template_name(template), &name);
            claims.extend((!existing.contains(&*name)).then(|| claims::create(pass.set, template, id)));
        }
        let pod = vec![draft.create(&claims::pod_name(pass.set, id))];
        // Where claims without a pod are deleted, those of a pod that keeps being refused would come and go for ever.
        match pass.set.spec.scale_strategy.disable_pvc_reuse {
            true => Creation { first: pod, then: claims },
            false => Creation { first: claims, then: pod },
        }
    }
}
