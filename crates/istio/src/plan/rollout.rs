//! Applies each component once what it needs is rolled out. Repairs never wait: a gateway that was deleted comes
//! back even while istiod is down.

use std::collections::BTreeSet;

use windlass_runtime::{Key, Plan, Timestamp, Wait};

use super::{
    apply,
    claim::{Claim, Claims, Need},
    health,
    report::{Report, State},
};
use crate::{Settings, component::Component, keys, observe::Observed, render::Rendering};

pub struct Rollout<'a> {
    pub observed: &'a Observed,
    pub settings: &'a Settings,
    pub now: Timestamp,
}

impl Rollout<'_> {
    pub fn plan(&self, rendering: &Rendering, claims: &Claims, report: &mut Report, work: &mut Plan) {
        let mut unfinished = BTreeSet::new();
        for (unit, claims) in &claims.units {
            let component = unit.component;
            let awaited = component.needs(&rendering.version).iter().find(|it| unfinished.contains(*it));
            let is_begun =
                claims.iter().any(|claim| claim.live.is_some_and(|live| self.observed.is_own(live)));
            let mut workloads = claims.iter().filter(|claim| claim.manifest.id.class.is_workload());
            let is_serving = workloads.all(|claim| claim.need == Need::Nothing && fault(claim).is_none());
            let may_go = |claim: &&Claim| match claim.need {
                // Its webhook refuses pods while the istiod that it leads to is not ready.
                _ if moves_tag(claim, rendering) && !is_serving => false,
                Need::Update => awaited.is_none(),
                Need::Creation => awaited.is_none() || is_begun,
                Need::Nothing | Need::Adoption | Need::Repair => true,
            };
            let (due, waiting): (Vec<_>, Vec<_>) =
                claims.iter().filter(|it| it.need != Need::Nothing).partition(may_go);
            report.begin(component);
            if let Some(awaited) = awaited.filter(|_| !waiting.is_empty()) {
                let wait = Wait::new("WaitingForComponent", format!("{component} waits for {awaited}"));
                report.note(Some(component), State::Reconciling, wait);
            }
            self.check_holder(component, claims, report);
            let is_applying = self.apply(component, due, report, work);
            let is_unready = self.check_health(component, claims, report, work);
            if is_applying || is_unready || !waiting.is_empty() {
                unfinished.insert(component);
            }
        }
    }

    /// Nobody would repair or upgrade what an ignored resource holds, such as the copy that istioctl once stored.
    fn check_holder(&self, component: Component, claims: &[Claim], report: &mut Report) {
        let is_ignored =
            |key: &Key| self.observed.peers.iter().any(|peer| peer.key() == key && peer.is_ignored);
        for claim in claims.iter().filter(|claim| claim.manifest.id.class.is_workload()) {
            if let Some(holder) = claim.holder.filter(|holder| is_ignored(holder)) {
                let (id, cause) = (&claim.manifest.id, keys::IGNORE);
                let message =
                    format!("{id} is held by the IstioOperator {holder}, which has the annotation {cause}");
                report.note(Some(component), State::ActionRequired, Wait::new("HeldByIgnored", message));
            }
        }
    }

    /// Returns whether anything is written.
    fn apply(
        &self,
        component: Component,
        mut due: Vec<&Claim>,
        report: &mut Report,
        work: &mut Plan,
    ) -> bool {
        due.retain(|Claim { manifest, need, .. }| {
            let Some(until) = self.observed.contested.get(&manifest.id).filter(|_| *need != Need::Update)
            else {
                return true;
            };
            let message = format!("something keeps changing {}, so it is repaired less often", manifest.id);
            report.note(
                Some(component),
                State::Reconciling,
                Wait::new("Contested", message).on(&manifest.id.to_ref()),
            );
            work.recheck_at(*until);
            false
        });
        for Claim { manifest, .. } in &due {
            let id = &manifest.id;
            let (state, wait) = match self.observed.refusals.get(id) {
                Some(cause) => (
                    State::Error,
                    Wait::new("Refused", format!("cannot apply {id}: {cause}")).on(&id.to_ref()),
                ),
                None => (State::Reconciling, Wait::new("Applying", format!("applying {component}"))),
            };
            report.note(Some(component), state, wait);
        }
        let mut steps = Plan::new();
        for stage in due.chunk_by(|one, next| one.manifest.stage() == next.manifest.stage()) {
            steps.write_together(stage.iter().map(|claim| apply::write(self.observed, claim.manifest)));
        }
        work.aside(steps);
        !due.is_empty()
    }

    /// Returns whether anything is not ready.
    fn check_health(
        &self,
        component: Component,
        claims: &[Claim],
        report: &mut Report,
        work: &mut Plan,
    ) -> bool {
        let Some((id, cause)) = claims.iter().find_map(|claim| Some((&claim.manifest.id, fault(claim)?)))
        else {
            return false;
        };
        let patience = self.settings.ready_timeout;
        let deadline = report.unready_since(component, self.now) + patience;
        let (state, message) = if self.now < deadline {
            work.recheck_at(deadline);
            (State::Reconciling, format!("{id} {cause}"))
        } else {
            (State::Error, format!("{id} {cause}, after more than {patience:?}"))
        };
        report.note(Some(component), state, Wait::new("NotReady", message).on(&id.to_ref()));
        true
    }
}

fn moves_tag(claim: &Claim, rendering: &Rendering) -> bool {
    claim.manifest.tag.is_some() && claim.live.is_some_and(|live| live.revision() != rendering.revision)
}

/// Of an object that is as it should be.
fn fault(Claim { manifest, live, need, .. }: &Claim) -> Option<String> {
    match live {
        _ if *need != Need::Nothing => None,
        Some(live) => health::unready(manifest.id.class, live),
        // Its holder may be of a version that has no such object.
        None => manifest.id.class.is_workload().then(|| "is missing".into()),
    }
}
