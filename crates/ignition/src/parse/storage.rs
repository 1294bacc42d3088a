//! The `storage` section: files, directories and links.

use indexmap::IndexMap;

use super::{FIRST_BOOT_ONLY, Reader, Version};
use crate::Secret;
use crate::config::{Contents, Kind, Node, Owner};
use crate::contents::{Hash, decode_url};
use crate::error::{Error, Field};
use crate::limits::{NAME_BYTES, PATH_BYTES};

type ReadKind = fn(&mut Reader, Version) -> Result<Kind, Error>;

pub fn read(mut storage: Reader, version: Version) -> Result<IndexMap<String, Node>, Error> {
    storage.refuse(&["disks", "filesystems", "raid"], FIRST_BOOT_ONLY)?;
    if version >= Version(3, 2) {
        storage.refuse(&["luks"], FIRST_BOOT_ONLY)?;
    }
    let mut nodes = IndexMap::<String, Node>::new();
    for (list, read_kind) in [("files", file as ReadKind), ("directories", directory), ("links", link)] {
        storage.each(list, "path", |path, entry| {
            check_path(path, &entry.field.child("path"))?;
            let kind = read_kind(entry, version)?;
            // Version 2 lets the last of several files win.
            let may_repeat = version.is_2() && list == "files";
            if nodes.insert(path.to_owned(), node(entry, kind, version)?).is_some() && !may_repeat {
                return Err(entry.field.child("path").invalid("is declared twice"));
            }
            Ok(())
        })?;
    }
    Ok(nodes)
}

pub(crate) fn check_path(path: &str, field: &Field) -> Result<(), Error> {
    let Some(relative) = path.strip_prefix('/') else { return Err(field.invalid("must be absolute")) };
    if relative.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(field.invalid("must be in normal form, with no \"..\", \".\", \"//\" or final \"/\""));
    }
    check_link_target(path, field)
}

fn check_link_target(path: &str, field: &Field) -> Result<(), Error> {
    if path.contains(char::is_control) {
        return Err(field.invalid("has a control character"));
    }
    if path.len() > PATH_BYTES || path.split('/').any(|part| part.len() > NAME_BYTES) {
        return Err(field
            .invalid(format!("is longer than {PATH_BYTES} bytes, or has a part longer than {NAME_BYTES}")));
    }
    Ok(())
}

fn node(entry: &mut Reader, kind: Kind, version: Version) -> Result<Node, Error> {
    if version.is_2() && entry.required("filesystem")? != "root" {
        return Err(entry.field.child("filesystem").unsupported("must be root"));
    }
    let mut overwrite = entry.boolean("overwrite")?;
    if let Kind::File { contents, .. } = &kind {
        match overwrite {
            Some(false) => entry.warn("overwrite", "false has no effect: a declared file is always written"),
            Some(true) if contents.source.is_none() => {
                let cause = "is missing, but overwrite is true; for an empty file, write \"data:,\"";
                return Err(entry.field.child("contents.source").invalid(cause));
            }
            None if version.is_2() => overwrite = Some(true),
            _ => {}
        }
    }
    Ok(Node { kind, overwrite, user: owner(entry.object("user")?)?, group: owner(entry.object("group")?)? })
}

fn file(entry: &mut Reader, version: Version) -> Result<Kind, Error> {
    entry.refuse(&["append"], "cannot be repeated or undone on a running node; declare the whole file")?;
    Ok(Kind::File { mode: mode(entry, version)?, contents: contents(entry.object("contents")?, version)? })
}

fn directory(entry: &mut Reader, version: Version) -> Result<Kind, Error> {
    Ok(Kind::Directory { mode: mode(entry, version)? })
}

fn link(entry: &mut Reader, _: Version) -> Result<Kind, Error> {
    let target = entry.required("target")?;
    check_link_target(target, &entry.field.child("target"))?;
    Ok(Kind::Link { target: target.to_owned(), hard: entry.boolean("hard")? })
}

fn mode(entry: &mut Reader, version: Version) -> Result<Option<u32>, Error> {
    match entry.integer("mode")? {
        Some(mode @ 0..=0o777) => Ok(Some(mode as u32)),
        Some(mode) => Err(entry.field.child("mode").invalid(format!(
            "{mode} is outside 0 to 511 (octal 0777); the number is decimal, so rw-r--r-- is 420, or 0644 in YAML"
        ))),
        None if version == Version(2, 1) => {
            entry.warn("mode", "is absent, which in Ignition 2.1 means no permissions at all");
            Ok(Some(0))
        }
        None => Ok(None),
    }
}

fn owner(mut owner: Reader) -> Result<Option<Owner>, Error> {
    match (owner.integer("id")?, owner.string("name")?.filter(|name| !name.is_empty())) {
        (Some(_), Some(_)) => Err(owner.field.invalid("has both id and name")),
        // To chown(2), the highest ID means "leave as it is".
        (Some(id), None) => match u32::try_from(id) {
            Ok(id) if id < u32::MAX => Ok(Some(Owner::Id(id))),
            _ => Err(owner.field.child("id").invalid(format!("{id} is not a user or group ID"))),
        },
        (None, Some(name))
            if name.len() > NAME_BYTES || name.contains(|c: char| c.is_control() || c == ':') =>
        {
            Err(owner.field.child("name").invalid("is not a user or group name"))
        }
        (None, name) => Ok(name.map(|name| Owner::Name(name.to_owned()))),
    }
}

fn contents(mut contents: Reader, version: Version) -> Result<Contents, Error> {
    // In version 2, a file without a source is empty. In version 3, it inherits one.
    let source = contents.string("source")?.or(version.is_2().then_some("data:,"));
    if let Some(source) = source {
        decode_url(source, &contents.field.child("source"))?;
    }
    if version >= Version(3, 1) {
        contents.refuse(&["httpHeaders"], "has no use, because nothing is fetched")?;
    }
    let gzip = match contents.string("compression")? {
        None => None,
        Some("") => Some(false),
        Some("gzip") => Some(true),
        Some(_) => return Err(contents.field.child("compression").invalid("must be gzip or empty")),
    };
    let hash = contents.object("verification")?.string("hash")?;
    if let Some(hash) = hash {
        Hash::parse(hash, &contents.field.child("verification.hash"))?;
    }
    Ok(Contents { source: source.map(|url| Secret(url.to_owned())), gzip, hash: hash.map(str::to_owned) })
}
