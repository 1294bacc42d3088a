//! What a control plane consists of. Everything here is a pure function of the spec.
//!
//! A change to a rendered pod restarts that component in every installation.

mod command;
pub mod etcd;
pub mod kubeconfig;
mod pod;
pub mod registrations;
pub mod service;
mod webhooks;
mod workload;

use kube::api::ObjectMeta;
use windlass_runtime::Labels;
pub use workload::Blueprint;

fn metadata(namespace: Option<&str>, name: &str, labels: Labels) -> ObjectMeta {
    ObjectMeta {
        name: Some(name.into()),
        namespace: namespace.map(Into::into),
        labels: Some(labels).filter(|labels| !labels.is_empty()),
        ..ObjectMeta::default()
    }
}

fn strings<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(Into::into).into()
}
