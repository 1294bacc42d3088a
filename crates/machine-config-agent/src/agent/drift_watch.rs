//! Wakes the agent when a managed path changes. Whether that is drift is for the next pass to say.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::retry_on_intr;

use crate::error::{IoContext, Result};
use crate::host::Host;

/// A file that is rewritten without pause costs one pass in this time.
const QUIET: Duration = Duration::from_millis(200);

/// Each watch, with a name in its folder that matters.
type Names = HashSet<(i32, OsString)>;

/// Watches folders, as an editor replaces the file that it saves.
pub struct DriftWatch {
    inotify: OwnedFd,
    names: Mutex<Names>,
}

impl DriftWatch {
    pub fn new() -> io::Result<Self> {
        Ok(Self { inotify: inotify::init(CreateFlags::CLOEXEC)?, names: Mutex::default() })
    }

    /// Watches these paths and no others. One whose folder is missing is watched from the nearest that is there.
    pub fn follow(&self, host: &Host, paths: &BTreeSet<PathBuf>) -> Result<()> {
        let changes = WatchFlags::MODIFY
            | WatchFlags::ATTRIB
            | WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE;
        let mut names = self.names.lock();
        let mut wanted = Names::new();
        // Folders too, since moving one takes its files away without an event inside it.
        for path in paths.iter().flat_map(|path| path.ancestors()).collect::<BTreeSet<_>>() {
            let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { continue };
            let Some(folder) = host.open_folder(parent)? else { continue };
            let by_descriptor = format!("/proc/self/fd/{}", folder.as_raw_fd());
            let watch = inotify::add_watch(&self.inotify, by_descriptor, changes).doing("watch", parent)?;
            wanted.insert((watch, name.to_owned()));
        }
        let watches = |names: &Names| names.iter().map(|(watch, _)| *watch).collect::<HashSet<_>>();
        for unused in watches(&names).difference(&watches(&wanted)) {
            // The kernel has already dropped the watch of a deleted folder.
            _ = inotify::remove_watch(&self.inotify, *unused);
        }
        *names = wanted;
        Ok(())
    }

    /// Blocks for good, calling `wake` after changes.
    pub fn forward(&self, wake: impl Fn()) {
        while let Ok(mattered) =
            self.next_batch().inspect_err(|error| tracing::error!(%error, "inotify failed"))
        {
            if mattered {
                wake();
                std::thread::sleep(QUIET);
            }
        }
    }

    /// Waits for events, and says whether one of them mattered.
    fn next_batch(&self) -> io::Result<bool> {
        let mut buffer = [MaybeUninit::uninit(); 1 << 16];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        let matters = |event: inotify::Event| {
            let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()).to_owned());
            event.events().contains(ReadFlags::QUEUE_OVERFLOW)
                || name.is_some_and(|name| self.names.lock().contains(&(event.wd(), name)))
        };
        while !retry_on_intr(|| events.next().map(matters))? {
            if events.is_buffer_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;
    use crate::host::Native;

    #[test]
    fn an_edit_a_replacement_and_a_moved_folder_matter_and_a_neighbour_does_not() {
        let edit: fn(&Path) -> io::Result<()> = |app| fs::write(app.join("app.conf"), "edited");
        let replace = |app: &Path| fs::rename(app.join("other"), app.join("app.conf"));
        let move_folder = |app: &Path| fs::rename(app, app.with_extension("old"));
        let edit_neighbour = |app: &Path| fs::write(app.join("other"), "edited");
        for (change, matters) in [(edit, true), (replace, true), (move_folder, true), (edit_neighbour, false)]
        {
            let root = tempfile::tempdir().unwrap();
            let app = root.path().join("etc/app");
            fs::create_dir_all(&app).unwrap();
            ["app.conf", "other"].iter().for_each(|name| fs::write(app.join(name), "text").unwrap());
            let watch = DriftWatch::new().unwrap();
            watch
                .follow(&Host::open(root.path(), Native).unwrap(), &["/etc/app/app.conf".into()].into())
                .unwrap();

            change(&app).unwrap();

            assert_eq!(watch.next_batch().unwrap(), matters);
        }
    }
}
