//! Backs up and restores TiDB clusters. It never deletes a backup that the user would have wanted, and never
//! reports one as good that is not.
//!
//! Four controllers decide which Jobs run. The program in those Jobs, `windlass-backup-job`, moves the data and
//! reports through the same status.

pub mod backup;
mod caches;
mod check;
mod cli;
pub mod compaction;
pub mod launch;
pub mod restore;
pub mod schedule;
mod settings;
mod status;
pub mod validate;
pub mod view;

#[cfg(test)]
mod tests;

pub use cli::Cli;
pub use settings::Settings;

pub const NAME: &str = "backup";
