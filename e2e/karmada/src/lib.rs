//! A stand-in for Karmada's own programs and CRDs, and the images of a whole control plane.
//!
//! etcd, kube-apiserver and kube-controller-manager are always the real ones.

mod images;
mod tarball;

pub use images::{Images, Source};
pub use tarball::{CRDS, RELEASE_ANNOTATION, crd_tarball};

/// The release of Karmada that the stand-in plays.
pub const RELEASE: &str = "v1.18.2";

/// Karmada's own programs. The stand-in plays the one by whose name it is called.
pub const PROGRAMS: [&str; 7] = [
    "karmada-aggregated-apiserver",
    "karmada-controller-manager",
    "karmada-descheduler",
    "karmada-metrics-adapter",
    "karmada-scheduler",
    "karmada-search",
    "karmada-webhook",
];
