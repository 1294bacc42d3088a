//! Images on nodes that exist, and for machines that do not yet.
//!
//! It tells each node's agent which PinnedImageSets to hold, reports on every node in a MachineConfigNode, and keeps the
//! boot image of new machines current.

mod boot;
mod cli;
mod fleet;
mod nodes;
mod pools;
#[cfg(test)]
mod tests;

pub use cli::Cli;
