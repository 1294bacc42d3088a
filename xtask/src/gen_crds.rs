//! `cargo xtask gen-crds`: builds and runs the generator in `bin/gen-crds.rs`.

use std::process::Command;

use windlass_cluster::process::Run;

use crate::cargo;

/// Rewrites `charts/crds`, or with `check` fails if that would change anything.
pub fn run(check: bool) -> anyhow::Result<()> {
    Command::new(cargo::build_crd_generator()?)
        .current_dir(cargo::workspace())
        .arg("charts/crds")
        .args(check.then_some("--check"))
        .show()
}
