//! Whether everything a config declares fits into one file tree, beside the agent's own state.

use std::path::{Path, PathBuf};

use crate::config::{Config, Kind};
use crate::error::{Error, Field, abridged};

/// Where units and their drop-ins are written.
pub const UNIT_DIRECTORY: &str = "/etc/systemd/system";

/// The agent's own paths. A config may declare nothing at or below them.
const RESERVED: &[&str] = &[
    "/etc/machine-config-daemon/currentconfig",
    "/etc/machine-config-daemon/noorig",
    "/etc/machine-config-daemon/orig",
    "/etc/machine-config-daemon/windlass",
    "/etc/default/grub.d/zz-machine-config.cfg",
    // A new file system at `/opt` would hide the watchdog.
    "/etc/systemd/system/opt.automount",
    "/etc/systemd/system/opt.mount",
    "/etc/systemd/system/opt.mount.d",
    "/etc/systemd/system/sysinit.target.wants/windlass-machine-config-watchdog.service",
    "/etc/systemd/system/windlass-machine-config-watchdog.service",
    "/etc/systemd/system/windlass-machine-config-watchdog.service.d",
    "/opt/windlass-machine-config-watchdog",
    "/run/machine-config-daemon-force",
];

struct Claim {
    path: PathBuf,
    /// Who declared the path. `None` is the agent.
    field: Option<Field>,
    is_directory: bool,
}

/// Refuses two things at one path, and anything below a path that is not a directory.
pub(crate) fn check(config: &Config) -> Result<(), Error> {
    let mut claims = claims(config);
    // Paths sort by component, so whatever lies below a path follows it directly.
    claims.sort_by(|a, b| a.path.cmp(&b.path));
    for (above, below) in claims.iter().zip(claims.iter().skip(1)) {
        let same = above.path == below.path;
        if !same && (above.is_directory || !below.path.starts_with(&above.path)) {
            continue;
        }
        return Err(match (&above.field, &below.field) {
            (Some(other), Some(field)) if same => field.invalid(format!("has the same path as {other}")),
            (Some(other), Some(field)) => {
                field.invalid(format!("lies below {other}, which is not a directory"))
            }
            (None, Some(field)) => reserved(field, &above.path),
            (Some(field), None) => reserved(field, &below.path),
            (None, None) => continue,
        });
    }
    check_hard_links(config)
}

fn reserved(field: &Field, path: &Path) -> Error {
    field.unsupported(format!("{} is reserved for the agent", path.display()))
}

fn claims(config: &Config) -> Vec<Claim> {
    let leaf = |path: PathBuf, field| Claim { path, field, is_directory: false };
    let mut claims: Vec<_> = RESERVED.iter().map(|path| leaf(path.into(), None)).collect();
    for (name, unit) in &config.units {
        let field = Field::config("systemd.units").key(name);
        for (dropin, _) in unit.dropins.iter().filter(|(_, text)| text.is_some()) {
            let path = format!("{UNIT_DIRECTORY}/{name}.d/{dropin}");
            claims.push(leaf(path.into(), Some(field.child("dropins").key(dropin))));
        }
        // An entry that only enables a unit may stand beside a file that defines it, unless the unit is the agent's.
        let path = format!("{UNIT_DIRECTORY}/{name}");
        let writes_file =
            unit.mask == Some(true) || unit.contents.as_ref().is_some_and(|text| !text.is_empty());
        if writes_file || RESERVED.contains(&path.as_str()) {
            claims.push(leaf(path.into(), Some(field)));
        }
    }
    claims.extend(config.nodes.iter().map(|(path, node)| Claim {
        path: path.into(),
        field: Some(node.field(path).child("path")),
        is_directory: matches!(node.kind, Kind::Directory { .. }),
    }));
    claims
}

fn check_hard_links(config: &Config) -> Result<(), Error> {
    for (path, node) in &config.nodes {
        let Kind::Link { target, hard: Some(true) } = &node.kind else { continue };
        let field = node.field(path).child("target");
        crate::parse::check_path(target, &field)?;
        if config.nodes.get(target).is_some_and(|node| !matches!(node.kind, Kind::File { .. })) {
            return Err(field.invalid(format!("a hard link needs a file, which {} is not", abridged(target))));
        }
        if let Some(path) = RESERVED.iter().map(Path::new).find(|path| Path::new(target).starts_with(path)) {
            return Err(reserved(&field, path));
        }
    }
    Ok(())
}
