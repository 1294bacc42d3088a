//! What the host had before any config touched it.
//!
//! An original is saved before the first change and forgotten after it is back, so both can be repeated after a
//! crash. Files and symlinks are kept in upstream's layout, and the rest in a ledger of our own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use windlass_ignition::Directory;

use super::{enablement, grubby, ssh_keys};
use crate::config::{Config, Entry};
use crate::error::{Error, Result};
use crate::host::{Attributes, Host, Item, Place, TEMPORARY};
use crate::store::{self, LEDGER, NO_ORIGINALS, ORIGINALS};

pub const FOLDER_MODE: u32 = 0o755;
const NAME_BYTES: usize = 255;
const PATH_BYTES: usize = 4095;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ledger {
    /// The earlier attributes of each folder that we changed; `None` for one that we made.
    folders: BTreeMap<PathBuf, Option<Attributes>>,
    pub unit_links: enablement::Record,
    pub ssh_keys: Option<ssh_keys::Record>,
    pub grubby: grubby::Record,
}

pub struct Originals<'a> {
    pub host: &'a Host,
    ledger: Ledger,
}

impl<'a> Originals<'a> {
    pub fn load(host: &'a Host) -> Result<Self> {
        Ok(Self { host, ledger: store::load(host, LEDGER)?.unwrap_or_default() })
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn note(&mut self, edit: impl FnOnce(&mut Ledger)) -> Result<()> {
        let mut edited = self.ledger.clone();
        edit(&mut edited);
        if edited != self.ledger {
            store::save(self.host, LEDGER, &edited)?;
            self.ledger = edited;
        }
        Ok(())
    }

    /// Saves the file or symlink at `path`, or the fact that there is none, unless that was done before.
    pub fn take(&mut self, path: &Path) -> Result<Place<'a>> {
        let place = self.make_parents(path)?;
        let item = place.item()?;
        if matches!(item, Item::Folder(_) | Item::Special) {
            return Err(in_the_way(path, &item));
        }
        if self.host.item(backup(path))? == Item::Missing && self.host.item(marker(path))? == Item::Missing {
            match item {
                Item::Missing => {
                    self.host.make_place(marker(path))?.put_bytes(b"", Attributes::root(0o644))?
                }
                _ => self.backup_place(path)?.put_copy(&place)?,
            }
        }
        Ok(place)
    }

