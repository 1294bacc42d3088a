//! The cache folder, and the pinned programs unpacked into it. Nothing is installed machine-wide.

use std::env;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Run, which};

const CONDA_PACKAGES: [&str; 5] =
    ["kubernetes=1.34.3", "etcd=3.4.16", "coredns=1.8.4", "kubernetes-helm=4.2.0", "openssl=3"];
const MINIO: &str = "minio-server=2025.01.20.14.49.07";

/// `$WINDLASS_CACHE`, or else `~/.cache/windlass`.
pub(crate) fn cache() -> Result<PathBuf> {
    match env::var_os("WINDLASS_CACHE") {
        Some(folder) => Ok(path::absolute(folder)?),
        None => Ok(env::home_dir().context("set HOME or WINDLASS_CACHE")?.join(".cache/windlass")),
    }
}

/// Returns the cache's folder `name`, calling `fill` first unless it already holds `contents`.
///
/// Processes take turns, and one that is killed half way leaves nothing that counts as complete.
pub(crate) fn cached(
    name: &str,
    contents: &[&str],
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let cache = cache()?;
    fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
    let turn = File::create(cache.join(format!("{name}.lock")))?;
    turn.lock()?;

    let folder = cache.join(name);
    let receipt = folder.join(".contents");
    let contents = contents.join(" ");
    if fs::read_to_string(&receipt).ok().as_ref() != Some(&contents) {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fill(&folder)?;
        fs::write(receipt, contents)?;
    }
    Ok(folder)
}

/// Kubernetes, etcd, CoreDNS, Helm and OpenSSL, at pinned versions from conda-forge.
#[derive(Clone, Debug)]
pub struct Programs {
    bin: PathBuf,
}

impl Programs {
    /// Fetches the programs, unless the cache has them.
    pub fn fetch() -> Result<Self> {
        Self::fetch_into("programs", &CONDA_PACKAGES)
    }

    /// Apart from the rest, since only the tests of backups need it.
    pub(crate) fn fetch_minio() -> Result<Self> {
        Self::fetch_into("minio", &[MINIO])
    }

    fn fetch_into(folder: &str, packages: &[&str]) -> Result<Self> {
        let prefix = cached(folder, packages, |prefix| {
            let micromamba = which("micromamba")
                .context("this machine lacks micromamba, which fetches Kubernetes and Helm")?;
            eprintln!("Fetching {} into {}", packages.join(" "), prefix.display());
            let downloads = tempfile::tempdir_in(cache()?)?;
            Command::new(micromamba)
                .args([
                    "create",
                    "--yes",
                    "--quiet",
                    "--override-channels",
                    "--channel=conda-forge",
                    "--prefix",
                ])
                .arg(prefix)
                .args(packages)
                .env("MAMBA_ROOT_PREFIX", downloads.path())
                .read()
                .map(drop)
        })?;
        Ok(Self { bin: prefix.join("bin") })
    }

    /// The folder that holds them.
    pub fn bin(&self) -> &Path {
        &self.bin
    }

    pub fn command(&self, program: &str) -> Command {
        Command::new(self.bin.join(program))
    }
}
