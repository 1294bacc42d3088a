//! Container images packed from files on this machine, with no builder and no registry.

use std::env::consts::ARCH;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, tempdir};

use crate::process::Run;

/// An archive as `docker save` writes them.
pub struct Image(NamedTempFile);

impl Image {
    /// A shell and small tools, for tests' own pods.
    pub const BUSYBOX: &str = "localhost/busybox:test";

    /// What the Dockerfile makes of `binary`: that program, the libraries it loads, CA certificates and no shell.
    pub fn of_program(name: &str, binary: &Path) -> Result<Self> {
        let root = tempdir()?;
        let program = Path::new("/usr/local/bin").join(binary.file_name().context("the binary has no name")?);
        copy_into(root.path(), binary, &program)?;
        let libraries = Command::new("ldd").arg(binary).read()?;
        for library in libraries.split_whitespace().map(Path::new).filter(|word| word.is_absolute()) {
            copy_into(root.path(), library, library)?;
        }
        let certificates = Path::new("/etc/ssl/certs/ca-certificates.crt");
        if certificates.exists() {
            copy_into(root.path(), certificates, certificates)?;
        }
        Self::pack(name, root.path(), json!({"Entrypoint": [program], "User": "65532:65532"}))
    }

    /// [`BUSYBOX`](Self::BUSYBOX) from a static `binary`. It idles by default, so it serves as pod sandbox too.
    pub(crate) fn of_busybox(binary: &Path) -> Result<Self> {
        let root = tempdir()?;
        copy_into(root.path(), binary, Path::new("/bin/busybox"))?;
        for tool in Command::new(binary).arg("--list").read()?.lines().filter(|tool| *tool != "busybox") {
            symlink("busybox", root.path().join("bin").join(tool))?;
        }
        let idle = ["sh", "-c", "trap exit TERM; sleep infinity & wait"];
        Self::pack(Self::BUSYBOX, root.path(), json!({"Env": ["PATH=/bin"], "Cmd": idle}))
    }

    /// The archive that `command` prints.
    pub(crate) fn printed_by(command: &mut Command) -> Result<Self> {
        let archive = NamedTempFile::new()?;
        command.stdout(archive.reopen()?).read()?;
        Ok(Self(archive))
    }

    pub(crate) fn open(&self) -> Result<File> {
        Ok(self.0.reopen()?)
    }

    fn pack(name: &str, root: &Path, config: Value) -> Result<Self> {
        let parts = tempdir()?;
        let layer = parts.path().join("layer.tar");
        let readable = ["--owner=0", "--group=0", "--mode=u=rwX,go=rX"];
        Command::new("tar").args(readable).arg("-cf").arg(&layer).arg(".").current_dir(root).read()?;
        let sum = Command::new("sha256sum").stdin(File::open(&layer)?).read()?;
        let digest = format!("sha256:{}", sum.trim_end_matches([' ', '-', '\n']));

        let architecture = if ARCH == "aarch64" { "arm64" } else { "amd64" };
        let rootfs = json!({"type": "layers", "diff_ids": [digest]});
        let config = json!({"os": "linux", "architecture": architecture, "config": config, "rootfs": rootfs});
        let manifest = json!([{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]);
        fs::write(parts.path().join("config.json"), config.to_string())?;
        fs::write(parts.path().join("manifest.json"), manifest.to_string())?;
        Self::printed_by(Command::new("tar").args(["-cf", "-", "."]).current_dir(parts.path()))
    }
}

fn copy_into(root: &Path, from: &Path, to: &Path) -> Result<()> {
    let to = root.join(to.strip_prefix("/")?);
    fs::create_dir_all(to.parent().unwrap_or(root))?;
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}
