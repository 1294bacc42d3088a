//! A BackupSchedule, and all that a decision about it needs.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use windlass_api::tidb::{BackupSchedule, CompactBackup};
use windlass_backup_protocol::{Mode, Outcome, Tso, keys::label::SCHEDULE_GROUP};
use windlass_runtime::{Object, ObjectRef, Timestamp, View};

use super::children;
use crate::view::{BackupView, Job, Whole, label, owner};

pub type Child = Arc<Object<BackupView>>;
pub type Compaction = Arc<Object<Whole<CompactBackup>>>;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Schedule {
    whole: Whole<BackupSchedule>,
    /// As JSON, since the typed ones lack what a newer Kubernetes has added to a pod's parts.
    templates: [Box<str>; 3],
}

#[derive(Clone, Copy)]
pub enum Template {
    Snapshot,
    Log,
    Compaction,
}

impl Template {
    pub fn field(self) -> &'static str {
        match self {
            Self::Snapshot => "backupTemplate",
            Self::Log => "logBackupTemplate",
            Self::Compaction => "compactBackupTemplate",
        }
    }
}

impl View for Schedule {
    type Of = BackupSchedule;
}

impl TryFrom<Value> for Schedule {
    type Error = serde_path_to_error::Error<serde_json::Error>;

    fn try_from(object: Value) -> Result<Self, Self::Error> {
        let templates = [Template::Snapshot, Template::Log, Template::Compaction]
            .map(|template| object["spec"][template.field()].to_string().into());
        Ok(Self { whole: serde_path_to_error::deserialize(object)?, templates })
    }
}

impl std::ops::Deref for Schedule {
    type Target = BackupSchedule;

    fn deref(&self) -> &BackupSchedule {
        &self.whole
    }
}

impl Schedule {
    pub fn template(&self, template: Template) -> Value {
        serde_json::from_str(&self.templates[template as usize]).unwrap_or_default()
    }

    pub fn created(&self) -> Timestamp {
        self.metadata.creation_timestamp.as_ref().map(|time| time.0).unwrap_or_default()
    }

    pub fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn group(&self) -> Option<&str> {
        label(&self.metadata, SCHEDULE_GROUP).filter(|group| !group.is_empty())
    }
}

/// A schedule, and the Backups that have its labels.
#[derive(Clone)]
pub struct Family {
    pub schedule: Arc<Object<Schedule>>,
    pub labelled: Vec<Child>,
}

impl Family {
    pub fn owns(&self, backup: &BackupView) -> bool {
        backup.owner.as_deref() == Some(&self.schedule.id.uid)
            && backup.schedule.as_deref() == Some(self.schedule.name())
    }

    /// Its own snapshots and dumps. One that is being deleted counts as gone.
    pub fn snapshots(&self) -> impl Iterator<Item = &Child> {
        let counts =
            |backup: &&Child| self.owns(backup) && backup.mode == Mode::Snapshot && !backup.terminating;
        self.labelled.iter().filter(counts)
    }

    pub fn good(&self) -> impl Iterator<Item = &Child> {
        self.snapshots().filter(|backup| backup.outcome == Some(Outcome::Complete))
    }
}

#[derive(Clone)]
pub struct Observed {
    pub family: Family,
    /// The Backup that has its log's name, whoever owns it.
    pub log: Option<Child>,
    /// Those that have its labels.
    pub compactions: Vec<Compaction>,
    /// The Job of its last snapshot.
    pub last_job: Option<Arc<Object<Job>>>,
    /// A Backup with its labels that does not decode.
    pub unreadable: Option<ObjectRef>,
    /// The other schedules of its group. `None` if no slot was due yet.
    pub peers: Option<Vec<Peer>>,
    /// The API server's clock. `None` if nothing had expired yet.
    pub server_time: Option<Result<Timestamp, String>>,
}

#[derive(Clone)]
pub struct Peer {
    pub family: Family,
    /// A write of its last pass failed, so nobody should wait for it to go first.
    pub is_stuck: bool,
}

impl Observed {
    /// A schedule that has made nothing yet and has no peers.
    pub fn alone(schedule: Arc<Object<Schedule>>) -> Self {
        Self {
            family: Family { schedule, labelled: Vec::new() },
            log: None,
            compactions: Vec::new(),
            last_job: None,
            unreadable: None,
            peers: Some(Vec::new()),
            server_time: None,
        }
    }

    pub fn own_log(&self) -> Option<&Child> {
        self.log.as_ref().filter(|log| self.family.owns(log) && log.mode == Mode::Log && !log.terminating)
    }

    pub fn own_compactions(&self) -> impl Iterator<Item = &Compaction> {
        self.compactions.iter().filter(|compaction| {
            owner(&compaction.metadata) == Some(&self.family.schedule.id.uid)
                && compaction.metadata.deletion_timestamp.is_none()
        })
    }
}

/// How far a log reaches: to its checkpoint, or before the first one to its start.
pub fn checkpoint(log: &BackupView) -> Option<Tso> {
    let stored = log.whole.as_ref()?.status.as_ref()?;
    Tso::stored(&stored.log_checkpoint_ts).or(log.commit)
}

/// When a child was asked for, by our clock if its name tells.
pub fn stamp(backup: &Object<BackupView>) -> Timestamp {
    children::time_in(backup.name()).unwrap_or(backup.created)
}
