//! The bytes and hashes that upstream's Go gives to templates and sidecars.
//!
//! Revisions and pods carry them, so a difference of one byte would restart containers when either controller takes
//! over from the other. Fields that upstream does not know are kept, as a change to one must still roll out.

mod form;
mod hash;
mod json;
mod quantity;
mod shapes;

pub use form::{go_form, meaning, unknown_fields};
pub use hash::{SAFE_ALPHABET, revision_hash, safe_encode, sidecar_hashes};
pub use json::go_json;
pub use quantity::{Quantity, canonical_quantity};
