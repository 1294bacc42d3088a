//! A schedule, and the zone whose clocks it follows.

use jiff::tz::TimeZone;
use serde_json::Value;
use windlass_runtime::cron::{self, Cron, Dialect};

pub struct Schedule {
    pub cron: Cron,
    pub zone: TimeZone,
}

impl Schedule {
    /// A prefix in the text goes before `time_zone`, and that before the process's zone.
    pub fn read(text: &str, time_zone: Option<&str>, local: &TimeZone) -> Result<Self, String> {
        let (prefix, fields) = cron::split_zone(text);
        let cron = Cron::parse(fields, Dialect::V3).map_err(|fault| format!("spec.schedule: {fault}"))?;
        let zone = match (prefix, time_zone) {
            (Some(""), _) => TimeZone::UTC,
            (Some("Local"), _) | (None, None) => local.clone(),
            (Some(name), _) => zone("spec.schedule", name)?,
            (None, Some(name)) => zone("spec.timeZone", name)?,
        };
        Ok(Self { cron, zone })
    }
}

fn zone(field: &str, name: &str) -> Result<TimeZone, String> {
    // Go tells names apart by case, and would not run what we had admitted.
    let found = TimeZone::get(name).ok().filter(|zone| zone.iana_name() == Some(name));
    found.ok_or_else(|| format!("{field}: {name:?} is no IANA time zone, such as \"Europe/Berlin\""))
}

/// The faults of `schedule` and `timeZone`.
pub fn check_schedule(spec: &Value) -> Vec<String> {
    let (text, time_zone) = (spec["schedule"].as_str().unwrap_or_default(), spec["timeZone"].as_str());
    let mut faults = Vec::from_iter(Schedule::read(text, time_zone, &TimeZone::UTC).err());
    if time_zone.is_some() && cron::split_zone(text).0.is_some() {
        faults.push("spec.timeZone: cannot be given when spec.schedule names a zone".into());
    }
    faults
}
