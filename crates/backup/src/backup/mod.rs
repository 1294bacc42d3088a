//! Decides one pass over a Backup. Pure: all it knows is in [`Observed`].

mod controller;
mod deletion;
mod log;
mod snapshot;

use std::{sync::Arc, time::Duration};

pub(crate) use controller::start;
use windlass_api::tidb::{Backup, BackupStatus};
use windlass_backup_protocol::{CleanPolicy, LogCommand, Mode, Phase, Stages, keys};
use windlass_runtime::{Action, Forecast, Object, ObjectRef, Patch, Plan, Timestamp, Wait, parse_duration};
use windlass_tidb_client::LogTask;

use crate::{
    Settings,
    launch::{self, Attempt, Owner, Surroundings, Task},
    status, validate,
    view::{BackupView, Cluster},
};

pub const NAME: &str = "backup";

/// The namespace is not watched, and neither are the neighbours' changes.
const LOOK_AGAIN: Duration = Duration::from_secs(10);

pub struct Observed {
    pub backup: Arc<Object<BackupView>>,
    pub around: Surroundings,
    pub task: TaskState,
    pub neighbours: Neighbours,
}

/// What PD says of the log task with this Backup's name.
#[derive(Clone, Default)]
pub enum TaskState {
    #[default]
    NotAsked,
    Unknown(String),
    Absent,
    Present(LogTask),
}

#[derive(Clone, Default)]
pub struct Neighbours {
    /// Set if the namespace is being deleted.
    pub dying_namespace: Option<ObjectRef>,
    /// Another Backup that has data to keep in this one's place.
    pub sharer: Option<ObjectRef>,
    /// An unfinished Restore or compaction that uses this one's data.
    pub reader: Option<ObjectRef>,
    /// Another Backup whose Job is cleaning the place that this one is to write to.
    pub cleaner: Option<ObjectRef>,
}

struct Pass<'a> {
    observed: &'a Observed,
    view: &'a Object<BackupView>,
    backup: &'a Backup,
    around: &'a Surroundings,
    settings: &'a Settings,
    now: Timestamp,
    /// A copy. The difference is written before anything else is done.
    status: BackupStatus,
}

pub fn forecast(observed: &Observed, settings: &Settings, now: Timestamp) -> Forecast {
    let mut forecast = Forecast::of(&plan(observed, settings, now), &observed.backup.id);
    let Some(backup) = observed.backup.whole.as_deref() else { return forecast };
    forecast.warnings.extend(validate::warnings(Owner::Backup(backup)));
    if let TaskState::Unknown(why) = &observed.task {
        forecast.waiting.take_if(|wait| wait.reason == "LogTaskUnknown");
        forecast.caveats.push(format!("What becomes of the log's task depends on its state, and {why}"));
    }
    let cleaning = Owner::Backup(backup).job_name(Task::Clean);
    if forecast.names(Action::Create).contains(&&*cleaning) {
        forecast.add(Action::DeleteBackup, &observed.backup.id, "it is being deleted");
    }
    let status = backup.status.as_ref().filter(|_| observed.backup.mode == Mode::Log);
    if status.is_some_and(|status| log::truncation(backup, status).is_some()) {
        let detail = format!("the log before {}", backup.spec.log_truncate_until);
        forecast.add(Action::DeleteBackup, &observed.backup.id, detail);
    }
    forecast
}

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let (view, mut plan) = (&*observed.backup, Plan::new());
    let stored = view.whole.as_ref().and_then(|backup| backup.status.as_ref());
    let is_new = view.whole.is_some() && stored.is_none_or(|status| status.job.conditions.is_empty());
    if view.mode == Mode::VolumeSnapshot && (!is_new || view.is_protected()) {
        return status::leave_alone(view.outcome.is_some());
    }
    let Some(backup) = &view.whole else {
        plan.write_together(protection(view));
        return plan;
    };
    let status = stored.cloned().unwrap_or_default();
    let mut pass = Pass { observed, view, backup, around: &observed.around, settings, now, status };
    let work = match &view.fault {
        _ if view.terminating => return deletion::plan(pass),
        Some(fault) if is_new => pass.invalid(fault),
        Some(fault) => unreadable(fault),
        None if view.mode == Mode::Log => log::plan(&mut pass),
        None => snapshot::plan(&mut pass),
    };
    pass.finish(work)
}

/// In the same write as `Scheduled`, so no data is ever without it.
fn protection(view: &Object<BackupView>) -> Option<Patch> {
    let has_duties = view.mode == Mode::Log || view.clean_policy != CleanPolicy::Retain;
    let is_due = has_duties && !view.is_protected() && !view.terminating && view.mode != Mode::VolumeSnapshot;
    let finalizers =
        || view.finalizers.iter().map(String::as_str).chain([keys::FINALIZER]).collect::<Vec<_>>();
    is_due.then(|| Patch::new(view).set(&["metadata", "finalizers"], finalizers()).if_unchanged())
}

fn unreadable(fault: &str) -> Plan {
    let mut plan = Plan::new();
    plan.reject("InvalidSpec", fault).wait(Wait::new("InvalidSpec", fault));
    plan
}

impl<'a> Pass<'a> {
    fn owner(&self) -> Owner<'a> {
        Owner::Backup(self.backup)
    }

    fn cluster(&self) -> Option<&'a Cluster> {
        self.around.cluster.as_deref().map(|cluster| &cluster.view)
    }

    fn attempt(&self, task: Task) -> Attempt {
        let writes_data = matches!(task, Task::Main | Task::Log(LogCommand::Start));
        if let Some(cleaner) = self.observed.neighbours.cleaner.as_ref().filter(|_| writes_data) {
            let wait =
                Wait::new("PrefixBeingCleaned", format!("{cleaner} is deleting what is in this place"))
                    .on(cleaner);
            let then = waiting(wait.clone(), Some(later(self.now, LOOK_AGAIN)));
            return Attempt { trouble: Some(wait), note: String::new(), then };
        }
        launch::attempt(self.owner(), task, self.around, self.settings, self.now)
    }

    fn wait_for_reader(&self) -> Option<Plan> {
        let reader = self.observed.neighbours.reader.as_ref()?;
        let wait = Wait::new("DataInUse", format!("{reader} is using the data")).on(reader);
        Some(waiting(wait, Some(later(self.now, LOOK_AGAIN))))
    }

    fn invalid(&mut self, fault: &str) -> Plan {
        self.status.job.record(&Phase::Invalid.because("InvalidSpec", fault), self.now);
        Plan::new()
    }

    /// Before the first retry of a snapshot, and between the tries of what is never given up.
    fn retry_delay(&self) -> Duration {
        let given = self.backup.spec.backoff_retry_policy.as_ref().map(|policy| &policy.min_retry_duration);
        given.and_then(|text| parse_duration(text).ok()).unwrap_or(Duration::from_secs(300))
    }

    fn finish(self, work: Plan) -> Plan {
        let (stored, mut plan) = (self.backup.status.as_ref(), Plan::new());
        plan.write_together(protection(self.view).into_iter().chain(status::patch(
            self.view,
            stored,
            &self.status,
        )))
        .aside(status::announce(stored.map(|stored| &stored.job), &self.status.job))
        .aside(work);
        plan
    }
}

/// A span that overflows is as good as never.
fn later(time: Timestamp, by: Duration) -> Timestamp {
    time.checked_add(by).unwrap_or(Timestamp::MAX)
}

fn waiting(wait: Wait, until: Option<Timestamp>) -> Plan {
    Plan { waiting: Some(wait), recheck: until, ..Plan::new() }
}
