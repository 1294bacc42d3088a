//! Labels and owners, in the compact form that tens of thousands of objects need.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Deserializer, de};
use windlass_runtime::{Selector, Symbol};

use crate::names;

/// Labels or annotations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pairs(Box<[(Symbol, Symbol)]>);

impl Pairs {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    pub fn satisfy(&self, selector: &Selector) -> bool {
        selector.matches_with(|key| self.get(key))
    }

    pub(super) fn without(self, key: &str) -> Self {
        if self.has(key) {
            Self(self.0.into_iter().filter(|(known, _)| *known != key).collect())
        } else {
            self
        }
    }

    /// Reads a map, and keeps only the entries whose keys are `wanted`.
    pub(crate) fn read<'de, D: Deserializer<'de>>(
        from: D,
        wanted: fn(&str) -> bool,
    ) -> Result<Self, D::Error> {
        from.deserialize_any(Entries(wanted))
    }
}

struct Entries(fn(&str) -> bool);

impl<'de> de::Visitor<'de> for Entries {
    type Value = Pairs;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map of strings")
    }

    fn visit_unit<E>(self) -> Result<Pairs, E> {
        Ok(Pairs::default())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Pairs, A::Error> {
        let mut pairs = Vec::new();
        while let Some(key) = map.next_key::<Symbol>()? {
            match self.0(&key) {
                true => pairs.push((key, map.next_value()?)),
                false => _ = map.next_value::<de::IgnoredAny>()?,
            }
        }
        Ok(Pairs(pairs.into()))
    }
}

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::read(from, |_| true)
    }
}

impl From<&BTreeMap<String, String>> for Pairs {
    fn from(map: &BTreeMap<String, String>) -> Self {
        Self(map.iter().map(|(key, value)| (key.as_str().into(), value.as_str().into())).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Owner {
    pub api_version: Symbol,
    pub kind: Symbol,
    pub name: Symbol,
    pub uid: Symbol,
    #[serde(default)]
    pub controller: bool,
}

impl Owner {
    pub fn controller_among(owners: impl IntoIterator<Item = Self>) -> Option<Self> {
        owners.into_iter().find(|owner| owner.controller)
    }

    /// Owners are told by their group, as live objects name any of its versions.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn is_kruise(&self) -> bool {
        self.group() == names::GROUP
    }

    pub fn is(&self, kruise_kind: &str) -> bool {
        self.is_kruise() && self.kind == kruise_kind
    }
}
