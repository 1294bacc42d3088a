//! One name in one open folder, and the durable ways to change what it holds.
//!
//! Nothing here follows a symlink. A change is made under a temporary name, flushed and renamed, and then the
//! folder is flushed, so a power cut leaves either the old item or the new one.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, FileType, Gid, Mode, OFlags, Stat, Uid, XattrFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};
use windlass_ignition::Directory;

use super::Host;
use crate::error::{IoContext, Result};

/// Writers hold the journal's lock, so one name is enough, and a leftover is easy to find.
pub const TEMPORARY: &str = ".windlass-tmp";
/// The kernel's limit on an extended attribute, and on the list of their names.
const XATTR_MAX: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attributes {
    pub mode: u32,
    pub uid: u32,
    pub gid: u32,
}

impl Attributes {
    /// Owned by the user that we run as, which on a node is root.
    pub fn root(mode: u32) -> Self {
        Self { mode, uid: rustix::process::geteuid().as_raw(), gid: rustix::process::getegid().as_raw() }
    }

    /// Takes from `other` the attributes that `folder` declares.
    pub fn with(self, folder: &Directory, other: Self) -> Self {
        Self {
            mode: if folder.mode.is_some() { other.mode } else { self.mode },
            uid: if folder.user.is_some() { other.uid } else { self.uid },
            gid: if folder.group.is_some() { other.gid } else { self.gid },
        }
    }

    fn of(stat: &Stat) -> Self {
        Self { mode: stat.st_mode & 0o7777, uid: stat.st_uid, gid: stat.st_gid }
    }

    fn give_to(self, file: &File) -> io::Result<()> {
        // In this order, because a change of owner clears the setuid bit.
        fs::fchown(file, Some(Uid::from_raw(self.uid)), Some(Gid::from_raw(self.gid)))?;
        Ok(fs::fchmod(file, Mode::from_raw_mode(self.mode))?)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Missing,
    File {
        attributes: Attributes,
        inode: (u64, u64),
    },
    Link {
        target: PathBuf,
        attributes: Attributes,
    },
    Folder(Attributes),
    /// A device, socket or pipe.
    Special,
}

impl Item {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Missing => "nothing",
            Self::File { .. } => "a file",
            Self::Link { .. } => "a symbolic link",
            Self::Folder(_) => "a directory",
            Self::Special => "a device, socket or pipe",
        }
    }

    pub fn links_to(&self, wanted: impl AsRef<Path>) -> bool {
        matches!(self, Self::Link { target, .. } if target == wanted.as_ref())
    }
}

pub struct Place<'a> {
    host: &'a Host,
    folder: File,
    path: PathBuf,
}

impl<'a> Place<'a> {
    pub(super) fn new(host: &'a Host, folder: File, path: &Path) -> Self {
        Self { host, folder, path: path.to_owned() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    /// A name inside the folder that is here.
    pub fn child(&self, name: impl AsRef<Path>) -> Result<Place<'a>> {
        Ok(Place::new(self.host, self.open_with(OFlags::DIRECTORY)?, &self.path.join(name)))
    }

    pub fn item(&self) -> Result<Item> {
        let stat = match fs::statat(&self.folder, self.name(), AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => return Ok(Item::Missing),
            stat => stat.doing("look at", &self.path)?,
        };
        let attributes = Attributes::of(&stat);
        Ok(match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Item::File { attributes, inode: (stat.st_dev, stat.st_ino) },
            FileType::Directory => Item::Folder(attributes),
            FileType::Symlink => {
                let target = fs::readlinkat(&self.folder, self.name(), []).doing("read", &self.path)?;
                Item::Link { target: std::ffi::OsString::from_vec(target.into_bytes()).into(), attributes }
            }
            _ => Item::Special,
        })
    }

    pub fn open(&self) -> Result<File> {
        self.open_with(OFlags::NONBLOCK)
    }

    fn open_with(&self, flags: OFlags) -> Result<File> {
        let flags = flags | OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        fs::openat(&self.folder, self.name(), flags, Mode::empty()).map(File::from).doing("open", &self.path)
    }

    /// At most `limit` bytes of the file that is here.
    pub fn read(&self, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.take(limit).read_to_end(&mut bytes).doing("read", &self.path)?;
        Ok(bytes)
    }

    pub fn holds(&self, bytes: &[u8]) -> Result<bool> {
        Ok(self.read(bytes.len() as u64 + 1)? == bytes)
    }

    /// Compares piece by piece, as an original may be larger than our memory.
    pub fn holds_same_as(&self, other: &Place) -> Result<bool> {
        let piece = |file: &File| {
            let mut bytes = Vec::new();
            file.take(1 << 16).read_to_end(&mut bytes).map(|_| bytes).doing("compare", &self.path)
        };
        let (ours, theirs) = (self.open()?, other.open()?);
        loop {
            let (ours, theirs) = (piece(&ours)?, piece(&theirs)?);
            if ours != theirs || ours.is_empty() {
                return Ok(ours == theirs);
            }
        }
    }

