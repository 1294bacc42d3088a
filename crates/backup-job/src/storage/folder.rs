//! What object_store cannot do for a mounted folder: it follows symbolic links, hides some names and syncs nothing.

use std::{fs, io, path::Path};

use crate::error::{Reason, Result, on_volume};

pub fn is_in_use(mount: &Path, folder: &Path) -> Result<bool> {
    require(mount)?;
    match fs::read_dir(folder) {
        Ok(mut entries) => {
            Ok(entries.any(|entry| !entry.is_ok_and(|entry| entry.file_name() == "lost+found")))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(on_volume(folder)(error)),
    }
}

fn require(mount: &Path) -> Result<()> {
    let absent = || Reason::BucketNotFound.because(format!("no volume is mounted at {}", mount.display()));
    mount.is_dir().then_some(()).ok_or_else(absent)
}

pub async fn each_under(top: &Path, mut visit: impl FnMut(&str, u64)) -> Result<()> {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        let mut entries = tokio::fs::read_dir(&folder).await.map_err(on_volume(&folder))?;
        while let Some(entry) = entries.next_entry().await.map_err(on_volume(&folder))? {
            let (path, found) = (entry.path(), entry.metadata().await.map_err(on_volume(&folder))?);
            if !found.is_dir() {
                visit(&path.strip_prefix(top).unwrap_or(&path).to_string_lossy(), found.len());
            } else if entry.file_name() != "lost+found" {
                folders.push(path);
            }
        }
    }
    Ok(())
}

/// Links within the folder are removed and not followed.
pub fn remove_folder(mount: &Path, folder: &Path) -> Result<()> {
    refuse_links(mount, folder)?;
    unless_absent(fs::remove_dir_all(folder)).map_err(on_volume(folder))
}

/// With what an upload that was cut short left beside it: `name#1` by object_store, `name.tmp` by upstream.
pub fn remove_file(mount: &Path, file: &Path) -> Result<()> {
    let (folder, name) =
        (file.parent().unwrap_or(mount), file.file_name().unwrap_or_default().to_string_lossy());
    refuse_links(mount, folder)?;
    let is_ours = |suffix: &str| {
        ["", ".tmp"].contains(&suffix)
            || suffix.strip_prefix('#').is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let remove = || {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().strip_prefix(&*name).is_some_and(is_ours) {
                unless_absent(fs::remove_file(entry.path()))?;
            }
        }
        Ok(())
    };
    unless_absent(remove()).map_err(on_volume(file))
}

pub fn sync(file: &Path) -> Result<()> {
    file.ancestors().take(2).try_for_each(|path| fs::File::open(path)?.sync_all()).map_err(on_volume(file))
}

/// What a link leads to may be another backup, or lie outside the volume.
fn refuse_links(mount: &Path, path: &Path) -> Result<()> {
    require(mount)?;
    match path.ancestors().take_while(|step| *step != mount).find(|step| step.is_symlink()) {
        Some(link) => {
            Err(Reason::Untouchable("SymbolicLink").because(format!("{} is a symbolic link", link.display())))
        }
        None => Ok(()),
    }
}

fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
