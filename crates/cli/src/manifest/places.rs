//! The line on which each field of a manifest was written.

use std::{collections::HashSet, fmt};

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use serde_saphyr::Spanned;
use windlass_runtime::yaml;

use crate::json::items;

const TOP_FIELDS: [&str; 5] = ["spec", "metadata", "status", "kind", "apiVersion"];

#[derive(Default)]
pub struct Place {
    line: u64,
    /// Those of a list have empty names.
    children: Vec<(String, Place)>,
}

impl Place {
    /// Lines are an aid: a file that they cannot be read from has none.
    pub fn of_documents(contents: &str, lines_before: u64) -> Vec<Self> {
        let mut places: Vec<Self> = yaml::unmerged(contents).unwrap_or_default();
        places.iter_mut().filter(|_| lines_before > 0).for_each(|place| place.shift(lines_before));
        places
    }

    fn shift(&mut self, lines: u64) {
        self.line += lines;
        self.children.iter_mut().for_each(|(_, child)| child.shift(lines));
    }

    /// The first thing that readers of YAML take in different ways, with its line.
    pub fn ambiguity(&self) -> Option<(u64, String)> {
        let merge = self.children.iter().position(|(name, _)| name == "<<");
        let overridden = merge.and_then(|at| {
            let given = &self.children[at].1;
            let of_list = given.children.iter().filter(|(name, _)| name.is_empty()).map(|(_, item)| item);
            let merged =
                HashSet::<_>::from_iter(of_list.chain([given]).flat_map(|map| &map.children).map(|it| &it.0));
            self.children[..at].iter().find(|(name, _)| merged.contains(name))
        });
        let own = overridden.map(|(name, place)| {
            (
                place.line,
                format!(
                    "kubectl lets the `<<` below override {name}, and other tools do not; put `<<` first"
                ),
            )
        });
        own.or_else(|| self.children.iter().find_map(|(_, child)| child.ambiguity()))
    }

    /// Those of a `List`. It never ends.
    pub fn into_items(self) -> impl Iterator<Item = Self> {
        let list = self.children.into_iter().rfind(|(name, _)| name == "items");
        let items = list.into_iter().flat_map(|(_, list)| list.children).map(|(_, item)| item);
        items.chain(std::iter::repeat_with(Self::default))
    }

    /// Of the field, or of as much of its path as was written.
    pub fn line_of(&self, path: &str, object: &Value) -> u64 {
        let step = match path.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((key, rest)) => self.item(key.trim_matches('"'), object).map(|found| (found, rest)),
            None => self.field(path.trim_start_matches('.'), object),
        };
        step.map_or(self.line.max(1), |((place, value), rest)| place.line_of(rest, value))
    }

    /// A key may hold dots itself, so the longest that fits is taken.
    fn field<'a>(&'a self, path: &'a str, object: &'a Value) -> Option<((&'a Self, &'a Value), &'a str)> {
        let fitting =
            self.children.iter().filter(|(name, _)| !name.is_empty()).filter_map(|(name, place)| {
                let rest = path.strip_prefix(name.as_str())?;
                (rest.is_empty() || rest.starts_with(['.', '['])).then(|| ((place, &object[name]), rest))
            });
        fitting.rev().min_by_key(|(_, rest)| rest.len())
    }

    /// Controllers name an item by its number, or by its name or path.
    fn item<'a>(&'a self, key: &str, parent: &'a Value) -> Option<(&'a Self, &'a Value)> {
        if parent.is_object() {
            return self
                .children
                .iter()
                .rfind(|(name, _)| name == key)
                .map(|(name, place)| (place, &parent[name]));
        }
        let by_name = || items(parent).iter().position(|item| item["name"] == key || item["path"] == key);
        let at = key.parse().ok().or_else(by_name)?;
        Some((&self.children.get(at)?.1, &parent[at]))
    }
}

fn is_path(word: &str) -> bool {
    TOP_FIELDS.contains(&word.split(['.', '[']).next().unwrap_or_default())
}

/// Into the field and the cause. The field is empty if the message starts with none.
pub fn split_field(message: &str) -> (&str, &str) {
    let is_field = |field: &str| !field.split('[').next().unwrap_or_default().contains(' ');
    message.split_once(": ").filter(|(field, _)| is_field(field)).unwrap_or(("", message))
}

/// The first field that a sentence speaks of.
pub fn mentioned(message: &str) -> &str {
    message.split([' ', ',', ';', ':', '"']).find(|word| is_path(word)).unwrap_or_default()
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Spanned { value: Children(children), referenced, .. } = Spanned::deserialize(from)?;
        Ok(Self { line: referenced.line(), children })
    }
}

#[derive(Default)]
struct Children(Vec<(String, Place)>);

impl<'de> Deserialize<'de> for Children {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Children::default())
    }
}

impl<'de> de::Visitor<'de> for Children {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((key, place)) = fields.next_entry::<Spanned<String>, Place>()? {
            self.0.push((key.value, Place { line: key.referenced.line(), ..place }));
        }
        Ok(self)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(place) = items.next_element()? {
            self.0.push((String::new(), place));
        }
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }
}
