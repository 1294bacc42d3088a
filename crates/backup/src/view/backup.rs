//! A Backup: a summary, and the whole of it while there is work to do.

use kube::core::ObjectMeta;
use serde::Deserialize;
use serde_json::value::RawValue;
use windlass_api::tidb::{Backup, BackupSpec, BackupStatus, JobSettings, StorageProvider, TransferSettings};
use windlass_backup_protocol::{CleanPolicy, Mode, Outcome, Place, Stages, Tso, keys};
use windlass_runtime::{Timestamp, View};

use super::{is_annotated, owner, trim};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(try_from = "Raw")]
pub struct BackupView {
    pub created: Timestamp,
    pub terminating: bool,
    pub finalizers: Box<[String]>,
    /// The schedule whose labels it has.
    pub schedule: Option<Box<str>>,
    /// The UID of its controller.
    pub owner: Option<Box<str>>,
    pub mode: Mode,
    pub clean_policy: CleanPolicy,
    /// `None` until it has ended, and for a log backup.
    pub outcome: Option<Outcome>,
    /// Where it has written, or is yet to write.
    pub place: Option<Place>,
    pub commit: Option<Tso>,
    pub size: u64,
    pub completed: Option<Timestamp>,
    /// `None` once there is nothing left to do for it.
    pub whole: Option<Box<Backup>>,
    /// Names the field that does not decode. The spec in `whole` is then empty.
    pub fault: Option<Box<str>>,
}

impl View for BackupView {
    type Of = Backup;
}

impl BackupView {
    pub fn is_protected(&self) -> bool {
        self.finalizers.iter().any(|finalizer| finalizer == keys::FINALIZER)
    }

    pub fn discards_data(&self) -> bool {
        self.clean_policy.discards(self.mode, self.outcome, self.commit)
    }
}

#[derive(Deserialize)]
struct Raw {
    metadata: ObjectMeta,
    spec: Box<RawValue>,
    status: Option<BackupStatus>,
}

/// What the CRD types, so that a Backup whose pod settings do not decode still guards its data.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outline {
    backup_mode: String,
    clean_policy: String,
}

impl TryFrom<Raw> for BackupView {
    type Error = serde_json::Error;

    fn try_from(Raw { mut metadata, spec, status }: Raw) -> Result<Self, Self::Error> {
        trim(&mut metadata);
        let outline: Outline = serde_json::from_str(spec.get())?;
        let mode = Mode::named(&outline.backup_mode);
        let unreported = BackupStatus::default();
        let known = status.as_ref().unwrap_or(&unreported);
        let outcome = known.job.outcome().filter(|_| mode != Mode::Log);
        let planned_place =
            || Place::of(&serde_json::from_str(spec.get()).ok().filter(|_| outcome.is_none())?).ok();
        let mut view = Self {
            created: metadata.creation_timestamp.as_ref().map(|time| time.0).unwrap_or_default(),
            terminating: metadata.deletion_timestamp.is_some(),
            finalizers: metadata.finalizers.clone().unwrap_or_default().into(),
            schedule: crate::schedule::named_by_labels(&metadata).map(Into::into),
            owner: owner(&metadata).map(Into::into),
            mode,
            clean_policy: CleanPolicy::named(&outline.clean_policy),
            outcome,
            place: known.backup_path.parse().ok().or_else(planned_place),
            commit: Tso::stored(&known.job.commit_ts),
            size: known.backup_size.try_into().unwrap_or(0),
            completed: known.job.time_completed.as_ref().map(|time| time.0),
            whole: None,
            fault: None,
        };
        if outcome.is_none() || view.terminating || is_annotated(&metadata, keys::SAVED_GC_LIFE_TIME) {
            let decoded = serde_json::from_str(spec.get());
            view.fault = decoded.as_ref().err().map(|error| fault(spec.get(), error));
            view.whole = Some(Backup { metadata, spec: decoded.unwrap_or_default(), status }.into());
        }
        Ok(view)
    }
}

/// The path into a flattened struct is lost, so each part is tried by itself.
fn fault(spec: &str, error: &serde_json::Error) -> Box<str> {
    fn in_part<'a, T: Deserialize<'a>>(spec: &'a str) -> Option<String> {
        let error =
            serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(spec)).err()?;
        Some(format!("spec.{}: {}", error.path(), error.inner()))
    }
    let parts = [
        in_part::<StorageProvider>,
        in_part::<JobSettings>,
        in_part::<TransferSettings>,
        in_part::<BackupSpec>,
    ];
    parts.into_iter().find_map(|part| part(spec)).unwrap_or_else(|| format!("spec: {error}")).into()
}
