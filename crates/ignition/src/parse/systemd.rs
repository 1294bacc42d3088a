//! The `systemd` section: units and drop-ins.

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::{Reader, Version};
use crate::Secret;
use crate::config::Unit;
use crate::error::{Error, Field};
use crate::limits::NAME_BYTES;

const UNIT_TYPES: [&str; 12] = [
    "service",
    "socket",
    "device",
    "mount",
    "automount",
    "swap",
    "target",
    "path",
    "timer",
    "snapshot",
    "slice",
    "scope",
];

pub fn read(mut systemd: Reader, version: Version) -> Result<IndexMap<String, Unit>, Error> {
    let mut units = IndexMap::<String, Unit>::new();
    systemd.each("units", "name", |name, entry| {
        check_unit_name(name, &entry.field.child("name"))?;
        let mut unit = unit(entry, version)?;
        match units.entry(name.to_owned()) {
            Entry::Vacant(slot) => drop(slot.insert(unit)),
            // Version 2 lets the last entry win, but keeps the drop-ins of all.
            Entry::Occupied(mut slot) if version.is_2() => {
                let mut dropins = std::mem::take(&mut slot.get_mut().dropins);
                dropins.append(&mut unit.dropins);
                slot.insert(Unit { dropins, ..unit });
            }
            Entry::Occupied(_) => return Err(entry.field.child("name").invalid("is declared twice")),
        }
        Ok(())
    })?;
    Ok(units)
}

fn unit(entry: &mut Reader, version: Version) -> Result<Unit, Error> {
    let mut unit = Unit {
        contents: text(entry, version)?,
        dropins: IndexMap::new(),
        enabled: entry.boolean("enabled")?,
        mask: entry.boolean("mask")?,
    };
    if version.is_2() {
        // Version 2 cannot tell false from absent in these two.
        unit.mask = unit.mask.filter(|mask| *mask);
        unit.enabled = unit.enabled.or(entry.boolean("enable")?.filter(|enable| *enable));
    }
    entry.each("dropins", "name", |name, dropin| {
        let field = dropin.field.child("name");
        if !name.ends_with(".conf")
            || name.len() > NAME_BYTES
            || name.contains(|c: char| c == '/' || c.is_control())
        {
            return Err(field.invalid("must be a file name that ends in .conf"));
        }
        if unit.dropins.insert(name.to_owned(), text(dropin, version)?).is_some() && !version.is_2() {
            return Err(field.invalid("is declared twice"));
        }
        Ok(())
    })?;
    Ok(unit)
}

fn check_unit_name(name: &str, field: &Field) -> Result<(), Error> {
    if !name.rsplit_once('.').is_some_and(|(stem, suffix)| !stem.is_empty() && UNIT_TYPES.contains(&suffix)) {
        return Err(field.invalid(format!("must end in a dot and one of {}", UNIT_TYPES.join(", "))));
    }
    if name.len() > NAME_BYTES || !name.chars().all(|c| c.is_ascii_alphanumeric() || r":._@\-".contains(c)) {
        return Err(field.invalid(format!(r"must be at most {NAME_BYTES} letters, digits and : . _ @ \ -")));
    }
    Ok(())
}

fn text(entry: &mut Reader, version: Version) -> Result<Option<Secret<String>>, Error> {
    let Some(text) = entry.string("contents")?.filter(|text| !(version.is_2() && text.is_empty())) else {
        return Ok(None);
    };
    check_syntax(text, entry)?;
    Ok(Some(Secret(text.to_owned())))
}

/// Checks the shape of systemd.syntax(7): section headers, assignments, comments and continued lines.
fn check_syntax(text: &str, entry: &Reader) -> Result<(), Error> {
    let (mut in_section, mut continued, mut stray) = (false, false, false);
    for (index, line) in text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate() {
        let fault = |cause| Err(entry.field.child("contents").invalid(format!("line {} {cause}", index + 1)));
        if line.contains('\0') {
            return fault("has a NUL character");
        }
        if line.starts_with(['#', ';']) {
            continue;
        }
        if std::mem::replace(&mut continued, line.ends_with('\\')) || line.is_empty() {
            continue;
        }
        if line.starts_with('[') {
            if !line.ends_with(']') {
                return fault("opens a section header but does not end in ]");
            }
            in_section = true;
        } else if !in_section {
            stray = true;
        } else if !line.contains('=') {
            return fault("is neither a [Section] header nor a Key=value setting");
        }
    }
    if stray {
        entry.warn("contents", "has text before its first [Section], which systemd ignores");
    }
    Ok(())
}
