//! Writing one entry of a config, and telling whether the host has it.

use std::path::Path;

use windlass_ignition::{Directory, Owner};

use super::originals::Originals;
use crate::config::{Entry, MASK, Owners};
use crate::error::{Error, Result};
use crate::host::{Attributes, Host, Item, Place};

/// Writes only what differs, so a repeat changes nothing and wakes no watcher.
pub fn put(originals: &mut Originals, path: &Path, entry: &Entry, previous: Option<&Entry>) -> Result<()> {
    let host = originals.host;
    match entry {
        Entry::Folder(folder) => {
            let place = originals.take_folder(path)?;
            let base = originals.without(previous.and_then(Entry::as_folder), &place)?;
            place.put_folder(folder_attributes(host, folder, base)?)
        }
        Entry::File { contents, mode, owners } => {
            let (wanted, place) = (attributes(host, *mode, owners)?, originals.take(path)?);
            match place.item()? {
                Item::File { attributes, .. } if attributes == wanted && place.holds(contents)? => Ok(()),
                _ => place.put_bytes(contents, wanted),
            }
        }
        Entry::Link { target, owners } => {
            let (attributes, place) = (attributes(host, 0o777, owners)?, originals.take(path)?);
            let in_place = place.item()? == Item::Link { target: target.clone(), attributes };
            if in_place { Ok(()) } else { place.put_link(target, attributes) }
        }
        Entry::HardLink { target } => {
            let (target, place) = (hard_link_target(host, target)?, originals.take(path)?);
            if place.item()? == target.item()? { Ok(()) } else { place.put_hard_link(&target) }
        }
        Entry::Absent | Entry::Unmasked => match mismatch(host, path, entry)? {
            Some(_) => originals.take(path)?.remove(),
            None => Ok(()),
        },
    }
}

/// Says how the host differs from the entry. As upstream, it does not hold a change of owner against the host.
pub fn mismatch(host: &Host, path: &Path, entry: &Entry) -> Result<Option<String>> {
    let (item, shown) = (host.item(path)?, path.display());
    let same_contents = match (entry, &item) {
        (Entry::File { contents, .. }, Item::File { .. }) => {
            host.place(path)?.map_or(Ok(false), |place| place.holds(contents))?
        }
        (Entry::Link { target, .. }, Item::Link { .. }) => item.links_to(target),
        (Entry::HardLink { target }, Item::File { .. }) => item == host.item(target)?,
        (Entry::Folder(_), Item::Folder(_)) | (Entry::Absent, Item::Missing) => true,
        (Entry::Unmasked, _) => !item.links_to(MASK),
        _ => return Ok(Some(format!("content mismatch for {shown}: found {}", item.kind()))),
    };
    Ok(match (entry, item) {
        _ if !same_contents => Some(format!("content mismatch for {shown}")),
        (
            Entry::File { mode, .. } | Entry::Folder(Directory { mode: Some(mode), .. }),
            Item::File { attributes, .. } | Item::Folder(attributes),
        ) if attributes.mode != *mode => {
            Some(format!("mode mismatch for {shown}: expected {mode:04o}, found {:04o}", attributes.mode))
        }
        _ => None,
    })
}

/// Fails if the entry names an owner whom the host does not know.
pub fn check_owners(host: &Host, path: &Path, entry: &Entry) -> Result<()> {
    let known = match entry {
        Entry::File { owners, .. } | Entry::Link { owners, .. } => attributes(host, 0, owners),
        Entry::Folder(folder) => folder_attributes(host, folder, Attributes::root(0)),
        _ => return Ok(()),
    };
    known.map(drop).map_err(|error| Error::Refused(format!("{}: {error}", path.display())))
}

pub fn hard_link_target<'a>(host: &'a Host, target: &Path) -> Result<Place<'a>> {
    match host.place(target)? {
        Some(place) if matches!(place.item()?, Item::File { .. }) => Ok(place),
        _ => Err(Error::Refused(format!("{}, the target of a hard link, is not a file", target.display()))),
    }
}

/// What `folder` declares, and `base` for the rest.
fn folder_attributes(host: &Host, folder: &Directory, base: Attributes) -> Result<Attributes> {
    let Directory { mode, user, group } = folder;
    let owners = Owners { user: user.clone().unwrap_or_default(), group: group.clone().unwrap_or_default() };
    Ok(base.with(folder, attributes(host, mode.unwrap_or_default(), &owners)?))
}

fn attributes(host: &Host, mode: u32, owners: &Owners) -> Result<Attributes> {
    let root = Attributes::root(mode);
    let uid = match &owners.user {
        Owner::Id(0) => root.uid,
        Owner::Id(id) => *id,
        Owner::Name(name) => host.account(name)?.uid,
    };
    let gid = match &owners.group {
        Owner::Id(0) => root.gid,
        Owner::Id(id) => *id,
        Owner::Name(name) => host.group_id(name)?,
    };
    Ok(Attributes { mode, uid, gid })
}
