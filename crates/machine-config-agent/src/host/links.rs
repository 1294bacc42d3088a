//! Where a path really leads, following only the symlinks that root made.

use std::path::{Component, Path, PathBuf};

use rustix::fs::{OFlags, ResolveFlags};
use rustix::io::Errno;

use super::{Host, Item, Place};
use crate::error::{Error, IoContext, Result};

/// As many as the kernel follows in one path.
const MAX_LINKS: u32 = 40;

impl Host {
    /// `path` with no symlink in it. Its end need not exist.
    pub fn real_path(&self, path: &Path) -> Result<PathBuf> {
        let (mut real, mut links) = (PathBuf::from("/"), 0);
        self.walk(&mut real, path, &mut links)?;
        Ok(real)
    }

    fn walk(&self, real: &mut PathBuf, path: &Path, links: &mut u32) -> Result<()> {
        for component in path.components() {
            match component {
                Component::RootDir => *real = "/".into(),
                Component::ParentDir => _ = real.pop(),
                Component::CurDir | Component::Prefix(_) => {}
                Component::Normal(name) => {
                    real.push(name);
                    let item = self.real_place(real, real)?.map(|place| place.item()).transpose()?;
                    let Some(Item::Link { target, attributes }) = item else { continue };
                    if attributes.uid != self.system.root_uid() {
                        let link = real.display();
                        return Err(Error::Refused(format!(
                            "{link} is a symbolic link that root does not own"
                        )));
                    }
                    *links += 1;
                    if *links > MAX_LINKS {
                        return Err(Errno::LOOP).doing("follow", real);
                    }
                    real.pop();
                    self.walk(real, &target, links)?;
                }
            }
        }
        Ok(())
    }

    /// The spot that `path` names, or `None` if its folder does not exist.
    pub fn place(&self, path: impl AsRef<Path>) -> Result<Option<Place<'_>>> {
        let path = path.as_ref();
        match self.real_place(path, path) {
            Err(Error::Io { cause, .. }) if Errno::from_io_error(&cause) == Some(Errno::LOOP) => {
                self.real_place(&self.real_spot(path)?, path)
            }
            place => place,
        }
    }

    /// `path` with no symlink above its last name.
    pub fn real_spot(&self, path: &Path) -> Result<PathBuf> {
        Ok(self.real_path(path.parent().unwrap_or(path))?.join(path.file_name().unwrap_or_default()))
    }

    /// Fails at any symlink, so none can be slipped in after the walk.
    fn real_place(&self, real: &Path, shown: &Path) -> Result<Option<Place<'_>>> {
        let parent = real.parent().ok_or(Errno::INVAL).doing("change", shown)?;
        let folder = self.resolve(parent, OFlags::DIRECTORY, ResolveFlags::NO_SYMLINKS)?;
        Ok(folder.map(|folder| Place::new(self, folder, shown)))
    }
}
