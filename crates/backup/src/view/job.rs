//! A Job, and the pods of one that failed.

use k8s_openapi::{
    api::{batch::v1 as batch, core::v1 as core},
    apimachinery::pkg::apis::meta::v1::OwnerReference,
};
use serde::Deserialize;
use windlass_backup_protocol::keys::label;
use windlass_runtime::{Labels, Timestamp, View};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "RawJob")]
pub struct Job {
    /// The UID of its controller.
    pub owner: Option<Box<str>>,
    /// The name of the resource that it works for.
    pub subject: Box<str>,
    pub created: Timestamp,
    pub terminating: bool,
    pub state: JobState,
}

#[derive(Debug, PartialEq)]
pub enum JobState {
    /// It has no pod at the moment.
    Empty,
    /// Its pod is not running yet.
    Pending,
    Running,
    Succeeded,
    Failed {
        reason: Box<str>,
        at: Timestamp,
    },
}

impl View for Job {
    type Of = batch::Job;
}

impl Job {
    /// A pod of it may be running.
    pub fn is_busy(&self) -> bool {
        !matches!(self.state, JobState::Succeeded | JobState::Failed { .. }) || self.terminating
    }
}

#[derive(Deserialize)]
struct RawJob {
    metadata: RawMetadata,
    #[serde(default)]
    status: batch::JobStatus,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawMetadata {
    #[serde(default)]
    labels: Labels,
    #[serde(default)]
    owner_references: Vec<OwnerReference>,
    #[serde(default)]
    creation_timestamp: Timestamp,
    deletion_timestamp: Option<Timestamp>,
}

impl From<RawJob> for Job {
    fn from(RawJob { metadata, status }: RawJob) -> Self {
        let mut holding =
            status.conditions.into_iter().flatten().filter(|condition| condition.status == "True");
        let state = holding.find_map(|condition| match &*condition.type_ {
            "Complete" => Some(JobState::Succeeded),
            "Failed" => Some(JobState::Failed {
                reason: condition.reason.unwrap_or_default().into(),
                at: condition.last_transition_time.map(|time| time.0).unwrap_or_default(),
            }),
            _ => None,
        });
        let owner = metadata.owner_references.into_iter().find(|owner| owner.controller == Some(true));
        Self {
            owner: owner.map(|owner| owner.uid.into()),
            subject: [label::BACKUP, label::RESTORE]
                .iter()
                .find_map(|key| metadata.labels.get(*key))
                .map_or("", String::as_str)
                .into(),
            terminating: metadata.deletion_timestamp.is_some(),
            created: metadata.creation_timestamp,
            state: state.unwrap_or(match (status.active, status.ready) {
                (None | Some(0), _) => JobState::Empty,
                (_, Some(0)) => JobState::Pending,
                _ => JobState::Running,
            }),
        }
    }
}

/// Read when a Job has failed, as the Job itself only says that it ran out of tries.
#[derive(PartialEq, Deserialize)]
pub struct JobPod {
    #[serde(default)]
    status: core::PodStatus,
}

impl View for JobPod {
    type Of = core::Pod;
}

impl JobPod {
    pub fn cause_of_death(&self) -> Option<String> {
        let status = &self.status;
        let containers = status.init_container_statuses.iter().chain(&status.container_statuses).flatten();
        let mut ended = containers
            .filter_map(|container| Some((&container.name, container.state.as_ref()?.terminated.as_ref()?)));
        let failed = ended.find(|(_, end)| end.exit_code != 0).map(|(name, end)| {
            format!(
                "container {name} ended with code {} ({})",
                end.exit_code,
                end.reason.as_deref().unwrap_or("Error")
            )
        });
        status.reason.clone().or(failed)
    }
}
