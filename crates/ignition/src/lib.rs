//! What a MachineConfig means: its Ignition document parsed, merged, checked and decoded.
//!
//! [`parse`] reads one document of any accepted version into a [`Config`], and [`Config::merge`] lays one
//! over another. [`Resolved`] is a whole, merged spec reduced to its effect on a node. The render controller
//! and the agent both go through it, so whatever renders is something the agent can read.
//!
//! A `Config` holds only what can be applied to a running node. A document that asks for more, such as disks
//! or a remote source, is refused with an [`Error`] that [is unsupported](Error::is_unsupported).
//! No error, warning or `Debug` output holds file contents, unit text or a password hash.

mod config;
mod contents;
mod error;
mod kernel_arguments;
mod layout;
pub mod limits;
mod merge;
mod os;
mod parse;
mod resolved;
mod secret;
#[cfg(test)]
mod tests;

pub use config::{Config, Owner};
pub use error::{Error, Warning};
pub use kernel_arguments::split_kernel_arguments;
pub use layout::UNIT_DIRECTORY;
pub use os::Os;
pub use parse::{Parsed, parse};
pub use resolved::{Account, Directory, File, Link, Resolved, Unit};
pub use secret::Secret;
