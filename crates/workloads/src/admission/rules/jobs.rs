//! The rules for a BroadcastJob and an AdvancedCronJob.

use k8s_openapi::api::batch::v1::JobSpec;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde::Deserialize;
use serde_json::{Value, json};
use windlass_api::kruise_apps::v1beta1::{AdvancedCronJobSpec, BroadcastJobSpec};
use windlass_runtime::is_dns_label;

use super::{Findings, amount};
use crate::Settings;
use crate::cron_job::check_schedule;
use crate::encoding::meaning;

const OWN_LABELS: [&str; 2] = ["broadcastjob-name", "broadcastjob-controller-uid"];
const JOB: &str = "jobTemplate";
const BROADCAST: &str = "broadcastJobTemplate";
const IMAGE_PULL: &str = "imageListPullJobTemplate";

pub(super) fn inspect_broadcast(found: &mut Findings, object: &Value, settings: &Settings) {
    name(found, object);
    if let Some(spec) = found.decode_spec::<BroadcastJobSpec>("spec", &object["spec"]) {
        found.template("spec.template", &spec.template, &[], settings);
        broadcast(found, "spec", &spec);
    }
}

fn name(found: &mut Findings, object: &Value) {
    let is_label = object["metadata"]["name"].as_str().is_none_or(is_dns_label);
    found.require(is_label, "metadata.name", "must be at most 63 characters, with no dots");
}

fn broadcast(found: &mut Findings, path: &str, spec: &BroadcastJobSpec) {
    let at = |field: &str| format!("{path}.{field}");
    let completion = &spec.completion_policy;
    found.faults.extend(amount(&at("parallelism"), spec.parallelism.as_ref()));
    found.one_of(at("completionPolicy.type"), &completion.type_, &["Always", "Never"]);
    for (field, seconds) in [
        ("completionPolicy.activeDeadlineSeconds", completion.active_deadline_seconds),
        ("completionPolicy.ttlSecondsAfterFinished", completion.ttl_seconds_after_finished.map(i64::from)),
    ] {
        found.not_negative(at(field), seconds);
        found.require(
            seconds.is_none() || completion.type_ != "Never",
            at(field),
            "is only for the type Always",
        );
    }
    found.one_of(at("failurePolicy.type"), &spec.failure_policy.type_, &["FailFast", "Continue", "Pause"]);
    found.not_negative(at("failurePolicy.restartLimit"), Some(spec.failure_policy.restart_limit));
    ends(found, path, &spec.template);
    let labels = spec.template.metadata.iter().flat_map(|metadata| metadata.labels.iter().flatten());
    for (key, _) in labels.filter(|(key, _)| OWN_LABELS.contains(&key.as_str())) {
        found.refuse(at("template.metadata.labels"), format!("{key} is set by the controller"));
    }
}

fn ends(found: &mut Findings, path: &str, template: &PodTemplateSpec) {
    let policy = template.spec.as_ref().and_then(|pod| pod.restart_policy.as_deref());
    let path = format!("{path}.template.spec.restartPolicy");
    found.require(matches!(policy, Some("Never" | "OnFailure")), path, "must be Never or OnFailure");
}

pub(super) fn inspect_cron(found: &mut Findings, object: &Value, settings: &Settings) {
    name(found, object);
    let mut timing = object["spec"].as_object().cloned().unwrap_or_default();
    let templates = timing.insert("template".into(), json!({})).unwrap_or_default();
    let Some(spec) = found.decode::<AdvancedCronJobSpec>("spec", &timing.into()) else { return };
    found.faults.extend(check_schedule(&object["spec"]));
    found.not_negative("spec.startingDeadlineSeconds", spec.starting_deadline_seconds);
    found.not_negative("spec.successfulJobsHistoryLimit", spec.successful_jobs_history_limit);
    found.not_negative("spec.failedJobsHistoryLimit", spec.failed_jobs_history_limit);

    let given: Vec<_> =
        [JOB, BROADCAST, IMAGE_PULL].into_iter().filter(|key| !templates[key].is_null()).collect();
    let [key] = given[..] else {
        return found.refuse("spec.template", format!("must have exactly one of {JOB} and {BROADCAST}"));
    };
    let (path, child) = (format!("spec.template.{key}.spec"), &templates[key]["spec"]);
    let mut of_child = Findings::default();
    let template = match key {
        JOB => found
            .decode_spec::<JobSpec>(&path, child)
            .inspect(|job| ends(&mut of_child, &path, &job.template))
            .map(|job| job.template),
        BROADCAST => found
            .decode_spec(&path, child)
            .inspect(|job| broadcast(&mut of_child, &path, job))
            .map(|job| job.template),
        _ => return found.refuse(format_args!("spec.template.{key}"), "ImageListPullJob is not yet served"),
    };
    if let Some(template) = template {
        found.template(&format!("{path}.template"), &template, &[], settings);
    }
    // Upstream admits these, so a manifest that has them must still apply.
    found
        .warnings
        .extend(of_child.faults.into_iter().map(|fault| format!("{fault}, or no job can be created")));
}

pub(super) fn inspect_cron_edit(found: &mut Findings, spec: &Value, old: &Value) {
    for key in [JOB, BROADCAST] {
        let same = gist(key, &spec["template"][key]) == gist(key, &old["template"][key]);
        found.require(same, format_args!("spec.template.{key}"), "cannot be changed");
    }
}

/// Upstream's CRD prunes the metadata of a BroadcastJob's template, so after a takeover a manifest may bring it back.
fn gist(key: &str, child: &Value) -> [Value; 3] {
    let mut spec = child["spec"].as_object().cloned().unwrap_or_default();
    let pod = meaning(&spec.remove("template").unwrap_or_default());
    let spec = Value::from(spec);
    if key == BROADCAST {
        [pod, BroadcastJobSpec::deserialize(&spec).map_or(spec, |typed| json!(typed)), Value::Null]
    } else {
        [pod, meaning(&json!({ "job": spec })), meaning(&json!({ "metadata": child["metadata"] }))]
    }
}
