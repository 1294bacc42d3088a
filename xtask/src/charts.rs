//! Lints and packages the charts, in a copy, so that the checkout stays as it is.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use windlass_cluster::Programs;
use windlass_cluster::process::Run;

use crate::cargo;

pub fn default_destination() -> Result<PathBuf> {
    Ok(cargo::target()?.join("charts"))
}

/// Packages every chart but the library into `destination`, and returns the packages.
pub fn package(destination: &Path) -> Result<Vec<PathBuf>> {
    package_family(destination, "")
}

/// As [`package`], for the charts whose names start with `family`.
pub fn package_family(destination: &Path, family: &str) -> Result<Vec<PathBuf>> {
    let programs = Programs::fetch()?;
    let copy = tempfile::tempdir()?;
    Command::new("cp").arg("-R").arg(cargo::workspace().join("charts/.")).arg(copy.path()).read()?;

    let mut packages = Vec::new();
    for name in dependencies_first(copy.path())?
        .into_iter()
        .filter(|name| name != "library" && name.starts_with(family))
    {
        let chart = copy.path().join(&name);
        let helm = |args: &[&str]| {
            let mut helm = programs.command("helm");
            helm.args(args).arg(&chart);
            helm
        };
        helm(&["dependency", "update", "--skip-refresh"]).read()?;
        let lint = helm(&["lint", "--strict"]).output()?;
        ensure!(lint.status.success(), "helm lint: {}", String::from_utf8_lossy(&lint.stdout));
        helm(&["package"]).arg("--destination").arg(destination).read()?;
        packages.push(archive(destination, &name));
        ensure!(archive(destination, &name).exists(), "charts/{name} does not have the workspace's version");
    }
    Ok(packages)
}

pub fn archive(folder: &Path, chart: &str) -> PathBuf {
    folder.join(format!("{chart}-{}.tgz", env!("CARGO_PKG_VERSION")))
}

/// Helm does not fetch the dependencies of dependencies, so a chart must follow those it is made of.
fn dependencies_first(charts: &Path) -> Result<Vec<String>> {
    let mut waiting = BTreeSet::new();
    for entry in fs::read_dir(charts)?.flatten() {
        if let Ok(text) = fs::read_to_string(entry.path().join("Chart.yaml")) {
            let needs = text.lines().filter_map(|line| Some(line.split_once("file://../")?.1.to_owned()));
            waiting.insert((entry.file_name().to_string_lossy().into_owned(), needs.collect::<Vec<_>>()));
        }
    }
    let mut order = Vec::new();
    while let Some(ready) =
        waiting.iter().find(|(_, needs)| needs.iter().all(|need| order.contains(need))).cloned()
    {
        waiting.remove(&ready);
        order.push(ready.0);
    }
    if let Some((name, needs)) = waiting.first() {
        bail!("charts/{name} depends on a chart that is missing, or on itself: {}", needs.join(", "));
    }
    Ok(order)
}
