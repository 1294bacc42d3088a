//! Packages from the machine's own apt sources, unpacked into the cache: the nodes' operating system, and a few servers.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::programs::{cache, cached};

const PACKAGES: &str = "base-files base-passwd bash busybox-static conntrack containerd containernetworking-plugins \
    coreutils dash docker-registry findutils grep iproute2 iptables libc-bin mawk mount passwd runc sed systemd util-linux";

const DOWNLOAD: [&str; 4] = ["install", "--yes", "--download-only", "--no-install-recommends"];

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

pub fn fetch_recent_etcd() -> Result<PathBuf> {
    Ok(fetch_recent("etcd", &["etcd-server"])?.join("usr/bin/etcd"))
}

/// Returns the folder of both programs. This Debian's own lack Kubernetes service discovery.
pub fn fetch_prometheus() -> Result<PathBuf> {
    Ok(fetch_recent("prometheus", &["prometheus", "promtool"])?.join("usr/bin"))
}

/// Go programs of the next Debian, which need no newer libraries than this one has. On another system, they are its own.
fn fetch_recent(folder: &str, packages: &[&str]) -> Result<PathBuf> {
    const RELEASE: &str = "trixie";
    fetch_unpacked(folder, &[&[RELEASE], packages].concat(), |state| {
        let query = ["indextargets", "--format=$(REPO_URI)", "Label: Debian", "Component: main"];
        let mut options = Vec::new();
        if let Some(mirror) = apt(state).args(query).read()?.lines().next() {
            let sources = state.join("sources.list");
            fs::write(&sources, format!("deb [signed-by={KEYRING}] {mirror} {RELEASE} main\n"))?;
            options = vec![
                format!("-oDir::Etc::SourceList={}", sources.display()),
                "-oDir::Etc::SourceParts=-".into(),
            ];
            apt(state).args(&options).arg("update").read()?;
        }
        apt(state)
            .args(&options)
            .arg("download")
            .args(packages)
            .current_dir(state.join("archives"))
            .read()
            .map(drop)
    })
}

/// Returns a root folder with the server, and those of its libraries that this machine lacks.
pub fn fetch_mariadb() -> Result<PathBuf> {
    let packages = ["mariadb-server-core", "mariadb-client-core"];
    fetch_unpacked("mariadb", &packages, |state| {
        fs::copy("/var/lib/dpkg/status", state.join("status"))?;
        apt(state).args(DOWNLOAD).arg("--reinstall").args(packages).read().map(drop)
    })
}

/// `download` is given a state for apt, and leaves the packages in its `archives`.
fn fetch_unpacked(
    folder: &str,
    contents: &[&str],
    download: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    cached(folder, contents, |root| {
        eprintln!("Fetching {} into {}", contents.join(" "), root.display());
        let state = tempfile::tempdir_in(cache()?)?;
        prepare(state.path())?;
        download(state.path())?;
        let unpack =
            |package| Command::new("dpkg-deb").arg("--extract").arg(package).arg(root).read().map(drop);
        packages_in(&state.path().join("archives"))?.into_iter().try_for_each(unpack)
    })
}

/// Downloads the packages and all they depend on.
fn download(state: &Path) -> Result<Vec<PathBuf>> {
    prepare(state)?;
    apt(state).args(DOWNLOAD).args(PACKAGES.split_whitespace()).read()?;
    packages_in(&state.join("archives"))
}

/// Makes a state for apt in which nothing is installed.
fn prepare(state: &Path) -> Result<()> {
    fs::create_dir_all(state.join("lists/partial"))?;
    fs::create_dir_all(state.join("archives/partial"))?;
    fs::write(state.join("status"), "")?;
    // The machine's hooks would refresh its own caches.
    fs::write(state.join("apt.conf"), "#clear APT::Update;\n#clear DPkg;\nAPT::Sandbox::User root;\n")?;
    apt(state).arg("update").read().map(drop)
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
