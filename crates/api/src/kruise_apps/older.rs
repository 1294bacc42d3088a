//! The first versions of the kinds that are stored as `v1beta1`.

use k8s_openapi::api::core::v1::{LocalObjectReference, PersistentVolumeClaim, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    AdvancedCronJobStatus, BroadcastJobStatus, BroadcastJobTemplateSpec, CompletionPolicy,
    DaemonSetUpdateStrategy, FailurePolicy, Lifecycle, SidecarContainer, SidecarSetInjectionStrategy,
    SidecarSetPatchPodMetadata, SidecarSetStatus, SidecarSetUpdateStrategy, StatefulSetUpdateStrategy,
    WorkloadCondition,
};
use crate::is_default;

/// The pods to run, and how to change them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1alpha1",
    kind = "StatefulSet",
    plural = "statefulsets",
    namespaced,
    status = "StatefulSetStatus",
    shortname = "sts",
    shortname = "asts",
    scale(
        spec_replicas_path = ".spec.replicas",
        status_replicas_path = ".status.replicas",
        label_selector_path = ".status.labelSelector"
    ),
    doc = "Pods with stable names and storage, which can be updated in place.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "DESIRED", type_ = "integer", json_path = ".spec.replicas"),
    printcolumn(name = "CURRENT", type_ = "integer", json_path = ".status.replicas"),
    printcolumn(name = "UPDATED", type_ = "integer", json_path = ".status.updatedReplicas"),
    printcolumn(name = "READY", type_ = "integer", json_path = ".status.readyReplicas"),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "CONTAINERS",
        type_ = "string",
        json_path = ".spec.template.spec.containers[*].name",
        priority = 1
    ),
    printcolumn(
        name = "IMAGES",
        type_ = "string",
        json_path = ".spec.template.spec.containers[*].image",
        priority = 1
    )
)]
pub struct StatefulSetSpec {
    /// How many pods to run. By default 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// Must match the template's labels, and cannot be changed.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    pub selector: LabelSelector,
    /// The pod to run.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue", !default))]
    #[serde(default)]
    pub template: PodTemplateSpec,
    /// Claims made for each ordinal.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volume_claim_templates: Vec<PersistentVolumeClaim>,
    /// The Service that gives the pods their DNS names. It cannot be changed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub service_name: String,
    /// `OrderedReady` (the default) or `Parallel`. It cannot be changed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_management_policy: String,
    /// How a new template reaches the pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub update_strategy: StatefulSetUpdateStrategy,
    /// How many unused revisions to keep. By default 10.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision_history_limit: Option<i32>,
}

/// What a StatefulSet's pods are doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transform = crate::schema::without_defaults))]
#[serde(default, rename_all = "camelCase")]
pub struct StatefulSetStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed_generation: i64,
    /// Pods that exist.
    pub replicas: i32,
    /// Those that are ready.
    pub ready_replicas: i32,
    /// Those that are available.
    pub available_replicas: i32,
    /// Pods on the current revision.
    pub current_replicas: i32,
    /// Pods on the update revision.
    pub updated_replicas: i32,
    /// The revision that the last complete rollout reached.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub current_revision: String,
    /// The revision of the present template.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub update_revision: String,
    /// Goes into the names of revisions, and is raised when one is taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collision_count: Option<i32>,
    /// `FailedCreatePod`, while pods cannot be created.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<WorkloadCondition>,
    /// The selector as text, for autoscalers.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label_selector: String,
}

/// The pod to run, and how to change it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1alpha1",
    kind = "DaemonSet",
    plural = "daemonsets",
    namespaced,
    status = "DaemonSetStatus",
    shortname = "daemon",
    shortname = "ads",
    doc = "A pod on each node, which can be updated in place.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "DESIRED", type_ = "integer", json_path = ".status.desiredNumberScheduled"),
    printcolumn(name = "CURRENT", type_ = "integer", json_path = ".status.currentNumberScheduled"),
    printcolumn(name = "READY", type_ = "integer", json_path = ".status.numberReady"),
    printcolumn(name = "UP-TO-DATE", type_ = "integer", json_path = ".status.updatedNumberScheduled"),
    printcolumn(name = "AVAILABLE", type_ = "integer", json_path = ".status.numberAvailable"),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "CONTAINERS",
        type_ = "string",
        json_path = ".spec.template.spec.containers[*].name",
        priority = 1
    ),
    printcolumn(
        name = "IMAGES",
        type_ = "string",
        json_path = ".spec.template.spec.containers[*].image",
        priority = 1
    )
)]
pub struct DaemonSetSpec {
    /// Must match the template's labels, and cannot be changed.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    pub selector: LabelSelector,
    /// The pod to run.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue", !default))]
    #[serde(default)]
    pub template: PodTemplateSpec,
    /// How a new template reaches the pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub update_strategy: DaemonSetUpdateStrategy,
    /// How long a pod must be ready to count as available.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_ready_seconds: i32,
    /// The most pods to create, delete or update in one pass. By default 250.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub burst_replicas: Option<IntOrString>,
    /// How many unused revisions to keep. By default 10.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision_history_limit: Option<i32>,
    /// Hooks that hold pods. Only `preDelete` applies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Lifecycle>,
}

