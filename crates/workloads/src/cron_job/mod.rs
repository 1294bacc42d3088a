//! AdvancedCronJob: Jobs or BroadcastJobs on a schedule.
//!
//! A child's name comes from its due time, so one tick cannot have two at once. `status.lastScheduleTime` only
//! moves forward, so a tick whose child is gone does not run again.

mod controller;
mod plan;
mod schedule;
mod template;
mod view;

pub use controller::start;
pub use plan::{Observed, plan};
pub use schedule::check_schedule;
pub use view::{BroadcastChild, Child, CronJob};

const SCHEDULED_AT: &str = "apps.kruise.io/scheduled-at";
