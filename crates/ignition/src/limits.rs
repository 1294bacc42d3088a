//! How large a config may be. The limits bound the memory that decoding takes, on nodes too.

/// Bytes in one file, once decompressed.
pub const FILE_BYTES: usize = 16 << 20;

/// Bytes in all files together, once decompressed.
pub const TOTAL_BYTES: usize = 32 << 20;

/// Entries in any one list, in a single document and after merging.
pub const ENTRIES: usize = 10_000;

/// Warnings kept for one document.
pub const WARNINGS: usize = 20;

/// Linux's `PATH_MAX`, less the terminating NUL.
pub(crate) const PATH_BYTES: usize = 4095;

/// Linux's `NAME_MAX`, which is also the longest unit name.
pub(crate) const NAME_BYTES: usize = 255;
