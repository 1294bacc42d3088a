//! Collects what a pass finds into the status, the stored wait and Events.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use semver::Version;
use windlass_api::istio::InstallStatus;
use windlass_runtime::{Event, Patch, Plan, Timestamp, Wait};

use super::claim::Claims;
use crate::{
    NAME,
    class::Class,
    component::Component,
    observe::Live,
    problem::{shorten, some_of},
    render::Rendering,
    view::Resource,
};

const MAX_WARNINGS: usize = 20;

/// The worst one shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Healthy,
    Reconciling,
    ActionRequired,
    Error,
}

impl State {
    fn name(self) -> &'static str {
        match self {
            Self::Healthy => "HEALTHY",
            Self::Reconciling => "RECONCILING",
            Self::ActionRequired => "ACTION_REQUIRED",
            Self::Error => "ERROR",
        }
    }
}

pub struct Report<'a> {
    resource: &'a Live<Resource>,
    before: InstallStatus,
    status: InstallStatus,
    states: BTreeMap<Component, State>,
    /// The first of the worst findings.
    gravest: Option<(State, Wait)>,
    events: Vec<Event>,
}

impl<'a> Report<'a> {
    /// For a pass that has no rendering. What is known of the installation stands.
    pub fn continuing(resource: &'a Live<Resource>) -> Self {
        let before = resource.stored_status();
        let mut status =
            InstallStatus { observed_generation: Some(resource.metadata.generation), ..before.clone() };
        status.warnings.clear();
        // Nothing is looked at, so nothing is said of the components.
        status.component_status.clear();
        Self { resource, before, status, states: BTreeMap::new(), gravest: None, events: Vec::new() }
    }

    pub fn of(resource: &'a Live<Resource>, rendering: &Rendering, claims: &Claims) -> Self {
        let mut report = Self::continuing(resource);
        let mut shared = BTreeMap::<_, Vec<_>>::new();
        // A CRD is never deleted, so it needs no heir.
        for claim in claims.each().filter(|claim| claim.manifest.id.class != Class::Crd) {
            shared.entry(claim.holder).or_default().push(claim.manifest.id.to_string());
        }
        shared.remove(&None);
        report.status.shared = shared.values().flatten().cloned().collect();
        report.status.version = rendering.version.to_string();
        report.status.default_tag = claims.tag.keeps;
        rendering.warnings.iter().chain(&claims.tag.warning).for_each(|warning| report.warn(warning.clone()));
        for (holder, objects) in shared.iter().filter_map(|(holder, objects)| Some(((*holder)?, objects))) {
            report.warn(format!(
                "the IstioOperator {holder} holds {}, so its settings apply to those",
                some_of(objects)
            ));
        }
        report
    }

    /// Nothing is applied, so the version that is installed stays what it was.
    pub fn hold_back(&mut self, state: State, wait: Wait) {
        self.status.version = self.before.version.clone();
        self.status.default_tag = self.before.default_tag;
        self.note(None, state, wait);
    }

    /// The component is healthy unless something is noted.
    pub fn begin(&mut self, component: Component) {
        self.states.entry(component).or_insert(State::Healthy);
    }

    pub fn note(&mut self, component: Option<Component>, state: State, mut wait: Wait) {
        wait.message = shorten(wait.message);
        if let Some(component) = component.filter(|it| self.states.get(it) < Some(&state)) {
            self.states.insert(component, state);
            if state == State::Error {
                self.status.component_status.entry(component.to_string()).or_default().error =
                    wait.message.clone();
            }
        }
        if self.gravest.as_ref().is_none_or(|(worst, _)| state > *worst) {
            self.gravest = Some((state, wait));
        }
    }

    pub fn warn(&mut self, warning: String) {
        if self.status.warnings.len() < MAX_WARNINGS {
            self.status.warnings.push(shorten(warning));
        }
    }

    /// Published only beside a change of the status, so that a restart repeats nothing.
    pub fn announce(&mut self, event: Event) {
        self.events.push(event);
    }

    pub fn is_healthy(&self) -> bool {
        self.gravest.is_none()
    }

    /// Records that the component is not ready. An edit or an upgrade starts the clock again.
    pub fn unready_since(&mut self, component: Component, now: Timestamp) -> Timestamp {
        let (name, before) = (component.to_string(), &self.before);
        let is_same = (before.observed_generation, &before.version)
            == (self.status.observed_generation, &self.status.version);
        let stored =
            before.component_status.get(&name).filter(|_| is_same).and_then(|it| it.unready_since.clone());
        let since =
            stored.map_or(Timestamp::from_second(now.as_second()).unwrap_or(now), |Time(since)| since);
        self.status.component_status.entry(name).or_default().unready_since = Some(Time(since));
        since
    }

    /// The status goes ahead of `work`: it records the version and the tag that the work is about to install.
    pub fn into_plan(self, work: Plan) -> Plan {
        let Self { resource, before, mut status, states, gravest, events } = self;
        for (component, state) in states {
            status.component_status.entry(component.to_string()).or_default().status = state.name().into();
        }
        let (state, waiting) = gravest.map_or((State::Healthy, None), |(state, wait)| (state, Some(wait)));
        status.status = state.name().into();
        status.message = waiting.as_ref().map(|wait| wait.message.clone()).unwrap_or_default();

        let mut plan = Plan { waiting, recheck: work.recheck, ..Plan::new() };
        if write_status(&mut plan, resource, &status) {
            let new_warnings = status.warnings.iter().filter(|warning| !before.warnings.contains(warning));
            let news =
                (status.message != before.message || status.status != before.status).then(|| match state {
                    State::Healthy => Some(Event::normal(
                        "Healthy",
                        format!("Istio {} is installed and ready", status.version),
                    )),
                    State::Reconciling => None,
                    State::ActionRequired => Some(Event::warning("ActionRequired", &status.message)),
                    State::Error => Some(Event::warning("Failed", &status.message)),
                });
            for event in
                new_warnings.map(|it| Event::warning("SpecWarning", it)).chain(events).chain(news.flatten())
            {
                plan.event(event);
            }
        }
        plan.steps.extend(work.steps);
        plan
    }
}

/// Says that an edit has been seen. After a restart there is none, and the status stands until the charts are rendered.
pub fn while_rendering(resource: &Live<Resource>, version: &Version) -> Plan {
    let mut plan = Plan { waiting: resource.stored_wait(NAME).cloned(), ..Plan::new() };
    let before = resource.stored_status();
    let is_upgrade = before.status == State::Healthy.name() && before.version != version.to_string();
    if is_upgrade || before.observed_generation != Some(resource.metadata.generation) {
        let (status, message) =
            (State::Reconciling.name().into(), format!("rendering the charts of Istio {version}"));
        write_status(&mut plan, resource, &InstallStatus { status, message, ..before });
    }
    plan
}

/// Returns whether there is anything to write.
fn write_status(plan: &mut Plan, resource: &Live<Resource>, status: &InstallStatus) -> bool {
    let patch =
        Patch::new(resource).on("status").change(&["status"], &resource.status, status).if_unchanged();
    let differs = !patch.is_empty();
    plan.write_together(differs.then_some(patch));
    differs
}
