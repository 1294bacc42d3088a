//! Whose data a prefix holds. The controller knows only the Backups that still exist, so the storage has the last word.

use kube::ResourceExt;
use windlass_api::tidb::Backup;
use windlass_backup_protocol::{Mode, Phase, Place, Stages, Tso, keys::PREFIX_WAS_IN_USE};

use crate::{
    br::{Key, Meta},
    dump::archive::EXTENSION,
    error::{Error, Reason, Result},
    storage::Storage,
};

/// Where an earlier attempt began to write.
pub fn claimed(backup: &Backup) -> Option<Place> {
    backup.status.as_ref()?.backup_path.parse().ok()
}

/// Stored before the first byte is written. What an earlier attempt found there still counts.
pub fn claim(backup: &mut Backup, place: &Place, is_in_use: bool) {
    if claimed(backup).as_ref() != Some(place) {
        backup.status.get_or_insert_default().backup_path = place.to_string();
        if is_in_use {
            disown(backup);
        } else if let Some(annotations) = &mut backup.metadata.annotations {
            annotations.remove(PREFIX_WAS_IN_USE);
        }
    }
}

pub fn disown(backup: &mut Backup) {
    backup.annotations_mut().insert(PREFIX_WAS_IN_USE.into(), "true".into());
}

pub fn shared(prefix: &Place, what: &str) -> Error {
    Reason::Untouchable("SharedPrefix").because(format!("{prefix} holds {what}, so nothing there is deleted"))
}

/// Deletes the prefix that `own_data` has granted, unless it holds a backup that this Backup has not reported.
pub async fn remove_own(storage: &Storage<'_>, backup: &Backup, prefix: &Place) -> Result<()> {
    if storage.is_in_use(prefix).await? {
        let (mut has_meta, mut has_log, mut nested) = (false, false, None);
        let note = |name: &str, size| {
            has_meta |= name == "backupmeta";
            has_log |= name.starts_with("v1/");
            if size > 0 && (name.ends_with("/backupmeta") || name.ends_with(EXTENSION)) {
                nested = Some(name.to_owned());
            }
        };
        storage.each_under(prefix, note).await?;
        if let Some(name) = nested {
            return Err(shared(prefix, &format!("another backup, {name}")));
        }
        if has_meta && !is_own_or_worthless(storage, backup, prefix, has_log).await? {
            return Err(shared(prefix, "a backup that this Backup has not reported as its own"));
        }
    }
    storage.remove_prefix(prefix, &backup.spec.clean_option.clone().unwrap_or_default()).await
}

async fn is_own_or_worthless(
    storage: &Storage<'_>,
    backup: &Backup,
    prefix: &Place,
    has_log: bool,
) -> Result<bool> {
    let reported = backup.status.as_ref().and_then(|status| Tso::stored(&status.job.commit_ts));
    let is_log = Mode::named(&backup.spec.backup_mode) == Mode::Log;
    // The key may be gone by now, and is not needed to delete.
    let key = backup.spec.job.br.as_ref().filter(|_| !is_log).and_then(|br| Key::among(&br.options).ok()?);
    let meta = match Meta::read(storage, prefix, key.as_ref()).await {
        // br writes the file whole or not at all, so it is under another key.
        Err(error) if error.is(Reason::BackupDamaged) => return Ok(reported.is_some()),
        read => read?,
    };
    match (meta.end, reported) {
        (None, None) => Ok(!has_log),
        (None, Some(_)) => Ok(is_log && meta.start == reported),
        (Some(_), Some(_)) => Ok(!is_log && meta.end == reported),
        (Some(_), None) => match meta.verify(storage, prefix, key.as_ref()).await {
            Err(error) if error.is(Reason::BackupDamaged) => Ok(true),
            whole => whole.map(|whole| !whole.checksums_agree && has_failed_its_checksum(backup)),
        },
    }
}

/// br writes `backupmeta` first and compares afterwards, so such a snapshot looks whole.
fn has_failed_its_checksum(backup: &Backup) -> bool {
    let failure = backup.status.as_ref().and_then(|status| status.job.reached(Phase::Failed));
    failure.is_some_and(|failure| failure.message.contains("backup checksum mismatch"))
}