/// What a DaemonSet's pods are doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transform = crate::schema::without_defaults))]
#[serde(default, rename_all = "camelCase")]
pub struct DaemonSetStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed_generation: i64,
    /// Nodes that should run the pod, and have one.
    pub current_number_scheduled: i32,
    /// Nodes that have one, and should not.
    pub number_misscheduled: i32,
    /// Nodes that should run the pod.
    pub desired_number_scheduled: i32,
    /// Those whose pod is ready.
    pub number_ready: i32,
    /// Those whose pod is on the newest revision.
    pub updated_number_scheduled: i32,
    /// Those whose pod is available.
    pub number_available: i32,
    /// Those without an available pod.
    pub number_unavailable: i32,
    /// Goes into the names of revisions, and is raised when one is taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collision_count: Option<i32>,
    /// Further observations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<WorkloadCondition>,
    /// The hash of the newest revision.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub daemon_set_hash: String,
}

/// What to add, and to which pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1alpha1",
    kind = "SidecarSet",
    plural = "sidecarsets",
    status = "SidecarSetStatus",
    doc = "Containers that are added to new pods, and updated in place.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "MATCHED", type_ = "integer", json_path = ".status.matchedPods"),
    printcolumn(name = "UPDATED", type_ = "integer", json_path = ".status.updatedPods"),
    printcolumn(name = "READY", type_ = "integer", json_path = ".status.readyPods"),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct SidecarSetSpec {
    /// The pods that get the sidecars.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
    /// Their namespaces. By default, all.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::LabelSelector"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,
    /// Init containers to add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub init_containers: Vec<SidecarContainer>,
    /// Containers to add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub containers: Vec<SidecarContainer>,
    /// Volumes, added where a sidecar mounts them and the pod has none of that name.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volumes: Vec<Value>,
    /// How new images reach existing pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub update_strategy: SidecarSetUpdateStrategy,
    /// What new pods get.
    #[serde(default, skip_serializing_if = "is_default")]
    pub injection_strategy: SidecarSetInjectionStrategy,
    /// Pull secrets to add.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// How many unused revisions to keep. By default 10.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision_history_limit: Option<i32>,
    /// Annotations to add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patch_pod_metadata: Vec<SidecarSetPatchPodMetadata>,
    /// The only namespace to serve. It overrides `namespaceSelector`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
}

/// The pod to run, and when to stop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1alpha1",
    kind = "BroadcastJob",
    plural = "broadcastjobs",
    namespaced,
    status = "BroadcastJobStatus",
    shortname = "bcj",
    doc = "A pod that runs once on each node.",
    derive = "Default",
    derive = "PartialEq",
    attr = r#"cfg_attr(feature = "kruise-apps", serde(default))"#,
    attr = r#"cfg_attr(feature = "schema", schemars(transform = crate::schema::without_defaults))"#,
    printcolumn(name = "Desired", type_ = "integer", json_path = ".status.desired"),
    printcolumn(name = "Active", type_ = "integer", json_path = ".status.active"),
    printcolumn(name = "Succeeded", type_ = "integer", json_path = ".status.succeeded"),
    printcolumn(name = "Failed", type_ = "integer", json_path = ".status.failed"),
    printcolumn(name = "AGE", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct BroadcastJobSpec {
    /// How many pods, or what percentage of the nodes, may run at once. By default, all.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::IntOrString"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parallelism: Option<IntOrString>,
    /// The pod to run. Its restart policy must be `Never` or `OnFailure`.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyValue", !default))]
    #[serde(default)]
    pub template: PodTemplateSpec,
    /// When the job ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub completion_policy: CompletionPolicy,
    /// Stops the creation of pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paused: bool,
    /// What a failed pod means.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failure_policy: FailurePolicy,
}

/// What to run, and when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "apps.kruise.io",
    version = "v1alpha1",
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
}
