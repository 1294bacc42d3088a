//! Which data a Backup may delete, as far as the Backup itself can tell. The controller also looks at the others.

use windlass_api::tidb::Backup;

use crate::{BadPlace, Mode, Outcome, Place, Tso, keys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CleanPolicy {
    Retain,
    OnFailure,
    Delete,
}

impl CleanPolicy {
    pub fn named(name: &str) -> Self {
        match name {
            "Delete" => Self::Delete,
            "OnFailure" => Self::OnFailure,
            _ => Self::Retain,
        }
    }

    /// Whether a Backup's data is to go with it. A log that was ever started has not failed.
    pub fn discards(self, mode: Mode, outcome: Option<Outcome>, commit: Option<Tso>) -> bool {
        let has_failed =
            if mode == Mode::Log { commit.is_none() } else { outcome != Some(Outcome::Complete) };
        self == Self::Delete || (self == Self::OnFailure && has_failed)
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Untouchable {
    #[error("{0} has no prefix, so all that is there would be deleted")]
    EmptyPrefix(Place),
    #[error("{0} held other objects before this Backup wrote to it")]
    WasInUse(Place),
    #[error("the data was written to {written}, and the spec now names {named}")]
    Moved { written: Place, named: Place },
    #[error("the storage cannot be told: {0}")]
    Unknown(#[from] BadPlace),
}

impl Untouchable {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::EmptyPrefix(_) => "EmptyPrefix",
            Self::WasInUse(_) => "SharedPrefix",
            Self::Moved { .. } | Self::Unknown(_) => "StorageChanged",
        }
    }
}

/// The prefix that br wrote to, or a dump's one object. `None` if nothing was written.
pub fn own_data(backup: &Backup) -> Result<Option<Place>, Untouchable> {
    let Some(path) = backup.status.as_ref().map(|status| &status.backup_path).filter(|path| !path.is_empty())
    else {
        return Ok(None);
    };
    let storage = &backup.spec.job.storage;
    let (written, named): (Place, _) = (path.parse()?, Place::of(storage)?);
    let is_dump = backup.spec.job.br.is_none();
    let is_where_named =
        if is_dump { named.contains(&written) && named != written } else { named == written };
    if !is_where_named {
        Err(Untouchable::Moved { written, named })
    } else if written == Place::root_of(storage)? {
        Err(Untouchable::EmptyPrefix(written))
    } else if backup
        .metadata
        .annotations
        .as_ref()
        .is_some_and(|all| all.contains_key(keys::PREFIX_WAS_IN_USE))
    {
        Err(Untouchable::WasInUse(written))
    } else {
        Ok(Some(written))
    }
}
