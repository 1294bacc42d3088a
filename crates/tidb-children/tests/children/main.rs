//! The crate through its interface: specs in, objects and writes out.
#![allow(clippy::unwrap_used)]

mod companions;
mod config;
mod config_maps;
mod discovery;
mod fingerprints;
mod names;
mod pods;
mod scripts;
mod services;
mod snapshots;
mod support;
mod takeover;
mod validation;
