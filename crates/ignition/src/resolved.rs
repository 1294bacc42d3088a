//! A whole MachineConfig reduced to its effect on a node.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::Serialize;
use sha2::{Digest, Sha256};
use windlass_api::machine_config::MachineConfigSpec;

use crate::config::{self, CORE, Config, Kind, Node, Owner};
use crate::error::{Error, Field};
use crate::{Os, Secret, layout, limits, parse, split_kernel_arguments};

/// What a complete config asks of a node, with contents decoded and defaults filled in.
///
/// Two specs resolve to equal values if they differ only in how they are written: in Ignition version,
/// encoding, compression or the order of entries. The default value asks nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Resolved {
    /// By absolute path in normal form, as are `directories` and `links`. Nothing lies below a file or link.
    pub files: BTreeMap<String, File>,
    pub directories: BTreeMap<String, Directory>,
    pub links: BTreeMap<String, Link>,
    pub units: BTreeMap<String, Unit>,
    /// The Ignition user `core`.
    pub core: Account,
    /// One word each, in order and with repeats.
    pub kernel_arguments: Vec<String>,
    pub os: Os,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct File {
    pub contents: Secret<Vec<u8>>,
    pub mode: u32,
    pub user: Owner,
    pub group: Owner,
}

/// What is `None` stays as the host has it. A new directory gets 0755 and root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Directory {
    pub mode: Option<u32>,
    pub user: Option<Owner>,
    pub group: Option<Owner>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Link {
    /// Absolute if the link is hard.
    pub target: String,
    pub hard: bool,
    pub user: Owner,
    pub group: Owner,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Unit {
    /// `None` leaves the unit's file to the host, unless the unit is masked.
    pub contents: Option<Secret<String>>,
    /// By file name. Empty text means that the drop-in must not exist.
    pub dropins: BTreeMap<String, Secret<String>>,
    pub enabled: Option<bool>,
    pub mask: Option<bool>,
}

/// How a user logs in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Account {
    /// One line of `authorized_keys` each.
    pub ssh_keys: Vec<String>,
    /// Never empty, and free of colons and whitespace.
    pub password_hash: Option<Secret<String>>,
}

impl Resolved {
    /// Checks and decodes a rendered spec. A fragment may fail here and still be a valid input to a merge.
    pub fn from_spec(spec: &MachineConfigSpec) -> Result<Self, Error> {
        let config = spec.config.as_ref().map(parse).transpose()?.unwrap_or_default().config;
        layout::check(&config)?;
        let Config { nodes, units, core } = config;
        let mut resolved = Self {
            units: units.into_iter().map(|(name, unit)| (name, unit.into())).collect(),
            core: core.map(Account::from_user).transpose()?.unwrap_or_default(),
            kernel_arguments: split_kernel_arguments(&spec.kernel_arguments)?,
            os: Os::from_spec(spec)?,
            ..Self::default()
        };
        let mut room = limits::TOTAL_BYTES;
        for (path, node) in nodes {
            resolved.add(path, node, &mut room)?;
        }
        Ok(resolved)
    }

    /// 32 hex digits that are the same exactly for equal values.
    ///
    /// Rendered configs are named by this, so changing how any of these types serialises renames them all.
    pub fn digest(&self) -> String {
        let mut hasher = Sha256::new();
        serde_json::to_writer(&mut hasher, self).expect("hashing cannot fail, and every key is a string");
        hex::encode(&hasher.finalize()[..16])
    }

    fn add(&mut self, path: String, node: Node, room: &mut usize) -> Result<(), Error> {
        let field = node.field(&path);
        let (user, group) = (node.user.map(root_by_id), node.group.map(root_by_id));
        match node.kind {
            Kind::File { mode, contents } => {
                let field = field.child("contents");
                if contents.source.is_none() && node.overwrite == Some(true) {
                    return Err(field
                        .child("source")
                        .invalid("is missing; for an empty file, write \"data:,\""));
                }
                let contents = Secret(contents.decode(&field, room)?);
                let (user, group) = (user.unwrap_or_default(), group.unwrap_or_default());
                self.files.insert(path, File { contents, mode: mode.unwrap_or(0o644), user, group });
            }
            Kind::Directory { mode } => {
                self.directories.insert(path, Directory { mode, user, group });
            }
            Kind::Link { target, hard } => {
                let (user, group) = (user.unwrap_or_default(), group.unwrap_or_default());
                self.links.insert(path, Link { target, hard: hard == Some(true), user, group });
            }
        }
        Ok(())
    }
}

fn root_by_id(owner: Owner) -> Owner {
    if matches!(&owner, Owner::Name(name) if name == "root") { Owner::default() } else { owner }
}

impl From<config::Unit> for Unit {
    fn from(unit: config::Unit) -> Self {
        Self {
            contents: unit.contents.filter(|text| !text.is_empty() && unit.mask != Some(true)),
            dropins: unit.dropins.into_iter().filter_map(|(name, text)| Some((name, text?))).collect(),
            enabled: unit.enabled,
            mask: unit.mask,
        }
    }
}

impl Account {
    fn from_user(user: config::User) -> Result<Self, Error> {
        // A YAML block brings a final line break, and sometimes several keys.
        let lines = user.ssh_keys.iter().flat_map(|keys| keys.lines()).map(str::trim);
        let lines: IndexSet<_> = lines.filter(|line| !line.is_empty()).collect();
        if lines.is_empty() && user.password_hash.is_none() {
            return Err(Field::config("passwd.users")
                .key(CORE)
                .unsupported("needs sshAuthorizedKeys or passwordHash"));
        }
        Ok(Self {
            ssh_keys: lines.into_iter().map(str::to_owned).collect(),
            password_hash: user.password_hash.filter(|hash| !hash.is_empty()),
        })
    }
}
