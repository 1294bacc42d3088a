//! A Job's own folder on the staging volume, which it shares with every Job for the same server.
//!
//! A Job holds a lock in its folder for as long as it lives. A folder whose lock is free is that of a Job
//! that was killed, and the next one removes it. The volume is mounted on one node, so the locks are seen by all.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{
    error::{Result, on_volume},
    storage::blocking,
};

const PREFIX: &str = "windlass-job-";
const LOCK: &str = ".windlass-lock";

/// Removed when it is dropped.
pub struct Workspace {
    /// Closed first, as NFS keeps a folder in which a file is open.
    _lock: File,
    folder: TempDir,
}

impl Workspace {
    pub async fn claim(volume: &Path) -> Result<Self> {
        let owned = volume.to_owned();
        blocking(move || Self::sweep_and_make(&owned)).await.map_err(on_volume(volume))
    }

    fn sweep_and_make(volume: &Path) -> io::Result<Self> {
        // Keeps others from sweeping the new folder before it is locked.
        let turn = lock_file(volume)?;
        turn.lock()?;
        for entry in fs::read_dir(volume)? {
            let entry = entry?;
            let is_a_jobs =
                entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.file_type()?.is_dir();
            if is_a_jobs && lock_file(&entry.path()).is_ok_and(|lock| lock.try_lock().is_ok()) {
                let removed = fs::remove_dir_all(entry.path());
                _ = removed
                    .map_err(|error| tracing::warn!("cannot remove {}: {error}", entry.path().display()));
            }
        }
        let folder = TempDir::with_prefix_in(PREFIX, volume)?;
        let lock = lock_file(folder.path())?;
        lock.lock()?;
        Ok(Self { _lock: lock, folder })
    }

    /// A new folder within it.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::create_dir(&path).map_err(on_volume(&path))?;
        Ok(path)
    }
}

fn lock_file(folder: &Path) -> io::Result<File> {
    File::options().append(true).create(true).open(folder.join(LOCK))
}
