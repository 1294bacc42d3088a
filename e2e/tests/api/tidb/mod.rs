//! The tidb-cluster controller, with the real controller manager and stand-ins for kubelets and servers.
//!
//! Every test also fails if the servers recorded an unsafe act: `TidbSandbox` checks that when it is dropped.
//! A link above a test names the failure of upstream's that it rules out.

mod annotations;
mod components;
mod config;
mod db;
mod discovery;
mod drains;
mod failover;
mod forecast;
mod kills;
mod rest;
mod restores;
mod scaling;
mod takeover;
mod upgrade;
mod volumes;
