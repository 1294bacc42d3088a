//! Real Kubernetes clusters for the tests, the benchmarks and the demo.

mod control_plane;
pub mod process;
mod programs;
pub mod wait;

pub use control_plane::ControlPlane;
pub use programs::Programs;

/// A cluster's name becomes part of paths, cgroups and container names.
fn check_name(name: &str) -> anyhow::Result<()> {
    let plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    anyhow::ensure!(
        plain && (1..=32).contains(&name.len()),
        "cluster name {name:?} must be 1 to 32 lower-case letters, digits and dashes"
    );
    Ok(())
}
