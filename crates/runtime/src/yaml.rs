//! Reads manifests as kubectl does.

use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

/// Empty documents are left out. An error gives the place, and quotes no text.
pub fn documents(text: &str) -> Result<Vec<Value>, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        // A file mode such as 0644.
        legacy_octal_numbers: true,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        with_snippet: false,
        emit_comments: false,
    };
    serde_saphyr::from_multiple_with_options(text, options)
}
