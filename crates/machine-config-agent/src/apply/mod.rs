//! Takes the host's disk from one config to another. A revert is the same thing, the other way round.
//!
//! This works from any state between the two configs, so recovering from a crash is running it again.

mod enablement;
mod entries;
mod grubby;
pub mod kernel_arguments;
mod originals;
mod password;
pub mod prerequisites;
mod room;
mod ssh_keys;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::kernel_arguments::BootLoader;
use self::originals::Originals;
use crate::config::{Config, Diff, Entry};
use crate::error::{Error, Result};
use crate::host::Host;

#[derive(Clone, Copy)]
pub struct Transition<'a> {
    pub from: &'a Config,
    pub to: &'a Config,
    /// The account that stands for the configs' user `core`.
    pub account: &'a str,
    /// Also redo the parts in which the configs agree.
    pub forced: bool,
}

impl Transition<'_> {
    /// Finds, before a node is drained, what this host would refuse. Changes nothing.
    pub fn check(&self, host: &Host) -> Result<()> {
        for (path, entry) in &self.to.entries {
            originals::check_name(path)?;
            entries::check_owners(host, path, entry)?;
            if let Entry::HardLink { target } = entry
                && !self.to.entries.contains_key(target)
            {
                entries::hard_link_target(host, target)?;
            }
        }
        prerequisites::check_runtime(host, self.from, self.to)?;
        room::check(&Originals::load(host)?, self.from, self.to)?;
        if self.changes_ssh_keys() {
            ssh_keys::check(host, self.account, &self.to.login.ssh_keys)?;
        }
        if self.changes_password() && self.to.login.password_hash.is_some() {
            host.account(self.account)?;
        }
        if self.changes_kernel_arguments() {
            BootLoader::of(host)?.check(&self.to.kernel_arguments)?;
            let line = host.kernel_command_line()?;
            kernel_arguments::check_length(&self.from.kernel_arguments, &self.to.kernel_arguments, &line)?;
        }
        Ok(())
    }

    /// Stops at the first failure.
    pub fn apply(&self, host: &Host) -> Result<()> {
        self.converge(host, self.to.login.password_hash.as_deref().map(String::as_str), &mut |outcome| {
            outcome
        })
    }

    /// Undoes all or part of [`Self::apply`]. It carries on past a failure, to mend as much as it can.
    pub fn revert(&self, host: &Host, password_hash_before: Option<&str>) -> Result<()> {
        let mut first_failure: Option<Error> = None;
        Self { from: self.to, to: self.from, ..*self }.converge(
            host,
            password_hash_before,
            &mut |outcome| {
                first_failure = first_failure.take().or(outcome.err());
                Ok(())
            },
        )?;
        first_failure.map_or(Ok(()), Err)
    }

    fn converge(
        &self,
        host: &Host,
        hash: Option<&str>,
        judge: &mut dyn FnMut(Result<()>) -> Result<()>,
    ) -> Result<()> {
        let originals = &mut Originals::load(host)?;
        for path in self.from.entries.keys().chain(self.to.entries.keys()) {
            judge(host.place(path).and_then(|place| place.map_or(Ok(()), |place| place.sweep())))?;
        }
        let redo_enablement = self.changes_enablement();
        if redo_enablement {
            judge(enablement::restore(originals))?;
        }

        // Old paths go first: a new one may be the same spot by another name, or lie below an old file.
        let stale = self.stale_paths();
        for path in stale.iter().filter(|path| !self.from.entries.get(**path).is_some_and(is_folder)) {
            judge(originals.restore(path))?;
        }
        let folders: BTreeSet<_> = stale.iter().flat_map(|path| path.ancestors()).collect();
        let released = folders.into_iter().rev().filter_map(|folder| {
            let wanted = self.to.entries.get(folder);
            let still_a_parent = wanted.is_none() && needs_folder(self.to, folder);
            (!wanted.is_some_and(is_folder) && (!still_a_parent || stale.contains(folder)))
                .then_some((folder, still_a_parent))
        });
        judge(originals.restore_folders(released, self.from))?;
        judge(originals.take_folders(self.to))?;

        // A hard link needs its target, and rewriting the target breaks it.
        let (hard_links, others): (Vec<_>, Vec<_>) =
            self.to.entries.iter().partition(|(_, entry)| matches!(entry, Entry::HardLink { .. }));
        for (path, entry) in others.into_iter().chain(hard_links) {
            judge(entries::put(originals, path, entry, self.from.entries.get(path)))?;
        }
        if redo_enablement {
            judge(enablement::apply(originals, &self.to.enablement))?;
        }

        if self.changes_ssh_keys() {
            judge(ssh_keys::apply(originals, self.account, &self.to.login.ssh_keys))?;
        }
        if self.changes_password() {
            judge(password::apply(host, self.account, hash))?;
        }
        if self.changes_kernel_arguments() {
            judge(
                BootLoader::of(host).and_then(|loader| loader.apply(originals, &self.to.kernel_arguments)),
            )?;
        }
        Ok(())
    }

    /// The paths that get their original back, for good or before they are used for something else.
    fn stale_paths(&self) -> BTreeSet<&Path> {
        let is_stale = |(path, old): &(&PathBuf, &Entry)| match self.to.entries.get(*path) {
            None => true,
            Some(new @ (Entry::Unmasked | Entry::Absent)) => new != *old,
            Some(new) => is_folder(new) != is_folder(old),
        };
        self.from.entries.iter().filter(is_stale).map(|(path, _)| path.as_path()).collect()
    }

    fn changes_enablement(&self) -> bool {
        self.forced || Diff::between(self.from, self.to).touches_units()
    }

    pub fn changes_ssh_keys(&self) -> bool {
        self.changes(|config| &config.login.ssh_keys)
    }

    pub fn changes_password(&self) -> bool {
        self.changes(|config| &config.login.password_hash)
    }

    pub fn changes_kernel_arguments(&self) -> bool {
        self.changes(|config| &config.kernel_arguments)
    }

    fn changes<T: PartialEq + Default>(&self, part: fn(&Config) -> &T) -> bool {
        part(self.from) != part(self.to) || (self.forced && *part(self.to) != T::default())
    }
}

