//! A stand-in for br, dumpling, tidb-lightning and tikv-ctl, and for the data that they move.
//!
//! This package's program plays the tool by whose name it is called. It takes tables from a [`Database`] in the test's
//! process, moves them through real [`Storage`], and keeps a [`LogTask`] in the stand-in PD. It shares no code with
//! the product, so the two cannot agree on a mistake.

pub mod brpb;
mod database;
mod log_task;
mod sql;
mod storage;

pub use database::{Ask, Change, Database, Halfway, Tables};
pub use log_task::{LOG_CHECKPOINT, LOG_FILES, LogTask, Pd};
pub use storage::Storage;

/// The paths of the real tools in their images.
pub const PROGRAMS: [&str; 4] = ["/br", "/dumpling", "/tidb-lightning", "/tikv-ctl"];

/// The variable in which a tool finds the [`Database`]'s address.
pub const DATABASE: &str = "STAND_IN_DATABASE";
/// The variable that names an HTTP proxy to PD, where there is no cluster DNS.
pub const PD_PROXY: &str = "STAND_IN_PD_PROXY";

/// An HTTP client cannot be built without one.
fn choose_crypto_provider() {
    #[allow(deprecated, reason = "ring is the provider that the workspace is built with")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
}
