//! Reading one Ignition document of any accepted version, and checking each entry by itself.
//!
//! Whether the entries fit together is decided after merging, in `layout` and `resolved`.

mod passwd;
mod reader;
mod storage;
mod systemd;

use std::cell::RefCell;

use serde_json::Value;

use self::reader::Reader;
pub(crate) use self::storage::check_path;
use crate::config::Config;
use crate::error::{Error, Field, Warning, abridged};

const FIRST_BOOT_ONLY: &str = "is applied only when Ignition provisions a machine, never to a running node";

/// A document, and what was odd about it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parsed {
    pub config: Config,
    /// At most [`limits::WARNINGS`](crate::limits::WARNINGS).
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Version(u8, u8);

impl Version {
    fn is_2(self) -> bool {
        self.0 == 2
    }
}

/// Reads the `spec.config` of a MachineConfig: Ignition 2.1, 2.2 or 3.0 to 3.5.
pub fn parse(document: &Value) -> Result<Parsed, Error> {
    let warnings = RefCell::default();
    let config = read(Reader::new(document, Field::spec("config"), &warnings)?)?;
    Ok(Parsed { config, warnings: warnings.into_inner() })
}

fn read(mut document: Reader) -> Result<Config, Error> {
    let version = read_header(document.object("ignition")?)?;
    if version.is_2() {
        document
            .object("networkd")?
            .refuse(&["units"], "is not supported; declare files in /etc/systemd/network")?;
    }
    if version >= Version(3, 3) {
        document.refuse(&["kernelArguments"], &format!("{FIRST_BOOT_ONLY}; use spec.kernelArguments"))?;
    }
    Ok(Config {
        nodes: storage::read(document.object("storage")?, version)?,
        units: systemd::read(document.object("systemd")?, version)?,
        core: passwd::read(document.object("passwd")?, version)?,
    })
}

fn read_header(mut header: Reader) -> Result<Version, Error> {
    let version = match header.required("version")? {
        "2.1.0" => Version(2, 1),
        "2.2.0" => Version(2, 2),
        "3.0.0" => Version(3, 0),
        "3.1.0" => Version(3, 1),
        "3.2.0" => Version(3, 2),
        "3.3.0" => Version(3, 3),
        "3.4.0" => Version(3, 4),
        "3.5.0" => Version(3, 5),
        other => {
            let cause = format!("\"{}\" is not 2.1.0, 2.2.0 or one of 3.0.0 to 3.5.0", abridged(other));
            return Err(header.field.child("version").invalid(cause));
        }
    };
    let includes = [if version.is_2() { "append" } else { "merge" }, "replace"];
    header
        .object("config")?
        .refuse(&includes, "other documents are not fetched; make each a MachineConfig")?;
    for key in ["proxy", "security", "timeouts"] {
        if header.is_set(key)? {
            header.warn(key, "has no effect, because nothing is fetched");
        }
    }
    Ok(version)
}