    pub fn put_bytes(&self, bytes: &[u8], attributes: Attributes) -> Result<()> {
        self.put_file(|file| {
            file.write_all(bytes)?;
            attributes.give_to(file)
        })
    }

    pub fn put_stream(&self, mut source: File, attributes: Attributes) -> Result<()> {
        self.put_file(|file| {
            io::copy(&mut source, file)?;
            attributes.give_to(file)
        })
    }

    /// Copies a file or symlink with its owner, and a file's mode, time and extended attributes.
    pub fn put_copy(&self, source: &Place) -> Result<()> {
        match source.item()? {
            Item::Link { target, attributes } => self.put_link(&target, attributes),
            Item::File { attributes, .. } => {
                let mut source = source.open()?;
                self.put_file(|file| {
                    io::copy(&mut source, file)?;
                    attributes.give_to(file)?;
                    copy_extended_attributes(&source, file)?;
                    file.set_modified(source.metadata()?.modified()?)
                })
            }
            other => Err(io::Error::other(format!("it is {}", other.kind()))).doing("copy", &source.path),
        }
    }

    fn put_file(&self, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        self.replace(|| {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = fs::openat(&self.folder, TEMPORARY, flags, Mode::RUSR | Mode::WUSR)?.into();
            fill(&mut file)?;
            file.sync_all()
        })
    }

    pub fn put_link(&self, target: &Path, owner: Attributes) -> Result<()> {
        self.replace(|| {
            fs::symlinkat(target, &self.folder, TEMPORARY)?;
            let (uid, gid) = (Uid::from_raw(owner.uid), Gid::from_raw(owner.gid));
            Ok(fs::chownat(&self.folder, TEMPORARY, Some(uid), Some(gid), AtFlags::SYMLINK_NOFOLLOW)?)
        })
    }

    pub fn put_hard_link(&self, target: &Place) -> Result<()> {
        self.replace(|| {
            Ok(fs::linkat(&target.folder, target.name(), &self.folder, TEMPORARY, AtFlags::empty())?)
        })
    }

    fn replace(&self, make_temporary: impl FnOnce() -> io::Result<()>) -> Result<()> {
        self.sweep()?;
        let replaced = self.change("write", make_temporary).and_then(|()| {
            self.commit("write", || fs::renameat(&self.folder, TEMPORARY, &self.folder, self.name()))
        });
        // A full disk is not helped by keeping half a file.
        replaced.inspect_err(|_| drop(self.sweep()))
    }

    /// Makes a folder here, or gives the one that is here these attributes.
    pub fn put_folder(&self, attributes: Attributes) -> Result<()> {
        if self.item()? == Item::Missing {
            let mode = Mode::from_raw_mode(attributes.mode);
            self.commit("create", || fs::mkdirat(&self.folder, self.name(), mode))?;
        }
        if self.item()? == Item::Folder(attributes) {
            return Ok(());
        }
        let folder = self.open_with(OFlags::DIRECTORY)?;
        self.change("set the mode and owner of", || {
            attributes.give_to(&folder).and_then(|()| folder.sync_all())
        })
    }

    /// Removes a file, link or empty folder. A folder that holds anything stays.
    pub fn remove(&self) -> Result<()> {
        let flags = match self.item()? {
            Item::Missing => return Ok(()),
            Item::Folder(_) => AtFlags::REMOVEDIR,
            _ => AtFlags::empty(),
        };
        self.commit("remove", || match fs::unlinkat(&self.folder, self.name(), flags) {
            Err(Errno::NOTEMPTY | Errno::BUSY) if flags == AtFlags::REMOVEDIR => Ok(()),
            removed => removed,
        })
    }

    /// Removes what an interrupted write left in this folder.
    pub fn sweep(&self) -> Result<()> {
        if fs::statat(&self.folder, TEMPORARY, AtFlags::SYMLINK_NOFOLLOW).is_err() {
            return Ok(());
        }
        self.commit("clean up beside", || fs::unlinkat(&self.folder, TEMPORARY, AtFlags::empty()))
    }

    fn commit(&self, verb: &'static str, change: impl FnOnce() -> Result<(), Errno>) -> Result<()> {
        self.change(verb, || change().map_err(io::Error::from).and_then(|()| self.folder.sync_all()))
    }

    fn change(&self, verb: &'static str, change: impl FnOnce() -> io::Result<()>) -> Result<()> {
        self.host.system.before_change(&self.path).and_then(|()| change()).doing(verb, &self.path)
    }
}

/// Carries over SELinux labels, ACLs and capabilities, where both file systems have them.
fn copy_extended_attributes(from: &File, to: &File) -> io::Result<()> {
    let (mut names, mut value) = (vec![0; XATTR_MAX], vec![0; XATTR_MAX]);
    let length = match fs::flistxattr(from, &mut names[..]) {
        Err(Errno::NOTSUP) => 0,
        length => length?,
    };
    for name in
        names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(OsStr::from_bytes)
    {
        let length = fs::fgetxattr(from, name, &mut value[..])?;
        match fs::fsetxattr(to, name, &value[..length], XattrFlags::empty()) {
            Err(Errno::NOTSUP) => {}
            set => set?,
        }
    }
    Ok(())
}