    fn backup_place(&self, path: &Path) -> Result<Place<'a>> {
        // The original may have relied on its folder to keep others out.
        self.host.make_place(ORIGINALS)?.put_folder(Attributes::root(0o700))?;
        self.host.make_place(backup(path))
    }

    /// Puts back what [`Self::take`] saved. A path that was never taken is left alone.
    pub fn restore(&self, path: &Path) -> Result<()> {
        if let Some(saved) = self.host.place(backup(path))?
            && saved.item()? != Item::Missing
        {
            let place = self.host.make_place(path)?;
            // Where the change could not be written, nor can this; and there it need not be.
            if !same(&saved, &place)? {
                place.put_copy(&saved)?;
            }
            // The marker goes first: left alone, it would say to delete the original.
            self.host.remove(marker(path))?;
            return saved.remove();
        }
        if self.host.item(marker(path))? != Item::Missing {
            self.host.remove(path)?;
            self.host.remove(marker(path))?;
        }
        Ok(())
    }

    /// What [`Self::restore`] would leave at `path`.
    pub fn original(&self, path: &Path) -> Result<Item> {
        match self.host.item(backup(path))? {
            Item::Missing if self.host.item(marker(path))? == Item::Missing => self.host.item(path),
            saved => Ok(saved),
        }
    }

    pub fn made_folder(&self, path: &Path) -> bool {
        self.ledger.folders.get(path) == Some(&None)
    }

    /// Does the saving of [`Self::take_folder`] for a whole config, in one write of the ledger.
    pub fn take_folders(&mut self, config: &Config) -> Result<()> {
        let present =
            config.entries.iter().filter(|(_, entry)| !matches!(entry, Entry::Absent | Entry::Unmasked));
        let folders: BTreeSet<_> = present
            .flat_map(|(path, entry)| path.ancestors().skip(entry.as_folder().is_none().into()))
            .collect();
        let mut found = Vec::new();
        for path in folders.into_iter().filter(|path| !self.ledger.folders.contains_key(*path)) {
            match self.host.item(path) {
                Ok(Item::Missing) => found.push((path.to_owned(), None)),
                Ok(Item::Folder(attributes)) if config.entries.contains_key(path) => {
                    found.push((path.to_owned(), Some(attributes)));
                }
                // An obstacle is reported by the entry that meets it.
                _ => {}
            }
        }
        self.note(|ledger| ledger.folders.extend(found))
    }

    /// Saves the attributes of the folder at `path`, or the fact that there is none.
    pub fn take_folder(&mut self, path: &Path) -> Result<Place<'a>> {
        let place = self.make_parents(path)?;
        let original = match place.item()? {
            Item::Missing => None,
            Item::Folder(attributes) => Some(attributes),
            other => return Err(in_the_way(path, &other)),
        };
        if !self.ledger.folders.contains_key(path) {
            self.note(|ledger| _ = ledger.folders.insert(path.to_owned(), original))?;
        }
        Ok(place)
    }

    fn make_parents(&mut self, path: &Path) -> Result<Place<'a>> {
        if let Some(place) = self.host.place(path)? {
            return Ok(place);
        }
        let parent = self.take_folder(path.parent().unwrap_or(path))?;
        parent.put_folder(Attributes::root(FOLDER_MODE))?;
        parent.child(path.file_name().unwrap_or_default())
    }

    /// The folder's attributes, with the earlier ones in place of those that `declared` set.
    pub fn without(&self, declared: Option<&Directory>, place: &Place) -> Result<Attributes> {
        let new = Attributes::root(FOLDER_MODE);
        let Item::Folder(present) = place.item()? else { return Ok(new) };
        let earlier = self.ledger.folders.get(place.path()).copied().flatten().unwrap_or(new);
        Ok(declared.map_or(present, |declared| present.with(declared, earlier)))
    }

    /// Takes back what `from` declared for these folders, each given with whether it is still a parent of ours.
    /// One that we made goes, once it is empty and no such parent. Carries on past a failure.
    pub fn restore_folders<'p>(
        &mut self,
        folders: impl Iterator<Item = (&'p Path, bool)>,
        from: &Config,
    ) -> Result<()> {
        let (mut done, mut outcome) = (BTreeSet::new(), Ok(()));
        for (path, still_a_parent) in folders.filter(|(path, _)| self.ledger.folders.contains_key(*path)) {
            match self.restore_folder(path, from.entries.get(path).and_then(Entry::as_folder), still_a_parent)
            {
                Ok(forget) => done.extend(forget.then_some(path)),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome.and(self.note(|ledger| ledger.folders.retain(|path, _| !done.contains(path.as_path()))))
    }

    /// Says whether the folder can be forgotten.
    fn restore_folder(
        &self,
        path: &Path,
        declared: Option<&Directory>,
        still_a_parent: bool,
    ) -> Result<bool> {
        let Some(place) = self.host.place(path)? else { return Ok(true) };
        if !matches!(place.item()?, Item::Folder(_)) {
            return Ok(true);
        }
        if self.made_folder(path) && !still_a_parent {
            place.remove()?;
            return Ok(place.item()? == Item::Missing);
        }
        place.put_folder(self.without(declared, &place)?)?;
        Ok(!self.made_folder(path))
    }
}

/// Fails for a path whose original could not be kept. It could then not be reverted either.
pub fn check_name(path: &Path) -> Result<()> {
    let marker = marker(path);
    let why = if marker.len() > PATH_BYTES
        || marker.rsplit('/').next().is_some_and(|name| name.len() > NAME_BYTES)
    {
        "is too long to keep an original for"
    } else if path.iter().any(|part| part == TEMPORARY) {
        "has the name of the agent's temporary files"
    } else {
        return Ok(());
    };
    Err(Error::Refused(format!("{} {why}", path.display())))
}

pub fn in_the_way(path: &Path, item: &Item) -> Error {
    Error::Refused(format!("{} is {} on the host", path.display(), item.kind()))
}

fn backup(path: &Path) -> String {
    format!("{ORIGINALS}{}.mcdorig", path.display())
}

fn marker(path: &Path) -> String {
    format!("{NO_ORIGINALS}{}.mcdnoorig", path.display())
}

fn same(saved: &Place, present: &Place) -> Result<bool> {
    Ok(match (saved.item()?, present.item()?) {
        (Item::File { attributes: a, .. }, Item::File { attributes: b, .. }) => {
            a == b && present.holds_same_as(saved)?
        }
        (saved, present) => saved == present,
    })
}
