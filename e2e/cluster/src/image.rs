//! Container images packed from files on this machine, with no builder and no registry.

use std::env::consts::ARCH;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir, tempdir};

use crate::process::Run;

const LOADER: &str =
    if cfg!(target_arch = "aarch64") { "/lib/ld-linux-aarch64.so.1" } else { "/lib64/ld-linux-x86-64.so.2" };

/// An archive as `docker save` writes them.
pub struct Image(NamedTempFile);

impl Image {
    /// A shell and small tools, for tests' own pods.
    pub const BUSYBOX: &str = "localhost/busybox:test";

    /// What the Dockerfile makes of `binary`: that program, also under the names `aliases`, the `tools` that it runs,
    /// the libraries they load, CA certificates and no shell.
    pub fn of_program(name: &str, binary: &Path, aliases: &[&str], tools: &[PathBuf]) -> Result<Self> {
        let layer = Layer::new()?;
        let program = layer.add_program(binary, "/usr/local/bin")?;
        for alias in aliases {
            layer.link(&program.with_file_name(alias), &program)?;
        }
        for tool in tools {
            layer.add_program(tool, "/usr/local/bin")?;
        }
        let certificates = Path::new("/etc/ssl/certs/ca-certificates.crt");
        if certificates.exists() {
            layer.copy(certificates, certificates)?;
        }
        layer.pack(&[(name.to_owned(), json!({"Entrypoint": [program], "User": "65532:65532"}))])
    }

    /// A static busybox `binary` under each of `names`. It idles by default, so it serves as pod sandbox too.
    pub fn of_busybox(binary: &Path, names: &[String]) -> Result<Self> {
        let layer = Layer::new()?;
        layer.add_busybox(binary)?;
        let idle = ["sh", "-c", "trap exit TERM; sleep infinity & wait"];
        let config = json!({"Env": ["PATH=/bin"], "Cmd": idle});
        layer.pack(&Vec::from_iter(names.iter().map(|name| (name.clone(), config.clone()))))
    }

    pub(crate) fn open(&self) -> Result<File> {
        Ok(self.0.reopen()?)
    }
}

/// The files of an image in the making.
pub struct Layer(TempDir);

impl Layer {
    pub fn new() -> Result<Self> {
        Ok(Self(tempdir()?))
    }

    /// Adds `binary` to `folder`, and the libraries it loads, and returns its path in the image.
    pub fn add_program(&self, binary: &Path, folder: &str) -> Result<PathBuf> {
        let program = Path::new(folder).join(binary.file_name().context("the binary has no name")?);
        self.copy(binary, &program)?;
        // ldd fails on a static program, and does not name the loader of one that needs nothing else.
        let libraries = Command::new("ldd").arg(binary).output().context("cannot run ldd")?;
        let libraries = String::from_utf8_lossy(&libraries.stdout);
        let loader = libraries.contains("statically linked").then_some(LOADER);
        for library in libraries.split_whitespace().chain(loader).map(Path::new) {
            if library.is_absolute() {
                self.copy(library, library)?;
            }
        }
        Ok(program)
    }

    /// Adds a static busybox and all its tools, in `/bin`.
    pub fn add_busybox(&self, binary: &Path) -> Result<()> {
        let program = Path::new("/bin/busybox");
        self.copy(binary, program)?;
        let tools = Command::new(binary).arg("--list").read()?;
        let mut tools = tools.lines().filter(|tool| *tool != "busybox");
        tools.try_for_each(|tool| self.link(&program.with_file_name(tool), program))
    }

    pub fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        fs::copy(from, self.place(to)?).map(drop).with_context(|| format!("cannot copy {}", from.display()))
    }

    pub fn link(&self, name: &Path, target: &Path) -> Result<()> {
        Ok(symlink(target, self.place(name)?)?)
    }

    /// Makes room for a file at `path` in the image, and returns where that is now.
    fn place(&self, path: &Path) -> Result<PathBuf> {
        let place = self.0.path().join(path.strip_prefix("/")?);
        fs::create_dir_all(place.parent().unwrap_or(self.0.path()))?;
        Ok(place)
    }

    /// One archive of images that share these files, each with a name and an OCI `config` object.
    pub fn pack(&self, images: &[(String, Value)]) -> Result<Image> {
        let parts = tempdir()?;
        let layer = parts.path().join("layer.tar");
        let readable = ["--owner=0", "--group=0", "--mode=u=rwX,go=rX"];
        Command::new("tar").args(readable).arg("-cf").arg(&layer).arg(".").current_dir(&self.0).read()?;
        let sum = Command::new("sha256sum").stdin(File::open(&layer)?).read()?;
        let digest = format!("sha256:{}", sum.trim_end_matches([' ', '-', '\n']));

        let architecture = if ARCH == "aarch64" { "arm64" } else { "amd64" };
        let rootfs = json!({"type": "layers", "diff_ids": [digest]});
        let mut manifest = Vec::new();
        for (index, (name, config)) in images.iter().enumerate() {
            let file = format!("config-{index}.json");
            let config =
                json!({"os": "linux", "architecture": architecture, "config": config, "rootfs": rootfs});
            fs::write(parts.path().join(&file), config.to_string())?;
            manifest.push(json!({"Config": file, "RepoTags": [name], "Layers": ["layer.tar"]}));
        }
        fs::write(parts.path().join("manifest.json"), Value::from(manifest).to_string())?;
        let archive = NamedTempFile::new()?;
        Command::new("tar").args(["-cf", "-", "."]).current_dir(&parts).stdout(archive.reopen()?).read()?;
        Ok(Image(archive))
    }
}
