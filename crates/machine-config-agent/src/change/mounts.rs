//! The file systems that a change was written to. Early in a boot, or after a bad config, some are not there.
//!
//! A revert below a bare mount point would use up the originals and mend nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::apply::Transition;
use crate::config::{Config, Entry};
use crate::error::Result;
use crate::host::Host;

const BOOT_MENU_FOLDER: &str = "/boot/grub";

/// By mount point, the folders on it that the change needs, under the names that it knows them by.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mounts(BTreeMap<PathBuf, BTreeSet<PathBuf>>);

impl Mounts {
    pub fn of(host: &Host, transition: &Transition) -> Result<Self> {
        let entries = transition.from.entries.iter().chain(&transition.to.entries);
        let mut folders: BTreeSet<_> =
            entries.map(|(path, entry)| folder_of(path, entry).to_owned()).collect();
        if transition.changes_kernel_arguments() {
            folders.insert(BOOT_MENU_FOLDER.into());
        }
        if transition.changes_ssh_keys() {
            folders.extend(home(host, transition.account));
        }
        let (mounted, mut mounts) = (host.mount_points()?, Self::default());
        for folder in folders {
            let real = host.real_path(&folder)?;
            if let Some(point) = real.ancestors().find(|above| mounted.contains(*above)) {
                mounts.0.entry(point.to_owned()).or_default().insert(folder);
            }
        }
        mounts.0.remove(Path::new("/"));
        Ok(mounts)
    }

    /// Those that are not mounted now.
    pub fn missing(&self, host: &Host) -> Result<Self> {
        let (mounted, mut missing) = (host.mount_points()?, self.clone());
        missing.0.retain(|point, _| !mounted.contains(point));
        Ok(missing)
    }

    pub fn first(&self) -> Option<&Path> {
        self.0.keys().next().map(PathBuf::as_path)
    }

    /// Takes out of `config` whatever is kept on these file systems.
    pub fn leave_out(&self, host: &Host, account: &str, config: &mut Config) {
        let holds = |folder: &Path| self.0.values().any(|folders| folders.contains(folder));
        config.entries.retain(|path, entry| !holds(folder_of(path, entry)));
        if holds(Path::new(BOOT_MENU_FOLDER)) {
            config.kernel_arguments.clear();
        }
        if home(host, account).is_some_and(|home| holds(&home)) {
            config.login.ssh_keys.clear();
        }
    }
}

fn folder_of<'a>(path: &'a Path, entry: &Entry) -> &'a Path {
    if matches!(entry, Entry::Folder(_)) { path } else { path.parent().unwrap_or(path) }
}

fn home(host: &Host, account: &str) -> Option<PathBuf> {
    host.account(account).ok().map(|account| account.home)
}
