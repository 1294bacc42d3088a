//! The few annotations of an object that mean something to us.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use windlass_runtime::{Timestamp, Wait};
use windlass_tidb_children::Slots;

use crate::keys;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks(Box<[(Box<str>, Box<str>)]>);

impl Marks {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| **name == *key).map(|(_, value)| &**value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn time(&self, key: &str) -> Option<Timestamp> {
        self.get(key)?.parse().ok()
    }

    /// Our own waits are left out, so that storing one wakes nobody.
    pub(super) fn keeps(key: &str) -> bool {
        let (domain, _) = key.split_once('/').unwrap_or_default();
        domain.ends_with("pingcap.com")
            || (domain == "windlass.dev" && !key.starts_with(Wait::ANNOTATION_PREFIX))
            || [keys::pod::TIKV_TURN, keys::cluster::AUTO_RECOVERY, Slots::ANNOTATION].contains(&key)
    }
}

impl<'de> Deserialize<'de> for Marks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Sieve)
    }
}

struct Sieve;

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for Sieve {
    type Value = Marks;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("annotations")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut annotations: A) -> Result<Marks, A::Error> {
        let mut kept = Vec::new();
        while let Some(Name(key)) = annotations.next_key()? {
            if Marks::keeps(&key) {
                kept.push((key.into(), annotations.next_value()?));
            } else {
                annotations.next_value::<IgnoredAny>()?;
            }
        }
        Ok(Marks(kept.into()))
    }
}
