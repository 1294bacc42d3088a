//! The nodes tier: the packaged charts, under their own RBAC, on three real nodes.
//!
//! `cargo xtask test --tier nodes` provides the cluster, the images and the packages.

// Every function here is test code, where a panic is the way to fail.
#![allow(clippy::unwrap_used)]

mod agent;
mod charts;
mod harness;
mod istio;
mod karmada;
mod machines;
mod reboots;
mod registry;
mod rollout;
mod tidb;
mod tuning;
mod workloads;
