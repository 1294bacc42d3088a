//! Decides what to do about one resource now. Nothing is changed unless the whole spec renders, the server's dry run
//! takes every change, and no two injectors would overlap.

pub mod apply;
pub mod claim;
mod forecast;
mod health;
pub mod leftovers;
mod overlap;
mod removal;
mod report;
mod rollout;
mod tag;
pub mod version;

use k8s_openapi::{api::core::v1::Namespace, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use windlass_runtime::{Patch, Plan, SignedDuration, Timestamp, Wait, Write};

pub use self::forecast::forecast;
use self::{
    claim::{Claims, Need},
    leftovers::Leftovers,
    report::{Report, State},
    rollout::Rollout,
};
use crate::{
    NAME, Problem, Settings, Stage, keys,
    observe::{Desired, Duty, Objection, Observed},
    problem::some_of,
    render::Rendering,
};

/// For causes that no watch sees go away.
const RETRY: SignedDuration = SignedDuration::from_secs(5);

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let (resource, mut plan) = (&observed.resource, Plan::new());
    let finalizers = &resource.metadata.finalizers;
    let is_held = finalizers.iter().any(|it| it == keys::FINALIZER);
    match (observed.duty, &observed.desired) {
        // It may be another controller's to keep.
        (Duty::Ignore, _) => plan.waiting = resource.stored_wait(NAME).cloned(),
        (Duty::AmbientWithoutConsent, _) => {
            let message = format!("the profile ambient is served only with the annotation {}", keys::VERSION);
            plan.wait(Wait::new("Ignored", message));
        }
        (Duty::Serve, Desired::Nothing) if is_held => return removal::delete(observed, now),
        (Duty::Serve, Desired::Nothing) => plan.waiting = resource.stored_wait(NAME).cloned(),
        (Duty::Serve, _) if !is_held => {
            let more = [&finalizers[..], &[keys::FINALIZER.into()]].concat();
            plan.write(Patch::new(resource).set(&["metadata", "finalizers"], more).if_unchanged());
        }
        (Duty::Serve, Desired::Rendering(version)) => return report::while_rendering(resource, version),
        (Duty::Serve, Desired::Impossible(problem)) => return refuse(observed, problem, now),
        (Duty::Serve, Desired::Rendered(rendering)) => return install(observed, rendering, settings, now),
    }
    plan
}

fn refuse(observed: &Observed, problem: &Problem, now: Timestamp) -> Plan {
    let mut report = Report::continuing(&observed.resource);
    report.note(problem.stage.component(), State::Error, Wait::new(problem.stage.reason(), &problem.message));
    let mut plan = report.into_plan(Plan::new());
    plan.rejected = !problem.stage.may_pass();
    if problem.stage == Stage::Version {
        plan.recheck_at(now + RETRY);
    }
    plan
}

fn install(observed: &Observed, rendering: &Rendering, settings: &Settings, now: Timestamp) -> Plan {
    let (claims, mut work) = (claim::all(observed, rendering), Plan::new());
    let mut report = Report::of(&observed.resource, rendering, &claims);
    if let Some((state, wait)) = obstacle(observed, &claims, settings.render.force, &mut report) {
        report.hold_back(state, wait);
        work.recheck_at(now + RETRY);
        return report.into_plan(work);
    }
    if observed.lacks_namespace {
        work.write(namespace(rendering));
    }
    Rollout { observed, settings, now }.plan(rendering, &claims, &mut report, &mut work);
    removal::prune(observed, Leftovers::of_spec(observed, rendering, &claims), &mut report, &mut work);
    if observed.proxies.is_err() {
        work.recheck_at(now + RETRY);
    }
    report.into_plan(work)
}

/// What forbids any change.
fn obstacle(observed: &Observed, claims: &Claims, force: bool, report: &mut Report) -> Option<(State, Wait)> {
    if let Some((id, objection)) =
        observed.objections.iter().min_by_key(|(_, it)| matches!(it, Objection::Restarts(_)))
    {
        let (state, reason, message) = match objection {
            Objection::Refused(cause) => {
                (State::Error, "Refused", format!("the API server refuses {id}: {cause}"))
            }
            Objection::Restarts(fields) => {
                let advice =
                    format!("make the spec match, or set the annotation {}=true", keys::ALLOW_RESTART);
                let message = format!(
                    "adopting {id} would restart its pods, which differ in {}; {advice}",
                    some_of(fields)
                );
                (State::ActionRequired, "WouldRestart", message)
            }
        };
        return Some((state, Wait::new(reason, message).on(&id.to_ref())));
    }
    let overlap = overlap::find(observed, claims)?;
    // One that is already there is no reason to stop repairing the rest.
    let is_news =
        claims.each().any(|claim| overlap.involves(&claim.manifest.id) && claim.need != Need::Nothing);
    if is_news && !force {
        return Some((State::Error, Wait::new("InjectorsOverlap", overlap.to_string())));
    }
    report.warn(overlap.to_string());
    None
}

fn namespace(Rendering { namespace, network, .. }: &Rendering) -> Write {
    let labels =
        (!network.is_empty()).then(|| [("topology.istio.io/network".into(), network.clone())].into());
    let metadata = ObjectMeta { name: Some(namespace.clone()), labels, ..ObjectMeta::default() };
    Write::create(&Namespace { metadata, ..Namespace::default() })
}
