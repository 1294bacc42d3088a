//! Installs Karmada control planes, and keeps them alive.
//!
//! Three clusters take part. The *local* one holds the resource, the *host* runs the pods and is usually the same,
//! and the *API* is the one being installed. [`observe`] reads all three, [`render`] says what should be in them, and
//! [`plan`] decides which differences to close now.

mod cli;
pub mod component;
mod controller;
mod metrics;
pub mod names;
pub mod observe;
pub mod pki;
pub mod plan;
pub mod render;
mod settings;
pub mod spec;
pub mod tarball;
pub mod version;
pub mod view;

pub use cli::Cli;
pub use settings::Settings;

pub const NAME: &str = "karmada";
