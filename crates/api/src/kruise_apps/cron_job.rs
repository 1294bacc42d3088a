//! AdvancedCronJob: Jobs or BroadcastJobs on a schedule.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{BroadcastJobSpec, ImageListPullJobTemplateSpec};
use crate::is_default;

/// What to run, and when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1beta1",
    kind = "AdvancedCronJob",
    plural = "advancedcronjobs",
    namespaced,
    status = "AdvancedCronJobStatus",
    shortname = "acj",
    doc = "Jobs or BroadcastJobs on a schedule.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "Schedule", type_ = "string", json_path = ".spec.schedule"),
    printcolumn(name = "Type", type_ = "string", json_path = ".status.type"),
    printcolumn(name = "LastScheduleTime", type_ = "date", json_path = ".status.lastScheduleTime"),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct AdvancedCronJobSpec {
    /// Five cron fields, or a word such as `@daily`.
    pub schedule: String,
    /// An IANA name. By default, the controller's zone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    /// How late a run may still start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub starting_deadline_seconds: Option<i64>,
    /// What to do while the last job is at work: `Allow` (the default), `Forbid` or `Replace`.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["Allow", "Forbid", "Replace"])))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub concurrency_policy: String,
    /// Stops new runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    /// How many succeeded jobs to keep. By default 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub successful_jobs_history_limit: Option<i32>,
    /// How many failed jobs to keep. By default 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_jobs_history_limit: Option<i32>,
    /// What to run. It cannot be changed.
    pub template: CronJobTemplate,
}

/// What to run. Give exactly one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CronJobTemplate {
    /// A Job.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job_template: Option<Value>,
    /// A BroadcastJob.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broadcast_job_template: Option<BroadcastJobTemplateSpec>,
    /// An ImageListPullJob. Not yet served.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_list_pull_job_template: Option<ImageListPullJobTemplateSpec>,
}

/// A BroadcastJob to create.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BroadcastJobTemplateSpec {
    /// Its labels and annotations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: TemplateMetadata,
    /// Its spec.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spec: BroadcastJobSpec,
}

/// The labels and annotations of something to be created.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TemplateMetadata {
    /// Its labels.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Its annotations.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

/// What an AdvancedCronJob has started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AdvancedCronJobStatus {
    /// The kind that it creates.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
    /// The jobs that have not ended.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::ObjectReference>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub active: Vec<ObjectReference>,
    /// The latest time for which a job was created.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::Time"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_schedule_time: Option<Time>,
}
