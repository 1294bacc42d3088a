//! One StatefulSet and its volumes, and what is done alike to those of all three kinds.

use std::sync::Arc;

use k8s_openapi::api::{apps::v1::StatefulSet, core::v1::PersistentVolumeClaim};
use windlass_runtime::{
    Action, Event, Forecast, Key, Object, ObjectRef, Patch, Plan, Timestamp, Wait, Write,
};
use windlass_tidb_children::{FINGERPRINT, Fingerprint, Invalid, as_warnings, given};
use windlass_tidb_members::{
    ADVANCED_SETS,
    plan::create_set,
    view::{ClaimShape, Set, Strategy, Volume},
};

#[derive(Default)]
pub struct Workload {
    pub set: Option<Arc<Object<Set>>>,
    /// Read when the spec may ask for another template.
    pub whole: Option<StatefulSet>,
    pub volumes: Vec<Object<Volume>>,
    /// It is an Advanced StatefulSet, and those are not watched.
    pub is_unseen: bool,
}

pub fn create(mut set: StatefulSet, strategy: Strategy, fingerprint: Fingerprint, advanced: bool) -> Write {
    set.spec.get_or_insert_default().update_strategy = Some(strategy.into());
    set.metadata.annotations.get_or_insert_default().insert(FINGERPRINT.into(), fingerprint.to_string());
    create_set(set, advanced)
}

impl Workload {
    pub fn has(&self, fingerprint: Fingerprint) -> bool {
        self.set.as_ref().is_some_and(|set| set.fingerprint == Some(fingerprint))
    }

    pub fn is_rolling(&self) -> bool {
        self.set.as_ref().is_some_and(|set| {
            !set.observed || set.status.updated_replicas.unwrap_or_default() < set.status.replicas
        })
    }

    /// Why the set must be left as it is.
    pub fn obstacle(&self, owner: &ObjectRef, claims: &[PersistentVolumeClaim]) -> Option<Wait> {
        if self.is_unseen {
            let why = format!(
                "its pods belong to an Advanced StatefulSet, and the feature gate {ADVANCED_SETS} is off"
            );
            return Some(Wait::new("SetNotOurs", why));
        }
        let set = self.set.as_ref()?;
        if set.terminating || set.owner.as_ref().is_some_and(|uid| **uid != *owner.uid) {
            return Some(
                Wait::new("SetNotOurs", format!("{} is being deleted, or has another owner", set.id))
                    .on(&set.id),
            );
        }
        let is_kept = |claim: &PersistentVolumeClaim| {
            set.claims.iter().any(|live| claim.metadata.name.as_ref() == Some(&live.name))
        };
        let why =
            format!("{} cannot gain or lose volumes. Undo that, or delete it to have it made anew", set.id);
        (claims.len() != set.claims.len() || !claims.iter().all(is_kept))
            .then(|| Wait::new("VolumesChanged", why))
    }

    /// What is left to wait for once the set is as the spec says.
    pub fn trouble(&self, claims: &[PersistentVolumeClaim]) -> Option<Wait> {
        let set = self.set.as_ref()?;
        if self.is_rolling() || set.status.ready_replicas.unwrap_or_default().unsigned_abs() < set.replicas {
            return Some(
                Wait::new("NotReady", format!("{} has pods that are not ready or not up to date", set.id))
                    .on(&set.id),
            );
        }
        let is_met = |claim: &PersistentVolumeClaim| {
            set.claims.iter().any(|live| live.is_like(&ClaimShape::from(claim.clone())))
        };
        let why = format!(
            "{} keeps the size and class of its volumes. Change the claims, then delete it with --cascade=orphan",
            set.id
        );
        (!claims.iter().all(is_met)).then(|| Wait::new("VolumeUnchangeable", why))
    }

    pub fn keep_reclaim_policy(&self, policy: &Option<String>) -> Vec<Patch> {
        let policy = given(policy).unwrap_or("Retain");
        let others = self.volumes.iter().filter(|volume| *volume.spec.reclaim_policy != *policy);
        others
            .map(|volume| {
                Patch::new(volume).set(&["spec", "persistentVolumeReclaimPolicy"], policy).if_unchanged()
            })
            .collect()
    }
}

const INVALID: &str = "FailedValidation";

pub fn invalid(invalid: Invalid) -> Wait {
    Wait::new(INVALID, invalid.to_string())
}

/// Ends a plan with what it waits for, and the fields of the spec that do nothing.
pub fn conclude<C>(
    plan: &mut Plan<C>,
    outcome: Result<(), Wait>,
    idle_fields: Vec<String>,
    next_poll: Timestamp,
) {
    // A subject at rest causes no write, so this is said along with a change.
    if !idle_fields.is_empty() && plan.writes().any(|write| write.target().kind.name() == "StatefulSet") {
        plan.event(Event::warning("WithoutEffect", as_warnings(idle_fields).join("; ")));
    }
    if let Err(wait) = outcome {
        if wait.reason == INVALID {
            plan.reject(INVALID, &wait.message);
        }
        plan.wait(wait);
    }
    plan.recheck_at(next_poll);
}

/// What one pass does, and to which pods.
pub fn forecast<'w, C>(
    plan: &Plan<C>,
    subject: &ObjectRef,
    workloads: impl Iterator<Item = &'w Workload>,
) -> Forecast {
    let mut forecast = Forecast::of(plan, subject);
    forecast.waiting = forecast.waiting.filter(|wait| wait.reason != "NotReady");
    for set in workloads.filter_map(|workload| workload.set.as_deref()) {
        let Some(Write::Patch(patch)) = plan.writes().find(|write| *write.target() == set.id) else {
            continue;
        };
        let replicas = patch.body["spec"]["replicas"].as_u64().map_or(set.replicas, |count| count as u32);
        let rolls = patch.changes_pod_template() && set.strategy != Strategy::OnDelete;
        for ordinal in (0..set.replicas).rev().filter(|ordinal| rolls || *ordinal >= replicas) {
            let key =
                Key::namespaced(set.namespace().unwrap_or_default(), &format!("{}-{ordinal}", set.name()));
            let pod = ObjectRef::named::<k8s_openapi::api::core::v1::Pod>(key);
            forecast.add(if ordinal < replicas { Action::Restart } else { Action::Remove }, &pod, "");
            if set.claims.is_empty() {
                forecast.add(Action::DeleteVolume, &pod, "its metrics, as spec.persistent is not true");
            }
        }
    }
    forecast
}
