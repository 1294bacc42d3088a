//! Calls to cargo.
//!
//! Calls select the same packages and pick among their targets. Selecting packages instead would
//! resolve features anew each time, and build the dependencies again.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use windlass_cluster::process::Run;

/// The top of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn command() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(workspace());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again, and all above them.
    for (name, _) in env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// `cargo VERB` over the whole workspace.
pub fn all(verb: &str) -> Command {
    let mut cargo = command();
    cargo.args([verb, "--locked", "--workspace"]);
    if verb == "build" {
        // Asking for examples turns on the dev-dependencies' features, so the result is the one that tests use.
        cargo.arg("--examples");
    }
    cargo
}

/// Builds `gen-crds`. Its feature changes the API types, so only the example that needs nothing else comes along.
pub fn build_crd_generator() -> Result<PathBuf> {
    let targets = ["--bin=gen-crds", "--example=check-fields", "--features=xtask/gen-crds"];
    command().args(["build", "--locked", "--workspace"]).args(targets).show()?;
    Ok(target()?.join("debug/gen-crds"))
}

fn metadata() -> Result<Value> {
    Ok(serde_json::from_str(&command().args(["metadata", "--no-deps", "--format-version=1"]).read()?)?)
}

pub fn target() -> Result<PathBuf> {
    Ok(metadata()?["target_directory"].as_str().context("cargo names no target folder")?.into())
}

/// The names of all test binaries under the packages' `tests` folders.
pub fn test_binaries() -> Result<Vec<String>> {
    let metadata = metadata()?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    let targets = packages.iter().filter_map(|package| package["targets"].as_array()).flatten();
    let tests = targets.filter(|target| target["kind"][0] == "test");
    Ok(tests.filter_map(|target| Some(target["name"].as_str()?.to_owned())).collect())
}

/// Builds the binaries `windlass-<name>` in the dev profile, and returns their folder.
pub fn build(names: &[&str]) -> Result<PathBuf> {
    all("build").args(names.iter().map(|name| format!("--bin=windlass-{name}"))).show()?;
    Ok(target()?.join("debug"))
}

/// Builds the command `windlass` in the dev profile, and returns its path.
pub fn build_command() -> Result<PathBuf> {
    all("build").arg("--bin=windlass").show()?;
    Ok(target()?.join("debug/windlass"))
}

/// Builds the benchmark and the controllers it measures, which it finds beside itself, and runs it.
pub fn bench(args: &[OsString]) -> Result<()> {
    let names: &[&str] = match args.first().and_then(|subject| subject.to_str()) {
        Some("tidb") => &["bench", "tidb-cluster"],
        Some("tidb-companions") => &["bench", "tidb-cluster", "dm-cluster", "tidb-monitoring"],
        Some("backup") => &["bench", "backup"],
        Some("workloads") => &["bench", "workloads"],
        Some("plan") => return bench_plan(args),
        Some("karmada") => return bench_small("karmada", &["bench", "karmada-stand-in"], args),
        Some("istio") => return bench_small("istio", &["bench"], args),
        _ => &[
            "bench",
            "machine-config-render",
            "machine-config-node",
            "machine-config-drain",
            "machine-config-generate",
            "machine-config-images",
        ],
    };
    command()
        .args(["build", "--locked", "--workspace", "--release"])
        .args(names.iter().map(|name| format!("--bin=windlass-{name}")))
        .show()?;
    Command::new(target()?.join("release/windlass-bench")).args(args).show()
}

/// Only the command is optimised, and it is built as for a release: alone.
fn bench_plan(args: &[OsString]) -> Result<()> {
    let harness =
        ["bench", "machine-config-render", "machine-config-node", "machine-config-drain", "workloads"];
    let bench = build(&harness)?.join("windlass-bench");
    command().args(["build", "--locked", "--release", "--package=windlass-cli"]).show()?;
    Command::new(bench).args(args).env("WINDLASS_COMMAND", target()?.join("release/windlass")).show()
}

/// Only the controller is optimised, and it is built as for its image: alone.
fn bench_small(name: &str, harness: &[&str], args: &[OsString]) -> Result<()> {
    let (bench, program) = (build(harness)?.join("windlass-bench"), format!("windlass-{name}"));
    command().args(["build", "--locked", "--profile=small", "--package", &program]).show()?;
    let controller = target()?.join("small").join(program);
    Command::new(bench).args([name, "--controller"]).arg(controller).args(&args[1..]).show()
}
