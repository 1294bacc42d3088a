//! Turns what a pass found into the status, the wait and Events.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use windlass_api::karmada::{ApiServerService, KarmadaStatus, SecretReference};
use windlass_runtime::{Event, Object, Patch, Plan, Timestamp, Wait};

use super::GenerateKeys;
use crate::{
    component::Component,
    names::option::APPLY_ALL_FIELDS,
    observe::{Host, Observed},
    spec::{Instance, Origin},
    view::Workload,
};

/// Well under the API's limit for a condition's message.
const MAX_MESSAGE: usize = 4096;

/// Why the control plane is not yet as its spec says.
pub(super) struct Obstacle {
    wait: Wait,
    /// It does not work meanwhile. Otherwise it matters to `Ready` only until the spec has first been rolled out.
    is_outage: bool,
    needs_user: bool,
    /// It usually follows from another, which is the one to show.
    is_consequence: bool,
}

impl Obstacle {
    pub fn outage(wait: Wait) -> Self {
        Self { wait, is_outage: true, needs_user: false, is_consequence: false }
    }

    pub fn pending(wait: Wait) -> Self {
        Self { is_outage: false, ..Self::outage(wait) }
    }

    pub fn needs_user(self) -> Self {
        Self { needs_user: true, ..self }
    }

    pub fn consequence(self) -> Self {
        Self { is_consequence: true, ..self }
    }
}

struct Finding {
    holds: bool,
    reason: &'static str,
    message: String,
}

#[derive(Default)]
pub(super) struct Report {
    obstacles: Vec<Obstacle>,
    /// What the spec asks for and does not get.
    notes: Vec<String>,
    /// A condition that is not here stays as it is stored; `None` removes it.
    conditions: BTreeMap<&'static str, Option<Finding>>,
    versions: BTreeMap<Component, String>,
    /// The pass got far enough for an empty `notes` to mean something.
    is_thorough: bool,
    is_suspended: bool,
}

impl Report {
    pub fn add(&mut self, obstacle: Obstacle) {
        self.obstacles.push(obstacle);
    }

