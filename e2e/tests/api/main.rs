//! The API tier: the real binaries against a real etcd and kube-apiserver, with faults in between.

#![allow(clippy::unwrap_used, reason = "all of this is test code")]

mod backup;
mod cli;
mod drain;
mod election;
mod generate;
mod images;
mod istio;
mod karmada;
mod monitoring;
mod node;
mod own_server;
mod process;
mod render;
mod runtime;
mod tidb;
mod workloads;
