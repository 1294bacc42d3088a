//! The files that the agent keeps on the host, and the lock that it shares with the watchdog.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use kube::ResourceExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use windlass_api::machine_config::MachineConfig;

use crate::error::{Error, IoContext, Result};
use crate::host::{Attributes, Host};

/// Upstream's record of the config in effect: the whole MachineConfig, as JSON.
pub const CURRENT_CONFIG: &str = "/etc/machine-config-daemon/currentconfig";
pub const ORIGINALS: &str = "/etc/machine-config-daemon/orig";
pub const NO_ORIGINALS: &str = "/etc/machine-config-daemon/noorig";
pub const OWN_FOLDER: &str = "/etc/machine-config-daemon/windlass";
pub const JOURNAL: &str = "/etc/machine-config-daemon/windlass/journal.json";
pub const LEDGER: &str = "/etc/machine-config-daemon/windlass/originals.json";
pub const BALLAST: &str = "/etc/machine-config-daemon/windlass/ballast";
/// Package managers leave this when what they installed takes effect only after a reboot.
pub const REBOOT_REQUIRED: &str = "/run/reboot-required";
pub const FORCE_FILE: &str = "/run/machine-config-daemon-force";

const FORMAT: u32 = 1;
const SPARE_BYTES: usize = 256 << 10;

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    body: T,
}

/// Held while the host or these files change. The kernel lets go of it when its holder dies.
#[must_use]
pub struct Lock(#[expect(dead_code, reason = "closing it unlocks")] File);

pub fn lock(host: &Host) -> Result<Lock> {
    let place = host.make_place(OWN_FOLDER)?;
    // Private, because whoever can open the folder can hold the lock.
    place.put_folder(Attributes::root(0o700))?;
    let folder = place.open()?;
    folder.lock().doing("lock", Path::new(OWN_FOLDER))?;
    Ok(Lock(folder))
}

pub fn current_config(host: &Host) -> Result<Option<MachineConfig>> {
    host.read(CURRENT_CONFIG)?.map(|bytes| decode(CURRENT_CONFIG, &bytes)).transpose()
}

pub fn set_current_config(host: &Host, config: &MachineConfig) -> Result<()> {
    write(host, CURRENT_CONFIG, &MachineConfig::new(&config.name_any(), config.spec.clone()))
}

/// Keeps room to rewrite both records and a few small files, so that a disk that fills up does not block a revert.
pub(crate) fn set_room_aside(host: &Host) -> Result<()> {
    let size = |path| host.read(path).map(|bytes| bytes.map_or(0, |bytes| bytes.len()));
    let zeros = vec![0; size(JOURNAL)? + size(LEDGER)? + SPARE_BYTES];
    host.make_place(BALLAST)?.put_bytes(&zeros, Attributes::root(0o600))
}

pub(crate) fn load<T: DeserializeOwned>(host: &Host, path: &'static str) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let Some(bytes) = host.read(path)? else { return Ok(None) };
    match decode::<Header>(path, &bytes)?.version {
        FORMAT => decode(path, &bytes).map(Some),
        other => Err(Error::Record {
            path,
            cause: format!("it has format {other}, and this build knows {FORMAT}"),
        }),
    }
}

pub(crate) fn save(host: &Host, path: &'static str, body: &impl Serialize) -> Result<()> {
    write(host, path, &Versioned { version: FORMAT, body })
}

fn decode<T: DeserializeOwned>(path: &'static str, bytes: &[u8]) -> Result<T> {
    // The parser's own message may quote a value, and these files hold secrets.
    serde_json::from_slice(bytes).map_err(|error| Error::Record {
        path,
        cause: format!("it is damaged at line {}, column {}", error.line(), error.column()),
    })
}

fn write(host: &Host, path: &'static str, value: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec_pretty(value).doing("encode", Path::new(path))?;
    let put = || host.make_place(path)?.put_bytes(&bytes, Attributes::root(0o600));
    match put() {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::StorageFull => {
            host.remove(BALLAST)?;
            put()
        }
        outcome => outcome,
    }
}
