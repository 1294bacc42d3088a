//! What the host had before any config touched it.
//!
//! An original is saved before the first change and forgotten after it is back, so both can be repeated after a
//! crash. Files and symlinks are kept in upstream's layout, and the rest in a ledger of our own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{enablement, grubby, ssh_keys};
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

    /// Saves the attributes of the folder at `path`, or the fact that there is none.
    pub fn take_folder(&mut self, path: &Path) -> Result<Place<'a>> {
        let place = self.make_parents(path)?;
        let original = match place.item()? {
            Item::Missing => None,
            Item::Folder(attributes) => Some(attributes),
            other => return Err(in_the_way(path, &other)),
        };
        self.note(|ledger| _ = ledger.folders.entry(path.to_owned()).or_insert(original))?;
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

    /// Gives a folder its earlier attributes. One that we made goes, once it is empty and no parent of ours.
    pub fn restore_folder(&mut self, path: &Path, still_a_parent: bool) -> Result<()> {
        let Some(original) = self.ledger.folders.get(path).copied() else { return Ok(()) };
        if let Some(place) = self.host.place(path)?
            && matches!(place.item()?, Item::Folder(_))
        {
            match original {
                Some(attributes) => place.put_folder(attributes)?,
                None if still_a_parent => return place.put_folder(Attributes::root(FOLDER_MODE)),
                None => place.remove()?,
            }
            if original.is_none() && place.item()? != Item::Missing {
                return Ok(());
            }
        }
        self.note(|ledger| _ = ledger.folders.remove(path))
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
