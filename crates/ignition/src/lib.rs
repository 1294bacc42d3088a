//! Ignition documents: parsing, validation, merging and file contents.
