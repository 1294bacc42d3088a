//! What every kind but SidecarSet must satisfy, on the stored version. The rules need nothing but the object.
//!
//! An update is refused only for faults that it brings in, so an object that upstream admitted can still be scaled,
//! paused and deleted.

mod budget;
mod clone_set;
mod daemon_set;
mod fields;
mod jobs;
mod pod;
mod selectors;
mod stateful_set;
mod unserved;

use std::collections::BTreeSet;

use serde_json::Value;

pub use fields::{amount, is_label_value, priority, scatter, share};
pub use pod::containers;
pub(super) use pod::without_images as pod_without_images;
pub use selectors::{selector, selectors_compete, selectors_overlap};

use super::defaults;
use crate::Settings;

/// More than this would only bury the first.
pub(crate) const MOST_FINDINGS: usize = 20;

/// Each entry reads "field.path: cause".
#[derive(Debug, Default, PartialEq)]
pub struct Findings {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
}

/// Judges a defaulted `object`. `old` is what an update replaces.
pub fn check(kind: &str, object: &Value, old: Option<&Value>, settings: &Settings) -> Findings {
    let mut found = inspect(kind, object, settings);
    if let Some(stored) = old {
        // It may have been stored before a default existed.
        let mut old = stored.clone();
        defaults::apply(kind, &mut old, Some(stored), settings);
        let known = inspect(kind, &old, settings);
        let known: BTreeSet<_> = known.faults.iter().chain(&known.warnings).collect();
        found.faults.retain(|fault| !known.contains(fault));
        found.warnings.retain(|warning| !known.contains(warning));
        if object["spec"] != stored["spec"] {
            inspect_edit(&mut found, kind, &object["spec"], &old["spec"], settings);
        }
    }
    found.faults.truncate(MOST_FINDINGS);
    found.warnings.truncate(MOST_FINDINGS);
    found
}

fn inspect(kind: &str, object: &Value, settings: &Settings) -> Findings {
    let mut found = Findings::default();
    match kind {
        "CloneSet" => clone_set::inspect(&mut found, object, settings),
        "StatefulSet" => stateful_set::inspect(&mut found, object, settings),
        "DaemonSet" => daemon_set::inspect(&mut found, object, settings),
        "BroadcastJob" => jobs::inspect_broadcast(&mut found, object, settings),
        "AdvancedCronJob" => jobs::inspect_cron(&mut found, object, settings),
        "PodUnavailableBudget" => budget::inspect(&mut found, object, settings),
        _ => found.refuse("kind", format!("there are no rules for {kind:?}")),
    }
    found.warnings.extend(unserved::of_workload(object));
    found
}

fn inspect_edit(found: &mut Findings, kind: &str, spec: &Value, old: &Value, settings: &Settings) {
    match kind {
        "CloneSet" => clone_set::inspect_edit(found, spec, old),
        "StatefulSet" => stateful_set::inspect_edit(found, spec, old, settings),
        "DaemonSet" => found.unchanged(spec, old, &["selector"]),
        "AdvancedCronJob" => jobs::inspect_cron_edit(found, spec, old),
        "PodUnavailableBudget" => found.unchanged(spec, old, &["selector", "targetRef"]),
        _ => {}
    }
}
