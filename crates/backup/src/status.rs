//! Writing a status that a Job also writes.

use serde::Serialize;
use windlass_api::tidb::JobStatus;
use windlass_backup_protocol::{Phase, Stages};
use windlass_runtime::{Event, Object, Patch, Plan};

use crate::{launch::Owner, validate::NO_VOLUME_SNAPSHOTS};

/// Refused if anyone has written the object since we read it, and the rest of the plan is dropped with it.
pub fn patch<V, S: Serialize + PartialEq + Default>(
    object: &Object<V>,
    stored: Option<&S>,
    status: &S,
) -> Option<Patch> {
    let is_changed = stored.map_or(*status != S::default(), |stored| stored != status);
    is_changed.then(|| Patch::new(object).change(&["status"], &stored, status).if_unchanged())
}

/// Whether a Job exists that the status does not tell of.
pub fn lags_its_job(status: &JobStatus, owner: Owner) -> bool {
    let was_refused =
        status.reached(Phase::RetryFailed).is_some_and(|failed| failed.reason == owner.refusal_reason());
    status.phase.is_empty() || (status.is_in(Phase::RetryFailed) && was_refused)
}

/// An Event for an end that the controller decided. The Job publishes its own.
pub fn announce(stored: Option<&JobStatus>, status: &JobStatus) -> Plan {
    let mut plan = Plan::new();
    let fresh =
        |phase| status.reached(phase).filter(|_| stored.is_none_or(|stored| stored.reached(phase).is_none()));
    if let Some(invalid) = fresh(Phase::Invalid) {
        plan.reject("InvalidSpec", &invalid.message);
    }
    if let Some(failed) = fresh(Phase::Failed) {
        plan.event(Event::warning("Failed", &failed.message));
    }
    plan
}

/// For a volume snapshot that upstream began. Nothing on it is changed.
pub fn leave_alone(is_over: bool) -> Plan {
    let mut plan = Plan::new();
    if !is_over {
        let why = format!(
            "{NO_VOLUME_SNAPSHOTS}; this one is unfinished, and may be keeping GC and PD's scheduling paused"
        );
        plan.event(Event::warning("VolumeSnapshotUnfinished", why));
    }
    plan
}
