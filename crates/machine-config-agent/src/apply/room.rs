//! Whether each entry of a config will find its spot free, once the config before it has been taken away.

use std::collections::BTreeMap;
use std::path::Path;

use super::is_folder;
use super::originals::{Originals, in_the_way};
use crate::config::{Config, Entry};
use crate::error::{Error, Result};
use crate::host::Item;

pub fn check(originals: &Originals, from: &Config, to: &Config) -> Result<()> {
    let mut spots = BTreeMap::new();
    for (path, entry) in &to.entries {
        let old_leaf =
            path.ancestors().find(|above| from.entries.get(*above).is_some_and(|old| !is_folder(old)));
        let spot = match old_leaf {
            Some(leaf) => {
                check_original(originals, leaf, path, entry)?;
                originals.host.real_spot(leaf)?.join(path.strip_prefix(leaf).unwrap_or(path))
            }
            None => {
                let spot = originals.host.real_spot(path)?;
                check_host(originals, from, path, entry)?;
                spot
            }
        };
        // The second would save the first as its original.
        if let Some((other, _)) = spots.insert(spot, (path, entry)) {
            return Err(Error::Refused(format!(
                "{} and {} are the same on the host",
                other.display(),
                path.display()
            )));
        }
    }
    // Paths sort by component, so what lies below a path follows it directly.
    for ((upper, (path, entry)), (lower, (other, _))) in spots.iter().zip(spots.iter().skip(1)) {
        if !is_folder(entry) && lower.starts_with(upper) {
            let (other, path) = (other.display(), path.display());
            return Err(Error::Refused(format!(
                "on the host {other} lies below {path}, which is not a directory"
            )));
        }
    }
    Ok(())
}

/// The old config's file or link at `leaf` gives way to its original, which may be no place for a folder.
fn check_original(originals: &Originals, leaf: &Path, path: &Path, entry: &Entry) -> Result<()> {
    match originals.original(leaf)? {
        item @ Item::File { .. } if leaf != path || is_folder(entry) => Err(in_the_way(leaf, &item)),
        item @ Item::Link { .. } if leaf == path && is_folder(entry) => Err(in_the_way(leaf, &item)),
        _ => Ok(()),
    }
}

/// Fails if the host has something at or above `path` that we do not replace.
fn check_host(originals: &Originals, from: &Config, path: &Path, entry: &Entry) -> Result<()> {
    let host = originals.host;
    for above in path.ancestors().skip(1) {
        if host.open_folder(above)?.is_some() {
            break;
        }
        match host.item(above)? {
            Item::Missing => {}
            item => return Err(in_the_way(above, &item)),
        }
    }
    match (entry, host.item(path)?) {
        (Entry::Unmasked, _) | (_, Item::Missing) | (Entry::Folder(_), Item::Folder(_)) => Ok(()),
        (_, Item::Folder(_)) if goes_with(originals, from, path)? => Ok(()),
        (Entry::Folder(_), item) | (_, item @ (Item::Folder(_) | Item::Special)) => {
            Err(in_the_way(path, &item))
        }
        _ => Ok(()),
    }
}

/// Whether nothing is left at `path` once `from` is taken away.
fn goes_with(originals: &Originals, from: &Config, path: &Path) -> Result<bool> {
    if !matches!(originals.host.item(path)?, Item::Folder(_)) {
        return Ok(from.entries.contains_key(path) && originals.original(path)? == Item::Missing);
    }
    if !originals.made_folder(path) || super::at_or_below(from, path).next().is_none() {
        return Ok(false);
    }
    for inside in originals.host.list(path)? {
        if !goes_with(originals, from, &inside)? {
            return Ok(false);
        }
    }
    Ok(true)
}
