//! Reads manifests as kubectl does.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

/// Empty documents are left out. An error gives the place, and quotes no text.
pub fn documents(text: &str) -> Result<Vec<Value>, serde_saphyr::Error> {
    documents_as(text)
}

pub fn documents_as<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        // A file mode such as 0644.
        legacy_octal_numbers: true,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        with_snippet: false,
        emit_comments: false,
        // Room for all that a cluster has installed, CRDs included.
        budget: serde_saphyr::budget! {
            max_documents: 20_000,
            max_nodes: 2_000_000,
            max_events: 4_000_000,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_multiple_with_options(text, options)
}
