//! Keeps Istio installed as IstioOperator resources describe it.
//!
//! [`spec`] lays a resource over its profile and turns it into chart values. [`render`] has helm run Istio's own
//! [`charts`] and makes the resource's changes to the result. That happens in the background, once for each edit.
//! [`observe`] adds what is in the cluster, and [`plan`] decides which differences to close now.

pub mod charts;
pub mod class;
mod cli;
mod command;
pub mod component;
mod controller;
mod controlz;
mod fields;
pub mod keys;
mod metrics;
pub mod observe;
pub mod plan;
mod problem;
pub mod render;
mod settings;
pub mod spec;
mod tree;
pub mod view;

pub use cli::Cli;
pub use problem::{Problem, Stage};
pub use settings::{RenderSettings, Settings};

pub const NAME: &str = "istio";
