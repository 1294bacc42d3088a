//! The `windlass` command. It changes nothing, and decides nothing: forecasts and checks are the controllers' own.

mod cli;
mod cluster;
mod installs;
mod json;
mod manifest;
mod outlook;
mod plan;
mod product;
mod screen;
mod status;
mod takeover;
mod validate;
mod why;

pub use cli::main;
