//! Writes that belong to no plan: those of a webhook, and those that must come before the controllers may run.

use std::sync::Arc;

use crate::{ApiError, Event, ObjectRef, Standing, Write, apply::Applier};

/// It honours `--dry-run`, and each reply is in the caches when a write returns. After a failure,
/// [refresh](Self::refresh) the object before deciding again.
#[derive(Clone)]
pub struct Writer(pub(crate) Arc<Applier>);

impl Writer {
    /// Writes whether or not this replica leads. Others may be doing the same, so make the write conditional.
    pub async fn write(&self, write: impl Into<Write>) -> Result<(), ApiError> {
        self.send(write.into(), Standing::Standby).await
    }

    /// Writes only while this replica holds the program's own Lease, whoever holds upstream's locks.
    pub async fn write_if_elected(&self, write: impl Into<Write>) -> Result<(), ApiError> {
        self.send(write.into(), Standing::Elected).await
    }

    async fn send(&self, write: Write, needs: Standing) -> Result<(), ApiError> {
        self.0.write(&self.0.reader, write.target(), &write, needs).await
    }

    /// Publishes whether or not this replica leads.
    pub async fn publish(&self, subject: &ObjectRef, event: &Event) {
        self.0.publish_as(Standing::Standby, subject, event).await;
    }

    /// Reads one object into the caches of its kind.
    pub async fn refresh(&self, object: &ObjectRef) -> Result<(), ApiError> {
        self.0.reader.refresh(object).await
    }

    pub fn is_dry_run(&self) -> bool {
        self.0.dry_run
    }

    pub fn standing(&self) -> Standing {
        self.0.gate.standing()
    }

    /// Whether the controllers run in this replica.
    pub fn leads(&self) -> bool {
        self.standing() == Standing::Leader
    }

    /// Waits until the standing is no longer `known`.
    pub async fn standing_changed(&self, known: Standing) {
        self.0.gate.standing_changed(known).await;
    }

    /// Whether to campaign for upstream's locks and renew them, which by default a program does.
    /// Without consent the controllers stop, and the locks are left to expire.
    pub fn consent_to_upstream_locks(&self, consent: bool) {
        self.0.gate.consent(consent);
    }
}
