//! The controllers for TiDB and DM, with the real controller manager and stand-ins for kubelets and servers.
//!
//! Every test also fails if the servers recorded an unsafe act: `TidbSandbox` checks that when it is dropped.
//! A link above a test names the failure of upstream's that it rules out.

mod advanced_sets;
mod annotations;
mod autoscaler;
mod companions;
mod components;
mod config;
mod db;
mod discovery;
mod dm;
mod drains;
mod failover;
mod forecast;
mod initializer;
mod kills;
mod monitors;
mod periodicity;
mod rest;
mod restores;
mod scaling;
mod takeover;
mod upgrade;
mod volumes;
