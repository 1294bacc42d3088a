//! Real Kubernetes clusters for the tests, the benchmarks and the demo.
//!
//! A [`ControlPlane`] is etcd and kube-apiserver alone. A [`Cluster`] has three [`Node`]s that run systemd
//! and can reboot: kind's where Docker works, and otherwise those of the native [`lab`].

mod cluster;
mod control_plane;
mod door;
mod image;
mod kind;
pub mod lab;
mod node;
mod object_storage;
pub mod process;
mod programs;
mod sql_server;
pub mod wait;

pub use cluster::Cluster;
pub use control_plane::ControlPlane;
pub use image::{Image, Layer};
pub use lab::debian::fetch_prometheus;
pub use node::Node;
pub use object_storage::ObjectStorage;
pub use programs::Programs;
pub use sql_server::SqlServer;

/// A cluster's name becomes part of paths, cgroups and container names.
fn check_name(name: &str) -> anyhow::Result<()> {
    let plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    anyhow::ensure!(
        plain && (1..=32).contains(&name.len()),
        "cluster name {name:?} must be 1 to 32 lower-case letters, digits and dashes"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_lead_out_of_the_cache() {
        assert!(super::check_name("windlass-2").is_ok());
        for name in ["", "..", "a/b", "/", "a b"] {
            assert!(super::check_name(name).is_err(), "{name:?}");
        }
    }
}
