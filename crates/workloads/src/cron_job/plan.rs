//! One pass over an AdvancedCronJob.

use jiff::tz::TimeZone;
use k8s_openapi::{api::core::v1::ObjectReference, apimachinery::pkg::apis::meta::v1::Time};
use serde_json::json;
use windlass_api::kruise_apps::v1beta1::AdvancedCronJobStatus as Status;
use windlass_runtime::{Event, Object, Patch, Plan, SignedDuration, Timestamp, Wait, Write};

use super::{
    schedule::Schedule,
    template::Template,
    view::{Child, CronJob, Outcome},
};
use crate::{pods::conditions::rfc3339, view::Held};

const RETRY_LIST: SignedDuration = SignedDuration::from_secs(10);

pub struct Observed {
    pub cron_job: Held<CronJob>,
    /// `None` while their kind cannot be listed.
    pub children: Option<Vec<Held<Child>>>,
    /// The process's.
    pub zone: TimeZone,
}

pub fn plan(Observed { cron_job, children, zone }: &Observed, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    match children {
        _ if cron_job.metadata.deletion_timestamp.is_some() => {}
        None => {
            _ = plan
                .wait(Wait::new("CannotList", "BroadcastJobs cannot be listed"))
                .recheck_at(now + RETRY_LIST)
        }
        Some(children) => {
            if let Err(fault) = (Pass { cron_job, children, now }).run(zone, &mut plan) {
                plan.reject("InvalidSpec", &fault).wait(Wait::new("InvalidSpec", fault));
            }
        }
    }
    plan
}

struct Pass<'a> {
    cron_job: &'a Object<CronJob>,
    children: &'a [Held<Child>],
    now: Timestamp,
}

impl Pass<'_> {
    fn run(&self, local: &TimeZone, plan: &mut Plan) -> Result<(), String> {
        let spec = &self.cron_job.spec;
        let template = Template::choose(&spec.template)?;
        let status = self.status(&template);
        // No child goes before its tick is on record. That write brings the next pass.
        let is_recorded = status == self.cron_job.status;
        if is_recorded {
            plan.aside(self.trim_history());
        } else {
            plan.write(self.record(&status));
        }
        let Schedule { cron, zone } = Schedule::read(&spec.schedule, spec.time_zone.as_deref(), local)?;
        if spec.paused {
            plan.wait(Wait::new("Paused", "spec.paused is true"));
            return Ok(());
        }
        let last = status.last_schedule_time.map_or(self.cron_job.metadata.creation_timestamp, |time| time.0);
        let due = cron.latest(last, self.now, &zone);
        match cron.next(due.unwrap_or(last), &zone) {
            Some(next) => plan.recheck_at(next),
            None => plan.wait(Wait::new("NeverDue", "spec.schedule names a date that never comes")),
        };
        if let Some(due) = due.filter(|due| self.may_start(*due, plan) && is_recorded) {
            self.start(&template, due, plan);
        }
        Ok(())
    }

    fn may_start(&self, due: Timestamp, plan: &mut Plan) -> bool {
        let spec = &self.cron_job.spec;
        if spec
            .starting_deadline_seconds
            .is_some_and(|seconds| self.now.duration_since(due).as_secs() > seconds)
        {
            let message =
                format!("the run of {} is skipped: spec.startingDeadlineSeconds has passed", rfc3339(due));
            plan.event(Event::warning("MissedSchedule", message));
            return false;
        }
        let Some(child) = self.with(None).next().filter(|_| spec.concurrency_policy == "Forbid") else {
            return true;
        };
        let message = format!("{} is still at work, and spec.concurrencyPolicy is Forbid", child.name());
        plan.wait(Wait::new("StillActive", message).on(&child.id));
        false
    }

    fn start(&self, template: &Template, due: Timestamp, plan: &mut Plan) {
        if self.cron_job.spec.concurrency_policy == "Replace" {
            plan.write_together(
                self.with(None).filter(|child| !child.terminating).map(|child| Write::delete(child)),
            );
        }
        let child = template.create(&self.cron_job.id, due);
        let created = Event::normal(
            "SuccessfulCreate",
            format!("created {} {}", template.kind.name(), child.target().key.name),
        );
        let status = Status { last_schedule_time: Some(Time(due)), ..self.cron_job.status.clone() };
        plan.write(child).write(self.record(&status)).event(created);
    }

    fn with(&self, outcome: Option<Outcome>) -> impl Iterator<Item = &Held<Child>> {
        self.children.iter().filter(move |child| child.outcome == outcome)
    }

    fn status(&self, template: &Template) -> Status {
        let reference = |child: &Held<Child>| ObjectReference {
            api_version: Some(child.id.kind.api_version().into()),
            kind: Some(child.id.kind.name().into()),
            namespace: child.namespace().map(Into::into),
            name: Some(child.name().into()),
            uid: Some(child.id.uid.to_string()),
            ..ObjectReference::default()
        };
        // A time in the future, once recorded, would stop the schedule until then.
        let ticks =
            self.children.iter().filter_map(|child| child.scheduled_at).filter(|time| *time <= self.now);
        let whole_seconds = ticks.filter_map(|time| Timestamp::from_second(time.as_second()).ok()).map(Time);
        Status {
            type_: template.kind.name().into(),
            active: self.with(None).map(reference).collect(),
            last_schedule_time: whole_seconds.max().max(self.cron_job.status.last_schedule_time.clone()),
        }
    }

    fn record(&self, status: &Status) -> Patch {
        Patch::status(self.cron_job, json!({})).change(&["status"], &self.cron_job.status, status)
    }

    fn trim_history(&self) -> Plan {
        let (spec, mut plan) = (&self.cron_job.spec, Plan::new());
        for (outcome, limit) in [
            (Outcome::Succeeded, spec.successful_jobs_history_limit.unwrap_or(3)),
            (Outcome::Failed, spec.failed_jobs_history_limit.unwrap_or(1)),
        ] {
            let is_history =
                |child: &&Held<Child>| !child.terminating && child.scheduled_at <= Some(self.now);
            let mut history = Vec::from_iter(self.with(Some(outcome)).filter(is_history));
            history.sort_by_key(|child| (child.started, child.scheduled_at));
            let excess = history.len().saturating_sub(limit.max(0) as usize);
            plan.write_together(history[..excess].iter().map(|child| Write::delete(child)));
        }
        plan
    }
}
