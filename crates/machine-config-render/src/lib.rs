//! Merges each pool's MachineConfigs into one rendered config.
//!
//! [`render`] is the merge itself, and needs no cluster. The controller around it points each pool at the
//! result or says why there is none, keeps that config intact, and prunes those that nothing names.

mod check;
mod cli;
mod controller;
mod plan;
mod render;
mod settle;
mod triggers;
mod views;

pub use cli::RenderFlags;
pub use render::{Input, RENDERED_BYTES, RenderError, Rendered, render};

const NAME: &str = "machine-config-render";