fn is_folder(entry: &Entry) -> bool {
    entry.as_folder().is_some()
}

/// Paths sort by component, so what lies below a path follows it directly.
fn at_or_below<'a>(config: &'a Config, path: &'a Path) -> impl Iterator<Item = &'a Entry> {
    let following = config.entries.range(path.to_owned()..);
    following.take_while(move |(other, _)| other.starts_with(path)).map(|(_, entry)| entry)
}

fn needs_folder(config: &Config, folder: &Path) -> bool {
    at_or_below(config, folder).any(|entry| !matches!(entry, Entry::Absent | Entry::Unmasked))
}

/// The first way in which the disk differs from the config in effect.
pub fn drift(host: &Host, config: &Config) -> Result<Option<String>> {
    for (path, entry) in &config.entries {
        if let Some(mismatch) = entries::mismatch(host, path, entry)? {
            return Ok(Some(mismatch));
        }
    }
    for (path, target) in Originals::load(host)?.ledger().unit_links.added_links() {
        if !host.item(path)?.links_to(target) {
            return Ok(Some(format!(
                "content mismatch for {}: the unit is no longer enabled",
                path.display()
            )));
        }
    }
    Ok(None)
}

/// The paths that [`drift`] looks at.
pub fn managed_paths(host: &Host, config: &Config) -> Result<BTreeSet<PathBuf>> {
    let originals = Originals::load(host)?;
    let links = originals.ledger().unit_links.added_links().map(|(path, _)| path.to_owned());
    Ok(config.entries.keys().cloned().chain(links).collect())
}
