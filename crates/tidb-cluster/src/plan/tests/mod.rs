//! Stories and properties of the planner, played in virtual time against the small model in `world`.
//! The same flows meet the real Kubernetes controllers in `e2e`.

mod chaos;
mod drains;
mod failover;
mod reporting;
mod scaling;
mod upgrades;
mod volumes;
mod world;
