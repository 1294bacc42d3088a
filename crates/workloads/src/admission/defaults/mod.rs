//! The defaults of every kind but SidecarSet, on the stored version.
//!
//! They equal upstream's. With any other, applying an unchanged manifest after a takeover would make a new revision.

mod fill;
mod pod;

use serde_json::{Value, json};

pub use fill::{each, fill, part};
pub use pod::{container, volumes};

use crate::Settings;
use crate::encoding::meaning;

/// Fills in what `object` leaves unset. `old` is what an update replaces.
pub fn apply(kind: &str, object: &mut Value, old: Option<&Value>, settings: &Settings) {
    let Some(spec) = object.get_mut("spec").filter(|spec| spec.is_object()) else { return };
    let templates: &[&str] = match kind {
        "CloneSet" | "StatefulSet" | "BroadcastJob" => &["/template"],
        "AdvancedCronJob" => {
            &["/template/jobTemplate/spec/template", "/template/broadcastJobTemplate/spec/template"]
        }
        _ => &[],
    };
    for path in templates.iter().filter(|_| !settings.gates.no_template_defaults) {
        let before = old.and_then(|old| old["spec"].pointer(path)).map(meaning);
        // Defaulting a template that was stored without defaults would roll its pods.
        if let Some(template) = spec.pointer_mut(path).filter(|template| Some(meaning(template)) != before) {
            pod::template(template);
            each(spec, "volumeClaimTemplates").for_each(pod::claim);
        }
    }
    match kind {
        "CloneSet" => clone_set(spec),
        "StatefulSet" => stateful_set(spec, settings),
        "DaemonSet" => daemon_set(spec),
        "BroadcastJob" => broadcast_job(spec),
        "AdvancedCronJob" => cron_job(spec),
        _ => {}
    }
}

fn clone_set(spec: &mut Value) {
    fill(spec, "replicas", 1);
    fill(spec, "revisionHistoryLimit", 10);
    let Some(strategy) = part(spec, "updateStrategy") else { return };
    fill(strategy, "type", "ReCreate");
    fill(strategy, "partition", 0);
    fill(strategy, "maxUnavailable", "20%");
    fill(strategy, "maxSurge", 0);
    if strategy["type"] == "InPlaceIfPossible" || strategy["type"] == "InPlaceOnly" {
        fill(strategy, "inPlaceUpdateStrategy", json!({}));
    }
}

fn stateful_set(spec: &mut Value, settings: &Settings) {
    fill(spec, "replicas", 1);
    fill(spec, "revisionHistoryLimit", 10);
    fill(spec, "podManagementPolicy", "OrderedReady");
    if let Some(rolling) = rolling_update(spec) {
        fill(rolling, "partition", 0);
        fill(rolling, "maxUnavailable", 1);
        fill(rolling, "podUpdatePolicy", "ReCreate");
        fill(rolling, "minReadySeconds", 0);
    }
    if settings.gates.delete_claims {
        fill_in(spec, "persistentVolumeClaimRetentionPolicy", "whenDeleted", "Retain");
        fill_in(spec, "persistentVolumeClaimRetentionPolicy", "whenScaled", "Retain");
    }
    if settings.gates.resize_claims {
        fill_in(spec, "volumeClaimUpdateStrategy", "type", "OnDelete");
    }
}

fn daemon_set(spec: &mut Value) {
    fill(spec, "burstReplicas", 250);
    fill(spec, "revisionHistoryLimit", 10);
    let Some(rolling) = rolling_update(spec) else { return };
    fill(rolling, "rollingUpdateType", "Standard");
    if rolling["maxUnavailable"].is_null() && rolling["maxSurge"].is_null() {
        fill(rolling, "maxUnavailable", 1);
        fill(rolling, "maxSurge", 0);
    }
}

fn broadcast_job(spec: &mut Value) {
    fill(spec, "parallelism", i32::MAX);
    fill_in(spec, "completionPolicy", "type", "Always");
    fill_in(spec, "failurePolicy", "type", "FailFast");
}

fn cron_job(spec: &mut Value) {
    let pulls_images = spec["template"]["imageListPullJobTemplate"].is_object();
    fill(spec, "concurrencyPolicy", if pulls_images { "Replace" } else { "Allow" });
    fill(spec, "paused", false);
    fill(spec, "successfulJobsHistoryLimit", 3);
    fill(spec, "failedJobsHistoryLimit", 1);
}

/// Makes a rolling update the default, and gives its settings if it is in use.
fn rolling_update(spec: &mut Value) -> Option<&mut Value> {
    let strategy = part(spec, "updateStrategy")?;
    fill(strategy, "type", "RollingUpdate");
    if strategy["type"] == "RollingUpdate" { part(strategy, "rollingUpdate") } else { None }
}

fn fill_in(spec: &mut Value, policy: &str, key: &str, default: &str) {
    if let Some(policy) = part(spec, policy) {
        fill(policy, key, default);
    }
}