    /// A change that is refused until the user does something about it.
    pub fn hold(&mut self, wait: Wait) {
        self.note(&wait.message);
        self.add(Obstacle::pending(wait).needs_user());
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn note_until_opt_in(&mut self, note: impl Into<String>) {
        self.note(format!("{}; annotate with {APPLY_ALL_FIELDS}=true to apply the spec", note.into()));
    }

    /// The first thing that needs the user, and what else the spec asks for in vain.
    pub fn into_objections(mut self) -> (Option<Wait>, Vec<String>) {
        let wait = self.obstacles.into_iter().find(|obstacle| obstacle.needs_user).map(|it| it.wait);
        self.notes.retain(|note| wait.as_ref().is_none_or(|wait| wait.message != *note));
        (wait, self.notes)
    }

    pub fn complete(&mut self) {
        self.is_thorough = true;
    }

    pub fn suspend(&mut self) {
        self.is_suspended = true;
    }

    pub fn condition(
        &mut self,
        name: &'static str,
        holds: bool,
        reason: &'static str,
        message: impl Into<String>,
    ) {
        self.conditions.insert(name, Some(Finding { holds, reason, message: message.into() }));
    }

    pub fn components(&mut self, instance: &Instance, host: &Host) {
        for component in Component::ALL {
            let Some(live) = host.workloads.get(&component) else {
                match instance.part(component) {
                    Some(_) => {
                        self.condition(component.condition(), false, "NotCreated", "it has no workload yet")
                    }
                    None => _ = self.conditions.insert(component.condition(), None),
                }
                continue;
            };
            let (ready, replicas) = (live.ready(), live.spec.replicas);
            let reason = match ready {
                0 if replicas == 0 => "ScaledToZero",
                0 => "Unavailable",
                _ if !live.is_updated() => "RollingOut",
                _ if ready < replicas => "Degraded",
                _ => "Available",
            };
            self.condition(component.condition(), ready > 0, reason, describe(live));
            if live.is_rolled_out() {
                self.versions.insert(component, live.tag().into());
            }
        }
    }

    pub fn publish(mut self, observed: &Observed, now: Timestamp) -> Plan<GenerateKeys> {
        let Observed { resource, instance, .. } = observed;
        let (stored, generation) = (&resource.status, resource.metadata.generation);
        // The sort is stable, and parts report in the order in which they depend on each other.
        self.obstacles
            .sort_by_key(|obstacle| (!obstacle.needs_user, obstacle.is_consequence, !obstacle.is_outage));
        self.judge_readiness(stored, generation);
        self.describe_instance(instance);

        let mut status = KarmadaStatus { observed_generation: Some(generation), ..stored.clone() };
        for (name, finding) in &self.conditions {
            set_condition(&mut status.conditions, name, finding.as_ref(), generation, now);
        }
        if status.conditions.iter().any(|it| it.type_ == "Ready" && it.status == "True") {
            let names = &instance.names;
            status.secret_ref =
                Some(SecretReference { namespace: names.namespace.clone(), name: names.admin_config() });
            status.api_server_service = Some(ApiServerService { name: names.workload(Component::ApiServer) });
        }
        let mut version =
            |component, stored: &String| self.versions.remove(&component).unwrap_or_else(|| stored.clone());
        status.kubernetes_version = version(Component::ApiServer, &stored.kubernetes_version);
        status.karmada_version = version(Component::ControllerManager, &stored.karmada_version);

        let mut own = Plan::new();
        if status != *stored {
            own.write(Patch::status(resource, &status));
            self.notes.iter().for_each(|note| _ = own.event(Event::warning("NotApplied", note)));
        }
        own.waiting =
            self.obstacles.into_iter().next().map(|obstacle| obstacle.wait).filter(|_| !self.is_suspended);
        let mut plan = Plan::new();
        plan.aside(own);
        plan
    }

    /// Upstream's `Ready` names no generation, and is taken to be of the present one.
    fn judge_readiness(&mut self, stored: &KarmadaStatus, generation: i64) {
        let is_rolled_out = stored.conditions.iter().any(|it| {
            it.type_ == "Ready"
                && it.status == "True"
                && it.observed_generation.is_none_or(|it| it == generation)
        });
        let is_settled = is_rolled_out || (self.is_suspended && stored.secret_ref.is_some());
        let Some(obstacle) = self.obstacles.iter().find(|obstacle| obstacle.is_outage || !is_settled) else {
            return self.condition("Ready", true, "Completed", "the control plane is running");
        };
        let reason = match obstacle.needs_user {
            true if obstacle.wait.reason == "ValidationError" => "ValidationError",
            true => "Failed",
            false => "Progressing",
        };
        self.condition("Ready", false, reason, obstacle.wait.message.clone());
    }

    fn describe_instance(&mut self, instance: &Instance) {
        match instance.origin {
            Origin::Upstream => {
                self.condition("Adopted", true, "TakenOver", "karmada-operator made this installation")
            }
            Origin::Windlass => {
                self.condition("Adopted", false, "Installed", "Windlass makes this installation")
            }
        }
        match self.is_suspended {
            true => self.condition(
                "Suspended",
                true,
                "Suspended",
                "nothing is changed or renewed while spec.suspend is set",
            ),
            false => _ = self.conditions.insert("Suspended", None),
        }
        if self.is_thorough && self.notes.is_empty() {
            self.condition("SpecApplied", true, "Applied", "no field is left out");
        } else if self.is_thorough {
            self.condition("SpecApplied", false, "NotApplied", self.notes.join(". "));
        }
    }
}

pub(super) fn describe(live: &Object<Workload>) -> String {
    let trouble = live.trouble().map(|trouble| format!(": {trouble}")).unwrap_or_default();
    format!("{} has {} of {} pods ready{trouble}", live.id, live.ready(), live.spec.replicas)
}

fn set_condition(
    all: &mut Vec<Condition>,
    name: &str,
    finding: Option<&Finding>,
    generation: i64,
    now: Timestamp,
) {
    let Some(Finding { holds, reason, message }) = finding else { return all.retain(|it| it.type_ != name) };
    let why = (*reason, message[..message.floor_char_boundary(MAX_MESSAGE)].into());
    let condition = windlass_runtime::condition::continuing(all, name, Some(*holds), why, now);
    windlass_runtime::condition::put(all, Condition { observed_generation: Some(generation), ..condition });
    // Scripts written for upstream read the first.
    all.sort_by_key(|it| it.type_ != "Ready");
}
