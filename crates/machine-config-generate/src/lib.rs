//! Turns settings into MachineConfigs, which the render controller then merges like any other.
//!
//! Each generator is a pure function from its resources to [`Files`]. What it cannot read or refuses
//! changes nothing: the last good config stays.

mod alone;
mod certificates;
mod cli;
mod cluster;
mod container_runtime;
mod files;
mod generated;
mod kubelet;
mod pool;
mod registries;
mod template;
#[cfg(test)]
mod tests;
mod tuning;

pub use self::{alone::files_of, cli::Cli, files::Files, pool::ContainerRuntime};
