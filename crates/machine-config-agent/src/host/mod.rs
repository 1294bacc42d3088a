//! The machine under management: its files and its programs.
//!
//! Every path here is the host's own, and resolves inside the host's root, absolute symlinks included.

mod accounts;
mod boot;
mod links;
mod place;
mod system;

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Dir, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

pub use self::accounts::Account;
pub use self::boot::Boot;
pub use self::place::{Attributes, Item, Place, TEMPORARY};
pub use self::system::{Chroot, Native, ON_HOST, Output, System, exec_on_host};
use crate::error::{Error, IoContext, Result};

pub struct Host {
    root: OwnedFd,
    system: Box<dyn System>,
}

impl Host {
    pub fn open(root: &Path, system: impl System + 'static) -> Result<Self> {
        let root = File::open(root).doing("open the host's root at", root)?.into();
        Ok(Self { root, system: Box::new(system) })
    }

    /// Opens `path`, following symlinks. `None` if nothing is there.
    pub fn open_file(&self, path: impl AsRef<Path>) -> Result<Option<File>> {
        self.resolve(path.as_ref(), OFlags::NONBLOCK, ResolveFlags::empty())
    }

    pub fn open_folder(&self, path: impl AsRef<Path>) -> Result<Option<File>> {
        self.resolve(path.as_ref(), OFlags::DIRECTORY, ResolveFlags::empty())
    }

    fn resolve(&self, path: &Path, flags: OFlags, how: ResolveFlags) -> Result<Option<File>> {
        let flags = flags | OFlags::RDONLY | OFlags::CLOEXEC;
        loop {
            match rustix::fs::openat2(&self.root, path, flags, Mode::empty(), how | ResolveFlags::IN_ROOT) {
                Err(Errno::NOENT | Errno::NOTDIR) => return Ok(None),
                // A rename raced with the walk, so the kernel could not vouch for a `..`.
                Err(Errno::AGAIN) => {}
                opened => return opened.map(|fd| Some(fd.into())).doing("open", path),
            }
        }
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> Result<bool> {
        Ok(self.open_file(path)?.is_some())
    }

    pub fn read(&self, path: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
        let Some(mut file) = self.open_file(&path)? else { return Ok(None) };
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).doing("read", path.as_ref())?;
        Ok(Some(bytes))
    }

    /// The text of a file that must exist.
    pub fn read_text(&self, path: impl AsRef<Path>) -> Result<String> {
        let bytes = self.read(&path)?.ok_or(io::ErrorKind::NotFound).doing("read", path.as_ref())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The paths in a folder, sorted. A missing folder is empty.
    pub fn list(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let folder = folder.as_ref();
        let Some(opened) = self.open_folder(folder)? else { return Ok(Vec::new()) };
        let mut paths = Vec::new();
        for entry in Dir::new(opened).doing("list", folder)? {
            let entry = entry.doing("list", folder)?;
            let name = entry.file_name().to_bytes();
            if name != b"." && name != b".." {
                paths.push(folder.join(std::ffi::OsStr::from_bytes(name)));
            }
        }
        paths.sort();
        Ok(paths)
    }

    /// The spot that `path` names, after making any folders that are missing above it.
    pub fn make_place(&self, path: impl AsRef<Path>) -> Result<Place<'_>> {
        let path = path.as_ref();
        if let Some(place) = self.place(path)? {
            return Ok(place);
        }
        let parent = self.make_place(path.parent().unwrap_or(path))?;
        parent.put_folder(Attributes::root(0o755))?;
        parent.child(path.file_name().unwrap_or_default())
    }

    /// What is at `path` itself: a symlink there is not followed.
    pub fn item(&self, path: impl AsRef<Path>) -> Result<Item> {
        self.place(path)?.map_or(Ok(Item::Missing), |place| place.item())
    }

    /// Removes a file, link or empty folder, if it is there.
    pub fn remove(&self, path: impl AsRef<Path>) -> Result<()> {
        self.place(path)?.map_or(Ok(()), |place| place.remove())
    }

    /// Runs a program that must succeed, and returns what it printed.
    pub fn run(&self, command: &[&str]) -> Result<String> {
        self.run_with_input(command, b"")
    }

    pub fn run_with_input(&self, command: &[&str], input: &[u8]) -> Result<String> {
        let output = self.output(command, input)?;
        match output.failure {
            None => Ok(output.stdout),
            Some(cause) => Err(Error::Command { command: command.join(" "), cause }),
        }
    }

    /// Runs a program whose answer is what it prints, whatever its exit status.
    pub fn ask(&self, command: &[&str]) -> Result<String> {
        Ok(self.output(command, b"")?.stdout.trim().to_owned())
    }

    fn output(&self, command: &[&str], input: &[u8]) -> Result<Output> {
        let failed =
            |cause: io::Error| Error::Command { command: command.join(" "), cause: cause.to_string() };
        self.system.run(command, input).map_err(failed)
    }

    pub fn unit_property(&self, unit: &str, property: &str) -> Result<String> {
        Ok(self.run(&["systemctl", "show", "--value", "--property", property, "--", unit])?.trim().to_owned())
    }

    pub fn has_program(&self, name: &str) -> Result<bool> {
        for folder in system::PATH.split(':') {
            if self.exists(Path::new(folder).join(name))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn system(&self) -> &dyn System {
        self.system.as_ref()
    }
}
