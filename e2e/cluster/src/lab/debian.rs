//! The nodes' operating system: packages from the machine's own apt sources, unpacked into the cache.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::Run;
use crate::programs::{cache, cached};

const PACKAGES: &str = "base-files base-passwd bash busybox-static conntrack containerd containernetworking-plugins \
    coreutils dash docker-registry findutils grep iproute2 iptables libc-bin mawk mount passwd runc sed systemd util-linux";

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// The links that the packages' install scripts, which never run, would have made.
const ALTERNATIVES: [(&str, &str); 7] = [
    ("usr/bin/awk", "mawk"),
    ("usr/sbin/iptables", "iptables-nft"),
    ("usr/sbin/iptables-save", "iptables-nft-save"),
    ("usr/sbin/iptables-restore", "iptables-nft-restore"),
    ("usr/sbin/ip6tables", "ip6tables-nft"),
    ("usr/sbin/ip6tables-save", "ip6tables-nft-save"),
    ("usr/sbin/ip6tables-restore", "ip6tables-nft-restore"),
];

/// Returns the root folder, fetching it unless the cache has it.
pub fn fetch() -> Result<PathBuf> {
    cached("debian", &[PACKAGES], |root| {
        eprintln!("Fetching systemd, containerd and a small Debian into {}", root.display());
        let apt = tempfile::tempdir_in(cache()?)?;
        merge_usr(root)?;
        let contents = apt.path().join("contents.tar");
        for package in download(apt.path())? {
            Command::new("dpkg-deb")
                .arg("--fsys-tarfile")
                .arg(package)
                .stdout(fs::File::create(&contents)?)
                .read()?;
            Command::new("tar")
                .args(["--keep-directory-symlink", "-xf"])
                .arg(&contents)
                .current_dir(root)
                .read()?;
        }
        fs::create_dir_all(root.join("usr/local"))?;
        for (link, target) in ALTERNATIVES {
            symlink(target, root.join(link))?;
        }
        for file in ["passwd", "group"] {
            fs::copy(root.join(format!("usr/share/base-passwd/{file}.master")), root.join("etc").join(file))?;
        }
        disable_boot_units(root)
    })
}

/// Makes `/bin` and its like lead into `/usr`, so that one mount brings a node all its programs.
pub fn merge_usr(root: &Path) -> Result<()> {
    for folder in ["bin", "sbin", "lib", "lib64"] {
        let target = Path::new("usr").join(folder);
        fs::create_dir_all(root.join(&target))?;
        symlink(target, root.join(folder))?;
    }
    Ok(())
}

/// The next Debian's etcd, which needs no newer libraries than this one has.
pub fn fetch_recent_etcd() -> Result<PathBuf> {
    let (release, package) = ("trixie", "etcd-server");
    let root = cached("etcd", &[release, package], |root| {
        eprintln!("Fetching {package} of Debian {release} into {}", root.display());
        let state = tempfile::tempdir_in(cache()?)?;
        let state = state.path();
        prepare(state)?;
        apt(state).arg("update").read()?;
        let query = ["indextargets", "--format=$(REPO_URI)", "Label: Debian", "Component: main"];
        let mirrors = apt(state).args(query).read()?;
        let mirror = mirrors.lines().next().context("apt's sources include no Debian mirror")?;

        let sources = state.join("sources.list");
        fs::write(&sources, format!("deb [signed-by={KEYRING}] {mirror} {release} main\n"))?;
        let only = format!("Dir::Etc::SourceList={}", sources.display());
        for task in [&["update"][..], &["download", package]] {
            let mut apt = apt(state);
            apt.args(["-o", &only, "-o", "Dir::Etc::SourceParts=-"]).args(task).current_dir(state).read()?;
        }
        let download = packages_in(state)?.pop().context("apt downloaded no package")?;
        Command::new("dpkg-deb").arg("--extract").arg(download).arg(root).read().map(drop)
    })?;
    Ok(root.join("usr/bin/etcd"))
}

/// Downloads the packages and all they depend on.
fn download(state: &Path) -> Result<Vec<PathBuf>> {
    prepare(state)?;
    apt(state).arg("update").read()?;
    let install = ["install", "--yes", "--download-only", "--no-install-recommends"];
    apt(state).args(install).args(PACKAGES.split_whitespace()).read()?;
    packages_in(&state.join("archives"))
}

/// Makes a state for apt in which nothing is installed.
fn prepare(state: &Path) -> Result<()> {
    fs::create_dir_all(state.join("lists/partial"))?;
    fs::create_dir_all(state.join("archives/partial"))?;
    fs::write(state.join("status"), "")?;
    // The machine's hooks would refresh its own caches.
    Ok(fs::write(state.join("apt.conf"), "#clear APT::Update;\n#clear DPkg;\nAPT::Sandbox::User root;\n")?)
}

fn apt(state: &Path) -> Command {
    let mut apt = Command::new("apt-get");
    apt.arg("--config-file").arg(state.join("apt.conf"));
    for (option, path) in [("State", ""), ("State::status", "status"), ("Cache", "")] {
        apt.arg("-o").arg(format!("Dir::{option}={}", state.join(path).display()));
    }
    apt
}

fn packages_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    Ok(files.filter(|file| file.extension().is_some_and(|extension| extension == "deb")).collect())
}

/// The distribution's own boot would reach for the machine's devices, modules and kernel settings.
fn disable_boot_units(root: &Path) -> Result<()> {
    let systemd = root.join("usr/lib/systemd");
    for entry in fs::read_dir(systemd.join("system"))?.flatten() {
        if entry.file_name().to_string_lossy().ends_with(".target.wants") {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(fs::remove_dir_all(systemd.join("system-generators"))?)
}
