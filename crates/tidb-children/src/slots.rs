//! Delete slots: the ordinals that an Advanced StatefulSet leaves out.

use std::collections::BTreeSet;

/// Those of a StatefulSet's pods.
pub type Ordinals = BTreeSet<u32>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slots(BTreeSet<u32>);

impl Slots {
    /// On the set itself.
    pub const ANNOTATION: &str = "delete-slots";

    /// Reads a JSON list.
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str::<Option<_>>(text).ok().map(|slots| Self(slots.unwrap_or_default()))
    }

    /// The slots under which a set has exactly these pods.
    pub fn between(ordinals: &Ordinals) -> Self {
        Self((0..end_of(ordinals)).filter(|ordinal| !ordinals.contains(ordinal)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, ordinal: u32) -> bool {
        self.0.contains(&ordinal)
    }

    pub fn ordinals(&self, replicas: u32) -> Ordinals {
        (0..).filter(|ordinal| !self.contains(*ordinal)).take(replicas as usize).collect()
    }

    /// The value of the annotation, which goes when there are none.
    pub fn text(&self) -> Option<String> {
        (!self.is_empty()).then(|| serde_json::json!(self.0).to_string())
    }
}

/// One past the highest: the partition under which nothing rolls.
pub fn end_of(ordinals: &Ordinals) -> u32 {
    ordinals.last().map_or(0, |highest| highest + 1)
}
