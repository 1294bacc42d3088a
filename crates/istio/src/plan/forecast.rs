//! What a spec comes to once every component has had its turn.

use std::collections::BTreeMap;

use windlass_runtime::{Action, Forecast};

use super::{
    claim::{self, Need},
    leftovers::Leftovers,
    obstacle,
    report::{Report, State},
};
use crate::{
    Settings, Stage,
    class::Id,
    observe::{Desired, Duty, Observed, WorkloadChange},
};

/// `workloads` says how each workload that is to be applied would change.
pub fn forecast(
    observed: &Observed,
    workloads: &BTreeMap<Id, WorkloadChange>,
    settings: &Settings,
) -> Forecast {
    let mut forecast = Forecast::default();
    let rendering = match (observed.duty, &observed.desired) {
        (Duty::Serve, Desired::Rendered(rendering)) => rendering,
        (Duty::Serve, Desired::Impossible(problem)) => {
            // The controller may have charts, or a helm, that are not at hand here.
            let is_local = matches!(problem.stage, Stage::Version | Stage::Charts | Stage::Helm(_));
            return if is_local {
                Forecast::unknown(&problem.message)
            } else {
                Forecast::refused(&problem.message)
            };
        }
        (Duty::Serve, _) => return forecast,
        (Duty::Ignore | Duty::AmbientWithoutConsent, _) => {
            forecast.waiting = super::plan(observed, settings, Default::default()).waiting;
            forecast.caveats.push("The controller ignores this resource".into());
            return forecast;
        }
    };
    let claims = claim::all(observed, rendering);
    forecast.warnings = rendering.warnings.iter().chain(&claims.tag.warning).cloned().collect();
    let mut report = Report::of(&observed.resource, rendering, &claims);
    match obstacle(observed, &claims, settings.render.force, &mut report) {
        Some((State::Error, wait)) => return Forecast::refused(wait.message),
        Some((_, wait)) => return Forecast { waiting: Some(wait), ..forecast },
        None => {}
    }
    for claim in claims.each().filter(|claim| claim.need != Need::Nothing) {
        let target = claim.manifest.id.to_ref();
        match workloads.get(&claim.manifest.id) {
            None if claim.need == Need::Creation => forecast.add(Action::Create, &target, ""),
            None => forecast.add(Action::Update, &target, ""),
            Some(change) => {
                forecast.add(if change.restarts { Action::Restart } else { Action::Update }, &target, "");
                if let Some((has, wanted)) = change.replicas.filter(|(has, wanted)| wanted < has) {
                    forecast.add(Action::Remove, &target, format!("from {has} replicas to {wanted}"));
                }
            }
        }
    }
    if workloads.values().any(|change| change.is_guess) {
        let caveat =
            "The server's dry run is not allowed, so restarts are approximate: a removed field is missed";
        forecast.caveats.push(caveat.into());
    }
    let mut leftovers = Leftovers::of_spec(observed, rendering, &claims);
    for (revision, user) in leftovers.in_use() {
        match observed.proxies {
            Ok(_) => forecast.caveats.push(format!("An earlier control plane is kept: {user}")),
            // The controller can tell, and deletes what none uses.
            Err(_) => forecast.unknown = Some(user),
        }
        leftovers.spare(revision);
    }
    leftovers.doomed.iter().for_each(|(_, child)| forecast.add(Action::Delete, &child.id, ""));
    forecast
}
