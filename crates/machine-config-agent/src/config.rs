//! A rendered config as the host sees it, where units are files and links like any other, and how two differ.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use windlass_api::machine_config::MachineConfig;
use windlass_ignition::{Account, Directory, Os, Owner, Resolved, Secret, UNIT_DIRECTORY, Unit};

pub const MASK: &str = "/dev/null";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Owners {
    pub user: Owner,
    pub group: Owner,
}

/// What a path should hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    File {
        contents: Secret<Vec<u8>>,
        mode: u32,
        owners: Owners,
    },
    Folder(Directory),
    Link {
        target: PathBuf,
        owners: Owners,
    },
    HardLink {
        target: PathBuf,
    },
    Absent,
    /// Whatever the host has, unless that is a mask.
    Unmasked,
}

impl Entry {
    pub fn as_folder(&self) -> Option<&Directory> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }
}

#[derive(Debug, Default)]
pub struct Config {
    pub entries: BTreeMap<PathBuf, Entry>,
    /// The unit for whose sake each of these entries exists.
    units: BTreeMap<PathBuf, String>,
    /// The units to enable, and those to disable.
    pub enablement: BTreeMap<String, bool>,
    pub login: Account,
    pub kernel_arguments: Vec<String>,
    pub os: Os,
}

impl Config {
    pub fn new(rendered: &MachineConfig) -> Result<Self, windlass_ignition::Error> {
        let Resolved { files, directories, links, units, core, kernel_arguments, os } =
            Resolved::from_spec(&rendered.spec)?;
        let files = files.into_iter().map(|(path, file)| {
            let owners = Owners { user: file.user, group: file.group };
            (path, Entry::File { contents: file.contents, mode: file.mode, owners })
        });
        let folders = directories.into_iter().map(|(path, folder)| (path, Entry::Folder(folder)));
        let links = links.into_iter().map(|(path, link)| {
            let (target, owners) = (link.target.into(), Owners { user: link.user, group: link.group });
            (path, if link.hard { Entry::HardLink { target } } else { Entry::Link { target, owners } })
        });
        let entries = files.chain(folders).chain(links).map(|(path, entry)| (path.into(), entry)).collect();
        let mut config = Self { entries, login: core, kernel_arguments, os, ..Self::default() };
        units.into_iter().for_each(|(name, unit)| config.add_unit(name, unit));
        Ok(config)
    }

    fn add_unit(&mut self, name: String, unit: Unit) {
        let text = |Secret(text): Secret<String>| match text.is_empty() {
            true => Entry::Absent,
            false => {
                Entry::File { contents: Secret(text.into_bytes()), mode: 0o644, owners: Owners::default() }
            }
        };
        let own = match (unit.mask, unit.contents) {
            (Some(true), _) => Some(Entry::Link { target: MASK.into(), owners: Owners::default() }),
            (_, Some(contents)) => Some(text(contents)),
            (Some(false), None) => Some(Entry::Unmasked),
            (None, None) => None,
        };
        let drop_ins =
            unit.dropins.into_iter().map(|(file, contents)| (format!("{name}.d/{file}"), text(contents)));
        for (path, entry) in own.map(|own| (name.clone(), own)).into_iter().chain(drop_ins) {
            let path = Path::new(UNIT_DIRECTORY).join(path);
            if !self.entries.contains_key(&path) {
                self.units.insert(path.clone(), name.clone());
                self.entries.insert(path, entry);
            }
        }
        // systemctl refuses to enable a masked unit, and it cannot start either way.
        if let Some(enabled) = unit.enabled.filter(|_| unit.mask != Some(true)) {
            self.enablement.insert(name, enabled);
        }
    }

    /// Whether this config writes or masks the unit's own file.
    pub fn declares_unit(&self, name: &str) -> bool {
        self.entries.contains_key(&Path::new(UNIT_DIRECTORY).join(name))
    }
}

/// What differs between two configs, in meaning.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Diff<'a> {
    /// Files, directories and links that are added, changed or removed.
    pub paths: BTreeSet<&'a Path>,
    /// Units whose text, mask or enablement differs.
    pub units: BTreeSet<&'a str>,
    /// Units whose drop-ins differ.
    pub drop_ins: BTreeSet<&'a str>,
    pub ssh_keys: bool,
    pub password: bool,
    pub kernel_arguments: bool,
}

impl<'a> Diff<'a> {
    pub fn between(from: &'a Config, to: &'a Config) -> Self {
        let mut diff = Self {
            ssh_keys: from.login.ssh_keys != to.login.ssh_keys,
            password: from.login.password_hash != to.login.password_hash,
            kernel_arguments: from.kernel_arguments != to.kernel_arguments,
            ..Self::default()
        };
        for (this, other) in [(from, to), (to, from)] {
            for (path, _) in
                this.entries.iter().filter(|(path, entry)| other.entries.get(*path) != Some(entry))
            {
                match this.units.get(path) {
                    None => diff.paths.insert(path),
                    Some(unit) if path.parent() == Some(Path::new(UNIT_DIRECTORY)) => diff.units.insert(unit),
                    Some(unit) => diff.drop_ins.insert(unit),
                };
            }
            let switched =
                this.enablement.iter().filter(|(unit, on)| other.enablement.get(*unit) != Some(on));
            diff.units.extend(switched.map(|(unit, _)| unit.as_str()));
        }
        diff
    }

    pub fn touches_units(&self) -> bool {
        // A unit may also arrive as a plain file.
        let unit_files = self.paths.iter().any(|path| path.iter().any(|part| part == "systemd"));
        unit_files || !self.units.is_empty() || !self.drop_ins.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
