//! `cargo xtask gen-crds`: builds and runs the generator in `bin/gen-crds.rs`.

use std::env;
use std::process::Command;

use anyhow::{Context, ensure};

/// Rewrites `charts/crds`, or with `check` fails if that would change anything.
pub fn run(check: bool) -> anyhow::Result<()> {
    // No `--package`: features then resolve as in a workspace build, whose dependencies are reused.
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .args(["run", "--quiet", "--locked", "--bin=gen-crds", "--features=xtask/gen-crds", "--", "charts/crds"])
        .args(check.then_some("--check"))
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "gen-crds failed");
    Ok(())
}
