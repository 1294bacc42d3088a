//! The discovery service, which runs beside each cluster. A PD member with an empty disk asks it whether to found the cluster or to
//! join it, and members of a cluster that spans Kubernetes clusters ask it where PD is.
//!
//! Pods made by upstream call it too, so the paths and the plain text answers are upstream's. Any failure is a 500, and callers try
//! again. It only ever reads its own cluster and that cluster's client Secret.
//!
//! A DMCluster's masters are admitted by the same rules as PD's members.

mod caller;
mod cli;
mod cluster;
mod dashboard;
mod founding;
mod joining;
mod listen;
mod service;
mod verify;

#[cfg(test)]
mod tests;

pub use cli::main;
