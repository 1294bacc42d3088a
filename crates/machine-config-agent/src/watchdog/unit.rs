//! Puts the watchdog on the host for the length of one change, and takes it away again.
//!
//! The program is a copy of this one, so it always understands the journal. Our loader and libraries go with it,
//! because the host's may be older.

use std::fs::File;
use std::path::{Path, PathBuf};

use windlass_ignition::UNIT_DIRECTORY;

use crate::error::{IoContext, Result};
use crate::host::{Attributes, Host};

pub const SUBCOMMAND: &str = "watchdog";
pub const UNIT: &str = "windlass-machine-config-watchdog.service";
/// Under `/opt`, which is writable and executable also where `/usr` is read-only or `/var` is `noexec`.
pub const PROGRAM_FOLDER: &str = "/opt/windlass-machine-config-watchdog";

pub fn arm(host: &Host) -> Result<()> {
    let folder = Path::new(PROGRAM_FOLDER);
    let mut copies = Vec::new();
    for source in host.system().own_files().doing("find the files to copy to", folder)? {
        let copy = folder.join(source.file_name().unwrap_or_default());
        let source = File::open(&source).doing("open our own", &source)?;
        host.make_place(&copy)?.put_stream(source, Attributes::root(0o755))?;
        copies.push(copy);
    }
    host.make_place(unit_path())?.put_bytes(unit_text(&copies).as_bytes(), Attributes::root(0o644))?;
    host.make_place(wants_path())?.put_link(&unit_path(), Attributes::root(0o777))?;
    host.run(&["systemctl", "daemon-reload"])?;
    host.run(&["systemctl", "restart", "--", UNIT]).map(drop)
}

pub fn disarm(host: &Host) -> Result<()> {
    // This fails if the unit was never loaded. A watchdog that misses it leaves when the journal does.
    host.ask(&["systemctl", "stop", "--", UNIT])?;
    let paths = [wants_path(), unit_path()].into_iter().chain(host.list(PROGRAM_FOLDER)?);
    for path in paths.chain([PROGRAM_FOLDER.into()]) {
        if let Some(place) = host.place(path)? {
            place.sweep()?;
            place.remove()?;
        }
    }
    Ok(())
}

fn unit_path() -> PathBuf {
    Path::new(UNIT_DIRECTORY).join(UNIT)
}

fn wants_path() -> PathBuf {
    Path::new(UNIT_DIRECTORY).join("sysinit.target.wants").join(UNIT)
}

/// Starts early and depends on little, since what it may have to revert is a boot that gets no further.
fn unit_text(files: &[PathBuf]) -> String {
    let is_loader =
        |file: &&PathBuf| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"ld-"));
    let loader = files.iter().find(is_loader);
    let loader = loader.map(|loader| format!("{} --library-path {PROGRAM_FOLDER} ", loader.display()));
    let program = files.first().map(|program| program.display().to_string());
    format!(
        "[Unit]
Description=Reverts a machine config change that is not confirmed in time
DefaultDependencies=no
IgnoreOnIsolate=yes
RequiresMountsFor={PROGRAM_FOLDER}
After=systemd-remount-fs.service
Conflicts=shutdown.target
Before=shutdown.target
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={}{} {SUBCOMMAND}
Restart=on-failure
RestartSec=2
",
        loader.unwrap_or_default(),
        program.unwrap_or_default(),
    )
}
