//! Making the pod of an ordinal: its revision, its identity and its claims.

use std::collections::HashMap;

use windlass_runtime::{Patch, Wait};

use super::{Pass, Slot, claims, ordinals};
use crate::{
    names,
    pods::{
        actions::Actions,
        draft::{Creation, Draft, claim_template_name},
        lifecycle::{Hooks, State},
    },
    revisions::Version,
    view::{Held, Pod},
};

const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
const POD_INDEX: &str = "apps.kubernetes.io/pod-index";

pub struct Creator<'a> {
    pass: &'a Pass<'a>,
    /// Pods on other revisions than the update's, with those made so far.
    old: usize,
    strangers: HashMap<&'a str, &'a Held<Pod>>,
    drafts: HashMap<&'a str, Draft>,
}

impl<'a> Creator<'a> {
    pub fn new(pass: &'a Pass) -> Self {
        let strangers = pass.observed.strangers.iter().chain(pass.strays.iter().copied());
        Self {
            pass,
            old: pass.wanted_pods().filter(|pod| !pass.is_updated(pod)).count(),
            strangers: strangers.map(|pod| (pod.name(), pod)).collect(),
            drafts: HashMap::new(),
        }
    }

    /// Whether the pod of the slot at `place` can be made now.
    pub fn create(&mut self, place: usize, actions: &mut Actions) -> bool {
        let (pass, slot) = (self.pass, &self.pass.slots[place]);
        if let Some(wait) = self.name_taken(slot).or_else(|| claims::obstacle(pass, &slot.name)) {
            actions.wait(wait);
            return false;
        }
        let version = self.version(place);
        let draft = self.drafts.entry(&version.name).or_insert_with(|| draft(pass, version)).clone();
        let mut draft = draft.label(POD_NAME, &slot.name).set(&["spec", "hostname"], &slot.name);
        if pass.settings.gates.pod_index_label {
            draft = draft.label(POD_INDEX, &slot.ordinal.to_string());
        }
        for template in &pass.set.claim_templates {
            draft = draft.mount(claim_template_name(template), &ordinals::claim_name(template, &slot.name));
        }
        let first = claims::missing(pass, &slot.name).collect();
        actions.create(&slot.name, Creation { first, then: vec![draft.create(&slot.name)] });
        true
    }

    fn name_taken(&self, slot: &Slot) -> Option<Wait> {
        let pod = self.strangers.get(&*slot.name)?;
        Some(
            Wait::new("NameTaken", format!("pod {} exists, and is not this StatefulSet's", slot.name))
                .on(&pod.id),
        )
    }

    fn version(&mut self, place: usize) -> &'a Version {
        let Pass { terms, history, .. } = self.pass;
        let rank = if terms.rolling.unordered_update.is_some() { self.old } else { place };
        let stays_old = terms.rolls && rank < terms.partition;
        self.old += usize::from(stays_old);
        if stays_old { &history.current } else { &history.update }
    }
}

fn draft(pass: &Pass, version: &Version) -> Draft {
    let spec = &pass.set.spec;
    let state = if Hooks::of(spec.lifecycle.as_ref()).pre_normal.is_some() {
        State::PreparingNormal
    } else {
        State::Normal
    };
    Draft::new(&pass.set.id, &version.snapshot.content())
        .label(names::REVISION, &version.name)
        .in_state(state, pass.now)
        .set(&["spec", "subdomain"], &spec.service_name)
}

/// Services select a single pod by these labels.
pub fn restore_identity(pass: &Pass, pod: &Held<Pod>, actions: &mut Actions) {
    if !pod.is_active() || pod.labels.get(POD_NAME) == Some(pod.name()) || actions.stops(pod) {
        return;
    }
    let patch = Patch::new(pod).label(POD_NAME, Some(pod.name()));
    actions.also(match ordinals::split(pod.name()).filter(|_| pass.settings.gates.pod_index_label) {
        Some((_, ordinal)) => patch.label(POD_INDEX, Some(&ordinal.to_string())),
        None => patch,
    });
}
