//! What is particular to br: its command lines, and the `backupmeta` that it writes.

mod cipher;
mod command;
mod location;
mod meta;
mod wire;

pub use cipher::Key;
pub use command::{Br, Replay};
pub use location::{base_storage, storage_flags};
pub use meta::{Meta, Whole};
