//! Stories and properties of the tidb-cluster planner, played in virtual time, so that hours take milliseconds.
//!
//! `world` is a small stand-in for Kubernetes, PD and TiKV. The same flows meet the real Kubernetes controllers in the
//! api tier.

#![cfg(test)]

mod chaos;
mod drains;
mod failover;
mod forecasts;
mod reporting;
mod restores;
mod scaling;
mod upgrades;
mod volumes;
mod world;
