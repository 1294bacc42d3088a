//! The shape of every controller.

use std::{fmt::Display, sync::Arc, time::Duration};

use jiff::Timestamp;

use crate::{ApiError, Forecast, Key, Object, ObjectRef, Plan, Reader, Sketch, View};

/// Reconciles one kind. Passes over one subject never overlap.
///
/// An error means "try again": it is logged, shown as an Event on the subject, and retried with backoff.
/// Waiting, and a spec that must change, are outcomes of [`plan`](Self::plan) and not errors.
pub trait Controller: Send + Sync + 'static {
    /// Its name in `--controllers` and in the annotation that stores its wait.
    const NAME: &'static str;
    const NAME_IN_METRICS: &'static str = Self::NAME;
    /// Retries start at 5 ms and double up to this.
    const MAX_BACKOFF: Duration = Duration::from_secs(60);
    /// A pass that takes longer is abandoned and retried.
    const TIMEOUT: Duration = Duration::from_secs(600);
    /// Subjects compete for something, so passes run one at a time, and each sees what all earlier ones wrote.
    const SERIAL: bool = false;

    type Subject: View;
    /// All that a decision needs.
    type Observed: Send + Sync;
    /// An effect outside the Kubernetes API. Its text is logged, so it must show no secret.
    type Call: Display + Send + Sync;
    type Error: std::error::Error + Send + Sync + 'static;

    /// Reads caches and outside systems, and changes nothing.
    fn observe(
        &self,
        subject: Arc<Object<Self::Subject>>,
    ) -> impl Future<Output = Result<Self::Observed, Self::Error>> + Send;

    /// Decides, from its arguments and the controller's settings alone.
    fn plan(&self, observed: &Self::Observed, now: Timestamp) -> Plan<Self::Call>;

    /// All that will come of the subject as it stands, for a [`Preview`](crate::Preview). By default, what one pass does.
    fn forecast(
        &self,
        subject: Arc<Object<Self::Subject>>,
        _sketch: &Sketch,
    ) -> impl Future<Output = anyhow::Result<Forecast>> + Send {
        async move {
            let observed = self.observe(subject.clone()).await?;
            Ok(Forecast::of(&self.plan(&observed, Timestamp::now()), &subject.id))
        }
    }

    /// Is shown each plan before it is applied, for what a controller remembers or measures.
    fn planned(&self, _observed: &Self::Observed, _plan: &Plan<Self::Call>) {}

    /// Makes one outside call. The runtime checks the fence first, and never calls this under `--dry-run`.
    fn call(&self, call: &Self::Call) -> impl Future<Output = Result<(), Self::Error>> + Send;

    /// The cluster that the subject's plans [write in](Plan::write_in) under this name.
    fn remote(&self, _subject: &Key, _cluster: &str) -> Option<Reader> {
        None
    }

    /// Whether it has any business with a subject. One that it has none with is never queued.
    fn concerns(_subject: &Self::Subject) -> bool {
        true
    }

    /// Whether a change to a subject's view calls for a pass.
    fn is_relevant(_old: &Self::Subject, _new: &Self::Subject) -> bool {
        true
    }

    /// A write of the subject's plan took effect in this cluster.
    fn wrote(&self, _subject: &Key, _verb: &str, _target: &ObjectRef) {}

    /// A write of the subject's plan failed, and not just because the plan was out of date.
    fn write_failed(&self, _subject: &Key, _verb: &str, _target: &ObjectRef, _cause: &ApiError) {}

    /// The subject is gone or out of scope: drop whatever is kept for it, such as metric series.
    fn forget(&self, _subject: &Key) {}
}
