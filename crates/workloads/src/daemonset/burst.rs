//! The creations and stops of one pass, held to `burstReplicas`. Their effects bring the next pass.

use super::{Pass, sites::Site};
use crate::{
    in_place::Change,
    names,
    pods::{
        actions::{Actions, Outcome},
        draft::{self, Draft},
    },
    view::{Held, Pod},
};

/// Upstream's name for the scheduler of pods that need none.
const NO_SCHEDULER: &str = "kubernetes.io/daemonset-controller";

pub struct Burst<'a, 'b> {
    pub actions: &'b mut Actions<'a>,
    pass: &'b Pass<'b>,
    random: fastrand::Rng,
    creations: i32,
    stops: i32,
}

impl<'a, 'b> Burst<'a, 'b> {
    pub fn new(pass: &'b Pass<'b>, actions: &'b mut Actions<'a>) -> Self {
        let (random, most) = (fastrand::Rng::with_seed(pass.observed.seed), pass.terms.burst);
        Self { actions, pass, random, creations: most.min(draft::MOST_PER_PASS as i32), stops: most }
    }

    /// `finish` adds what is particular to this pod.
    pub fn create(&mut self, site: &Site, finish: impl FnOnce(Draft) -> Draft) {
        if self.creations == 0 {
            return;
        }
        self.creations -= 1;
        let (pass, by_scheduler) = (self.pass, self.pass.settings.assign_pods_by_scheduler);
        let mut pod = finish(pass.draft.clone().pin(site.node.name(), by_scheduler));
        if !by_scheduler {
            pod = pod.set(&["spec", "schedulerName"], NO_SCHEDULER);
        }
        if pass.terms.rolling.as_ref().is_some_and(|rolling| rolling.is_in_place) {
            pod = pod.gate(names::IN_PLACE_GATE);
        }
        let name = draft::random_name(pass.set.name(), &mut self.random);
        self.actions.create(&name, pod.create(&name));
    }

    /// Whether the pod is on its way out after this.
    pub fn delete(&mut self, pod: &Held<Pod>) -> bool {
        pod.terminating || self.stop(pod, |actions| actions.delete(pod))
    }

    pub fn update_in_place(&mut self, pod: &Held<Pod>, change: &Change) -> bool {
        let labels = [(names::REVISION, self.pass.history.update.hash())];
        self.stop(pod, |actions| actions.update_in_place(pod, change, &labels))
    }

    fn stop(&mut self, pod: &Held<Pod>, act: impl FnOnce(&mut Actions) -> Outcome) -> bool {
        let outcome = if self.stops == 0 { Outcome::Refused } else { act(self.actions) };
        // Pods that their hook keeps waiting cost no write, and must not crowd out the others.
        self.stops -= i32::from(self.actions.stops(pod));
        outcome != Outcome::Refused
    }
}
