//! The nodes' operating system: packages from the machine's own apt sources, unpacked into the cache.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::programs::{cache, cached};

const PACKAGES: &str = "base-files base-passwd bash busybox-static conntrack containerd containernetworking-plugins \
    coreutils dash findutils grep iproute2 iptables libc-bin mawk mount passwd runc sed systemd util-linux";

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

/// Downloads the packages and all they depend on, by telling apt that nothing is installed.
fn download(state: &Path) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(state.join("lists/partial"))?;
    fs::create_dir_all(state.join("archives/partial"))?;
    fs::write(state.join("status"), "")?;
    // The machine's hooks would refresh its own caches.
    fs::write(state.join("apt.conf"), "#clear APT::Update;\n#clear DPkg;\nAPT::Sandbox::User root;\n")?;
    let apt = || {
        let mut apt = Command::new("apt-get");
        apt.arg("--config-file").arg(state.join("apt.conf"));
        for (option, path) in [("State", ""), ("State::status", "status"), ("Cache", "")] {
            apt.arg("-o").arg(format!("Dir::{option}={}", state.join(path).display()));
        }
        apt
    };
    apt().arg("update").read()?;
    let install = ["install", "--yes", "--download-only", "--no-install-recommends"];
    apt().args(install).args(PACKAGES.split_whitespace()).read()?;
    let files = fs::read_dir(state.join("archives"))?.flatten().map(|entry| entry.path());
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
