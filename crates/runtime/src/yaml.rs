//! Reads manifests as kubectl does.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, MergeKeyPolicy, NonFiniteFloatPolicy};

/// Empty documents are left out. An error gives the place, and quotes no text.
pub fn documents(text: &str) -> Result<Vec<Value>, serde_saphyr::Error> {
    read(text, MergeKeyPolicy::Merge)
}

/// The same documents as they were written, with `<<` as a key like any other.
pub fn unmerged<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, serde_saphyr::Error> {
    read(text, MergeKeyPolicy::AsOrdinary)
}

fn read<T: DeserializeOwned>(text: &str, merge_keys: MergeKeyPolicy) -> Result<Vec<T>, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        // A file mode such as 0644.
        legacy_octal_numbers: true,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        merge_keys: merge_keys,
        // A short commit hash such as 123e456.
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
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
