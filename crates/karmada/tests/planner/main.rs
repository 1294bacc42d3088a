//! Stories and properties of the karmada planner, played in virtual time, so that years take milliseconds.
//!
//! `world` is a small stand-in for Kubernetes. The same flows meet real API servers in the api tier.

#![cfg(test)]

mod adoption;
mod authority;
mod certificates;
mod chaos;
mod drift;
mod endpoints;
mod etcd;
mod fields;
mod install;
mod rendering;
mod renewal;
mod tarballs;
mod teardown;
mod upgrades;
mod validation;
mod world;
