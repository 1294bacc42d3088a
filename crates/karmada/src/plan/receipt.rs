//! The record, on a workload or a Service, of what it was last brought in line with.
//!
//! It tells drift from three things that only look like it: what upstream left behind, what an admission webhook made
//! of our write, and what another party added.

use serde::{Deserialize, Serialize};
use serde_json::json;
use windlass_runtime::{Digest, Labels, Patch};

use crate::{names::record::APPLIED, spec::Instance, view::Metadata};

/// A stored format: fields may be added, but none renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Receipt {
    /// The digest of what the spec asked for.
    pub wanted: String,
    /// The generation that our write of it made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<i64>,
    /// The digest of what is there instead, and is accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<String>,
    /// That is what upstream left, and not what a webhook made of ours.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inherited: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// The keys that came from the spec, so that they can leave with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Standing {
    Current,
    /// It differed from the spec at the takeover, and neither has changed since.
    Inherited,
    Outdated,
}

/// How a live object compares with what is wanted.
pub(super) struct Comparison {
    pub is_same: bool,
    pub wanted: Digest,
    pub live: Digest,
}

impl Receipt {
    pub fn on(metadata: &Metadata) -> Option<Self> {
        serde_json::from_str(metadata.annotation(APPLIED)?).ok()
    }

    pub fn annotation(&self) -> Labels {
        [(APPLIED.into(), json!(self).to_string())].into()
    }

    pub fn store(&self, patch: Patch, metadata: &Metadata) -> Patch {
        if Self::on(metadata).as_ref() == Some(self) {
            patch
        } else {
            patch.annotate(APPLIED, json!(self).to_string())
        }
    }
}

impl Comparison {
    /// Also returns the receipt for leaving the object as it is, without the keys.
    pub fn judge(&self, metadata: &Metadata, instance: &Instance) -> (Standing, Receipt) {
        let (wanted, live) = (self.wanted.to_string(), Some(self.live.to_string()));
        let plain = Receipt { wanted: wanted.clone(), ..Receipt::default() };
        let inherited =
            (Standing::Inherited, Receipt { live: live.clone(), inherited: true, ..plain.clone() });
        let stored = Receipt::on(metadata);
        let of_this_spec = stored.as_ref().filter(|stored| stored.wanted == wanted);
        let generation = of_this_spec.and_then(|stored| stored.generation);
        // A write that a webhook undid leaves a StatefulSet's generation where it was.
        let is_our_write =
            generation.is_some_and(|ours| ours == metadata.generation || ours == metadata.generation + 1);
        match of_this_spec.filter(|stored| stored.live == live) {
            _ if self.is_same => (
                Standing::Current,
                Receipt { generation: generation.filter(|it| *it <= metadata.generation), ..plain },
            ),
            Some(Receipt { inherited: true, .. }) if !instance.applies_all_fields() => inherited,
            None if stored.is_none() && !instance.applies_all_fields() => inherited,
            Some(Receipt { inherited: false, .. }) => (Standing::Current, Receipt { live, ..plain }),
            _ if is_our_write => (Standing::Current, Receipt { live, ..plain }),
            _ => (Standing::Outdated, plain),
        }
    }
}

/// Sets `wanted` in the map at `path`, removes those of `owned` that it lacks, and leaves the rest.
pub(super) fn sync_map(
    patch: Patch,
    path: &[&str],
    live: &Labels,
    wanted: &Labels,
    owned: &[String],
) -> Patch {
    patch.change(path, &ours_in(live, wanted, owned), wanted)
}

pub(super) fn ours_in(live: &Labels, wanted: &Labels, owned: &[String]) -> Labels {
    let ours = live.iter().filter(|(key, _)| wanted.contains_key(*key) || owned.contains(key));
    ours.map(|(key, value)| (key.clone(), value.clone())).collect()
}
