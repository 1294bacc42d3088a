//! Enabling and disabling units, in a way that can be taken back exactly.
//!
//! `systemctl disable` is not the inverse of `enable`: it also removes links made by hand, and knows nothing of an
//! `[Install]` section that has since changed. So we note which links systemctl changed, and undo just those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use windlass_ignition::UNIT_DIRECTORY;

use super::originals::{FOLDER_MODE, Originals};

use crate::error::{IoContext, Result};
use crate::host::{Attributes, Host, Item};

type Links = BTreeMap<PathBuf, Node>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Node {
    Folder,
    Link(PathBuf),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Record {
    /// systemctl is running, or was when we died. These are all the links from before.
    Changing(Links),
    Changed {
        removed: Links,
        added: Links,
    },
}

impl Default for Record {
    fn default() -> Self {
        Self::Changed { removed: Links::new(), added: Links::new() }
    }
}

impl Record {
    /// The links that enabling made, with their targets.
    pub fn added_links(&self) -> impl Iterator<Item = (&Path, &Path)> {
        let added = match self {
            Self::Changed { added, .. } => Some(added),
            Self::Changing(_) => None,
        };
        added.into_iter().flatten().filter_map(|(path, node)| match node {
            Node::Link(target) => Some((path.as_path(), target.as_path())),
            Node::Folder => None,
        })
    }
}

/// Enables or disables each unit. Anything applied before must have been restored.
pub fn apply(originals: &mut Originals, units: &BTreeMap<String, bool>) -> Result<()> {
    if units.is_empty() {
        return Ok(());
    }
    let host = originals.host;
    let before = links(host)?;
    originals.note(|ledger| ledger.unit_links = Record::Changing(before))?;
    let outcome = units.iter().try_for_each(|(unit, enabled)| set(host, unit, *enabled));
    settle(originals)?;
    outcome
}

fn set(host: &Host, unit: &str, enabled: bool) -> Result<()> {
    // Disabling a unit that the host does not have is an error to systemctl, and a success to us.
    if !enabled
        && matches!(host.ask(&["systemctl", "is-enabled", "--", unit])?.as_str(), "" | "not-found" | "masked")
    {
        return Ok(());
    }
    host.run(&["systemctl", if enabled { "enable" } else { "disable" }, "--no-reload", "--", unit]).map(drop)
}

/// Narrows the record down to what systemctl changed.
fn settle(originals: &mut Originals) -> Result<()> {
    let Record::Changing(before) = &originals.ledger().unit_links else { return Ok(()) };
    let after = links(originals.host)?;
    let (removed, added) = (only_in(before, &after), only_in(&after, before));
    // systemctl flushes nothing.
    for path in removed.keys().chain(added.keys()).filter_map(|path| path.parent()).collect::<BTreeSet<_>>() {
        originals.host.open_folder(path)?.map_or(Ok(()), |folder| folder.sync_all()).doing("flush", path)?;
    }
    originals.note(|ledger| ledger.unit_links = Record::Changed { removed, added })
}

pub fn restore(originals: &mut Originals) -> Result<()> {
    settle(originals)?;
    let host = originals.host;
    if let Record::Changed { removed, added } = &originals.ledger().unit_links {
        for path in added.keys().rev() {
            if matches!(host.item(path)?, Item::Link { .. } | Item::Folder(_)) {
                host.remove(path)?;
            }
        }
        for (path, node) in removed {
            let place = host.make_place(path)?;
            match node {
                Node::Folder => place.put_folder(Attributes::root(FOLDER_MODE))?,
                Node::Link(target) => place.put_link(target, Attributes::root(0o777))?,
            }
        }
    }
    originals.note(|ledger| ledger.unit_links = Record::default())
}

/// The links in the unit folder and in its folders, such as `multi-user.target.wants`.
fn links(host: &Host) -> Result<Links> {
    let mut links = Links::new();
    let mut paths = host.list(UNIT_DIRECTORY)?;
    while let Some(path) = paths.pop() {
        let node = match host.item(&path)? {
            Item::Link { target, .. } => Node::Link(target),
            Item::Folder(_) => {
                paths.extend(host.list(&path)?);
                Node::Folder
            }
            _ => continue,
        };
        links.insert(path, node);
    }
    Ok(links)
}

fn only_in(these: &Links, those: &Links) -> Links {
    let differing = these.iter().filter(|(path, node)| those.get(*path) != Some(node));
    differing.map(|(path, node)| (path.clone(), node.clone())).collect()
}
