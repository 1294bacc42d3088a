//! The ways in which a Job ends without having done its work.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// Reported as the resource's failure.
    #[error("{0}")]
    Failed(Cause),
    /// Another try may finish the work, so no final stage is reported.
    #[error("{0}")]
    Unfinished(Cause),
    #[error("stopped by a signal")]
    Stopped,
    /// The resource cannot be written, or is no longer this Job's to write.
    #[error("{0}")]
    Unreported(String),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}: {message}", reason.word())]
pub struct Cause {
    pub reason: Reason,
    pub message: String,
}

/// Each is spelled as it is stored. Those for a tool's failure are upstream's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    InvalidSpec,
    StorageMisconfigured,
    StorageAccessDenied,
    BucketNotFound,
    StorageUnavailable,
    StorageError,
    BackupNotFound,
    BackupDamaged,
    /// A place that is not this Backup's alone. It carries the word that the controller uses.
    Untouchable(&'static str),
    VolumeError,
    KmsDecryptFailed,
    ConnectTidbFailed,
    GetTikvGCLifeTimeFailed,
    SetTikvGCLifeTimeFailed,
    ToolCannotRun,
    ToolKilled,
    BackupDataToRemoteFailed,
    RestoreDataFromRemoteFailed,
    LogCommandFailed,
    PruneFailed,
    DumpTidbClusterFailed,
    LoaderBackupDataFailed,
    CompactionFailed,
}

impl Reason {
    pub fn because(self, message: impl ToString) -> Error {
        Error::Failed(Cause { reason: self, message: message.to_string() })
    }

    pub fn word(self) -> String {
        match self {
            Self::Untouchable(word) => word.into(),
            _ => format!("{self:?}"),
        }
    }
}

impl Error {
    pub fn is(&self, reason: Reason) -> bool {
        matches!(self, Self::Failed(cause) | Self::Unfinished(cause) if cause.reason == reason)
    }

    /// For when the backup may be whole: an outage must not get it marked as failed, and then cleaned.
    pub fn outage_is_not_final(self) -> Self {
        match self {
            Self::Failed(cause) if cause.reason == Reason::StorageUnavailable => Self::Unfinished(cause),
            other => other,
        }
    }
}

impl From<windlass_backup_protocol::BadPlace> for Error {
    fn from(fault: windlass_backup_protocol::BadPlace) -> Self {
        Reason::InvalidSpec.because(fault)
    }
}

/// Names the file in an error from one of the pod's volumes.
pub fn on_volume(path: &std::path::Path) -> impl Fn(std::io::Error) -> Error + use<> {
    let path = path.display().to_string();
    move |error| match error.kind() {
        std::io::ErrorKind::PermissionDenied => Reason::VolumeError
            .because(format!("{path}: {error}; podSecurityContext sets the Job's user and fsGroup")),
        _ => Reason::VolumeError.because(format!("{path}: {error}")),
    }
}

/// An error and those behind it, leaving out each that its wrapper has quoted already.
pub fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    let texts = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
    texts
        .reduce(|all, next| if all.contains(&next) { all } else { format!("{all}: {next}") })
        .unwrap_or_default()
}
