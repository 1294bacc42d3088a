//! What is particular to dumpling and lightning: their command lines, the archive and the staging volume.

pub mod archive;
pub mod command;
mod staging;

pub use staging::Workspace;
